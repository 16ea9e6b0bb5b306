"""Landmarks, paths, patches and values, painted over the viewport. Moving a point redraws no mesh."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QVBoxLayout, QWidget

from ..core.geometry.geodesics import Geodesic
from ..core.landmarks.marks import State
from ..core.matching.descriptors import Measure
from ..core.workflows.scene import Layer, Scene
from .markers import GREEN, ORANGE, PINK, SKY, VERMILION, YELLOW, draw_marker
from .session import Session
from .viewport import Viewport

LAYER_OF = {
    State.DETECTED: Layer.DETECTED,
    State.MISSING: Layer.DETECTED,
    State.CORRECTED: Layer.CORRECTED,
    State.PROPAGATED: Layer.CORRECTED,
    State.AUGMENTED: Layer.AUGMENTED,
}
HIDDEN_MM, CHORD_HIDDEN_MM = 5.0, 25.0  # behind the surface; straight lines pass under it on purpose
MOST_SEGMENTS = 20
PATCH_COLOURS = (SKY, ORANGE, GREEN, YELLOW, PINK, "#3d7fe0", "#ffffff")
PANEL = QColor(16, 18, 22, 205)


class Overlay(QWidget):
    def __init__(self, session: Session, viewport: Viewport) -> None:
        super().__init__(viewport)
        self._session, self._viewport = session, viewport
        self.clicks: list[np.ndarray] = []  # surface points that a tool has collected
        layout = QVBoxLayout(viewport)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self)
        session.changed.connect(self.update)
        viewport.view_changed.connect(self.update)

    def visible_landmarks(self) -> dict[int, np.ndarray]:
        """The pixel of each landmark that can be seen, and so picked."""
        session, scene = self._session, self._session.scene
        if scene is None or scene.surface is None:
            return {}
        places = scene.places.copy()
        if session.dragged is not None and session.selected is not None:
            places[session.selected] = session.dragged
        projected = self._viewport.view.project(places)
        seen = self._viewport.hidden_by_mm(projected) < HIDDEN_MM
        return {
            index: projected[index, :2]
            for index, state in enumerate(scene.landmarks.states)
            if seen[index] and LAYER_OF[state] in session.layers
        }

    def paintEvent(self, _: QPaintEvent) -> None:
        scene = self._session.scene
        with QPainter(self) as painter:
            if scene and scene.surface:
                self._patches(painter, scene)
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                self._lines(painter, scene)
                self._landmarks(painter, scene)
                self._values(painter, scene)
                self._legend(painter)
            elif scene:
                painter.setPen(QColor("white"))
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(
                    self.rect().adjusted(30, 0, -30, 0), flags, f"This frame can't be shown.\n{scene.problem}"
                )

    def _patches(self, painter: QPainter, scene: Scene) -> None:
        session = self._session
        for index, points in scene.patches.items():
            if index == session.selected or not session.only_selected_patch:
                projected = self._viewport.view.project(points)
                x, y, _ = projected[self._viewport.hidden_by_mm(projected) < HIDDEN_MM].T.copy()
                painter.setPen(QPen(QColor(PATCH_COLOURS[index % len(PATCH_COLOURS)]), 2))
                if len(x):
                    painter.drawPointsNp(x, y)

    def _lines(self, painter: QPainter, scene: Scene) -> None:
        if Layer.GRAPH in self._session.layers:
            self._segments(painter, scene.graph, QPen(QColor(255, 255, 255, 190), 1), CHORD_HIDDEN_MM)
        if Layer.PATHS in self._session.layers:
            self._paths(painter, scene.paths, QPen(QColor(GREEN), 1.5))
        self._paths(painter, [path for measure in scene.contours for path in measure.paths], QPen(QColor(PINK), 2.5))
        for measure in scene.distances:
            ends = np.array([path.points for path in measure.paths]).reshape(-1, 2, 3)
            self._segments(painter, ends, QPen(QColor(ORANGE), 1.5), CHORD_HIDDEN_MM)

    def _paths(self, painter: QPainter, paths: list[Geodesic], pen: QPen) -> None:
        for flagged, own_pen in ((False, pen), (True, QPen(QColor(VERMILION), 2.5))):
            lines = [_thinned(path.points) for path in paths if len(path.points) and bool(path.flag) == flagged]
            if lines:
                segments = np.concatenate([np.stack([line[:-1], line[1:]], 1) for line in lines])
                self._segments(painter, segments, own_pen, HIDDEN_MM)

    def _segments(self, painter: QPainter, segments: np.ndarray, pen: QPen, hidden_mm: float) -> None:
        projected = self._viewport.view.project(segments)
        seen = (self._viewport.hidden_by_mm(projected) < hidden_mm).all(1)
        painter.setPen(pen)
        painter.drawLines([QLineF(*ends) for ends in projected[seen, :, :2].reshape(-1, 4).tolist()])

    def _landmarks(self, painter: QPainter, scene: Scene) -> None:
        visible, selected = self.visible_landmarks(), self._session.selected
        for index, pixel in visible.items():
            draw_marker(painter, scene.landmarks.states[index], *pixel)
        for click in self.clicks:
            draw_marker(painter, State.CORRECTED, *self._viewport.view.project(click)[:2])
        if selected is not None and selected in visible:
            x, y = visible[selected]
            painter.setBrush(Qt.BrushStyle.NoBrush)
            for colour, width in (("black", 3.5), ("white", 1.8)):
                painter.setPen(QPen(QColor(colour), width))
                painter.drawEllipse(QPointF(x, y), 10, 10)
            self._label(painter, scene.landmarks.names[selected].replace("_", " "), x + 15, y - 28, "white")

    def _values(self, painter: QPainter, scene: Scene) -> None:
        """A letter on each distance, and a list of the values in the corner."""
        for measure in scene.distances:
            if measure.paths:
                side = measure.paths[-1 if measure.name in "BDF" else 0].points
                projected = self._viewport.view.project(0.62 * side[0] + 0.38 * side[1])
                if self._viewport.hidden_by_mm(projected) < CHORD_HIDDEN_MM:
                    self._label(painter, measure.name, projected[0] - 7, projected[1] - 8, ORANGE)
        rows = [(measure, ORANGE) for measure in scene.distances] + [(measure, PINK) for measure in scene.contours]
        for row, (measure, colour) in enumerate(rows):
            self._label(painter, _described(measure), 8, 8 + row * self.fontMetrics().height(), colour)

    def _legend(self, painter: QPainter) -> None:
        states = [state for state in State if LAYER_OF[state] in self._session.layers]
        x, y = 8.0, self.height() - 8 - self.fontMetrics().height()
        for state in states:
            box = self._label(painter, f"     {state} ", x, y, "white")
            draw_marker(painter, state, x + 10, box.center().y())
            x = box.right()

    def _label(self, painter: QPainter, text: str, x: float, y: float, colour: str) -> QRectF:
        box = QRectF(round(x), round(y), self.fontMetrics().horizontalAdvance(text) + 6, self.fontMetrics().height())
        painter.fillRect(box, PANEL)
        painter.setPen(QColor(colour))
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)
        return box


def _thinned(points: np.ndarray) -> np.ndarray:
    return points[np.linspace(0, len(points) - 1, min(len(points), MOST_SEGMENTS + 1)).round().astype(int)]


def _described(measure: Measure) -> str:
    name = f"{measure.name} {measure.title}".strip()
    if np.isnan(measure.value_mm):
        return f"{name}: a point is missing"
    return f"{name}: {measure.value_mm:.1f} mm" + (" (bridged)" if any(path.flag for path in measure.paths) else "")
