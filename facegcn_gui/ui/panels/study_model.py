"""The rows of the study's table. Cells are made only as they are drawn, so thousands of rows cost little."""

from typing import Any

from natsort import natsort_keygen
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, QPersistentModelIndex, Qt
from PySide6.QtGui import QColor

from ...core.io.layouts.recordings import as_label
from ...core.measuring.study import Result
from ...core.measuring.tables import LABELS, SUMMARY, cell_text
from ...core.project.records import attribute_names
from ..stage.markers import VERMILION
from ..widgets import plain_tip

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
# The title and the tip of each column of the summary that the window shows.
HEADINGS = {
    "rest": ("Rest", "The value on the neutral frame"),
    "peak": ("Peak", "The value that is furthest from rest"),
    "peak_time_s": ("Peak at (s)", "The time of the peak, from the first frame"),
    "peak_speed": ("Speed (/s)", "The fastest change in the value, in its unit per second"),
    "onset_s": ("Onset (s)", "When the change from rest passes a tenth of its peak"),
    "duration_s": ("Lasts (s)", "From the onset until the change is back under a tenth of its peak"),
    "checked": ("Checked", "Whether a person has placed, corrected or accepted each of its points on some frame"),
    "flagged": ("Flagged", "Whether the review flags one of its points or frames"),
}
NAMING = (*LABELS, "measurement", "unit")


class StudyModel(QAbstractTableModel):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.rows: list[Result] = []  # those that pass the filter, in the order shown
        self.columns: list[tuple[str, bool]] = []  # each one's name, and whether it is one of the scans' own
        self._results: list[Result] = []
        self._words: list[str] = []
        self._order: tuple[tuple[str, bool], bool] | None = None  # the column, and whether it descends

    def show(self, results: list[Result]) -> None:
        self._results = results
        self._list()

    def filter(self, text: str) -> None:
        """Keeps the rows whose names and further columns hold all of its words."""
        self._words = text.casefold().split()
        self._list()

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        self._order = (self.columns[column], order == Qt.SortOrder.DescendingOrder) if column >= 0 else None
        self._list()

    def rowCount(self, parent: Index | None = None) -> int:
        return 0 if parent is not None and parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index | None = None) -> int:
        return 0 if parent is not None and parent.isValid() else len(self.columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation != Qt.Orientation.Horizontal or section >= len(self.columns):
            return None
        name, is_further = self.columns[section]
        title, tip = (name, name) if is_further else HEADINGS.get(name, (name.capitalize(), ""))
        return {Role.DisplayRole: title, Role.ToolTipRole: tip and plain_tip(tip)}.get(Role(role))

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role not in (Role.DisplayRole, Role.TextAlignmentRole, Role.ForegroundRole):
            return None
        column = self.columns[index.column()]
        value = _cell(self.rows[index.row()], *column)
        if role == Role.TextAlignmentRole:
            return Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter if isinstance(value, float) else None
        if role == Role.ForegroundRole:
            return QColor(VERMILION) if column == ("flagged", False) and value else None
        return as_label(cell_text(value))

    def _list(self) -> None:
        self.beginResetModel()
        sequences = list({one.sequence.id: one.sequence for one in self._results}.values())
        naming = [name for name in NAMING if name != "session" or any(one.session for one in sequences)]
        self.columns = [(name, False) for name in (*naming, *HEADINGS)]
        self.columns += [(name, True) for name in attribute_names(sequences)]
        self.rows = [one for one in self._results if all(word in _searched(one) for word in self._words)]
        if self._order:
            (column, descends), key = self._order, natsort_keygen()
            self.rows.sort(key=lambda one: key(_cell(one, *column)), reverse=descends)
        self.endResetModel()


def _cell(result: Result, name: str, is_further: bool) -> object:
    if is_further:
        return result.sequence.attributes.get(name, "")
    if name in SUMMARY:
        return SUMMARY[name](result)
    return (*result.sequence.labels, result.measurement.title, result.unit)[NAMING.index(name)]


def _searched(result: Result) -> str:
    return " ".join((result.sequence.label, result.measurement.title, *result.sequence.attributes.values())).casefold()
