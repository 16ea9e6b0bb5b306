"""A sequence's landmarks as they stand: its detections, people's corrections, and what those imply for other frames.

Propagated points are worked out from the corrections and never stored, so they can't be out of date, and undoing a
correction takes them all back.
"""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from ..geometry.alignment import Similarity
from ..geometry.surface import Surface
from ..io.scans.formats import read_scan
from ..io.units import guess_mm_per_unit
from ..landmarks import ibug
from ..landmarks.face_model import completed, has_shape
from ..landmarks.motion import Motion, find_motion
from ..landmarks.placing import on_surface, scheme_landmarks
from ..landmarks.points import Correction, Findings, Landmarks, State, automatic, with_corrections
from ..landmarks.propagation import Keyframes, propagate
from ..landmarks.schemes import Point, Scheme, built_in_scheme
from ..landmarks.track import Track, fit_track
from .project import Project
from .records import DETECTED, Frame, Outcome, Sequence

RATER_MM = 1.0  # the error assumed of imported points
NOWHERE = Correction(np.full(3, np.nan))


@dataclass(frozen=True)
class FrameAnnotations:
    """All that is needed to work on one frame, away from the project."""

    frame: Frame
    mm_per_unit: float | None
    outcome: Outcome | None
    corrections: dict[str, Correction]  # by point key; imported, placed by people, and propagated
    accepted: frozenset[str] = frozenset()

    @property
    def is_empty(self) -> bool:
        return not self.corrections and (self.outcome is None or self.outcome.findings is None)

    @property
    def is_keyframe(self) -> bool:
        return any(map(self.is_placed, self.corrections))

    @property
    def has_propagated(self) -> bool:
        return any(one.state == State.PROPAGATED for one in self.corrections.values())

    def is_placed(self, key: str) -> bool:
        """Whether a person has corrected the point on this very frame."""
        return key in self.corrections and self.corrections[key].state == State.CORRECTED

    def core_points(self) -> np.ndarray:
        """(68, 3) in the scan's units."""
        found, index_of = self.outcome and self.outcome.findings, built_in_scheme("ibug68").index_of_key
        points = found.points.copy() if found else np.full((ibug.COUNT, 3), np.nan)
        for key in self.corrections.keys() & index_of.keys():
            points[index_of[key]] = self.corrections[key].place
        return points

    def core(self) -> Landmarks:
        """The same, each with its state."""
        scheme, found = built_in_scheme("ibug68"), self.outcome and self.outcome.findings
        errors = found.expected_error_mm if found else np.full(ibug.COUNT, np.nan)
        landmarks = automatic(tuple(scheme.index_of), self.core_points(), errors, State.DETECTED)
        own = {scheme.index_of_key[key]: one for key, one in self.corrections.items() if key in scheme.index_of_key}
        return with_corrections(landmarks, own)

    def load(self) -> tuple[Surface, float]:
        """The scan in millimetres, and how many of them one of its own units is."""
        mesh = read_scan(self.frame.path)
        mm_per_unit = self.mm_per_unit or guess_mm_per_unit(mesh.vertices)
        return Surface(mesh.scaled(mm_per_unit)), mm_per_unit

    def settled_on(self, surface: Surface | None, mm_per_unit: float) -> "FrameAnnotations":
        """With propagated points put on the surface, or missing where it is absent."""
        loose = {key: one for key, one in self.corrections.items() if one.state == State.PROPAGATED}
        if surface is None or not loose:
            return self
        places = on_surface(surface, np.array([one.place for one in loose.values()]) * mm_per_unit) / mm_per_unit
        settled = {key: replace(one, place=place) for (key, one), place in zip(loose.items(), places, strict=True)}
        return replace(self, corrections=self.corrections | settled)

    def landmarks_mm(self, scheme: Scheme, surface: Surface | None, mm_per_unit: float) -> Landmarks:
        corrections = {key: correction.scaled(mm_per_unit) for key, correction in self.corrections.items()}
        return scheme_landmarks(scheme, self.core().scaled(mm_per_unit), corrections, surface)


