"""Draws a scene's layers on a canvas: patches, paths, trails, landmarks and values."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from ...core.descriptors.lengths import Measure
from ...core.geometry.geodesics import Geodesic
from ...core.landmarks.points import State
from ...core.registration.unwrapping import FLAT_SIDE
from ...core.workflows.layers import Layer
from ...core.workflows.measuring import as_length, length_text
from ...core.workflows.scene import RING_RADII_MM, Scene
from ...core.workflows.true_units import in_true_units
from ..state.view_options import Look
from .canvas import CHORD_HIDDEN_MM, HIDDEN_MM, Canvas, draw_label
from .captions import draw_legend, draw_values
from .markers import GREEN, ORANGE, PINK, VERMILION, YELLOW, draw_marker
from .tints import draw_patches, draw_wireframe
from .view import DepthMap

LAYER_OF = {
    State.DETECTED: Layer.DETECTED,
    State.IMPORTED: Layer.DETECTED,
    State.MISSING: Layer.DETECTED,
    State.CORRECTED: Layer.CORRECTED,
    State.PROPAGATED: Layer.CORRECTED,
    State.LEARNT: Layer.CORRECTED,
    State.STEADIED: Layer.DETECTED,
    State.AUGMENTED: Layer.AUGMENTED,
}
AROUND = np.array([(0, 0, 0), (2, 0, 0), (-2, 0, 0), (0, 2, 0), (0, -2, 0)])  # pixels; the outline is too steep for one
# Where each distance's letter goes: on which of its lines, and how far along.
LETTER_PLACES = {"C": (-1, 0.5), "D": (-1, 0.5), "E": (0, 2.2), "F": (0, 0.25), "G": (0, 1.3), "B": (0, 1.25)}
PATCH, TRAIL, CASING, WIRE, GRID = "#2f7fe0", "#00f0ff", "#101010", "#d8ffff", "#50ffffff"
FULL_MARKERS_MM = 0.42  # a pixel. On a face that is drawn smaller the markers shrink, so that they don't cover it.
OUTLINE = "#d2ffffff"
GRID_LINES = 21
MAX_LABEL = 6  # letters; a scheme with longer names is labelled by number
MAX_TRAIL_SEGMENTS = 600  # of all the trails together


@dataclass(frozen=True)
class Selected:
    """The landmarks that are selected, where the user is holding the last of them, and those that are hidden."""

    indices: tuple[int, ...] = ()
    held_place: np.ndarray | None = None
    hidden: frozenset[int] = frozenset()

    def places(self, scene: Scene) -> np.ndarray:
        """Where the scene's landmarks are drawn, with the held one where it is being held."""
        if scene.unwrapped:
            return scene.unwrapped.places
        places = scene.places.copy()
        if self.held_place is not None and self.indices and self.indices[-1] < len(places):
            places[self.indices[-1]] = self.held_place
        return places


NONE_SELECTED = Selected()


def draw_layers(canvas: Canvas, scene: Scene, look: Look, selected: Selected = NONE_SELECTED) -> None:
    for layer, draw in DRAWERS.items():
        if layer in look.layers and (layer is Layer.WIREFRAME or not scene.unwrapped):
            with canvas.faded(look.style(layer).opacity):
                draw(_Drawing(canvas, scene, look, selected, look.style(layer).size))
    if scene.unwrapped:
        canvas.lines(_grid(), GRID, 1)
        draw_landmarks(canvas, scene, look, selected, selected.places(scene))
        return
    for reading in scene.readings:
        canvas.lines(reading.path.segments, YELLOW, 2, CHORD_HIDDEN_MM)
    draw_landmarks(canvas, scene, look, selected, selected.places(scene))
    for reading in scene.readings:
        if len(reading.path.points) and np.isfinite(reading.value):
            canvas.label(reading.text, reading.path.midpoint, YELLOW, (-25, 8))
    rows = [(_described(measure, scene), ORANGE) for measure in scene.distances]
    rows += [(_described(measure, scene), PINK) for measure in scene.contours]
    if len(scene.rings):
        rows.append((in_true_units(f"Rings every {RING_RADII_MM[0]:g} mm", scene), "white"))
    if rows and canvas.has_legends:
        draw_values(canvas, rows)


