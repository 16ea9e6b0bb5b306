"""What is written and inset over the viewport, at fixed places: values, the legend, a colour scale, the close-up."""

import numpy as np
from PIL import Image
from PIL.ImageQt import toqimage
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter

from ...core.descriptors.lengths import Measure
from ...core.geometry.alignment import Similarity
from ...core.geometry.mesh import Mesh
from ...core.geometry.render import Camera, render
from ...core.landmarks.points import State
from ...core.workflows.measuring import as_length, length_text
from ...core.workflows.scene import RING_RADII_MM, Scene
from ...core.workflows.true_units import in_true_units
from .markers import ORANGE, PINK, draw_marker

PANEL = QColor(16, 18, 22, 205)
MARGIN = 8
CLOSE_UP = Camera(pixels=150, span=22.0)


def draw_label(painter: QPainter, text: str, x: float, y: float, colour: str = "white") -> QRectF:
    metrics = painter.fontMetrics()
    box = QRectF(round(x), round(y), metrics.horizontalAdvance(text) + 6, metrics.height())
    painter.fillRect(box, PANEL)
    painter.setPen(QColor(colour))
    painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)
    return box


def draw_values(painter: QPainter, scene: Scene) -> None:
    rows = [(_described(measure, scene), ORANGE) for measure in scene.distances]
    rows += [(_described(measure, scene), PINK) for measure in scene.contours]
    if len(scene.rings):
        rows.append((in_true_units(f"Rings every {RING_RADII_MM[0]:g} mm", scene), "white"))
    for row, (text, colour) in enumerate(rows):
        draw_label(painter, text, MARGIN, MARGIN + row * painter.fontMetrics().height(), colour)


def draw_legend(painter: QPainter, area: QRectF, states: list[State]) -> None:
    x, y = float(MARGIN), area.height() - MARGIN - painter.fontMetrics().height()
    for state in states:
        box = draw_label(painter, f"     {state} ", x, y)
        draw_marker(painter, state, x + 10, box.center().y())
        x = box.right()


def draw_scale(painter: QPainter, area: QRectF, low: str, high: str, colours: np.ndarray) -> None:
    """`colours` (pixels, 3) run from `low` to `high`."""
    width = painter.fontMetrics().horizontalAdvance(low + high) + 12 + len(colours)
    start = draw_label(painter, low, area.width() - width - MARGIN, MARGIN)
    ramp = QRectF(start.right(), start.top(), len(colours), start.height())
    painter.drawImage(ramp, toqimage(Image.fromarray(colours[None])))
    draw_label(painter, high, ramp.right(), MARGIN)


def close_up(mesh: Mesh, place: np.ndarray, rotation: np.ndarray) -> QImage:
    view = render(mesh, Similarity(rotation, 1.0, -rotation @ place), CLOSE_UP)
    return toqimage(Image.fromarray(view.picture() if view.colour is None else view.colour))


def draw_close_up(painter: QPainter, area: QRectF, picture: QImage, scene: Scene) -> None:
    side = CLOSE_UP.pixels
    box = QRectF(area.width() - side - MARGIN, area.height() - side - MARGIN, side, side)
    painter.drawImage(box, picture)
    painter.setPen(QColor("white"))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRect(box)
    for arm in (QPointF(1, 0), QPointF(-1, 0), QPointF(0, 1), QPointF(0, -1)):
        painter.drawLine(box.center() + arm * 3, box.center() + arm * 12)
    draw_label(painter, in_true_units(f"{CLOSE_UP.span:g} mm", scene), box.left() + 1, box.top() + 1)


def _described(measure: Measure, scene: Scene) -> str:
    name = f"{measure.name} {measure.title}".strip()
    if np.isnan(measure.value_mm):
        return f"{name}: a point is missing"
    length = length_text(*as_length(measure.value_mm, scene.request.annotations, scene.mm_per_unit))
    return f"{name}: {length}" + (" (bridged)" if any(path.flag for path in measure.paths) else "")
