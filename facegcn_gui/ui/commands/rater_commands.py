"""Compare raters, make a second pass, and audit the landmarks blind."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtWidgets import QInputDialog, QWidget

from ...core.errors import ProjectError
from ...core.landmarks.schemes import Scheme
from ...core.project.database import SUFFIX
from ...core.project.project import Project
from ...core.project.sets import AUDIT
from ...core.workflows import comparing
from ...core.workflows.agreement import Agreement
from ...core.workflows.blind import SECOND_PASS, Question, audit_sample, second_pass_sample
from ..stage.pointer import Pointer
from ..state.background import Task
from ..state.editor import Editor
from ..state.session import Session
from .agreement_dialog import AgreementDialog
from .blind_pass import BlindPass
from .file_commands import FileCommands

AUDIT_POINTS, SECOND_PASS_SCANS = 50, 10

Comparison = Callable[[Project, str, Scheme], list[Agreement | None]]


class RaterCommands:
    def __init__(
        self, window: QWidget, session: Session, editor: Editor, pointer: Pointer, files: FileCommands
    ) -> None:
        self._window, self._session, self._editor, self._files = window, session, editor, files
        self.blind_pass = BlindPass(session, editor, pointer)

    def set_author(self) -> None:
        name, accepted = QInputDialog.getText(
            self._window, "Your name", "Record corrections as made by", text=self._editor.author
        )
        if accepted:
            self._editor.author = name.strip()

    def other_sets(self) -> list[str]:
        project, own = self._session.project, self._session.document.landmark_set
        return [name for name in project.sets.names() if name != own] if project else []

    def compare_with_detector(self) -> None:
        self._show(lambda *which: [comparing.compare_with_detector(*which)])

    def compare_with_set(self) -> None:
        names = self.other_sets()
        name, accepted = names[0], True
        if len(names) > 1:
            name, accepted = QInputDialog.getItem(self._window, "Compare", "With which landmark set?", names, 0, False)
        if accepted:
            self._show(partial(_with_set, name))

    def compare_with_project(self) -> None:
        if path := self._files.ask_to_open("Compare with another rater's project", f"Projects (*{SUFFIX})"):
            self._show(partial(_with_project, path))

    def show_audit(self) -> None:
        self._show(lambda *which: [comparing.audit_result(*which)])

    def start_audit(self) -> None:
        question = "You will place a random sample of this scheme's points with all landmarks hidden. How many?"
        count, accepted = QInputDialog.getInt(self._window, "Blind audit", question, AUDIT_POINTS, 1, 10_000)
        if accepted:
            self._start(AUDIT, partial(audit_sample, count=count, rng=np.random.default_rng()), self.show_audit)

    def start_second_pass(self) -> None:
        question = "Name this pass, for example after its rater. The name of an earlier pass goes on with that one."
        name, accepted = QInputDialog.getText(self._window, "Second pass", question, text=SECOND_PASS)
        project, document, name = self._session.project, self._session.document, name.strip()
        if not accepted or not project:
            return
        if project.sets.has_points(name) or name == document.landmark_set:
            raise ProjectError(f"there is already a landmark set '{name}'; give the pass another name")
        project.sets.creating(name, document.scheme)  # This refuses a name that no set may have.
        question = "You will place every point again with all landmarks hidden. On how many scans in all?"
        count, accepted = QInputDialog.getInt(self._window, "Second pass", question, SECOND_PASS_SCANS, 1, 100_000)
        if accepted:
            sample = partial(second_pass_sample, count=count, name=name)
            self._start(name, sample, lambda: self._show(partial(_with_set, name)))

    def _start(self, name: str, sample: Callable[..., list[Question]], show_result: Callable[[], None]) -> None:
        document = self._session.document
        project, landmark_set, scheme = document.project, document.landmark_set, document.scheme

        def ended() -> None:
            if (own := document.project) and (own.sets.audit_clicks() if name == AUDIT else name in own.sets.names()):
                show_result()

        def start(questions: list[Question]) -> None:
            if document.scheme is scheme:
                self.blind_pass.start(questions, name, ended)

        self._session.tasks.start(Task("Choosing scans", lambda _: sample(project, landmark_set, scheme), start))

    def _show(self, compare: Comparison) -> None:
        document = self._session.document
        project, landmark_set, scheme = document.project, document.landmark_set, document.scheme
        assert project

        def work(_: object) -> list[tuple[Agreement, str] | None]:
            return [(found, found.summary()) if found else None for found in compare(project, landmark_set, scheme)]

        def show(results: list[tuple[Agreement, str] | None]) -> None:
            dialog = AgreementDialog(self._window, results, self._files)
            document.cleared.connect(dialog.close)
            dialog.show()

        self._session.tasks.start(Task("Comparing", work, show))


def _with_project(path: Path, project: Project, landmark_set: str, scheme: Scheme) -> list[Agreement | None]:
    with Project(path, in_memory=True) as other:
        return _both_ways(partial(comparing.compare_raters, project, landmark_set, other, landmark_set, scheme))


def _with_set(name: str, project: Project, landmark_set: str, scheme: Scheme) -> list[Agreement | None]:
    return _both_ways(partial(comparing.compare_raters, project, landmark_set, project, name, scheme))


def _both_ways(compare: Callable[..., Agreement]) -> list[Agreement | None]:
    """Compares without the accepted points, which may leave none, and with them."""
    with_accepted = compare(with_accepted=True)
    with suppress(ProjectError):
        return [compare(), with_accepted]
    return [None, with_accepted]
