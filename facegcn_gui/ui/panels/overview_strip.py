"""A strip above the scan that says how the scans were understood, and what the background work has found."""

from itertools import takewhile
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QHBoxLayout, QPlainTextEdit, QPushButton, QSizePolicy, QVBoxLayout

from ...core.project.project import Project
from ...core.wording import counted
from ...core.workflows.overview import overview
from ..state.background import Latest
from ..state.session import Session
from ..widgets import button_for, plain_label, styled

REFRESH_MS = 1000  # Detection reports every frame, and counting a large project's frames takes a while.
LINES = 4


class OverviewStrip(QFrame):
    """It never takes the keyboard, and keeps one height so that the scan doesn't jump as its text changes."""

    def __init__(self, session: Session, actions: dict[str, QAction]) -> None:
        super().__init__(frameShape=QFrame.Shape.StyledPanel)
        self._session, self._overview = session, list[str]()
        self.headline = styled(plain_label(bold=True), wordWrap=False)
        self.headline.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.details = styled(QPlainTextEdit(), readOnly=True, focusPolicy=Qt.FocusPolicy.NoFocus)
        self.details.setFixedHeight(LINES * self.fontMetrics().lineSpacing() + 12)
        self.take_back = button_for(actions["readmit"], "Take the removed people back")
        self.scans, self.dismiss = button_for(actions["grouping"], "Check or change…"), QPushButton("Dismiss")
        top = QHBoxLayout()
        top.addWidget(self.headline, stretch=1)
        for button in (self.take_back, self.scans, self.dismiss):
            top.addWidget(styled(button, focusPolicy=Qt.FocusPolicy.NoFocus))
        layout = styled(QVBoxLayout(self), spacing=3)
        layout.setContentsMargins(6, 3, 6, 3)
        layout.addLayout(top)
        layout.addWidget(self.details)
        self.hide()

        self.worker, self._soon = Latest(_read, self, session.errors), QTimer(self, singleShot=True)
        self.worker.answered.connect(self._take)
        self._soon.timeout.connect(self._ask)
        self.dismiss.clicked.connect(session.report.dismiss)
        session.report.changed.connect(self._follow_report)
        session.document.touched.connect(self._ask_soon)

    def _follow_report(self) -> None:
        report = self._session.report
        if not report.is_unread:
            self._overview = []
        self.setVisible(report.is_unread)
        self.take_back.setVisible(report.has_removed)
        self._write()
        if self._session.display.scene or not self._session.playback.sequence:  # The first picture comes first.
            self._ask()

    def _ask_soon(self, _: set[int], by_hand: bool) -> None:
        if by_hand or not self._soon.isActive():
            self._soon.start(0 if by_hand else REFRESH_MS)

    def _ask(self) -> None:
        if self._session.project and self._session.report.is_unread:
            self.worker.request((self._session.project, self._session.report.left_out))

    def _take(self, answer: tuple[Project, list[str]]) -> None:
        if answer[0] is self._session.project:
            self._overview = answer[1]
            self._write()

    def _write(self) -> None:
        report = self._session.report
        headline, *rest = self._overview or ["Reading the scans…"]
        text = report.shortened("\n".join(report.notes + rest))
        self.headline.setText(headline)
        if text != self.details.toPlainText():
            self.details.setPlainText(text)


def _read(request: tuple[Project, list[tuple[Path, str]]]) -> tuple[Project, list[str]]:
    """The overview, with the people last, so that what was assumed or left out is seen without scrolling."""
    project, left_out = request
    headline, *lines = overview(project, left_out)
    people = [line.strip() for line in takewhile(lambda line: line.startswith(" "), lines)]
    if waiting := sum(not one.confirmed for one in project.catalogue.sequences()):
        headline += f" ({counted(waiting, 'sequence')} grouped by names only)"
    facts = lines[len(people) :]
    if failed := sum(tally.failed for tally in project.catalogue.tallies().values()):
        facts.insert(0, f"Failed: {counted(failed, 'frame')} couldn't be read or showed no face")
    return project, [headline, *facts, *people]
