"""Errors by landmark, as a table and on a face."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QHBoxLayout, QPushButton, QTreeWidget, QTreeWidgetItem, QVBoxLayout, QWidget

from ...core.colour_scale import coloured
from ...core.workflows.agreement import Agreement
from ...core.workflows.measuring import length_text
from ..panels.locator import Locator, sketched_face
from ..widgets import plain_label, styled

HEADINGS = ("No.", "Landmark", "Points", "Mean ({})", "Median", "Largest")
FACE_PIXELS = 380


class AgreementDialog(QDialog):
    def __init__(self, parent: QWidget, agreement: Agreement, summary: str, export: Callable[[], None]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Agreement")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        rows = agreement.rows()
        self.summary, self.table = (
            plain_label(summary, bold=True),
            styled(QTreeWidget(), rootIsDecorated=False, minimumWidth=560),
        )
        self.table.setHeaderLabels([one.format(agreement.unit) for one in HEADINGS])
        for row in rows:
            item = QTreeWidgetItem(self.table)
            for column, value in enumerate(row):
                item.setData(column, Qt.ItemDataRole.DisplayRole, value)
        self.table.setSortingEnabled(True)
        self.table.sortByColumn(3, Qt.SortOrder.DescendingOrder)
        for column in range(len(HEADINGS)):
            self.table.resizeColumnToContents(column)

        indices, means = [row[0] for row in rows], np.array([row[3] for row in rows])
        face, largest = Locator(FACE_PIXELS), means.max() or 1
        face.show_points(
            agreement.scheme.locate(sketched_face())[indices], coloured(means / largest), 3 + 6 * means / largest
        )
        save = QPushButton("Export CSV…")
        save.clicked.connect(lambda: export())
        side, middle, layout = QVBoxLayout(), QHBoxLayout(), QVBoxLayout(self)
        for widget in (
            face,
            plain_label(
                f"Mean error: small and dark for 0, large and yellow for {length_text(largest, agreement.unit)}."
            ),
            save,
        ):
            side.addWidget(widget)
        middle.addWidget(self.table, stretch=1)
        middle.addLayout(side)
        layout.addWidget(self.summary)
        layout.addLayout(middle)