def draw_landmarks(canvas: Canvas, scene: Scene, look: Look, selected: Selected, places: np.ndarray) -> None:
    """Draws the scheme's curves, the markers, the selection, and a legend if there is more than one kind of marker."""
    painter, states = canvas.painter, scene.landmarks.states
    if look.layers & {Layer.DETECTED, Layer.CORRECTED}:
        for outline in scene.request.scheme.outlines:
            canvas.lines(np.stack([places[outline[:-1]], places[outline[1:]]], 1), OUTLINE, 1.2)
    visible = visible_landmarks(canvas.depths, canvas.project(places), scene, look, selected)
    shrinking = float(np.clip(np.sqrt(FULL_MARKERS_MM / canvas.view.mm_per_pixel), 0.7, 1))
    for layer in dict.fromkeys(LAYER_OF.values()):
        style = look.style(layer)
        with canvas.faded(style.opacity):
            for index, pixel in visible.items():
                if LAYER_OF[states[index]] is layer:
                    draw_marker(painter, states[index], pixel[0], pixel[1], shrinking * style.size)
    if Layer.LABELS in look.layers:
        with canvas.faded(look.style(Layer.LABELS).opacity):
            _draw_labels(painter, scene, visible, look.style(Layer.LABELS).size)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for index in visible.keys() & selected.indices:
        radius = 6 + 4 * look.style(LAYER_OF[states[index]]).size
        for colour, width in (("black", 3.5), ("white", 1.8)):
            painter.setPen(QPen(QColor(colour), width))
            painter.drawEllipse(QPointF(*visible[index]), radius, radius)
    if selected.indices and (last := selected.indices[-1]) in visible:
        canvas.label(scene.landmarks.names[last].replace("_", " "), places[last], shift=(15, -28))
    kinds = [state for state in State if state in states and LAYER_OF[state] in look.layers]
    if len(kinds) > 1 and canvas.has_legends:
        draw_legend(canvas, kinds)


def visible_landmarks(
    depths: DepthMap, projected: np.ndarray, scene: Scene, look: Look, selected: Selected
) -> dict[int, np.ndarray]:
    """The pixel of each landmark that can be seen, and so picked."""
    seen = depths.hidden_by_mm(projected[:, None] + AROUND).min(1) < HIDDEN_MM
    return {
        index: projected[index, :2]
        for index, state in enumerate(scene.landmarks.states)
        if seen[index] and LAYER_OF[state] in look.layers and index not in selected.hidden
    }


