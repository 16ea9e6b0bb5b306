"""The evaluation page's tables: the figures, and the probes on which several evaluations disagree."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import (
    QHeaderView,
    QTableWidget,
    QTableWidgetItem,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

from ...core.diagnosis.rerun import case_of
from ...core.errors import FaceGCNError
from ...core.evaluation.comparing import Comparison, compare_evaluations
from ...core.evaluation.result import Evaluation, HardCase
from ..widgets import plain_label, styled

MAX_ROWS = 1000


class FiguresTable(QTableWidget):
    """A row for each figure, and a column for each evaluation."""

    def __init__(self) -> None:
        super().__init__()
        styled(self, showGrid=False, alternatingRowColors=True, editTriggers=QTableWidget.EditTrigger.NoEditTriggers)
        self.verticalHeader().hide()
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.horizontalHeader().sectionResized.connect(self.resizeRowsToContents)

    def show_figures(self, evaluations: list[Evaluation]) -> None:
        columns = [dict(one.figures()) for one in evaluations]
        names = list(dict.fromkeys(name for column in columns for name in column))
        styled(self, rowCount=len(names), columnCount=1 + len(columns))
        self.setHorizontalHeaderLabels(["", *(f"No. {one.number or '-'}" for one in evaluations)])
        self.horizontalHeader().setVisible(len(columns) > 1)
        for row, name in enumerate(names):
            for at, text in enumerate([name, *(column.get(name, "") for column in columns)]):
                self.setItem(row, at, QTableWidgetItem(text))


class DisagreementList(QWidget):
    opened = Signal(object)  # a Case

    def __init__(self) -> None:
        super().__init__()
        self._comparison: Comparison | None = None
        self.summary = plain_label()
        self.table = styled(
            QTreeWidget(), rootIsDecorated=False, uniformRowHeights=True, toolTip="Click a probe to see why it failed"
        )
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.summary)
        layout.addWidget(self.table)
        for signal in (self.table.itemClicked, self.table.itemActivated):
            signal.connect(self._open)

    def compare(self, evaluations: list[Evaluation]) -> None:
        self.table.clear()
        styled(self.table, columnCount=0, headerLabels=["Probe", *(one.numbered_title() for one in evaluations)])
        self.table.header().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        try:
            self._comparison = compare_evaluations(evaluations)
        except FaceGCNError as error:
            self.summary.setText(f"Their probes can't be compared: {error}.")
            return
        self.summary.setText(self._comparison.headline)
        rows = self._comparison.disagreements[:MAX_ROWS]
        self.table.addTopLevelItems([QTreeWidgetItem([one.probe, *one.outcomes]) for one in rows])

    def _open(self, item: QTreeWidgetItem, column: int) -> None:
        """Opens the case of the evaluation whose column was clicked, or else of the first that failed."""
        assert self._comparison
        attempts = self._comparison.disagreements[self.table.indexOfTopLevelItem(item)].attempts
        at = column - 1 if column else [one.rank > 1 for one in attempts].index(True)
        evaluation = self._comparison.evaluations[at]
        self.opened.emit(case_of(evaluation, HardCase.of(attempts[at])))
