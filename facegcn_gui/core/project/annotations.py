"""A sequence's landmarks as they stand: a set's points, people's corrections, and what those imply for other frames.

Propagated points are worked out from the corrections and never stored, so they can't be out of date, and undoing a
correction takes them all back. Points here are in the scans' own units; `placement.py` puts them on the surface.
"""

from collections import defaultdict
from dataclasses import replace
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np

from ..detection.same_face import face_groups
from ..io.units import UNKNOWN_UNIT, unit_from_face
from ..landmarks import ibug
from ..landmarks.face_model import completed, has_shape
from ..landmarks.motion import Motion, find_motion
from ..landmarks.points import Correction, Findings
from ..landmarks.schemes import Point, Scheme
from ..landmarks.track import Track, fit_track
from .cache import cache_folder
from .frame_annotations import FrameAnnotations, SkinSource
from .project import Project
from .records import DETECTED, Sequence, sizes_differ
from .spreading import spread

RATER_MM = 1.0  # the error assumed of points that come with no estimate
SOMEONE_ELSE = Point("someone_else", "Stands for a frame that seems to show another person, so that it can be accepted")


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
            estimates = project.sets.estimates(sequence, landmark_set) if manual_edits else {}
        self._rigid, self._has_estimates = project.settings.rigid_points(), bool(estimates)
        self._numbers = np.array([one.frame.number for one in self.frames])
        self._mm_per_unit = np.array([one.mm_per_unit or 1 for one in self.frames])

        positions = {one.frame.id: place for place, one in enumerate(self.frames)}
        by_point = defaultdict[str, tuple[dict[int, Correction], dict[int, Correction]]](lambda: ({}, {}))
        for kind, rows in enumerate((corrections, estimates)):
            for (frame_id, key), correction in rows.items():
                by_point[key][kind][positions[frame_id]] = correction
        self._reference = self._add_skin_sources(cache_folder(project.path), corrections)
        points = project.settings.known_points() | {one.key: one for one in self.scheme.points} if by_point else {}
        for key, (own, estimated) in by_point.items():
            spread(self, key, points.get(key), own, estimated)

    @property
    def reference(self) -> FrameAnnotations | None:
        """The frame that the others are tracked from; None if no frame has a face."""
        return None if self._reference is None else self.frames[self._reference]

    def _add_skin_sources(self, cache: Path, corrections: dict[tuple[int, str], Correction]) -> int | None:
        """Returns the position of the reference frame: the first that lacks no more points than most."""
        faces = dict(self._detections)
        for position, one in enumerate(self.frames if corrections else ()):
            if position not in faces:  # People may have placed enough of the 68 where no face was found.
                own = {key: entry for (id, key), entry in corrections.items() if id == one.frame.id}
                if has_shape(placed := replace(one, corrections=own).core_points()):
                    faces[position] = placed * self._mm_per_unit[position]
        gaps = {at: np.isnan(face[:, 0]).sum() for at, face in faces.items() if at not in self.someone_else}
        usual = np.median([*gaps.values()]) if gaps else 0
        first, reference = next((at for at, count in gaps.items() if count <= usual), None), None
        for position in sorted(faces, key=lambda at: at != first):
            one, version = self.frames[position], self.frames[position].frame.version
            scan = version.content or (str(one.frame.path), version.stamp), one.mm_per_unit
            source = SkinSource(cache, scan, faces[position], reference if position in gaps else None)
            self.frames[position] = replace(one, skin_source=source)
            reference = reference or self.frames[position].alone
        return first

    @cached_property
    def _detections(self) -> dict[int, np.ndarray]:
        """By position, in millimetres: the detector's 68, or the set's own where the detector found no face."""
        cores = (
            one.known.detection if one.known.detection is not None else one.uncorrected_core().points
            for one in self.frames
        )
        return {at: core * self._mm_per_unit[at] for at, core in enumerate(cores) if has_shape(core)}

    @cached_property
    def _faces(self) -> dict[int, Findings]:
        """By position, in millimetres. A set with too few of the 68 borrows the detector's."""
        faces = {}
        for place, frame in enumerate(self.frames):
            found = frame.uncorrected_core()
            if (
                (frame.stored or self._has_estimates)
                and frame.known.detection is not None
                and not has_shape(found.points)
            ):
                found = Findings.of_points(frame.known.detection)
            if has_shape(found.points):
                errors = np.nan_to_num(found.expected_error_mm, nan=RATER_MM)
                faces[place] = replace(found, points=found.points * self._mm_per_unit[place], expected_error_mm=errors)
        return faces

    @cached_property
    def someone_else(self) -> set[int]:
        """The positions of the frames that show another face than most do, unless a person has said that they don't."""
        if len(self._detections) < 2:
            return set()
        frames, points = [self.frames[place] for place in self._detections], [*self._detections.values()]
        groups = _groups(
            np.array(points).tobytes(), tuple(one.known.face is not None and one.known.face.tobytes() for one in frames)
        )
        return {
            place
            for place, one, group in zip(self._detections, frames, groups, strict=True)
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
