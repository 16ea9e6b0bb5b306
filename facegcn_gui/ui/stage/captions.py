"""What is written over a picture at fixed places: values, the legend, the colour bar, the scale bar and prompts."""

import math

import numpy as np
from PIL import Image
from PIL.ImageQt import toqimage
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QPen

from ...core.colour_scale import STEPS, ColourMap, Limits
from ...core.landmarks.points import State
from .canvas import Canvas, draw_label
from .markers import draw_marker

MARGIN = 8
VALUES_TOP = 40  # Prompts and a figure's captions go above the values.
BAR_WIDTH, BAR_HEIGHT, TICK = 232, 12, 4
MAX_TICKS = 6
SCALE_BAR_PIXELS, SCALE_BAR_HEIGHT = 130, 30  # at most
CENTRED = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap


def draw_values(canvas: Canvas, rows: list[tuple[str, str]]) -> None:
    """Lists texts, each after a stripe of its colour: beside the face, or under it in a narrow view."""
    painter, metrics = canvas.painter, canvas.painter.fontMetrics()
    width, line = max(metrics.horizontalAdvance(text) for text, _ in rows), metrics.height()
    is_narrow = canvas.area.width() < canvas.area.height()
    top = canvas.room_at_bottom(line * len(rows)) if is_narrow else VALUES_TOP
    painter.fillRect(QRectF(MARGIN, top, width + 14, line * len(rows)), canvas.panel)
    for row, (text, colour) in enumerate(rows):
        painter.fillRect(QRectF(MARGIN, top + row * line, 4, line), QColor(colour))
        draw_label(painter, text, MARGIN + 5, top + row * line, canvas.ink, QColor("transparent"))


def draw_legend(canvas: Canvas, states: list[State]) -> None:
    painter = canvas.painter
    x, y = float(MARGIN), canvas.room_at_bottom(painter.fontMetrics().height())
    for state in states:
        box = draw_label(painter, f"     {state} ", x, y, canvas.ink, canvas.panel)
        draw_marker(painter, state, x + 10, box.center().y())
        x = box.right()


def draw_colour_bar(canvas: Canvas, colour_map: ColourMap, limits: Limits) -> None:
    """Draws the title, the colours with their ticks, and the words for the two ends."""
    painter, metrics, pad = canvas.painter, canvas.painter.fontMetrics(), 14
    line, width = metrics.height(), min(BAR_WIDTH, canvas.area.width() - 2 * MARGIN)
    title = f"{colour_map.title} ({colour_map.unit})" if colour_map.unit else colour_map.title
    title_height = metrics.boundingRect(0, 0, int(width) - 8, 0, CENTRED, title).height() + 6
    height = title_height + BAR_HEIGHT + TICK + line * (1 + any(colour_map.ends)) + 3
    box = QRectF(MARGIN, canvas.room_at_bottom(height), width, height)
    ramp = QRectF(box.left() + pad, box.top() + title_height, width - 2 * pad, BAR_HEIGHT)
    painter.fillRect(box, canvas.panel)
    steps = np.rint(colour_map.shares(np.linspace(*limits, STEPS), limits) * (STEPS - 1)).astype(int)
    painter.drawImage(ramp, toqimage(Image.fromarray(colour_map.colours[None, steps])))
    painter.setPen(canvas.ink)
    painter.drawText(QRectF(box.left() + 4, box.top(), width - 8, title_height), CENTRED, title)
    for tick in ticks(*limits):
        x = float(np.interp(tick, limits, [ramp.left(), ramp.right()]))
        painter.drawLine(QLineF(x, ramp.bottom(), x, ramp.bottom() + TICK))
        painter.drawText(QRectF(x - 40, ramp.bottom() + TICK, 80, line), CENTRED, f"{tick:g}")
    row = QRectF(box.left() + 4, ramp.bottom() + TICK + line, width - 8, line)
    for words, side in zip(colour_map.ends, (Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignRight), strict=True):
        painter.drawText(row, side, metrics.elidedText(words, Qt.TextElideMode.ElideRight, int(width / 2) - 6))


def ticks(low: float, high: float) -> list[float]:
    """A few round numbers between the limits."""
    step = next(one for one in _round_numbers((high - low) / MAX_TICKS) if (high - low) / one <= MAX_TICKS + 1e-9)
    return [count * step for count in range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)]


def draw_scale_bar(canvas: Canvas, unit: str, mm_per_unit: float) -> None:
    painter, per_pixel = canvas.painter, canvas.view.mm_per_pixel / mm_per_unit
    longest = min(SCALE_BAR_PIXELS, canvas.area.width() / 3) * per_pixel
    length = max(one for one in _round_numbers(longest) if one <= longest)
    right, y = canvas.area.width() - 2 * MARGIN, canvas.area.height() - 2 * MARGIN
    text, metrics = f"{length:g} {unit}", painter.fontMetrics()
    x = right - max(length / per_pixel + metrics.horizontalAdvance(text), 2 * metrics.horizontalAdvance(text)) / 2
    draw_label(painter, text, x - 3, y - metrics.height() - 3, canvas.ink, canvas.panel)
    painter.setPen(QPen(canvas.ink, 3, c=Qt.PenCapStyle.FlatCap))
    painter.drawLine(QLineF(right - length / per_pixel, y, right, y))


def draw_heading(canvas: Canvas, text: str, panel: QColor | None = None) -> None:
    """Writes a prompt or a caption at the top, in the middle."""
    painter, room = canvas.painter, canvas.area.adjusted(2 * MARGIN, MARGIN, -2 * MARGIN, 0)
    box = painter.boundingRect(room, Qt.AlignmentFlag.AlignHCenter | Qt.TextFlag.TextWordWrap, text)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(panel or canvas.panel)
    painter.drawRoundedRect(box.adjusted(-MARGIN, -3, MARGIN, 3), 4, 4)
    painter.setPen(canvas.ink)
    painter.drawText(box, CENTRED, text)


def _round_numbers(near: float) -> list[float]:
    power = 10.0 ** math.floor(math.log10(near))
    return [power * factor for factor in (1, 2, 5, 10)]
