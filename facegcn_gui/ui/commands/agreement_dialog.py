"""Errors by landmark: as a table, on a face, and as Bland-Altman plots."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QDialog,
    QHBoxLayout,
    QPushButton,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

from ...core.colour_scale import coloured
from ...core.workflows.agreement import AXES, Agreement
from ...core.workflows.measuring import length_text
from ..panels.locator import Locator, sketched_face
from ..widgets import plain_label, styled
from .file_commands import TABLES, FileCommands

# These are in the order of `Agreement.statistics`, and each has its tip.
HEADINGS = {
    "No.": "",
    "Landmark": "",
    "Pairs": "How many times both placed it",
    "Mean": "The mean distance between the two",
    "Median": "",
    "Largest": "",
    "TEM": "The technical error of measurement",
    **{f"Bias {axis}": "First minus second: x is to the subject's left, y is up and z is forwards" for axis in AXES},
    **{f"ICC {axis}": "The intraclass correlation ICC(2,1) along this axis, from three pairs up" for axis in AXES},
}
FACE_PIXELS = 240
PLOTS = {".png": "PNG", ".svg": "SVG", ".pdf": "PDF"}


class AgreementDialog(QDialog):
    def __init__(self, parent: QWidget, results: list[tuple[Agreement, str] | None], files: FileCommands) -> None:
        """Each result comes with its summary. A second one also counts accepted points; then the first may be None."""
        from matplotlib.backends.backend_qtagg import FigureCanvasQTAgg
        from matplotlib.figure import Figure

        super().__init__(parent)
        self.setWindowTitle("Agreement")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._results, self._files = results, files
        self.summary, self._scale, self._plotted = plain_label(bold=True), plain_label(), plain_label()
        self.table, self._face = styled(QTreeWidget(), rootIsDecorated=False), Locator(FACE_PIXELS)
        self.table.setSelectionMode(QTreeWidget.SelectionMode.ExtendedSelection)
        self.table.setHeaderLabels(list(HEADINGS))
        for column, tip in enumerate(HEADINGS.values()):
            self.table.headerItem().setToolTip(column, tip)
        self.canvas = FigureCanvasQTAgg(Figure(layout="constrained"))
        self.canvas.setMinimumHeight(210)
        self.with_accepted = QCheckBox("Also count the points that one accepted and the other placed")
        styled(self.with_accepted, checked=results[0] is None, enabled=results[0] is not None, hidden=len(results) == 1)
        self.export, self.save_plots = (QPushButton(text) for text in ("Export the table…", "Save the plots…"))

        side, middle, bottom, layout = QVBoxLayout(), QHBoxLayout(), QHBoxLayout(), QVBoxLayout(self)
        side.addWidget(self._face)
        side.addWidget(self._scale, stretch=1, alignment=Qt.AlignmentFlag.AlignTop)
        middle.addWidget(self.table, stretch=1)
        middle.addLayout(side)
        for widget in (self._plotted, self.export, self.save_plots):
            bottom.addWidget(widget, stretch=widget is self._plotted)
        layout.addWidget(self.summary)
        layout.addWidget(self.with_accepted)
        layout.addLayout(middle, stretch=3)
        layout.addWidget(self.canvas, stretch=2)
        layout.addLayout(bottom)
        self.resize(1130, 660)

        self.with_accepted.toggled.connect(self._fill)
        self.table.itemSelectionChanged.connect(self._plot)
        self.export.clicked.connect(self._export)
        self.save_plots.clicked.connect(self._save_plots)
        self._fill()

    @property
    def _result(self) -> tuple[Agreement, str]:
        result = self._results[self.with_accepted.isChecked()]
        assert result
        return result

    @property
    def _index(self) -> int | None:
        """The landmark that is plotted, or None for all of them."""
        items = self.table.selectedItems()
        return items[0].data(0, Qt.ItemDataRole.DisplayRole) if len(items) == 1 else None

    def _fill(self) -> None:
        agreement, summary = self._result
        self.summary.setText(summary)
        self.table.setSortingEnabled(False)
        self.table.clear()
        for row in agreement.statistics():
            item = QTreeWidgetItem(self.table)
            for column, value in enumerate(row.values()):
                item.setData(column, Qt.ItemDataRole.DisplayRole, value)
        self.table.setSortingEnabled(True)
        self.table.sortByColumn(3, Qt.SortOrder.DescendingOrder)
        for column in range(len(HEADINGS)):
            self.table.resizeColumnToContents(column)

        rows = agreement.rows()
        places, means = agreement.scheme.locate(sketched_face())[[row[0] for row in rows]], [row[3] for row in rows]
        known, largest = np.isfinite(places[:, 0]), max(means) or 1
        shares = np.array(means)[known] / largest
        self._face.show_points(places[known], coloured(shares), 3 + 5 * shares)
        self._scale.setText(
            f"Mean error: small and dark for 0,\nlarge and yellow for {length_text(largest, agreement.unit)}."
        )
        self._plot()

    def _plot(self) -> None:
        from ...core.reports.agreement_chart import draw_bland_altman
        from ...core.reports.charts import recolour

        agreement, index, figure = self._result[0], self._index, self.canvas.figure
        figure.clear()
        draw_bland_altman(figure, agreement, index)
        recolour(figure, self.palette().window().color().name(), self.palette().text().color().name())
        self.canvas.draw_idle()
        which = "all landmarks; click a row for one" if index is None else agreement.scheme.points[index].title
        self._plotted.setText(f"Lengths are in {agreement.unit}. The Bland-Altman plots show {which}.")

    def _export(self) -> None:
        if path := self._files.ask_to_save("Export the table", TABLES):
            self._result[0].export(path)

    def _save_plots(self) -> None:
        from ...core.reports.agreement_chart import write_bland_altman

        if path := self._files.ask_to_save("Save the plots", PLOTS):
            write_bland_altman(self._result[0], path, self._index)