class SequenceAnnotations:
    """A snapshot: it doesn't follow later changes to the project."""

    def __init__(self, project: Project, sequence: Sequence) -> None:
        self.sequence = project.sequence(sequence.id)  # its unit may have been found since
        self._rigid = project.rigid_points()
        detected, accepted = project.landmark_set == DETECTED, project.accepted(sequence)
        outcomes, imported = (project.outcomes(sequence), {}) if detected else _imported(project, sequence)
        self.frames = [
            FrameAnnotations(
                frame, self.sequence.mm_per_unit, outcomes.get(frame.id), imported.get(frame.id, {}), accepted[frame.id]
            )
            for frame in project.frames(sequence)
        ]
        self._numbers = np.array([one.frame.number for one in self.frames])
        faces = {place: one.outcome.findings for place, one in enumerate(self.frames) if one.outcome}
        self.findings = {place: found for place, found in faces.items() if found}
        self.tracked = np.array(list(self.findings), int)  # the position in the sequence of each frame of the track

        positions = {one.frame.id: place for place, one in enumerate(self.frames)}
        by_point = defaultdict[str, dict[int, Correction]](dict)
        for (frame_id, key), correction in project.corrections(sequence).items():
            by_point[key][positions[frame_id]] = correction
        points = project.known_points() if by_point else {}
        for key, corrections in by_point.items():
            carried = self._carried(points[key], corrections) if key in points else {}
            for place, correction in (carried | corrections).items():
                if correction.state != State.DETECTED:
                    self.frames[place].corrections[key] = correction

    @cached_property
    def track(self) -> Track:
        """Of the frames in `tracked`, of which there must be one."""
        found = self.findings.values()
        return _track(
            b"".join(one.points.tobytes() for one in found),
            b"".join(one.expected_error_mm.tobytes() for one in found),
            (self._numbers[self.tracked] / self.sequence.fps).tobytes(),
        )

    @cached_property
    def whole_faces(self) -> np.ndarray:
        """(frames, 68, 3) in the scan's units, with missing points estimated; NaN on frames without a face."""
        points = np.array([frame.core_points() for frame in self.frames])
        for index in np.flatnonzero(np.isnan(points[self.tracked, :, 0]).any(0)):
            own = points[self.tracked, index]
            points[self.tracked, index] = np.where(np.isnan(own), self.track.to_scan(self.track.steady[:, index]), own)
        return completed(points)  # where points were placed by hand and no face was found

    @cached_property
    def motion(self) -> Motion:
        position_of = {number: place for place, number in enumerate(self._numbers.tolist())}
        neutral, apex = (position_of.get(number) for number in (self.sequence.neutral_frame, self.sequence.apex_frame))
        return find_motion(self.whole_faces, self._rigid, neutral, apex)

    def to_neutral_mm(self, position: int) -> Similarity:
        """Cancels a frame's head motion, for points in millimetres."""
        move = self.motion.to_neutral[position]
        return Similarity(move.rotation, 1.0, move.translation * (self.sequence.mm_per_unit or 1))

    def _carried(self, point: Point, corrections: dict[int, Correction]) -> dict[int, Correction]:
        keys = {
            place: one
            for place, one in corrections.items()
            if place in self.findings and np.isfinite(one.place[0]) and one.reach[0] < one.reach[1]
        }
        if not keys or len(self.tracked) < 2:
            return {}
        first, last = np.array([one.reach for one in keys.values()]).T
        numbers = self._numbers[self.tracked, None]
        keyframes = Keyframes(
            np.searchsorted(self.tracked, list(keys)),
            np.array([one.place for one in keys.values()]),
            (first <= numbers) & (numbers <= last),
        )
        imported = [self.frames[place].corrections.get(point.key, NOWHERE).place for place in self.tracked]
        places, errors = propagate(self.track, point, keyframes, np.array(imported))
        authors = np.array([one.author for one in keys.values()])[abs(self.tracked[:, None] - list(keys)).argmin(1)]
        return {
            position: Correction(place, author, State.PROPAGATED, error)
            for position, place, author, error in zip(
                self.tracked.tolist(), places, authors.tolist(), errors.tolist(), strict=True
            )
            if np.isfinite(error)
        }


def _imported(project: Project, sequence: Sequence) -> tuple[dict[int, Outcome], dict[int, dict[str, Correction]]]:
    """By frame id: those of the 68 that a set has, standing in for a detection; and all of its points by key."""
    scheme, outcomes, by_key = project.scheme(), {}, {}
    for id, points in project.sets.points(project.landmark_set, sequence).items():
        by_key[id] = {
            one.key: Correction(place, state=State.IMPORTED) for one, place in zip(scheme.points, points, strict=True)
        }
        if has_shape(core := scheme.core_of(points)):
            nothing = np.zeros(ibug.COUNT)
            outcomes[id] = Outcome("", Findings(core, nothing + RATER_MM, nothing, nothing > 0))
    return outcomes, by_key


@lru_cache(8)
def _track(points: bytes, errors: bytes, times_s: bytes) -> Track:
    """Kept between edits, which don't change the detections."""
    return fit_track(
        np.frombuffer(points).reshape(-1, ibug.COUNT, 3),
        np.frombuffer(errors).reshape(-1, ibug.COUNT),
        np.frombuffer(times_s),
    )


def annotations(project: Project, sequence: Sequence) -> list[FrameAnnotations]:
    """One for each frame, in order."""
    return SequenceAnnotations(project, sequence).frames
