"""A sketch of a face that shows where a landmark belongs."""

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from ..core.landmarks import ibug
from ..core.landmarks.face_model import face_model
from .markers import VERMILION

SIDE = 124
SPAN_MM = 190


class Locator(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setFixedSize(SIDE, SIDE)
        self.setToolTip("Seen from the front: the subject's right is on your left")
        self._weights: np.ndarray | None = None

    def show_point(self, weights: np.ndarray | None) -> None:
        """`weights` (68,) make the point from the 68."""
        self._weights = weights
        self.update()

    def paintEvent(self, _: QPaintEvent) -> None:
        face = face_model().template.copy()
        face[[*range(55, 60), 65, 66, 67], 1] -= 4  # parted lips tell the upper from the lower
        pixels = (face[:, :2] - [0, 2]) * [1, -1] * SIDE / SPAN_MM + SIDE / 2
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(self.palette().text(), 1))
            for outline in ibug.OUTLINES:
                painter.drawPolyline([QPointF(*pixel) for pixel in pixels[outline]])
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignBottom | Qt.AlignmentFlag.AlignLeft, "R")
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignBottom | Qt.AlignmentFlag.AlignRight, "L")
            if self._weights is not None:
                painter.setBrush(QColor(VERMILION))
                painter.drawEllipse(QPointF(*self._weights @ pixels), 3.5, 3.5)
