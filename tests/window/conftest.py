import shutil
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pytest
from PIL.ImageQt import fromqpixmap
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QColor, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMessageBox

from facegcn_gui.core.jobs.job import Job
from facegcn_gui.core.project.annotations import annotations
from facegcn_gui.core.project.cache import cache_folder
from facegcn_gui.core.project.project import Project
from facegcn_gui.core.workflows.tracking import track_frames
from facegcn_gui.ui.commands.export_dialog import ExportDialog
from facegcn_gui.ui.commands.file_commands import FileCommands
from facegcn_gui.ui.preferences import settings
from facegcn_gui.ui.stage.viewport import Viewport
from facegcn_gui.ui.state.background import Latest
from facegcn_gui.ui.window import MainWindow

LEFT = Qt.MouseButton.LeftButton


class User:
    """Works a window with mouse and keys, and looks at its pixels."""

    def __init__(self, qtbot):
        self.qtbot, self.window = qtbot, MainWindow()
        self.session, self.overlay = self.window.session, self.window.stage.overlay
        with qtbot.waitActive(self.window):
            self.window.show()
            self.window.activateWindow()

    def open(self, path):
        self.session.opener.open(path)
        self.wait()

    def wait(self):
        def is_idle():
            workers = (self.window.queue, *self.session.findChildren(Latest), *self.window.findChildren(Latest))
            moving = any(one.is_moving for one in self.window.findChildren(Viewport))
            scene, tracker = self.session.display.scene, self.session.tracking.findChild(Latest)
            busy = any(one.busy for one in workers if one is not tracker or (scene and scene.request.wants_skin))
            return not moving and not self.session.tasks.pending and not busy

        self.qtbot.waitUntil(is_idle, timeout=400_000)
        QApplication.processEvents()

    def press(self, *keys):
        for key in keys:
            QTest.keySequence(self.window.windowHandle(), QKeySequence(key))
            self.wait()

    def mouse(self, action, pixel, widget=None, held=Qt.KeyboardModifier.NoModifier):
        """Through the window, so that the event finds its widget as a real one does."""
        place = (widget or self.overlay).mapTo(self.window, QPoint(*np.rint(pixel).astype(int).tolist()))
        if action == "move":
            QTest.mouseMove(self.window.windowHandle(), place)
        else:
            getattr(QTest, f"mouse{action.title()}")(self.window.windowHandle(), LEFT, held, place)

    def click(self, pixel, widget=None):
        self.mouse("click", pixel, widget)
        self.wait()

    def click_on(self, widget):
        self.click(widget.rect().center().toTuple(), widget)

    def drag(self, start, end, release=True):
        self.mouse("press", start)
        for share in (0.3, 0.6, 1):
            self.mouse("move", np.add(start, share * np.subtract(end, start)))
        if release:
            self.mouse("release", end)
        self.wait()

    def pixel_of(self, index):
        return self.window.stage.viewport.view.project(self.session.display.scene.places[index])[:2]

    def picture(self, view=None):
        return np.asarray(fromqpixmap((view or self.window.stage).viewport.grab()).convert("RGB")).astype(int)

    def sees(self, colour, pixel):
        x, y = np.floor(pixel).astype(int)
        return abs(self.picture()[y, x] - QColor(colour).getRgb()[:3]).max() < 12

    def export(self, title, path, **options):
        """Through the export dialog, with that page's lists, boxes and ticks set as `options` say."""
        self.window.commands["export"].trigger()
        dialog = self.window.findChild(ExportDialog)
        dialog.kinds.setCurrentRow(list(dialog.pages).index(title))
        for name, value in options.items():
            control = getattr(dialog.page, name)
            if name == "pixels":
                for box, pixels in zip(control, value, strict=True):
                    box.setValue(pixels)
            elif isinstance(value, bool):
                control.setChecked(value)
            else:
                control.setCurrentIndex(control.findText(value, Qt.MatchFlag.MatchContains))
        with patch.object(FileCommands, "ask_to_save", lambda *_: path):
            QTest.mouseClick(dialog.export_button, LEFT)
        self.wait()
        with self.qtbot.waitActive(self.window):
            self.window.activateWindow()
        return path

    def messages(self):
        return [box.text() for box in self.window.findChildren(QMessageBox)]

    def leave(self):
        self.window.close()
        self.window.deleteLater()


@pytest.fixture
def new_user(qtbot):
    settings().clear()
    users = []
    yield lambda: users.append(User(qtbot)) or users[-1]
    for user in users:
        user.leave()


@pytest.fixture(scope="session")
def tracked_skins(study):
    """A cache with the skins of the study's first sequence, which each test would otherwise track again."""
    with Project(Path(shutil.copy(study / "study.facegcn", study / "tracked.facegcn"))) as project:
        track_frames(annotations(project, project.catalogue.sequences()[0]), Job())
        return cache_folder(project.path)


@pytest.fixture
def user(new_user, project_path, tracked_skins):
    """With the study open on its first sequence, Demo01/Happy, which has been tracked."""
    shutil.copytree(tracked_skins, cache_folder(project_path.resolve()), dirs_exist_ok=True)
    user = new_user()
    user.open(project_path)
    yield user
    assert user.messages() == []
