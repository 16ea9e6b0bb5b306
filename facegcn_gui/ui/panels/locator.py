"""A sketch of a face that shows where a landmark belongs."""

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from ...core.landmarks import ibug
from ...core.landmarks.face_model import face_model
from ..stage.markers import VERMILION

SPAN_MM = 190


def sketched_face() -> np.ndarray:
    face = face_model().template.copy()
    face[[*range(55, 60), 65, 66, 67], 1] -= 4  # parted lips tell the upper from the lower
    return face


class Locator(QWidget):
    def __init__(self, side: int = 124) -> None:
        super().__init__(toolTip="Seen from the front: the subject's right is on your left")
        self.setFixedSize(side, side)
        self._dots: list[tuple[np.ndarray, QColor, float]] = []

    def show_point(self, place: np.ndarray | None) -> None:
        """Mark `place` (3,), which is in the coordinates of `sketched_face`."""
        dots = [] if place is None else [(place, QColor(VERMILION), 3.5)]
        if not np.array_equal([dot[0] for dot in dots], [dot[0] for dot in self._dots]):
            self._dots = dots
            self.update()

    def show_points(self, places: np.ndarray, colours: np.ndarray, radii: np.ndarray) -> None:
        self._dots = list(zip(places, (QColor(*colour) for colour in colours.tolist()), radii, strict=True))
        self.update()

    def _pixel(self, place: np.ndarray) -> QPointF:
        return QPointF(*place[:2] * [1, -1] * self.width() / SPAN_MM + self.width() / 2)

    def paintEvent(self, _: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(self.palette().text(), 1))
            for outline in ibug.OUTLINES:
                painter.drawPolyline([self._pixel(place) for place in sketched_face()[outline]])
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignBottom | Qt.AlignmentFlag.AlignLeft, "R")
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignBottom | Qt.AlignmentFlag.AlignRight, "L")
            for place, colour, radius in self._dots:
                painter.setBrush(colour)
                painter.drawEllipse(self._pixel(place), radius, radius)
