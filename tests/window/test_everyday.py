import os

import numpy as np
import pytest
from planted import spoil
from PySide6.QtCore import QSize, Qt
from PySide6.QtTest import QTest
from wandering import contents, wander

from facegcn_gui.core.project.skins import is_tracked
from facegcn_gui.core.workflows.layers import Layer
from facegcn_gui.ui.commands.action_finder import ActionFinder
from facegcn_gui.ui.icons import ICONS


def test_random_actions_raise_nothing_and_undoing_them_restores_the_project(new_user, project_path, tmp_path):
    """WANDER_STEPS and WANDER_SEED make it a longer run."""
    user = new_user()
    user.open(project_path)
    before = contents(user.session.project)
    said = wander(user, tmp_path, int(os.environ.get("WANDER_SEED", 0)), int(os.environ.get("WANDER_STEPS", 150)))
    assert [text for text in said if "unexpected" in text] == []
    assert len(user.session.project.history.undone) > 3
    assert contents(user.session.project) == before


def test_the_next_window_has_the_same_layout_and_offers_the_last_project(new_user, project_path):
    first = new_user()
    first.open(project_path)
    first.window.resize(1180, 690)
    first.press("8", "4")
    first.window.close()
    second = new_user()
    assert (
        second.window.width(),
        Layer.CONTOURS in second.session.options.layers,
        Layer.AUGMENTED in second.session.options.layers,
    ) == (1180, True, True)
    recent = second.window.welcome.recent
    second.click(recent.visualItemRect(recent.topLevelItem(0)).center().toTuple(), recent.viewport())
    assert second.session.project.path == project_path
    assert not any(second.window.commands[id].icon().isNull() for id in ICONS)


def test_an_action_is_found_by_its_words_and_run(user):
    user.press("Ctrl+K")
    finder = user.window.findChild(ActionFinder)
    QTest.keyClicks(finder.search, "frame last")
    QTest.keyClick(finder.search, Qt.Key.Key_Return)
    user.qtbot.waitUntil(lambda: user.session.playback.position == 11)


def test_a_fast_scrub_ends_on_the_frame_asked_for_with_every_layer(user):
    user.press("4")
    track = user.window.timeline.track
    for action, position in (("press", 0), *(("move", at) for at in (3, 9, 2, 11, 7)), ("release", 7)):
        user.mouse(action, (track.x_of(position), 20), track)
    user.wait()
    assert (user.session.display.scene.request.position, len(user.session.display.scene.places)) == (7, 105)


def test_a_sequence_that_has_played_once_shows_each_frame_at_once_with_every_layer(user):
    playback, display = user.session.playback, user.session.display
    user.press("4", "7", "8")
    playback.scrubbing = True
    user.qtbot.waitUntil(lambda: len(display.loader._playback_cache._kept) == 12, timeout=60_000)
    for position in (5, 11, 0, 3):
        playback.seek(position)
        scene = display.scene
        assert (scene.request.position, len(scene.places), len(scene.contours)) == (position, 105, 7)
    playback.scrubbing = False
    user.wait()
    assert display.scene is not scene
    np.testing.assert_array_equal(display.scene.places, scene.places)


def test_a_slow_frame_is_not_shown_after_a_later_one(user):
    playback, display, shown = user.session.playback, user.session.display, []
    display.loader._playback_cache.next_missing = lambda _: None
    playback.scrubbing = True
    playback.seek(5)
    user.wait()
    playback.seek(0)
    user.wait()
    display.scene_shown.connect(lambda: shown.append(display.scene.request.position))
    for position in (4, 5, 6):
        playback.seek(position)
    user.wait()
    assert shown == [5, 6]


def test_a_frame_that_was_read_ahead_shows_at_once(user):
    user.press("4")
    loader = user.session.display.loader
    user.qtbot.waitUntil(lambda: not (loader._ahead or loader._reader.busy), timeout=60_000)
    user.wait()
    user.session.playback.seek(1)
    assert (
        user.session.display.scene.request.position,
        len(user.session.display.scene.places),
        user.session.display.loader.busy,
    ) == (
        1,
        105,
        False,
    )


def test_software_drawing_uses_a_lighter_mesh_only_while_the_view_moves(user):
    viewport = user.window.stage.viewport
    if not viewport._is_software:
        pytest.skip("this display draws in hardware")
    user.mouse("press", (5, 5))
    user.mouse("move", (45, 5))
    viewport.repaint()
    assert viewport._drawn.n_cells < user.session.display.drawable.shape.n_cells / 2
    user.mouse("release", (45, 5))
    user.wait()
    assert viewport._drawn is user.session.display.drawable.shape


def test_a_change_of_theme_reaches_the_toolbar(user):
    def is_dark():
        picture = user.window.toolbar.grab().toImage()
        return picture.pixelColor(picture.width() - 30, picture.height() // 2).lightness() < 128

    for name in ("Dark", "Light", "Dark", "System"):
        user.window.commands[f"theme_{name}"].trigger()
        user.qtbot.waitUntil(lambda name=name: is_dark() == (name == "Dark"))


def test_an_entry_is_reviewed_by_keys_alone(user):
    spoil(user, 3, 19)
    spoil(user, 7, 24)
    user.press("N")
    entry, viewport = user.window.queue.current, user.window.stage.viewport
    user.press("Shift+Up")  # The first nudge also puts the planted point on the surface.
    start, view = user.session.display.scene.places[user.session.selection.index], viewport.view
    user.press("Ctrl+Shift+Up", "Ctrl+Shift+Up")
    assert np.linalg.norm(user.session.display.scene.places[user.session.selection.index] - start) == pytest.approx(
        2, abs=0.7
    )
    user.press("Alt+Left", "+")
    assert viewport.view.span_mm < view.span_mm
    assert viewport.view.rotation[2] @ view.rotation[2] == pytest.approx(np.cos(np.radians(14)))
    user.press("A")
    following = user.window.queue.current
    assert (following.point, following.frame) != (entry.point, entry.frame)


def test_the_last_edit_is_not_sought_on_a_person_who_has_been_removed(user):
    user.drag(user.pixel_of(30), user.pixel_of(30) + 15)
    assert user.window.commands["last_edit"].isEnabled()
    user.window.commands["remove_subject"].trigger()
    user.wait()
    assert not user.window.commands["last_edit"].isEnabled()


def test_the_window_fits_a_laptops_screen(user):
    assert user.window.minimumSizeHint().boundedTo(QSize(1280, 640)) == user.window.minimumSizeHint()


def test_skin_that_is_being_tracked_when_its_person_is_removed_is_not_kept(new_user, project_path):
    user = new_user()
    user.open(project_path)
    sequence = user.session.project.catalogue.sequence("Demo02/Surprise")
    user.session.playback.show(sequence)
    frames = user.session.playback.frames
    user.session.options.toggle(Layer.WIREFRAME)
    user.qtbot.waitUntil(lambda: user.session.tracking.busy, timeout=60_000)
    user.session.options.toggle(Layer.WIREFRAME)
    user.window.commands["remove_subject"].trigger()
    user.qtbot.waitUntil(lambda: not user.session.tracking.busy, timeout=60_000)
    assert not any(map(is_tracked, frames))
