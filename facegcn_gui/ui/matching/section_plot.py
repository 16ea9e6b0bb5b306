"""A section through two compared faces, with the controls that move it."""

import numpy as np
from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtWidgets import QCheckBox, QSlider, QVBoxLayout, QWidget

from ...core.difference.difference import Difference
from ...core.difference.section import Plane
from ..widgets import row_of, styled

REACH_MM = 90


class SectionPlot(QWidget):
    moved = Signal()

    def __init__(self) -> None:
        from matplotlib.backends.backend_qtagg import FigureCanvasQTAgg
        from matplotlib.figure import Figure

        super().__init__()
        self._difference: Difference | None = None
        self.cut = np.empty((0, 2, 3))  # the section's line on the second face, in the head frame
        self.canvas, self.horizontal = FigureCanvasQTAgg(Figure(layout="constrained")), QCheckBox("Horizontal")
        self.offset = styled(QSlider(Qt.Orientation.Horizontal), minimum=-REACH_MM, maximum=REACH_MM)
        self.offset.setToolTip("Move the section")
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.canvas, stretch=1)
        layout.addLayout(row_of(self.offset, self.horizontal))
        for signal in (self.offset.valueChanged, self.horizontal.toggled):
            signal.connect(self._draw)

    @property
    def plane(self) -> Plane:
        return Plane(self.horizontal.isChecked(), self.offset.value())

    def show_difference(self, difference: Difference | None) -> None:
        self._difference = difference
        self._draw()

    def show_plane(self, plane: Plane) -> None:
        self.horizontal.setChecked(plane.horizontal)
        self.offset.setValue(round(plane.offset_mm))

    def move_to(self, place: np.ndarray) -> None:
        self.offset.setValue(round(place[int(self.plane.horizontal)]))

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and self._difference:
            self._draw()

    def _draw(self, *_: object) -> None:
        from ...core.difference.figure import draw_section
        from ...core.reports.charts import recolour

        self.canvas.figure.clear()
        self.cut = self.plane.cut(self._difference.skins[1]) if self._difference else np.empty((0, 2, 3))
        if self._difference:
            draw_section(self.canvas.figure, self._difference, self.plane)
        recolour(self.canvas.figure, self.palette().base().color().name(), self.palette().text().color().name())
        self.canvas.draw_idle()
        self.moved.emit()
