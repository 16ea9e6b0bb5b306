"""A sequence's landmarks as they stand: a set's points, people's corrections, and what those imply for other frames.

Propagated points are worked out from the corrections and never stored, so they can't be out of date, and undoing a
correction takes them all back. Points here are in the scans' own units; `placement.py` puts them on the surface.
"""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache

import numpy as np

from ..detection.same_face import face_groups
from ..io.units import UNKNOWN_UNIT, unit_from_face
from ..landmarks import ibug
from ..landmarks.face_model import completed, has_shape
from ..landmarks.motion import Motion, find_motion
from ..landmarks.points import Correction, Findings, Landmarks, State, automatic, with_corrections
from ..landmarks.propagation import Keyframes, propagate
from ..landmarks.schemes import Point, Scheme, built_in_scheme
from ..landmarks.track import Track, fit_track
from .project import Project
from .records import DETECTED, Frame, FramePoints, KnownSurface, Sequence, sizes_differ

RATER_MM = 1.0  # the error assumed of points that come with no estimate
SOMEONE_ELSE = Point("someone_else", "Stands for a frame that seems to show another person, so that it can be accepted")


@dataclass(frozen=True)
class FrameAnnotations:
    """All that is needed to work on one frame, away from the project."""

    frame: Frame
    unit: str  # the sequence's, unless this frame's face shows that it is in another
    mm_per_unit: float | None
    has_millimetres: bool  # if not, `mm_per_unit` only makes the face of average size
    known: KnownSurface = field(default_factory=KnownSurface)
    landmark_set: str = DETECTED
    stored: FramePoints | None = None
    index_of_key: dict[str, int] = field(default_factory=dict)  # where each point is in `stored`
    failure: str | None = None  # why detection gave this frame no points
    corrections: dict[str, Correction] = field(default_factory=dict)  # by point key; placed by people, or propagated
    accepted: frozenset[str] = frozenset()

    @property
    def is_empty(self) -> bool:
        return not self.corrections and self.stored is None

    @property
    def is_keyframe(self) -> bool:
        return any(map(self.is_placed, self.corrections))

    @property
    def has_propagated(self) -> bool:
        return any(one.state == State.PROPAGATED for one in self.corrections.values())

    def is_placed(self, key: str) -> bool:
        """Whether a person has corrected the point on this very frame."""
        return key in self.corrections and self.corrections[key].state == State.CORRECTED

    def uncorrected(self, key: str) -> Correction | None:
        """The point as the set holds it; None if it isn't one of the set's."""
        if self.stored is None or key not in self.index_of_key:
            return None
        found, index = self.stored.findings, self.index_of_key[key]
        return Correction(found.points[index], "", self.stored.state, found.expected_error_mm[index])

    def uncorrected_core(self) -> Findings:
        """Those of the 68 that the set holds, with NaN for the rest."""
        wanted = built_in_scheme("ibug68").index_of_key
        if self.stored is None:
            return Findings.of_points(np.full((ibug.COUNT, 3), np.nan))
        if self.index_of_key == wanted:
            return self.stored.findings
        return self.stored.findings.taking(np.array([self.index_of_key.get(key, -1) for key in wanted]))

    def core_points(self) -> np.ndarray:
        """(68, 3) with corrections, in the scan's units. Propagated points are near the surface, and not yet on it."""
        points, index_of = self.uncorrected_core().points.copy(), built_in_scheme("ibug68").index_of_key
        for key in self.corrections.keys() & index_of.keys():
            points[index_of[key]] = self.corrections[key].place
        return points

    def core(self) -> Landmarks:
        """As `core_points`, each with its state."""
        scheme, found = built_in_scheme("ibug68"), self.uncorrected_core()
        state = self.stored.state if self.stored else State.MISSING
        landmarks = automatic(tuple(scheme.index_of), found.points, found.expected_error_mm, state)
        own = {scheme.index_of_key[key]: one for key, one in self.corrections.items() if key in scheme.index_of_key}
        return with_corrections(landmarks, own)


