"""A sketch of a face that shows where a landmark belongs."""

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from ..core.landmarks import ibug
from ..core.landmarks.face_model import face_model
from .markers import VERMILION

SPAN_MM = 190


class Locator(QWidget):
    def __init__(self, side: int = 124) -> None:
        super().__init__(toolTip="Seen from the front: the subject's right is on your left")
        self.setFixedSize(side, side)
        self._dots: list[tuple[np.ndarray, QColor, float]] = []

    def show_point(self, weights: np.ndarray | None) -> None:
        """`weights` (68,) make the point from the 68."""
        self._dots = [] if weights is None else [(weights, QColor(VERMILION), 3.5)]
        self.update()

    def show_points(self, weights: np.ndarray, colours: np.ndarray, radii: np.ndarray) -> None:
        self._dots = list(zip(weights, (QColor(*colour) for colour in colours.tolist()), radii, strict=True))
        self.update()

    def paintEvent(self, _: QPaintEvent) -> None:
        face = face_model().template.copy()
        face[[*range(55, 60), 65, 66, 67], 1] -= 4  # parted lips tell the upper from the lower
        pixels = (face[:, :2] - [0, 2]) * [1, -1] * self.width() / SPAN_MM + self.width() / 2
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(self.palette().text(), 1))
            for outline in ibug.OUTLINES:
                painter.drawPolyline([QPointF(*pixel) for pixel in pixels[outline]])
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignBottom | Qt.AlignmentFlag.AlignLeft, "R")
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignBottom | Qt.AlignmentFlag.AlignRight, "L")
            for weights, colour, radius in self._dots:
                painter.setBrush(colour)
                painter.drawEllipse(QPointF(*weights @ pixels), radius, radius)
