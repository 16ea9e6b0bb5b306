"""What a failed match's three views show, worked out off the window's thread."""

from dataclasses import dataclass, replace
from enum import Enum
from functools import partial

import numpy as np

from ...core.descriptors.lengths import contours, distances
from ...core.diagnosis.comparison import DISTANCE_RANGE_MM, ComparedFrame, evidence_map
from ...core.diagnosis.explain import Explanation
from ...core.difference.difference import Difference, measure_difference
from ...core.difference.faces import Face
from ...core.landmarks import ibug
from ...core.landmarks.augmentation import straight_nodes
from ...core.matching.methods.matcher import Part
from ...core.registration.head_motion import steadied
from ..stage.canvas import CHORD_HIDDEN_MM, Canvas
from ..stage.markers import YELLOW
from .face_view import Pane

RING_MM = 5.0


class Mode(Enum):
    FACES = "Side by side"
    OVERLAY = "Overlay the probe"
    FLICKER = "Flicker with the probe"
    DISTANCE = "Distance from the probe"
    EVIDENCE = "Evidence on the face"


@dataclass(frozen=True)
class Request:
    explanation: Explanation
    frames: list[ComparedFrame]  # The probe's frame comes first.
    mode: Mode
    arrows: bool
    part: Part | None  # The part to highlight, in place of those that decided.


class Comparer:
    """Builds the panes. It keeps what it read and measured for the last request, since most changes alter little."""

    def __init__(self) -> None:
        self._faces: dict[tuple[str, str], Face] = {}
        self._differences: dict[tuple[Face, Face], Difference] = {}

    def __call__(self, request: Request) -> tuple[Request, list[Pane]]:
        keys = [(one.sampled.sequence.label, one.sampled.keys[one.position]) for one in request.frames]
        self._faces = {key: self._faces.get(key) or one.face() for key, one in zip(keys, request.frames, strict=True)}
        face, *others = (self._faces[key] for key in keys)
        self._differences = {
            pair: one for pair, one in self._differences.items() if pair[0] is face and pair[1] in others
        }
        probe = _probe_pane(request, face)
        pairs = zip(request.frames[1:], others, strict=True)
        return request, [probe, *(self._gallery_pane(request, frame, other, probe) for frame, other in pairs)]

    def _gallery_pane(self, request: Request, frame: ComparedFrame, face: Face, probe: Pane) -> Pane:
        run, subject = request.explanation.rerun, frame.sampled.sequence.subject
        role = "True person" if subject == run.subject else "Winner" if run.match.rank_of(subject) == 1 else "Runner-up"
        pane = Pane(face, steadied(face.skin, probe.face.skin).then(probe.pose), f"{role}: {face.title}")
        if request.mode in (Mode.OVERLAY, Mode.FLICKER, Mode.DISTANCE):
            if (probe.face, face) not in self._differences:
                self._differences[probe.face, face] = measure_difference(probe.face, face)
            difference = self._differences[probe.face, face]
            pane = replace(pane, pose=difference.after_pose)
            if request.mode == Mode.DISTANCE:
                colour_map = replace(difference.map_on_after(pane.pose.inverse()), limit=DISTANCE_RANGE_MM)
                caption = f"{role}, RMS {difference.rms_mm:.2f} mm: {face.title}"
                pane = replace(pane, colour_map=colour_map, caption=caption)
            else:
                pane = pane.with_other(probe, flickers=request.mode == Mode.FLICKER)
        arrows = np.stack([probe.pose.then(pane.pose.inverse())(probe.face.skin.landmarks), face.skin.landmarks], 1)
        arrows = arrows[len(ibug.JAW) if request.arrows else ibug.COUNT :]
        return replace(pane, draw=partial(_draw, lines=_highlight(request.part, face), arrows=arrows))


def _probe_pane(request: Request, face: Face) -> Pane:
    found, colour_map = request.explanation, None
    if request.mode == Mode.EVIDENCE and found.evidence:
        colour_map = evidence_map(face, found.evidence, found.rerun.pair, request.frames[0].position)
    lines = _highlight(request.part, face)
    if request.part is None and found.decided and found.decided.mend:
        lines = _rings(found.decided.landmarks, face)
    draw = partial(_draw, lines=lines, arrows=np.empty((0, 2, 3)))
    return Pane(face, face.head_pose, f"Probe: {face.title}", colour_map, draw)


def _draw(canvas: Canvas, lines: list[np.ndarray], arrows: np.ndarray) -> None:
    for line in lines:
        canvas.lines(np.stack([line[:-1], line[1:]], 1), YELLOW, 2.5, CHORD_HIDDEN_MM)
    canvas.arrows(arrows, YELLOW, 1.3)


def _highlight(part: Part | None, face: Face) -> list[np.ndarray]:
    """The lines (points, 3) that highlight a part: a ratio's paths, or else a ring round each of its points."""
    if part is None:
        return []
    name, _, unit = part.name.partition(" / ")
    if not unit:
        return _rings(part.landmarks, face)
    measures = (distances if unit == "N1" else contours)(face.surface, face.skin.landmarks)
    return [path.points for one in measures if one.name == name for path in one.paths if len(path.points)]


def _rings(nodes: tuple[int, ...], face: Face) -> list[np.ndarray]:
    turns = np.linspace(0, 2 * np.pi, 24)
    ring = RING_MM * np.column_stack([np.cos(turns), np.sin(turns)]) @ face.head_pose.rotation[:2]
    return [place + ring for place in straight_nodes(face.skin.landmarks)[list(nodes)]]