class SequenceAnnotations:
    """One landmark set on one sequence. It is a snapshot, and doesn't follow later changes to the project.

    Without `manual_edits` it is as it would be had nobody corrected anything but the sequence's labels.
    """

    def __init__(
        self, project: Project, sequence: Sequence, landmark_set: str = DETECTED, *, manual_edits: bool = True
    ) -> None:
        with project.database.reading():
            sequence = project.catalogue.sequence(sequence.id)  # its unit may have been found since
            self.sequence = sequence if manual_edits else sequence.without_manual_edits()
            self.landmark_set, self.scheme = landmark_set, project.sets.scheme(landmark_set)
            self.frames = _frames(project, self.sequence, landmark_set, self.scheme)
            self.left_out = project.catalogue.left_out(sequence) if manual_edits else {}
            self.numbers_set_aside = {one.number for one in project.catalogue.frames(sequence, set_aside=True)}
            corrections = project.sets.corrections(sequence, landmark_set) if manual_edits else {}
        self._rigid = project.settings.rigid_points()
        self._numbers = np.array([one.frame.number for one in self.frames])
        self._mm_per_unit = np.array([one.mm_per_unit or 1 for one in self.frames])

        positions = {one.frame.id: place for place, one in enumerate(self.frames)}
        by_point = defaultdict[str, dict[int, Correction]](dict)
        for (frame_id, key), correction in corrections.items():
            by_point[key][positions[frame_id]] = correction
        points = project.settings.known_points() | {one.key: one for one in self.scheme.points} if by_point else {}
        for key, own in by_point.items():
            carried = self._carried(points[key], own) if key in points else {}
            for place, correction in (carried | own).items():
                if correction.state != State.DETECTED:
                    self.frames[place].corrections[key] = correction

    @cached_property
    def _faces(self) -> dict[int, Findings]:
        """By position, in millimetres. A set with too few of the 68 borrows the detector's."""
        faces = {}
        for place, frame in enumerate(self.frames):
            found = frame.uncorrected_core()
            if frame.stored and frame.known.detection is not None and not has_shape(found.points):
                found = Findings.of_points(frame.known.detection)
            if has_shape(found.points):
                errors = np.nan_to_num(found.expected_error_mm, nan=RATER_MM)
                faces[place] = replace(found, points=found.points * self._mm_per_unit[place], expected_error_mm=errors)
        return faces

    @cached_property
    def someone_else(self) -> set[int]:
        """The positions of the frames that show another face than most do, unless a person has said that they don't."""
        if len(self._faces) < 2:
            return set()
        frames = [self.frames[place] for place in self._faces]
        points = [
            found.points if one.known.detection is None else one.known.detection * (one.mm_per_unit or 1)
            for one, found in zip(frames, self._faces.values(), strict=True)
        ]
        groups = _groups(
            np.array(points).tobytes(), tuple(one.known.face is not None and one.known.face.tobytes() for one in frames)
        )
        return {
            place
            for place, one, group in zip(self._faces, frames, groups, strict=True)
            if group and SOMEONE_ELSE.key not in one.accepted
        }

    @cached_property
    def findings(self) -> dict[int, Findings]:
        """By position, in millimetres: the frames that show the sequence's face. Corrections reach no others."""
        return {place: found for place, found in self._faces.items() if place not in self.someone_else}

    @cached_property
    def tracked(self) -> np.ndarray:
        """The position in the sequence of each frame of the track."""
        return np.array(list(self.findings), int)

    @cached_property
    def track(self) -> Track:
        """The frames in `tracked` as one moving face. There must be at least one."""
        found = self.findings.values()
        return _track(
            b"".join(one.points.tobytes() for one in found),
            b"".join(one.expected_error_mm.tobytes() for one in found),
            (self._numbers[self.tracked] / self.sequence.fps).tobytes(),
        )

    @cached_property
    def whole_faces_mm(self) -> np.ndarray:
        """(frames, 68, 3) with missing points estimated; NaN on frames without a face."""
        points = np.array([frame.core_points() for frame in self.frames]) * self._mm_per_unit[:, None, None]
        for index in np.flatnonzero(np.isnan(points[self.tracked, :, 0]).any(0)):
            own = points[self.tracked, index]
            points[self.tracked, index] = np.where(np.isnan(own), self.track.to_scan(self.track.steady[:, index]), own)
        return completed(points)  # where points were placed by hand and no face was found

    @cached_property
    def motion(self) -> Motion:
        """Head motion and expression, in millimetres."""
        position_of = {number: place for place, number in enumerate(self._numbers.tolist())}
        neutral, apex = (position_of.get(number) for number in (self.sequence.neutral_frame, self.sequence.apex_frame))
        return find_motion(self.whole_faces_mm, self._rigid, neutral, apex)

    def _carried(self, point: Point, corrections: dict[int, Correction]) -> dict[int, Correction]:
        reaching = {place: one for place, one in corrections.items() if one.reach[0] < one.reach[1]}
        keys = {place: one for place, one in reaching.items() if np.isfinite(one.place[0]) and place in self.findings}
        if not keys or len(self.tracked) < 2:
            return {}
        first, last = np.array([one.reach for one in keys.values()]).T
        numbers, scales = self._numbers[self.tracked, None], self._mm_per_unit[self.tracked, None]
        keyframes = Keyframes(
            np.searchsorted(self.tracked, list(keys)),
            np.array([one.place * self._mm_per_unit[place] for place, one in keys.items()]),
            (first <= numbers) & (numbers <= last),
        )
        places, errors, shares = propagate(self.track, point, keyframes, self._imported(point) * scales)
        authors = np.array([one.author for one in keys.values()])[abs(numbers - self._numbers[list(keys)]).argmin(1)]
        return {
            position: Correction(place, author, State.PROPAGATED, error, carried_share=share)
            for position, place, author, error, share in zip(
                self.tracked.tolist(), places / scales, authors.tolist(), errors.tolist(), shares.tolist(), strict=True
            )
            if np.isfinite(error)
        }

    def _imported(self, point: Point) -> np.ndarray:
        """(tracked frames, 3): where an import has the point. That is followed exactly; detections are steadied."""
        entries = (self.frames[place].uncorrected(point.key) for place in self.tracked)
        return np.array([one.place if one and one.state == State.IMPORTED else [np.nan] * 3 for one in entries])


