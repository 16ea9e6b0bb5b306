import numpy as np
import pytest
from planted import spoil
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QInputDialog
from shapes import apart

from facegcn_gui.core.landmarks.template import template
from facegcn_gui.ui.commands.agreement_dialog import AgreementDialog
from facegcn_gui.ui.stage.markers import ORANGE, SKY, YELLOW

CTRL = Qt.KeyboardModifier.ControlModifier


def select(user, *indices):
    user.click(user.pixel_of(indices[0]))
    for index in indices[1:]:
        user.mouse("click", user.pixel_of(index), held=CTRL)
    user.wait()


def states(user, index):
    return "".join(frame.core().states[index][0] for frame in user.session.playback.frames)


def test_a_correction_is_carried_through_the_sequence_or_the_loop(user):
    user.drag(user.pixel_of(30), user.pixel_of(30) + 8)
    user.press("End")
    assert user.sees(ORANGE, user.pixel_of(30))
    user.press("K")
    assert user.sees(YELLOW, user.pixel_of(30))
    user.press("Ctrl+Z", "Right", "Right", "I", "Right", "Right", "O")
    user.window.commands["reach_LOOP"].trigger()
    user.drag(user.pixel_of(30), user.pixel_of(30) + 8)
    assert states(user, 30) == "ddppcddddddd"
    user.press("Left", "R")
    assert states(user, 30) == "ddpdcddddddd"


def test_the_queue_leads_to_the_fault_and_accepting_clears_it(user, qtbot):
    spoil(user, 7, 54)
    item = user.window.tree.items[user.session.playback.sequence.id]
    qtbot.waitUntil(lambda: "to review" in item.text(1))
    flags = len(user.window.queue.flags(user.session.playback.sequence.id))
    user.press("N")
    assert (user.session.playback.position, user.session.selection.index) == (7, 54)
    assert apart(user.pixel_of(54), user.overlay.rect().center().toTuple()) < 3
    assert user.window.review_panel.entries.currentItem().text().startswith("left mouth corner\n")
    user.press("A")
    assert len(user.window.queue.flags(user.session.project.catalogue.sequence("Demo01/Happy").id)) == flags - 1
    assert user.window.queue.current.point.ibug != 54 or user.window.queue.current.frame.number != 7


def test_nudging_locking_and_walking_through(user):
    select(user, 30)
    start, mm_per_pixel = user.pixel_of(30), user.window.stage.viewport.view.mm_per_pixel
    user.press(*["Shift+Right"] * 4)
    assert (user.pixel_of(30) - start) * mm_per_pixel == pytest.approx([1, 0], abs=0.15)
    user.press("L")
    place = user.session.display.scene.core[30]
    user.click(start + np.array([15, -15]))
    user.press("Shift+Up", "Del")
    np.testing.assert_array_equal(user.session.display.scene.core[30], place)
    user.press("L", "W")
    user.click(start + np.array([15, -15]))
    assert user.session.selection.index == 31
    assert apart(user.session.display.scene.core[30], place) > 3


def test_a_still_head_keeps_the_eyes_in_place_on_screen(user):
    def travel():
        user.press("Home")
        start = user.pixel_of(39)
        user.press(*["Right"] * 3)
        return apart(user.pixel_of(39), start)

    free = travel()
    user.press("H")
    assert travel() < free / 2


def test_deformation_trails_rings_and_the_close_up_are_drawn(user):
    user.window.commands["apex"].trigger()
    user.wait()
    pictures = [user.picture()]
    select(user, 54)
    assert (user.picture() != pictures[0]).any(2)[-150:-10, -150:-10].mean() > 0.9
    for key in ("C", "T", "Shift+T", "D"):
        pictures.append(user.picture())
        user.press(key)
        assert (user.picture() != pictures[-1]).any(2).sum() > 20
    scene = user.session.display.scene
    corner, root = template().landmarks(scene.skin_layers.colour_map.feathered[0])[[54, 27]]
    assert corner > 4 > 1.5 > root


def test_a_blind_audit_hides_the_landmarks_and_ends_with_a_result(user, monkeypatch):
    monkeypatch.setattr(QInputDialog, "getInt", lambda *_: (3, True))
    user.window.commands["audit"].trigger()
    user.wait()
    user.press("S")
    for _ in range(2):
        assert not user.sees(SKY, user.pixel_of(30))
        user.click(user.pixel_of(user.session.selection.index))
    assert (
        user.window.findChild(AgreementDialog).summary.text().startswith("The landmarks against blind clicks: 2 points")
    )
    assert user.sees(SKY, user.pixel_of(30))
