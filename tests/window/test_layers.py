import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QDockWidget

from facegcn_gui.core.workflows.layers import Layer
from facegcn_gui.ui.stage.captions import ticks
from facegcn_gui.ui.stage.markers import SKY


def changed(before, after):
    return abs(after - before).max(2) > 8


def tick(user, layer):
    panel = user.window.layer_panel
    user.click((10, panel.list.visualItemRect(panel.items[layer]).center().y()), panel.list.viewport())


@pytest.mark.parametrize(
    ("limits", "expected"),
    [
        ((0, 10), [0, 2, 4, 6, 8, 10]),
        ((-3, 3), [-3, -2, -1, 0, 1, 2, 3]),
        ((0.05, 0.3), [0.05, 0.1, 0.15, 0.2, 0.25, 0.3]),
    ],
)
def test_ticks_are_round_numbers_within_the_limits(limits, expected):
    assert ticks(*limits) == pytest.approx(expected)


def test_the_panel_switches_a_layer_and_sets_its_size_and_opacity(user):
    panel, beside = user.window.layer_panel, user.pixel_of(30) + np.array([7, 0])
    assert not user.sees(SKY, beside)
    panel.size_factor.setValue(250)
    assert user.sees(SKY, beside)
    panel.opacity.setValue(30)
    assert not user.sees(SKY, beside)
    tick(user, Layer.DETECTED)
    assert (user.overlay.visible_landmarks(), user.window.commands["DETECTED"].isChecked()) == ({}, False)


def test_a_patch_tints_all_of_the_skin_that_its_vertices_cover_and_no_more(user):
    user.press("C")
    user.click(user.pixel_of(28))
    user.window.layer_panel.only_selected.setChecked(True)
    user.press("2")
    bare = user.picture()
    user.press("7")
    tinted, view = changed(bare, user.picture()), user.window.stage.viewport.view
    pixels = view.project(user.session.display.scene.patches[28])[:, :2]
    x, y = pixels.astype(int).T
    assert tinted[y, x].mean() > 0.95
    assert abs(np.argwhere(tinted)[:, ::-1] - pixels.mean(0)).max() < abs(pixels - pixels.mean(0)).max() + 8


def test_a_colour_map_follows_the_limits_that_are_typed(user):
    user.session.playback.seek(6)
    user.press("2", "D")
    panel, (x, y) = user.window.layer_panel, (user.pixel_of(54) + np.array([12, -12])).astype(int)
    panel.map_opacity.setValue(100)
    for limit, is_yellow in (("0.5", True), ("900", False)):
        panel.high.selectAll()
        QTest.keyClicks(panel.high, limit)
        QTest.keyClick(panel.high, Qt.Key.Key_Return)
        red, green, blue = user.picture()[y, x]
        assert (green > 150 > blue, blue > red > green) == (is_yellow, not is_yellow)
    user.press("Esc")
    user.window.commands["DEFORMATION"].trigger()
    user.wait()
    assert not panel.high.isVisible()


def test_a_point_can_be_dragged_in_the_profile_and_stays_level_in_both_views(user):
    user.press("P")
    user.click(user.pixel_of(54))
    profile, before = user.window.stage.profile, user.session.display.scene.places[54]
    assert "left mouth corner" in user.overlay.prompt
    assert abs(profile.view.rotation[2] @ user.window.stage.viewport.view.rotation[2]) < 0.01
    start = profile.view.project(before)[:2]
    assert start[1] == pytest.approx(user.pixel_of(54)[1], abs=0.5)
    for action, shift in (("press", 0), ("move", 6), ("move", 12), ("release", 12)):
        user.mouse(action, start + np.array([shift, 0]), profile.overlay)
    user.wait()
    moved = user.session.display.scene.places[54] - before
    assert moved @ profile.view.rotation[0] == pytest.approx(12 * profile.view.mm_per_pixel, abs=0.7)
    assert moved @ user.window.stage.viewport.view.rotation[2] < -3


def test_panels_and_the_look_of_layers_are_remembered_and_can_be_reset(new_user, project_path):
    first = new_user()
    first.open(project_path)
    first.window.layer_panel.size_factor.setValue(200)
    first.window.findChild(QDockWidget, "Review").setFloating(True)
    first.window.commands["panel_Layers"].trigger()
    first.window.close()
    second = new_user()
    review = second.window.findChild(QDockWidget, "Review")
    assert not review.isVisible()
    second.open(project_path)
    assert (review.isFloating(), review.isVisible(), second.window.layer_panel.isVisible()) == (True, True, False)
    assert second.session.options.look.style(Layer.DETECTED).size == 2
    second.window.commands["reset_panels"].trigger()
    assert (review.isFloating(), second.window.layer_panel.isVisible()) == (False, True)


def test_the_unwrapped_face_stays_still_while_the_face_smiles(user):
    def change_between_frames():
        user.press("Home")
        first = user.picture()
        user.session.playback.seek(user.session.playback.annotated.motion.apex)
        user.wait()
        return (abs(user.picture() - first).max(2) > 30).sum()

    user.press("2", "H")
    on_the_face = change_between_frames()
    user.press("U")
    assert change_between_frames() < on_the_face / 3
    user.press("2")
    user.click(user.overlay.visible_landmarks()[30])
    user.click(user.overlay.visible_landmarks()[30] + 20)
    assert user.session.project.history.done == []


def test_each_layer_of_the_skin_comes_and_goes(user):
    user.session.playback.seek(6)
    user.wait()
    before = user.picture()
    for key in ("0", "T", "V", "Shift+W", "Shift+D", "B", "Shift+B"):
        user.press(key)
        assert changed(before, user.picture()).sum() > 500, key
        user.press(key)
        np.testing.assert_array_equal(user.picture(), before)


def test_no_key_has_two_actions_and_none_is_taken_by_macos(user):
    keys = [key.toString() for action in user.window.commands.values() for key in action.shortcuts()]
    assert sorted(keys) == sorted(set(keys) - {"Ctrl+M", "Ctrl+H"})


def test_a_map_waits_for_the_tracking_and_says_so(new_user, project_path):
    user, said = new_user(), set()
    user.open(project_path)
    user.session.playback.show(user.session.project.catalogue.sequence("Demo02/Surprise"), 1)
    user.session.display.changed.connect(lambda: said.add(user.overlay.prompt))
    user.press("D")
    user.qtbot.waitUntil(lambda: user.session.display.scene.skin_layers.colour_map is not None, timeout=60_000)
    assert "Tracking the skin…" in said
    assert user.overlay.prompt == ""
