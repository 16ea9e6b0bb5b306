import os

import numpy as np
import pytest
from PIL import Image
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QFileDialog
from shapes import read_rows

from facegcn_gui.core.exchange.video import _opencv, write_video
from facegcn_gui.core.jobs.job import Job
from facegcn_gui.ui.commands.export_view import FIGURE, VIDEO
from facegcn_gui.ui.stage.markers import PINK
from facegcn_gui.ui.stage.viewport import visible_viewports


def video_frames(path):
    opencv = _opencv()
    video, frames = opencv.VideoCapture(str(path)), []
    while (frame := video.read()[1]) is not None:
        frames.append(frame[..., ::-1].astype(int))
    return frames, video.get(opencv.CAP_PROP_FPS)


def test_landmarks_are_exported_with_the_chosen_format_and_options(user, tmp_path):
    rows = read_rows(user.export("Landmarks", tmp_path / "out.csv", format="MorphoJ"))
    assert (len(rows), list(rows[0])[:2], len(rows[0])) == (27, ["id", "jaw_right_1_x"], 1 + 3 * 68)


def test_the_next_file_dialog_starts_in_the_last_folder(user, monkeypatch, tmp_path):
    started_in = []

    def choose(dialog):
        started_in.append(dialog.directory().path())
        dialog.selectFile(str(tmp_path / "out.csv"))
        return True

    monkeypatch.setattr(QFileDialog, "exec", choose)
    for _ in range(2):
        user.window.files.ask_to_save("Export", {".csv": "CSV"})
    assert started_in[0] != started_in[1] == str(tmp_path)


def test_a_figure_is_what_is_on_screen_at_any_size_and_on_any_background(user, tmp_path):
    user.press("End", "8", "D")
    screen = user.picture()
    height, width = screen.shape[:2]
    bare = {"scale_bar": False, "captions": False}
    same = user.export(FIGURE, tmp_path / "same.png", pixels=(width, height), background="Dark", **bare)
    assert abs(np.asarray(Image.open(same)) - screen).mean() < 2

    larger = Image.open(
        user.export(FIGURE, tmp_path / "clear.png", pixels=(2 * width, 2 * height), background="Transparent")
    )
    x, y = (2 * user.pixel_of(30)).astype(int).tolist()
    assert (larger.size, larger.getpixel((2 * width - 5, 5))[3]) == ((2 * width, 2 * height), 0)
    assert larger.getpixel((x, y)) == (*screen[y // 2, x // 2], 255)

    white = user.export(FIGURE, tmp_path / "white.png", pixels=(width, height), background="White", scale_bar=True)
    bar = np.asarray(Image.open(white))[-16, -140:].max(1) < 60
    assert bar.sum() * user.window.stage.viewport.view.mm_per_pixel == pytest.approx(20, abs=0.5)


def test_a_video_plays_the_loop_with_the_layers_on_view(user, tmp_path):
    user.press("8", "Right", "I", "Right", "Right", "O")
    frames, fps = video_frames(user.export(VIDEO, tmp_path / "view.mp4", pixels=(400, 320)))
    assert (len(frames), frames[0].shape, fps) == (3, (320, 400, 3), 25)
    assert (abs(frames[2] - QColor(PINK).getRgb()[:3]).max(2) < 25).sum() > 100
    assert (abs(frames[2] - frames[0]).max(2) > 30).sum() > 100
    assert "cv2" not in os.environ.get("QT_QPA_PLATFORM_PLUGIN_PATH", "")


def test_a_video_keeps_time_across_frames_that_are_missing(tmp_path):
    black, white, said = Image.new("RGB", (64, 64)), Image.new("RGB", (64, 64), "white"), []
    frames = [(0, black), (1, "1.ply: the file is empty"), (3, white)]
    written, fps = video_frames(write_video(tmp_path / "gap.mp4", frames, 29.97, Job(on_warning=said.append)))
    assert ([frame.mean() > 128 for frame in written], fps) == ([False, False, False, True], pytest.approx(29.97))
    assert said == ["1.ply: the file is empty; it is left out"]


def test_a_figure_and_the_cameras_keys_take_the_comparison_when_that_is_on_view(user, tmp_path):
    hidden = user.window.stage.viewport.view
    user.press("Y", "Shift+F")
    views = [one.view for one in visible_viewports(user.window)]
    assert len(views) == 3
    assert all(abs(view.rotation[2] @ hidden.rotation[2]) < 0.7 for view in views)
    np.testing.assert_array_equal(user.window.stage.viewport.view.rotation, hidden.rotation)
    figure = user.export(FIGURE, tmp_path / "three.png", pixels=(900, 400), background="Transparent")
    is_drawn = np.asarray(Image.open(figure))[200, :, 3] > 0
    assert [bool(pane[150] and not pane.all()) for pane in is_drawn.reshape(3, 300)] == [True] * 3
