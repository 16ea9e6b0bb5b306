"""What the comparison's three viewports show, worked out off the window's thread."""

from dataclasses import dataclass, replace
from enum import Enum

import numpy as np

from ...core.descriptors.lengths import contours, distances
from ...core.diagnosis.comparison import (
    DISTANCE_RANGE_MM,
    ComparedFrame,
    Face,
    aligned_face,
    distance_map,
    evidence_map,
)
from ...core.geometry.surface import Surface
from ...core.landmarks import ibug
from ...core.landmarks.augmentation import straight_nodes
from ...core.matching.methods.matcher import Evidence, Part
from ...core.workflows.true_units import in_true_units
from ..stage.drawable import Drawable, drawable_mesh
from .face_view import Marks


class Mode(Enum):
    FACES = "Side by side"
    OVERLAY = "Overlay the probe"
    FLICKER = "Flicker with the probe"
    DISTANCE = "Distance from the probe"
    EVIDENCE = "Evidence on the face"


@dataclass(frozen=True)
class Request:
    frames: list[ComparedFrame]  # The probe's frame comes first.
    mode: Mode
    arrows: bool
    evidence: Evidence | None
    part: Part | None  # the part to highlight
    pair: tuple[str, ...]


@dataclass(frozen=True)
class Pane:
    mesh: Drawable
    marks: Marks


class Comparer:
    """Builds the panes. It keeps the faces of the last request, since most changes alter only one of them."""

    def __init__(self) -> None:
        self._faces: dict[tuple[str, ...], Face] = {}

    def __call__(self, request: Request) -> tuple[Request, list[Pane]]:
        known, self._faces, faces = self._faces, {}, list[Face]()
        for frame in request.frames:
            key = tuple(one.sampled.keys[one.position] for one in (request.frames[0], frame))
            self._faces[key] = known.get(key) or aligned_face(frame, faces[0] if faces else None)
            faces.append(self._faces[key])
        return request, [
            _probe_pane(request, faces[0]),
            *(_gallery_pane(request, face, faces[0]) for face in faces[1:]),
        ]


def _probe_pane(request: Request, face: Face) -> Pane:
    mesh, marks, evidence = face.mesh, Marks(lines=_highlight(request.part, face)), request.evidence
    if request.mode == Mode.EVIDENCE and evidence:
        marks = replace(marks, scale=(request.pair[1], request.pair[0]))
        if evidence.cells is None:
            mesh = evidence_map(face, evidence)
        else:
            amounts = evidence.cells[request.frames[0].position] / (abs(evidence.cells).max() or 1)
            marks = replace(marks, dots=np.column_stack([straight_nodes(face.points)[: len(amounts)], amounts]))
    return Pane(drawable_mesh(mesh), marks)


def _gallery_pane(request: Request, face: Face, probe: Face) -> Pane:
    marks = Marks(lines=_highlight(request.part, face))
    if request.arrows:
        marks = replace(marks, arrows=np.stack([probe.points, face.points], 1)[len(ibug.JAW) :])
    if request.mode == Mode.DISTANCE:
        limit = in_true_units(f"{DISTANCE_RANGE_MM:g} mm", request.frames[0].sampled.sequence)
        scale = f"-{limit.split()[0]}", f"+{limit}, in front"
        return Pane(drawable_mesh(distance_map(face, probe)), replace(marks, scale=scale))
    return Pane(drawable_mesh(face.mesh), marks)


def _highlight(part: Part | None, face: Face) -> list[np.ndarray]:
    """The lines that highlight a part: a descriptor's path, the outline of several points, or a ring round one."""
    if part is None or not part.landmarks:
        return []
    name, _, unit = part.name.partition(" / ")
    if unit:
        measures = (distances if unit == "N1" else contours)(Surface(face.mesh), face.points)
        return [path.points for one in measures if one.name == name for path in one.paths if len(path.points)]
    places, turns = straight_nodes(face.points)[list(part.landmarks)], np.linspace(0, 2 * np.pi, 24)
    if len(places) > 1:
        return [np.vstack([places, places[:1]])]
    return [places + 7 * np.column_stack([np.cos(turns), np.sin(turns), 0 * turns])]