def annotations(project: Project, sequence: Sequence, landmark_set: str = DETECTED) -> list[FrameAnnotations]:
    """One for each frame, in order."""
    return SequenceAnnotations(project, sequence, landmark_set).frames


def _frames(project: Project, sequence: Sequence, name: str, scheme: Scheme) -> list[FrameAnnotations]:
    points, accepted = project.sets.points(sequence, name), project.sets.accepted(sequence, name)
    surfaces, failures = (
        project.scans.surfaces(sequence.id),
        project.sets.failures(sequence) if name == DETECTED else {},
    )
    usual, frames = (sequence.unit, sequence.mm_per_unit, sequence.has_millimetres), []
    for frame in project.catalogue.frames(sequence):
        known, stored, units = surfaces[frame.id], points.get(frame.id), usual
        if known.face_scale and sizes_differ(known.face_scale, sequence.face_scale):
            unit, mm_per_unit = unit_from_face(known.face_scale)
            units = unit, mm_per_unit, unit != UNKNOWN_UNIT
        failure = failures[frame.id].reason if frame.id in failures and not stored else None
        frames.append(
            FrameAnnotations(frame, *units, known, name, stored, scheme.index_of_key, failure, {}, accepted[frame.id])
        )
    return frames


@lru_cache(8)
def _track(points: bytes, errors: bytes, times: bytes) -> Track:
    """Kept between edits, which don't change a set's own points."""
    faces = np.frombuffer(points).reshape(-1, ibug.COUNT, 3)
    return fit_track(faces, np.frombuffer(errors).reshape(-1, ibug.COUNT), np.frombuffer(times))


@lru_cache(8)
def _groups(points: bytes, faces: tuple[bytes | bool, ...]) -> np.ndarray:
    """Kept between edits, like the track."""
    descriptions = [np.frombuffer(face, "<f2") if isinstance(face, bytes) else None for face in faces]
    return face_groups(np.frombuffer(points).reshape(-1, ibug.COUNT, 3), descriptions)
