"""Landmarks, paths, patches and values, painted over the viewport. Moving a point redraws no mesh."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from ...core.colour_scale import coloured
from ...core.geometry.geodesics import Geodesic
from ...core.landmarks.points import State
from ...core.project.records import DETECTED
from ...core.workflows.scene import Layer, Scene
from ...core.workflows.true_units import in_true_units
from ..state.session import Session
from .captions import close_up, draw_close_up, draw_label, draw_legend, draw_scale, draw_values
from .drawable import DEFORMATION_RANGE_MM
from .markers import GREEN, ORANGE, PINK, SKY, VERMILION, YELLOW, draw_marker
from .viewport import Viewport

LAYER_OF = {
    State.DETECTED: Layer.DETECTED,
    State.IMPORTED: Layer.DETECTED,
    State.MISSING: Layer.DETECTED,
    State.CORRECTED: Layer.CORRECTED,
    State.PROPAGATED: Layer.CORRECTED,
    State.AUGMENTED: Layer.AUGMENTED,
}
HIDDEN_MM, CHORD_HIDDEN_MM = 5.0, 25.0  # behind the surface; straight lines pass under it on purpose
AROUND = np.array([(0, 0, 0), (2, 0, 0), (-2, 0, 0), (0, 2, 0), (0, -2, 0)])  # pixels; the outline is too steep for one
LETTER_PLACES = {
    "C": (-1, 0.5),
    "D": (-1, 0.5),
    "E": (0, 2.2),
    "F": (0, 0.25),
    "G": (0, 1.3),
    "B": (0, 1.25),
}  # line, and how far along
PATCH_COLOURS = (SKY, ORANGE, GREEN, YELLOW, PINK, "#3d7fe0", "#ffffff")


class Overlay(QWidget):
    def __init__(self, session: Session, viewport: Viewport) -> None:
        super().__init__(viewport)
        self._session, self._viewport = session, viewport
        self.clicks: list[np.ndarray] = []  # surface points that a tool has collected
        viewport.cover_with(self)
        session.display.changed.connect(self.update)
        viewport.view_changed.connect(self.update)

    def visible_landmarks(self) -> dict[int, np.ndarray]:
        """The pixel of each landmark that can be seen, and so picked."""
        session, scene = self._session, self._session.display.scene
        if scene is None or scene.surface is None or session.options.blind:
            return {}
        places = scene.places.copy()
        if session.display.held_place is not None and session.selection.index in range(len(places)):
            places[session.selection.index] = session.display.held_place
        projected = self._viewport.view.project(places)
        seen = self._viewport.hidden_by_mm(projected[:, None] + AROUND).min(1) < HIDDEN_MM
        return {
            index: projected[index, :2]
            for index, state in enumerate(scene.landmarks.states)
            if seen[index] and LAYER_OF[state] in session.options.layers
        }

    def paintEvent(self, _: QPaintEvent) -> None:
        scene = self._session.display.scene
        with QPainter(self) as painter:
            if scene and scene.surface and not self._session.options.blind:
                self._patches(painter, scene)
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                self._lines(painter, scene)
                self._landmarks(painter, scene)
                self._values(painter, scene)
                self._captions(painter, scene)
            elif scene and scene.problem:
                painter.setPen(QColor("white"))
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(
                    self.rect().adjusted(30, 0, -30, 0), flags, f"This frame can't be shown.\n{scene.problem}"
                )

    def _patches(self, painter: QPainter, scene: Scene) -> None:
        session = self._session
        shown = [
            index
            for index in scene.patches
            if index == session.selection.index or not session.options.only_selected_patch
        ]
        for number, colour in enumerate(PATCH_COLOURS):
            if own := [scene.patches[index] for index in shown if index % len(PATCH_COLOURS) == number]:
                projected = self._viewport.view.project(np.concatenate(own))
                x, y, _ = projected[self._viewport.hidden_by_mm(projected) < HIDDEN_MM].T.copy()
                painter.setPen(QPen(QColor(colour), 2))
                if len(x):
                    painter.drawPointsNp(x, y)

    def _lines(self, painter: QPainter, scene: Scene) -> None:
        if Layer.GRAPH in self._session.options.layers:
            self._segments(painter, scene.graph, QPen(QColor(255, 255, 255, 190), 1), CHORD_HIDDEN_MM)
        if Layer.PATHS in self._session.options.layers:
            self._paths(painter, scene.paths, QPen(QColor(GREEN), 1.5))
        self._paths(painter, [path for measure in scene.contours for path in measure.paths], QPen(QColor(PINK), 2.5))
        self._segments(painter, scene.rings, QPen(QColor("white"), 1.2), HIDDEN_MM)
        if Layer.TRAILS in self._session.options.layers:
            self._trails(painter, scene)
        for reading in scene.readings:
            self._segments(painter, reading.path.segments, QPen(QColor(YELLOW), 2), CHORD_HIDDEN_MM)
        ends = np.array([path.points for measure in scene.distances for path in measure.paths]).reshape(-1, 2, 3)
        self._segments(painter, ends, QPen(QColor(ORANGE), 1.5), CHORD_HIDDEN_MM)

    def _trails(self, painter: QPainter, scene: Scene) -> None:
        """Draws trails relative to the head, so that they show the skin's own movement."""
        sequence = scene.request.sequence
        moves, here = sequence.motion.to_neutral, sequence.motion.to_neutral[scene.request.position].inverse()
        for point in self._session.selection.points:
            places = point.locate(sequence.whole_faces_mm)
            trail = here(np.array([move(place) for move, place in zip(moves, places, strict=True)]))
            self._segments(painter, np.stack([trail[:-1], trail[1:]], 1), QPen(QColor(ORANGE), 2), CHORD_HIDDEN_MM)

    def _paths(self, painter: QPainter, paths: list[Geodesic], pen: QPen) -> None:
        for flagged, own_pen in ((False, pen), (True, QPen(QColor(VERMILION), 2.5))):
            if lines := [path.segments for path in paths if bool(path.flag) == flagged]:
                self._segments(painter, np.concatenate(lines), own_pen, HIDDEN_MM)

    def _segments(self, painter: QPainter, segments: np.ndarray, pen: QPen, hidden_mm: float) -> None:
        if not len(segments):
            return
        projected = self._viewport.view.project(segments)
        seen = (self._viewport.hidden_by_mm(projected) < hidden_mm).all(1)
        painter.setPen(pen)
        painter.drawLines([QLineF(*ends) for ends in projected[seen, :, :2].reshape(-1, 4).tolist()])

    def _landmarks(self, painter: QPainter, scene: Scene) -> None:
        visible, selected = self.visible_landmarks(), self._session.selection.index
        for index, pixel in visible.items():
            draw_marker(painter, scene.landmarks.states[index], *pixel)
        for click in self.clicks:
            draw_marker(painter, State.CORRECTED, *self._viewport.view.project(click)[:2])
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for index in visible.keys() & self._session.selection.indices:
            for colour, width in (("black", 3.5), ("white", 1.8)):
                painter.setPen(QPen(QColor(colour), width))
                painter.drawEllipse(QPointF(*visible[index]), 10, 10)
        if selected is not None and selected in visible:
            draw_label(painter, scene.landmarks.names[selected].replace("_", " "), *visible[selected] + (15, -28))

    def _values(self, painter: QPainter, scene: Scene) -> None:
        """Labels each distance with its letter, and each measurement with its value."""
        for measure in scene.distances:
            if measure.paths:
                line, share = LETTER_PLACES.get(measure.name, (0, 0.5))
                start, end = measure.paths[line].points
                projected = self._viewport.view.project(start + share * (end - start))
                if self._viewport.hidden_by_mm(projected) < CHORD_HIDDEN_MM:
                    draw_label(painter, measure.name, projected[0] - 7, projected[1] - 8, ORANGE)
        for reading in scene.readings:
            if len(reading.path.points) and np.isfinite(reading.value):
                x, y, _ = self._viewport.view.project(reading.path.midpoint)
                draw_label(painter, reading.text, x - 25, y + 8, YELLOW)

    def _captions(self, painter: QPainter, scene: Scene) -> None:
        session, area = self._session, QRectF(self.rect())
        unused = State.IMPORTED if scene.request.annotations.landmark_set == DETECTED else State.DETECTED
        draw_values(painter, scene)
        draw_legend(
            painter, area, [state for state in State if LAYER_OF[state] in session.options.layers and state != unused]
        )
        if scene.deformation_mm is not None:
            high = in_true_units(f"{DEFORMATION_RANGE_MM:g} mm from neutral", scene)
            draw_scale(painter, area, "0", high, coloured(np.linspace(0, 1, 100)))
        if (
            Layer.CLOSE_UP in session.options.layers
            and scene.surface
            and session.selection.index in range(len(scene.places))
        ):
            place = (
                scene.places[session.selection.index]
                if session.display.held_place is None
                else session.display.held_place
            )
            if np.isfinite(place[0]):
                draw_close_up(painter, area, close_up(scene.surface.mesh, place, self._viewport.view.rotation), scene)
