"""One of the compared faces: its viewport, what is drawn over it, and a slider through its frames."""

from dataclasses import dataclass, field

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen, QWheelEvent
from PySide6.QtWidgets import QSizePolicy, QSlider, QVBoxLayout, QWidget

from ...core.colour_scale import coloured_by_sign
from ..stage.captions import draw_scale
from ..stage.markers import YELLOW
from ..stage.viewport import Viewport
from ..widgets import plain_label, styled

HIDDEN_MM = 12.0
STRIP_HEIGHT = 16


@dataclass(frozen=True)
class Marks:
    """What is drawn over a face. Positions are in the viewport's millimetres."""

    arrows: np.ndarray = field(default_factory=lambda: np.empty((0, 2, 3)))
    lines: list[np.ndarray] = field(default_factory=list)  # each (points, 3)
    dots: np.ndarray = field(default_factory=lambda: np.empty((0, 4)))  # a place, and an amount from -1 to 1
    scale: tuple[str, str] | None = None  # what blue and red mean


class FaceView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.viewport, self.caption = Viewport(), styled(plain_label(), wordWrap=False)
        self.marks, self.strip = _MarksOverlay(self.viewport), _Strip()
        self.slider = styled(QSlider(Qt.Orientation.Horizontal), pageStep=1, toolTip="The frames that were matched")
        self.caption.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(2)
        for widget in (self.caption, self.viewport, self.strip, self.slider):
            layout.addWidget(widget, stretch=widget is self.viewport)


class _MarksOverlay(QWidget):
    def __init__(self, viewport: Viewport) -> None:
        super().__init__(viewport)
        self._viewport, self.shown, self._last = viewport, Marks(), np.zeros(2)
        viewport.cover_with(self)

    def show_marks(self, marks: Marks) -> None:
        self.shown = marks
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._last = np.array(event.position().toTuple())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        pixel, view = np.array(event.position().toTuple()), self._viewport.view
        orbits = event.buttons() == Qt.MouseButton.LeftButton and not event.modifiers()
        self._viewport.steer(view.orbited(pixel - self._last) if orbits else view.panned(pixel - self._last))
        self._last = pixel

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        event.accept()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._viewport.scroll_zoom(event)

    def paintEvent(self, _: QPaintEvent) -> None:
        marks, project = self.shown, self._viewport.view.project
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(YELLOW), 3))
            for line in marks.lines:
                painter.drawPolyline([QPointF(x, y) for x, y, _ in project(line)])
            painter.setPen(QPen(QColor(YELLOW), 1.3))
            arrows = project(marks.arrows)
            for tail, head in arrows[self._viewport.hidden_by_mm(arrows[:, 1]) < HIDDEN_MM]:
                _draw_arrow(painter, QLineF(*head[:2], *tail[:2]))
            painter.setPen(QColor("black"))
            for (x, y, z), amount in zip(project(marks.dots[:, :3]), marks.dots[:, 3], strict=True):
                if self._viewport.hidden_by_mm(np.array([x, y, z])) < HIDDEN_MM:
                    painter.setBrush(QColor(*coloured_by_sign(np.array([amount]))[0]))
                    painter.drawEllipse(QPointF(x, y), *[1.5 + 6 * abs(amount) ** 0.5] * 2)
            if marks.scale:
                draw_scale(painter, QRectF(self.rect()), *marks.scale, coloured_by_sign(np.linspace(-1, 1, 80)))


def _draw_arrow(painter: QPainter, backwards: QLineF) -> None:
    painter.drawLine(backwards)
    for turn in (-25, 25):
        painter.drawLine(
            QLineF.fromPolar(min(5, backwards.length()), backwards.angle() + turn).translated(backwards.p1())
        )


class _Strip(QWidget):
    """A strip above the slider, coloured by each frame's share of the margin."""

    def __init__(self) -> None:
        super().__init__()
        self.amounts = np.empty(0)
        self.setFixedHeight(STRIP_HEIGHT)

    def paintEvent(self, _: QPaintEvent) -> None:
        with QPainter(self) as painter:
            for at, colour in enumerate(coloured_by_sign(self.amounts) if len(self.amounts) else ()):
                width = self.width() / len(self.amounts)
                painter.fillRect(QRectF(at * width, 0, width - 1, STRIP_HEIGHT), QColor(*colour))
