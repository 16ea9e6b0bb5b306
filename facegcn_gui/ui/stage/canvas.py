"""Drawing in millimetres over a picture of a surface, which hides whatever lies behind it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from ...core.geometry.alignment import UNMOVED, Similarity
from .view import DepthMap, View

HIDDEN_MM, CHORD_HIDDEN_MM = 5.0, 25.0  # behind the surface; straight lines pass under it on purpose
PANEL = QColor(16, 18, 22, 205)
CAPTION_GAP = 4
ARROW_HEAD_PIXELS, ARROW_HEAD_DEGREES = 5.0, 25


@dataclass(frozen=True)
class Canvas:
    """The same drawing code serves the screen and exported figures through this."""

    painter: QPainter
    depths: DepthMap
    detail: float = 1.0  # the pixels that a tint has for each of the view's
    on_paper: bool = False  # whether the background is white or transparent, so that captions need dark ink
    has_legends: bool = True
    pose: Similarity = UNMOVED  # from the places that are drawn to the view's space
    stacked: list[float] = field(default_factory=list)  # the heights of the captions at the bottom left

    @property
    def view(self) -> View:
        return self.depths.view

    @property
    def area(self) -> QRectF:
        return QRectF(0, 0, *self.view.size)

    @property
    def ink(self) -> QColor:
        return QColor("black" if self.on_paper else "white")

    @property
    def panel(self) -> QColor:
        """The colour behind captions."""
        return QColor(255, 255, 255, 215) if self.on_paper else PANEL

    def room_at_bottom(self, height: float) -> float:
        """The top of a place for a caption at the bottom left, above those that are there already."""
        self.stacked.append(height + CAPTION_GAP)
        return self.area.height() - CAPTION_GAP - sum(self.stacked)

    def moved(self, pose: Similarity) -> "Canvas":
        """A canvas for places that `pose` brings into this one's space."""
        return replace(self, pose=pose.then(self.pose))

    def project(self, places: np.ndarray) -> np.ndarray:
        return self.view.project(places if self.pose is UNMOVED else self.pose(places))

    @contextmanager
    def faded(self, opacity: float) -> Iterator[None]:
        before = self.painter.opacity()
        self.painter.setOpacity(before * opacity)
        yield
        self.painter.setOpacity(before)

    def lines(self, segments: np.ndarray, colour: str, width: float = 1.5, hidden_mm: float = HIDDEN_MM) -> None:
        """Draws segments (segments, 2, 3). Those that are NaN, or further behind the surface, are left out."""
        self._stroke(self._seen(segments, hidden_mm), colour, width)

    def arrows(self, segments: np.ndarray, colour: str, width: float = 1.0, hidden_mm: float = CHORD_HIDDEN_MM) -> None:
        """Draws an arrow from the first place of each segment to the second."""
        shafts = self._seen(segments, hidden_mm)
        heads, back = shafts[:, 1], (shafts[:, 0] - shafts[:, 1]) @ [1, 1j]
        back *= np.minimum(0.6, ARROW_HEAD_PIXELS * width**0.5 / np.maximum(abs(back), 1e-9))
        barbs = [back * np.exp(1j * np.radians(turn)) for turn in (-ARROW_HEAD_DEGREES, ARROW_HEAD_DEGREES)]
        strokes = [np.stack([heads, heads + np.column_stack([one.real, one.imag])], 1) for one in barbs]
        self._stroke(np.concatenate([shafts, *strokes]), colour, width)

    def dots(self, places: np.ndarray, colours: np.ndarray, radii: np.ndarray, hidden_mm: float = 12.0) -> None:
        """Draws a disc at each place, with its colour (places, 3) and its radius in pixels."""
        projected = self.project(places)
        self.painter.setPen(QColor("black"))
        for index in np.flatnonzero(self.depths.hidden_by_mm(projected) < hidden_mm):
            self.painter.setBrush(QColor(*colours[index].tolist()))
            self.painter.drawEllipse(QPointF(*projected[index, :2]), radii[index], radii[index])

    def label(self, text: str, place: np.ndarray, colour: str = "white", shift: tuple[float, float] = (8, -8)) -> None:
        """Writes beside a place, unless the surface hides it. `shift` leads to the label's top left, in pixels."""
        projected = self.project(place)
        if self.depths.hidden_by_mm(projected) < CHORD_HIDDEN_MM:
            draw_label(self.painter, text, projected[0] + shift[0], projected[1] + shift[1], colour)

    def _seen(self, segments: np.ndarray, hidden_mm: float) -> np.ndarray:
        projected = self.project(segments)
        return projected[(self.depths.hidden_by_mm(projected) < hidden_mm).all(1), :, :2]

    def _stroke(self, segments: np.ndarray, colour: str, width: float) -> None:
        if len(segments):
            self.painter.setPen(QPen(QColor(colour), width))
            self.painter.drawLines([QLineF(*ends) for ends in segments.reshape(-1, 4).tolist()])


def draw_label(
    painter: QPainter, text: str, x: float, y: float, colour: str | QColor = "white", panel: QColor = PANEL
) -> QRectF:
    metrics = painter.fontMetrics()
    box = QRectF(round(x), round(y), metrics.horizontalAdvance(text) + 6, metrics.height())
    painter.fillRect(box, panel)
    painter.setPen(QColor(colour))
    painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)
    return box
