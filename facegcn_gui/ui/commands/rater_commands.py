"""Compare raters, and audit the landmarks blind."""

from collections.abc import Callable

import numpy as np
from PySide6.QtWidgets import QInputDialog, QWidget

from ...core.landmarks.schemes import Point
from ...core.project.database import SUFFIX
from ...core.project.edits import audit_click
from ...core.project.project import Project
from ...core.project.records import Frame
from ...core.workflows import agreement
from ...core.workflows.agreement import Agreement
from ..stage.pointer import Pointer, Tool
from ..state.background import Task
from ..state.editor import Editor
from ..state.session import Session
from .agreement_dialog import AgreementDialog
from .file_commands import FileCommands

AUDIT_POINTS = 50


class RaterCommands:
    def __init__(
        self, window: QWidget, session: Session, editor: Editor, pointer: Pointer, files: FileCommands
    ) -> None:
        self._window, self._session, self._editor, self._pointer, self._files = window, session, editor, pointer, files
        self._audit_points: list[tuple[Frame, Point]] = []

    def set_author(self) -> None:
        name, accepted = QInputDialog.getText(
            self._window, "Your name", "Record corrections as made by", text=self._editor.author
        )
        if accepted:
            self._editor.author = name.strip()

    def compare_with_detector(self) -> None:
        self._show(agreement.compare_with_detector)

    def compare_with_project(self) -> None:
        path = self._files.ask_to_open("Compare with another rater's project", f"Projects (*{SUFFIX})")

        def compare(project: Project, landmark_set: str) -> Agreement:
            assert path
            with Project(path, in_memory=True) as other:
                return agreement.compare_projects(project, other, landmark_set)

        if path:
            self._show(compare)

    def start_audit(self) -> None:
        session = self._session
        question = "You will place a random sample of points with all landmarks hidden. How many?"
        count, accepted = QInputDialog.getInt(self._window, "Blind audit", question, AUDIT_POINTS, 1, 10_000)
        if accepted and session.project:
            self._audit_points = agreement.audit_sample(session.project, count, np.random.default_rng())
            session.document.choose_scheme("ibug68")
            self.ask_next()

    def ask_next(self) -> None:
        session = self._session
        self._audit_points = [
            one for one in self._audit_points if session.project and session.project.catalogue.frame(one[0].id)
        ]
        if not self._audit_points:
            self._pointer.use(None)
            self._end_audit()
            return
        frame, point = self._audit_points.pop()

        def record(clicks_mm: np.ndarray) -> None:
            scene = session.display.scene
            if scene and scene.request.annotations.frame == frame:
                session.document.apply(audit_click(frame, point, clicks_mm[0] / scene.mm_per_unit, self._editor.author))
            else:  # the user has scrubbed away, or clicked before the frame had loaded
                self._audit_points.append((frame, point))
            self.ask_next()

        session.options.blind = True
        session.playback.show_frame(frame.id)
        session.selection.select(point.ibug)
        prompt = f"Blind audit, {len(self._audit_points) + 1} to go: click the {point.title}. S skips it."
        self._pointer.use(Tool((prompt,), record, self._end_audit))

    def show_audit(self) -> None:
        self._show(agreement.audit_result, with_intervals=True)

    def _end_audit(self) -> None:
        with self._session.batch:
            self._session.options.blind = False
            self._session.selection.select(None)
        if self._session.project and self._session.project.sets.audit_clicks():
            self.show_audit()

    def _show(self, compare: Callable[[Project, str], Agreement], with_intervals: bool = False) -> None:
        project, landmark_set = self._session.project, self._session.document.landmark_set
        assert project

        def work(_: object) -> tuple[Agreement, str]:
            found = compare(project, landmark_set)
            return found, found.summary(with_intervals=with_intervals)

        def show(answer: tuple[Agreement, str]) -> None:
            AgreementDialog(self._window, *answer, lambda: self._files.export_agreement(answer[0])).show()

        self._session.tasks.start(Task("Comparing", work, show))
