import shutil

import numpy as np
import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QColor, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication

from facegcn_gui import api
from facegcn_gui.ui.commands.file_commands import FileCommands
from facegcn_gui.ui.stage.markers import GREEN, ORANGE, PINK, SKY


def count(picture, colour):
    return (abs(picture - QColor(colour).getRgb()[:3]).max(2) < 25).sum()


def test_the_textured_mesh_and_its_landmarks_are_on_screen(user):
    x, y = np.rint((user.pixel_of(28) + user.pixel_of(29)) / 2).astype(int)
    red, _, blue = user.picture()[y, x]
    assert red > blue + 20
    assert user.sees(SKY, user.pixel_of(30))
    assert count(user.picture(), GREEN) == 0
    user.press("4")
    assert user.sees(GREEN, user.pixel_of(73))
    user.press("1", "2", "4")
    assert np.ptp(user.picture()[y, x]) < 4
    assert not user.sees(SKY, user.pixel_of(30))
    assert not user.sees(GREEN, user.pixel_of(29))


@pytest.mark.parametrize(("key", "colour"), [("5", GREEN), ("6", "#f0e8e4"), ("8", PINK), ("9", ORANGE)])
def test_each_layer_comes_and_goes(user, key, colour):
    before = user.picture()
    user.press(key)
    assert count(user.picture(), colour) > count(before, colour) + 150
    user.press(key)
    np.testing.assert_array_equal(user.picture(), before)


def test_the_patch_size_and_the_selection_decide_what_is_drawn(user):
    user.click(user.pixel_of(30))
    bare, panel = user.picture(), user.window.layer_panel
    user.press("7")
    everything = (user.picture() != bare).any(2).sum()
    panel.patch_points.setValue(30)
    user.click((8, panel.only_selected.height() / 2), panel.only_selected)
    assert user.session.display.scene.patches[30].shape == (30, 3)
    assert 50 < (user.picture() != bare).any(2).sum() < everything / 4


def test_scrubbing_changes_the_frame_and_keeps_the_camera(user):
    user.drag((30, 200), (70, 210))
    view, first, track = user.window.stage.viewport.view, user.picture(), user.window.timeline.track
    user.press("Right", "Right", "Left")
    assert user.session.display.scene.request.annotations.frame.number == 1
    user.click((track.x_of(6), track.height() / 2), track)
    assert user.session.display.scene.request.annotations.frame.number == 6
    assert (abs(user.picture() - first).max(2) > 30).sum() > 2000
    np.testing.assert_array_equal(user.window.stage.viewport.view.rotation, view.rotation)
    user.press("Home")
    np.testing.assert_array_equal(user.picture(), first)


def test_playing_follows_the_clock(user, monkeypatch, qtbot):
    clock = [100.0]
    monkeypatch.setattr("facegcn_gui.ui.state.playback.monotonic", lambda: clock[0])
    user.press("Space")
    clock[0] += 0.61
    qtbot.waitUntil(lambda: user.session.playback.position == 15 % 12)
    user.press("Space")
    assert not user.session.playback.playing


def test_a_dropped_folder_shows_its_mesh_first_and_is_then_detected(new_user, study, qtbot, tmp_path):
    user, mime, scenes = new_user(), QMimeData(), []
    user.session.display.scene_changed.connect(lambda: scenes.append(user.session.display.scene))
    mime.setUrls([QUrl.fromLocalFile(shutil.copytree(study / "scans/Demo02/Happy", tmp_path / "Happy"))])
    for kind in (QDragEnterEvent, QDropEvent):
        event = kind(
            QPointF(300, 300), Qt.DropAction.CopyAction, mime, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
        )
        QApplication.sendEvent(user.window.windowHandle(), event)
    user.wait()
    assert next(filter(None, scenes)).request.annotations.stored is None
    assert user.sees(SKY, user.pixel_of(30))
    assert abs(user.pixel_of(27)[0] - user.overlay.width() / 2) < 30
    qtbot.waitUntil(lambda: user.window.tree.items[1].text(1).endswith(("3 frames", "to review")))


def test_a_broken_frame_says_why_and_the_rest_still_show(new_user, study, tmp_path):
    scans = shutil.copytree(study / "scans/Demo02/Surprise", tmp_path / "Surprise")
    (scans / "000.ply").write_text("")
    user = new_user()
    user.open(scans)
    assert user.session.display.scene.problem.endswith("000.ply: the file is empty")
    user.press("Right")
    assert user.sees(SKY, user.pixel_of(30))


def test_a_path_that_cannot_be_opened_is_reported_as_plain_text(new_user, tmp_path):
    user = new_user()
    user.open(tmp_path / "<b>absent")
    assert user.messages() == [f"{tmp_path}/<b>absent: no such file or folder"]


def test_an_imported_set_is_shown_and_goes_with_undo(user, monkeypatch, tmp_path):
    file = api.export(user.session.project, tmp_path / "theirs.tps")
    monkeypatch.setattr(FileCommands, "ask_to_open", lambda *_: file)
    user.window.commands["import_set"].trigger()
    user.wait()
    assert user.sees(PINK, user.pixel_of(30))
    user.press("Ctrl+Z")
    assert user.sees(SKY, user.pixel_of(30))


def test_people_can_be_removed_to_the_last_and_brought_back(user):
    for _ in range(3):
        user.window.commands["remove_subject"].trigger()
        user.wait()
    assert (user.session.display.scene, user.window.queue.entries) == (None, [])
    user.press("Ctrl+Z")
    assert user.session.playback.sequence.subject == "Demo03"
    assert user.sees(SKY, user.pixel_of(30))
