"""How the scans were grouped, as a table that can be corrected, and which frames couldn't be used."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QHeaderView, QListWidget, QTableWidget, QTableWidgetItem, QVBoxLayout, QWidget

from ...core.errors import FaceGCNError, ProjectError
from ...core.project import edits
from ...core.project.history import Edit
from ...core.project.records import Sequence
from ...core.workflows.scan_table import scan_rows
from ..state.session import Session
from ..widgets import plain_label, styled

HEADINGS = ("Subject", "Session", "Expression", "Neutral frame", "Frames", "First file")
LABELS = ("subject", "session", "name")
NEUTRAL_COLUMN = 3


class GroupingDialog(QDialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent)
        assert session.project
        styled(self, windowTitle="Scans", modal=True).setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._session, self._project, self._sequences = session, session.project, session.project.catalogue.sequences()
        self.table, self.failures = QTableWidget(len(self._sequences), len(HEADINGS)), QListWidget()
        self.problem, self._failed = plain_label(bold=True), plain_label()
        self.table.setHorizontalHeaderLabels(HEADINGS)
        self.table.horizontalHeader().setSectionResizeMode(len(HEADINGS) - 1, QHeaderView.ResizeMode.Stretch)
        styled(self.table, wordWrap=False, textElideMode=Qt.TextElideMode.ElideLeft).verticalHeader().hide()
        layout = QVBoxLayout(self)
        layout.addWidget(plain_label("Double-click a cell to correct it. An empty neutral frame is estimated."))
        layout.addWidget(self.table, stretch=3)
        layout.addWidget(self.problem)
        layout.addWidget(self._failed)
        layout.addWidget(self.failures, stretch=1)
        self.resize(860, 520)
        self._fill()
        self.table.itemChanged.connect(self._edit)

    def _fill(self) -> None:
        for row, sequence in enumerate(self._sequences):
            frames = self._project.catalogue.frames(sequence)
            for column, text in enumerate((*_editable(sequence), str(len(frames)), str(frames[0].path))):
                item = QTableWidgetItem(text)
                if column > NEUTRAL_COLUMN:
                    item.setFlags(Qt.ItemFlag.ItemIsEnabled)
                self.table.setItem(row, column, item)
        self.failures.addItems(
            [
                f"{row['file']}: {row['status']}"
                for row in scan_rows(self._project)
                if row["status"] not in ("landmarked", "not detected")
            ]
        )
        self._failed.setText(f"Frames so far that couldn't be read or show no face: {self.failures.count()}")
        self.failures.setVisible(self.failures.count() > 0)

    def _edit(self, item: QTableWidgetItem) -> None:
        row = item.row()
        try:
            self._session.document.apply(self._as_edit(self._sequences[row], item.column(), item.text().strip()))
            self.problem.clear()
        except FaceGCNError as error:
            self.problem.setText(str(error))
        self._sequences[row] = self._project.catalogue.sequence(self._sequences[row].id)
        self.table.blockSignals(True)
        item.setText(_editable(self._sequences[row])[item.column()])
        self.table.blockSignals(False)

    def _as_edit(self, sequence: Sequence, column: int, text: str) -> Edit:
        if column != NEUTRAL_COLUMN:
            return edits.relabel(self._project, sequence, **{LABELS[column]: text})
        frames = self._project.catalogue.frames(sequence)
        chosen = [frame for frame in frames if text.isdecimal() and frame.number == int(text)]
        if text and not chosen:
            raise ProjectError(f"{sequence.label} has no frame {text}")
        return edits.set_moment((chosen or frames)[0], "neutral", chosen=bool(chosen))


def _editable(sequence: Sequence) -> tuple[str, ...]:
    neutral = "" if sequence.neutral_frame is None else str(sequence.neutral_frame)
    return sequence.subject, sequence.session, sequence.name, neutral
