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
        self._unasked: list[tuple[Frame, Point]] = []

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

        def compare(project: Project) -> Agreement:
            assert path
            with Project(path) as other:
                return agreement.compare_projects(project, other)

        if path:
            self._show(compare)

    def start_audit(self) -> None:
        session = self._session
        question = "You will place a random sample of points with all landmarks hidden. How many?"
        count, accepted = QInputDialog.getInt(self._window, "Blind audit", question, AUDIT_POINTS, 1, 10_000)
        if accepted and session.project:
            self._unasked = agreement.audit_sample(session.project, count, np.random.default_rng())
            session.choose_scheme("ibug68")
            self.ask_next()

    def ask_next(self) -> None:
        session = self._session
        self._unasked = [one for one in self._unasked if session.project and session.project.has_frame(one[0].id)]
        if not self._unasked:
            self._pointer.use(None)
            self._end_audit()
            return
        frame, point = self._unasked.pop()

        def record(clicks_mm: np.ndarray) -> None:
            scene = session.scene
            if scene and scene.request.annotations.frame == frame:
                session.apply(audit_click(frame, point, clicks_mm[0] / scene.mm_per_unit, self._editor.author))
            else:  # the user has scrubbed away, or clicked before the frame had loaded
                self._unasked.append((frame, point))
            self.ask_next()

        session.set(blind=True)
        session.show_frame(frame.id)
        session.select(point.ibug)
        prompt = f"Blind audit, {len(self._unasked) + 1} to go: click the {point.title}. S skips it."
        self._pointer.use(Tool((prompt,), record, self._end_audit))

    def show_audit(self) -> None:
        self._show(agreement.audit_result, with_intervals=True)

    def _end_audit(self) -> None:
        self._session.set(blind=False, selected=None)
        if self._session.project and self._session.project.audit_clicks():
            self.show_audit()

    def _show(self, compare: Callable[[Project], Agreement], with_intervals: bool = False) -> None:
        project = self._session.project
        assert project

        def work(_: object) -> tuple[Agreement, str]:
            found = compare(project)
            return found, found.summary(with_intervals=with_intervals)

        def show(answer: tuple[Agreement, str]) -> None:
            AgreementDialog(self._window, *answer, lambda: self._files.export_agreement(answer[0])).show()

        self._session.tasks.start(Task("Comparing", work, show))
