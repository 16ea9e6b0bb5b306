"""A table of how much each part of the face adds to the margin between two people."""

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import (
    QComboBox,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

from ...core.diagnosis.explain import Explanation
from ...core.matching.methods.matcher import Part
from ..widgets import plain_label, row_of, styled

SHARE, BAR_COLUMN = Qt.ItemDataRole.UserRole, 2
RED, BLUE = "#d6604d", "#4393c3"


class EvidenceTable(QWidget):
    chosen = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._explanation: Explanation | None = None
        self._parts: list[Part] = []
        self.kind, self.summary = QComboBox(), styled(plain_label(), wordWrap=False)
        self.table = styled(QTreeWidget(), rootIsDecorated=False, uniformRowHeights=True)
        self.table.setItemDelegateForColumn(BAR_COLUMN, _Bar(self))
        self.kind.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        layout, top = QVBoxLayout(self), row_of(self.kind, self.summary)
        top.setStretch(0, 0)
        top.setStretch(1, 1)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addLayout(top)
        layout.addWidget(self.table)
        self.kind.activated.connect(self._list)
        self.table.currentItemChanged.connect(self.chosen)

    @property
    def part(self) -> Part | None:
        item = self.table.currentItem()
        return self._parts[self.table.indexOfTopLevelItem(item)] if item else None

    def show_evidence(self, explanation: Explanation) -> None:
        self._explanation, kind = explanation, self.kind.currentText()
        self.kind.clear()
        for name in explanation.evidence.splits if explanation.evidence else ():
            self.kind.addItem(f"By {name}", name)
        self.kind.setCurrentText(kind)
        self._list()

    def _list(self) -> None:
        found = self._explanation
        self.table.blockSignals(True)
        self.table.clear()
        self.table.blockSignals(False)
        if not found or not found.evidence:
            imported = found and found.case.imported
            why = "Imported scores can't be" if imported else "With one person in the gallery, no margin can be"
            self.summary.setText(f"{why} split into evidence.")
            return
        (first, second), margin = found.rerun.pair, found.margin or 0
        self._parts = found.evidence.splits[self.kind.currentData()]
        if self.kind.currentData() != "frame":
            self._parts = sorted(self._parts, key=lambda part: -abs(part.amount))
        self.summary.setText(
            f"Red speaks for {first}, blue for {second}. In all, {first if margin > 0 else second} leads by"
            f" {abs(margin):.3f}."
        )
        titles = ["Part", "Lead", ""]
        if self._parts[0].values:
            titles += ["Measured", "Predicted neutral", first, second]
        styled(self.table, columnCount=len(titles), headerLabels=titles)
        largest = max(abs(part.amount) for part in self._parts) or 1
        for part in self._parts:
            cells = [
                part.title,
                f"{abs(part.amount):.3f} for {first if part.amount > 0 else second}",
                "",
                *(f"{one:.3f}" for one in part.values.values()),
            ]
            QTreeWidgetItem(self.table, cells).setData(BAR_COLUMN, SHARE, part.amount / largest)
        for column in range(len(titles)):
            self.table.resizeColumnToContents(column)
        self.table.setColumnWidth(BAR_COLUMN, 120)


class _Bar(QStyledItemDelegate):
    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        super().paint(painter, option, index)
        share, cell = index.data(SHARE), QRectF(option.rect)
        bar = QRectF(cell.center().x(), cell.top() + 3, (cell.width() / 2 - 4) * share, cell.height() - 6)
        painter.fillRect(bar.normalized(), QColor(RED if share > 0 else BLUE))
