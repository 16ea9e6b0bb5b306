"""The commands that help the detector find a face."""

import numpy as np
from PIL import Image
from PIL.ImageQt import toqpixmap
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QLabel, QVBoxLayout, QWidget

from ...core.detection.pose_search import contact_sheet
from ...core.workflows.detect import detect_with_clicks
from ..stage.pointer import Pointer, Tool
from ..state.background import Task
from ..state.session import Session
from ..widgets import plain_label, styled

THREE_CLICKS = ("Click the middle of one eye.", "Click the middle of the other eye.", "Click the tip of the nose.")


class LandmarkCommands:
    def __init__(self, window: QWidget, session: Session, pointer: Pointer) -> None:
        self._window, self._session, self._pointer = window, session, pointer

    def three_clicks(self) -> None:
        session = self._session

        def detect(clicks_mm: np.ndarray) -> None:
            project, scene = session.project, session.display.scene
            assert project and scene
            frame, clicks = scene.request.annotations.frame, clicks_mm / scene.mm_per_unit
            task = Task(
                "Detecting", lambda job: detect_with_clicks(project, frame, clicks, job), session.document.edited
            )
            session.tasks.start(task)

        session.display.hold_still()
        self._pointer.use(Tool(THREE_CLICKS, detect))

    def what_it_saw(self) -> None:
        scene = self._session.display.scene
        assert scene and scene.surface
        mesh = scene.surface.mesh
        self._session.tasks.start(Task("Drawing", lambda _: contact_sheet(mesh), self._show_sheet))

    def _show_sheet(self, sheet: np.ndarray) -> None:
        dialog = styled(QDialog(self._window), windowTitle="What the detector saw")
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        layout = QVBoxLayout(dialog)
        layout.addWidget(
            plain_label("The first 12 of the 26 directions that the detector looks from. It turns each every way up.")
        )
        layout.addWidget(QLabel(pixmap=toqpixmap(Image.fromarray(sheet))))
        dialog.show()
