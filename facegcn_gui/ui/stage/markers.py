"""How each state of a landmark looks: its own shape, and a colour from Okabe and Ito's colour-blind-safe set."""

from functools import cache

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPen, QPixmap, QPolygonF, QTransform

from ...core.landmarks.points import State

SKY, ORANGE, GREEN, YELLOW, VERMILION, PINK = "#56b4e9", "#e69f00", "#00c58e", "#f0e442", "#ff5a1f", "#e58fc0"
COLOURS = {
    State.DETECTED: SKY,
    State.IMPORTED: PINK,
    State.AUGMENTED: GREEN,
    State.CORRECTED: YELLOW,
    State.PROPAGATED: ORANGE,
    State.LEARNT: PINK,
    State.STEADIED: SKY,
    State.MISSING: VERMILION,
}
RADIUS = 4.0  # pixels


def _polygon(corners: int, first_degrees: float, radii: tuple[float, ...]) -> QPolygonF:
    angles = np.radians(first_degrees + np.arange(corners) * 360 / corners)
    lengths = RADIUS * np.resize(radii, corners)
    return QPolygonF([QPointF(r * np.cos(a), -r * np.sin(a)) for r, a in zip(lengths, angles, strict=True)])


SHAPES = {
    State.DETECTED: _polygon(20, 0, (1.0,)),
    State.IMPORTED: _polygon(3, -90, (1.35,)),
    State.AUGMENTED: _polygon(3, 90, (1.35,)),
    State.CORRECTED: _polygon(4, 45, (1.45,)),
    State.PROPAGATED: _polygon(4, 0, (1.4,)),
    State.LEARNT: _polygon(10, 90, (1.7, 0.8)),
    State.STEADIED: _polygon(4, 0, (1.4,)),
    State.MISSING: _polygon(8, 45, (1.8, 0.55)),
}


def draw_marker(painter: QPainter, state: State, x: float, y: float, size: float = 1.0) -> None:
    painter.setPen(QPen(QColor("#101010"), 1))
    painter.setBrush(QColor(COLOURS[state]))
    painter.drawPolygon(QTransform(size, 0, 0, size, x, y).map(SHAPES[state]))


@cache
def marker_icon(state: State) -> QIcon:
    picture = QPixmap(42, 42)
    picture.fill(Qt.GlobalColor.transparent)
    with QPainter(picture) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.scale(3, 3)
        draw_marker(painter, state, 7, 7)
    return QIcon(picture)
