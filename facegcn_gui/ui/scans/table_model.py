"""The table of sequences. Cells are made only as they are drawn, so thousands of rows cost little."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QGuiApplication, QPalette

from ...core.io.layouts.recordings import as_label
from ...core.io.units import UNKNOWN_UNIT
from ...core.project.records import attribute_names
from ...core.workflows.sequence_table import LABEL_FIELDS, NEUTRAL, SequenceRow
from ..widgets import plain_tip

Index = QModelIndex | QPersistentModelIndex
FRAMES, STATUS, FILE = "frame", "status", "file"  # No further column can have these names.
TITLES = {"subject": "Subject", "session": "Session", "sequence": "Sequence", "fps": "Frame rate", "unit": "Unit"}
TITLES |= {FRAMES: "Frames", NEUTRAL: "Neutral frame", STATUS: "Status", FILE: "First file"}
READ_ONLY = (FRAMES, STATUS, FILE)
Role = Qt.ItemDataRole
FIXED = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
EDITABLE = FIXED | Qt.ItemFlag.ItemIsEditable


class SequenceModel(QAbstractTableModel):
    typed = Signal(object, str, str)  # a row, a column and the new text

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.rows: list[SequenceRow] = []
        self.columns: list[str] = []
        self._further: list[str] = []  # They stay while the dialog is open, even with no value in them.

    def update_in_place(self, rows: list[SequenceRow]) -> bool:
        """False, and nothing changes, if these aren't the rows and columns that are shown."""
        by_id = {row.sequence.id: row for row in rows}
        further = attribute_names([row.sequence for row in rows])
        if (
            not self.columns
            or by_id.keys() != {row.sequence.id for row in self.rows}
            or set(further) - {*self._further}
        ):
            return False
        self.rows = [by_id[row.sequence.id] for row in self.rows]
        self.dataChanged.emit(self.index(0, 0), self.index(len(rows) - 1, len(self.columns) - 1))
        return True

    def replace_rows(self, rows: list[SequenceRow], *new_columns: str) -> None:
        self.beginResetModel()
        further = attribute_names([row.sequence for row in rows])
        self.rows, self._further = rows, list(dict.fromkeys([*self._further, *further, *new_columns]))
        self.columns = [*LABEL_FIELDS, *self._further, FRAMES, "fps", "unit", NEUTRAL, STATUS, FILE]
        self.columns = list(dict.fromkeys(self.columns))
        self.endResetModel()

    def rowCount(self, parent: Index | None = None) -> int:
        return 0 if parent is not None and parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index | None = None) -> int:
        return 0 if parent is not None and parent.isValid() else len(self.columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> str | None:
        if role == Role.DisplayRole and orientation == Qt.Orientation.Horizontal:
            return TITLES.get(self.columns[section], self.columns[section])
        return None

    def flags(self, index: Index) -> Qt.ItemFlag:
        return FIXED if self.columns[index.column()] in READ_ONLY else EDITABLE

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        row, column = self.rows[index.row()], self.columns[index.column()]
        if role == Role.DisplayRole:
            return given_text(row, column) or _assumed_text(row, column)
        if role == Role.EditRole:
            return given_text(row, column)
        if role == Role.ForegroundRole and not given_text(row, column):
            return QGuiApplication.palette().color(QPalette.ColorRole.PlaceholderText)
        if role == Role.ToolTipRole and column == FILE:
            return plain_tip(as_label(str(row.first_file)))
        return None

    def setData(self, index: Index, value: Any, _: int = Role.EditRole) -> bool:
        row, column = self.rows[index.row()], self.columns[index.column()]
        if value != given_text(row, column):
            self.typed.emit(row, column, value)
        return True


def given_text(row: SequenceRow, column: str) -> str:
    """Empty where the value is only assumed."""
    sequence = row.sequence
    if column in LABEL_FIELDS:
        return getattr(sequence, LABEL_FIELDS[column])
    if column == "fps":
        return f"{sequence.given_fps:g}" if sequence.given_fps else ""
    if column == "unit":
        return f"{sequence.given_mm_per_unit:.4g} mm" if sequence.given_mm_per_unit else sequence.given_unit or ""
    if column == NEUTRAL:
        return "" if sequence.neutral_frame is None else str(sequence.neutral_frame)
    if column == FRAMES:
        return f"{len(row.numbers)} ({row.numbers[0]} to {row.numbers[-1]})" if len(row.numbers) > 1 else "1"
    if column == FILE:
        return as_label("/".join(row.first_file.parts[-3:]))
    return row.status if column == STATUS else sequence.attributes.get(column, "")


def _assumed_text(row: SequenceRow, column: str) -> str:
    sequence, is_take = row.sequence, len(row.numbers) > 1
    if column == "fps" and is_take:
        return f"{sequence.fps:g}, assumed"
    if column == "unit" and sequence.unit:
        return "the file's own" if sequence.unit == UNKNOWN_UNIT else f"{sequence.unit}, assumed"
    return "estimated" if column == NEUTRAL and is_take else ""