@dataclass(frozen=True)
class _Drawing:
    canvas: Canvas
    scene: Scene
    look: Look
    selected: Selected
    size: float  # the user's factor for the width of this layer's lines

    def patches(self) -> None:
        chosen = [index for index in self.selected.indices if index in self.scene.patches]
        others = [] if self.look.only_selected_patch else [one for one in self.scene.patches if one not in chosen]
        for indices, colour in ((others, PATCH), (chosen, YELLOW)):
            if indices:
                centres = self.scene.landmarks.points[indices]
                furthest = np.array([self.scene.patches[index][-1] for index in indices])
                draw_patches(self.canvas, centres, np.linalg.norm(furthest - centres, axis=1), colour)

    def wireframe(self) -> None:
        if mesh := self.scene.skin_layers.wireframe:
            draw_wireframe(self.canvas, mesh, WIRE, 0.6 * self.size)

    def arrows(self) -> None:
        if (arrows := self.scene.skin_layers.arrows) is not None:
            self.canvas.arrows(arrows, "white", self.size, 2 * HIDDEN_MM)

    def graph(self) -> None:
        self.canvas.lines(self.scene.graph, "#beffffff", self.size, CHORD_HIDDEN_MM)

    def paths(self) -> None:
        self._geodesics(self.scene.paths, GREEN, 1.5)

    def contours(self) -> None:
        self._geodesics([path for measure in self.scene.contours for path in measure.paths], PINK, 2.5)

    def rings(self) -> None:
        self.canvas.lines(self.scene.rings, "white", 1.2 * self.size)

    def trails(self) -> None:
        """Draws the selected points' trails, or those of all points, as they lie with the head where it is now."""
        request, found = self.scene.request, self.look.trails
        if found is None or not found.is_of(request.sequence, request.scheme):
            return
        chosen = [index for index in self.selected.indices if index < len(request.scheme.points)]
        places = found.places[:, chosen] if chosen else found.places
        count = min(len(places), max(MAX_TRAIL_SEGMENTS // places.shape[1], 8))
        sampled = places[np.linspace(0, len(places) - 1, count).round().astype(int)]
        trails = found.to_neutral[request.position].inverse()(sampled)
        segments = np.stack([trails[:-1], trails[1:]], 2).reshape(-1, 2, 3)
        for colour, width in ((CASING, 2 * self.size + 2), (TRAIL, 2 * self.size)):
            self.canvas.lines(segments, colour, width, CHORD_HIDDEN_MM)

    def distances(self) -> None:
        ends = np.array([path.points for measure in self.scene.distances for path in measure.paths]).reshape(-1, 2, 3)
        self.canvas.lines(ends, ORANGE, 1.5 * self.size, CHORD_HIDDEN_MM)
        for measure in self.scene.distances:
            if measure.paths:
                line, share = LETTER_PLACES.get(measure.name, (0, 0.5))
                start, end = measure.paths[line].points
                self.canvas.label(measure.name, start + share * (end - start), ORANGE, (-7, -8))

    def _geodesics(self, paths: list[Geodesic], colour: str, width: float) -> None:
        for flagged, own_colour, own_width in ((False, colour, width), (True, VERMILION, 2.5)):
            if lines := [path.segments for path in paths if bool(path.flag) == flagged]:
                self.canvas.lines(np.concatenate(lines), own_colour, own_width * self.size)


# Layers are drawn in this order, from the bottom up.
DRAWERS: dict[Layer, Callable[[_Drawing], None]] = {
    Layer.PATCHES: _Drawing.patches,
    Layer.WIREFRAME: _Drawing.wireframe,
    Layer.ARROWS: _Drawing.arrows,
    Layer.GRAPH: _Drawing.graph,
    Layer.PATHS: _Drawing.paths,
    Layer.CONTOURS: _Drawing.contours,
    Layer.RINGS: _Drawing.rings,
    Layer.DISTANCES: _Drawing.distances,
    Layer.TRAILS: _Drawing.trails,
}


def _draw_labels(painter: QPainter, scene: Scene, pixels: dict[int, np.ndarray], size: float) -> None:
    names, font = scene.landmarks.names, painter.font()
    are_short = max(len(point.name) for point in scene.request.scheme.points) <= MAX_LABEL
    painter.save()
    font.setPointSizeF(0.75 * size * font.pointSizeF())
    painter.setFont(font)
    for index, (x, y) in pixels.items():
        text = names[index] if are_short and len(names[index]) <= MAX_LABEL else str(index)
        draw_label(painter, text, x + 3, y - 3 - painter.fontMetrics().height())
    painter.restore()


def _grid() -> np.ndarray:
    """Lines that stay put in the unwrapped view, against which any slipping of the texture shows."""
    steps = np.linspace(-FLAT_SIDE / 2, FLAT_SIDE / 2, GRID_LINES)
    across = np.array([[(steps[0], step, 0), (steps[-1], step, 0)] for step in steps])
    return np.concatenate([across, across[..., [1, 0, 2]]])


def _described(measure: Measure, scene: Scene) -> str:
    name = f"{measure.name} {measure.title}".strip()
    if np.isnan(measure.value_mm):
        return f"{name}: a point is missing"
    length = length_text(*as_length(measure.value_mm, scene.request.annotations, scene.mm_per_unit))
    return f"{name}: {length}" + (" (bridged)" if any(path.flag for path in measure.paths) else "")
