"""The Scans dialog. It stays open beside the window, and follows the project as detection and undo change it."""

from functools import partial

from PySide6.QtCore import QStringListModel, Qt, QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QDialog, QHBoxLayout, QListView, QPushButton, QTabWidget, QVBoxLayout, QWidget

from ...core.workflows.scan_table import apply_table, scan_rows, write_scan_table
from ...core.workflows.sequence_table import SequenceRow, SequenceRows
from ..commands.file_commands import FileCommands
from ..state.background import Latest, Task
from ..state.session import Session
from ..widgets import button_for, plain_label, styled
from .pattern_page import PatternPage
from .sequences_page import SequencesPage

REFRESH_MS = 1000  # while detection runs
TABLES = {".csv": "CSV", ".xlsx": "Excel workbooks"}


class ScansDialog(QDialog):
    def __init__(self, parent: QWidget, session: Session, files: FileCommands, actions: dict[str, QAction]) -> None:
        super().__init__(parent)
        assert session.project
        styled(self, windowTitle="Scans").setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._session, self._project, self._files = session, session.project, files
        self.sequences = SequencesPage(session, session.project)
        self.pattern = PatternPage(session, session.project, files.ask_for_folder)
        self.troubles, self.problem = QStringListModel(self), plain_label(bold=True)
        self.tabs = QTabWidget()
        self.tabs.addTab(self.sequences, "Sequences")
        self.tabs.addTab(self.pattern, "Group by a pattern")
        trouble_list = styled(
            QListView(), model=self.troubles, uniformItemSizes=True, editTriggers=QListView.EditTrigger.NoEditTriggers
        )
        self.tabs.addTab(trouble_list, "Left out or failed")
        self.export, self.apply, close = map(QPushButton, ("Export the table…", "Apply a table…", "Close"))
        history = [button_for(actions["undo"], "Undo"), button_for(actions["redo"], "Redo")]
        self.addActions([actions["undo"], actions["redo"]])
        bottom = QHBoxLayout()
        for button in (self.export, self.apply, *history, close):
            bottom.addWidget(styled(button, autoDefault=False))
        bottom.insertStretch(2)
        layout = QVBoxLayout(self)
        layout.addWidget(self.tabs, stretch=1)
        layout.addWidget(self.problem)
        layout.addLayout(bottom)
        self.resize(1000, 600)

        rows = SequenceRows(session.project)
        self._worker, self._soon = Latest(lambda _: rows.read(), self, session.errors), QTimer(self, singleShot=True)
        self._worker.answered.connect(self._show)
        self._soon.timeout.connect(self._ask)
        self.sequences.problem_changed.connect(self.problem.setText)
        self.pattern.applied.connect(lambda: self.tabs.setCurrentWidget(self.sequences))
        self.export.clicked.connect(self._export)
        self.apply.clicked.connect(self._apply_table)
        close.clicked.connect(self.reject)
        self.finished.connect(self._stop)
        session.document.touched.connect(self._ask_soon)
        session.document.closed.connect(self.reject)
        session.report.changed.connect(self._ask)
        self._ask()

    def _ask_soon(self, _: set[int], by_hand: bool) -> None:
        if by_hand:
            self._ask()
        elif not self._soon.isActive():
            self._soon.start(REFRESH_MS)

    def _ask(self) -> None:
        if self._session.project is self._project:
            self._worker.request(None)

    def _show(self, rows: list[SequenceRow]) -> None:
        report = self._session.report
        self.sequences.show_rows(rows)
        lines = [f"Left out: {path}: {reason}" for path, reason in report.left_out]
        lines += [f"Failed: {path}: {reason}" for row in rows for path, reason in row.failures]
        self.tabs.setTabText(2, f"Left out or failed ({len(lines):,})")
        lines = report.shortened("\n".join(lines + report.notes)).splitlines()
        if lines != self.troubles.stringList():
            self.troubles.setStringList(lines)

    def _export(self) -> None:
        files, project = self._files, self._project
        if path := files.ask_to_save("Export the table of scans", TABLES):
            self._session.tasks.start(
                Task(
                    "Exporting",
                    lambda _: write_scan_table(path, scan_rows(project)),
                    lambda _: files.announce(f"Wrote {path}"),
                )
            )

    def _apply_table(self) -> None:
        if path := self._files.ask_to_open("Apply a table of scans", "Tables (*.csv *.tsv *.txt *.xlsx)"):
            self._session.document.apply_later(f"Applying {path.name}", partial(apply_table, self._project, path))

    def _stop(self) -> None:
        self._worker.close()
        self.pattern.worker.close()
