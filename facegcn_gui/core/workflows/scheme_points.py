"""A scheme's points on many frames, remembered while the project is open so that each scan is read only once."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from ..geometry.alignment import Similarity
from ..jobs.job import Job
from ..jobs.workers import each_in_parallel
from ..landmarks.face_model import completed, has_shape, head_pose
from ..landmarks.points import Landmarks
from ..landmarks.schemes import Scheme
from ..project.annotations import annotations
from ..project.frame_annotations import FrameAnnotations
from ..project.placement import needs_scan, needs_skin, place_frame
from ..project.project import Project
from ..project.records import Sequence
from ..project.scan_loading import Scan
from ..project.skins import Tracking, is_tracked

MIN_FRAMES_FOR_WORKERS = 4


@dataclass(frozen=True)
class FramePlaces:
    """A scheme's points on one frame, in millimetres, without the surface."""

    scheme: Scheme
    landmarks: Landmarks
    core_mm: np.ndarray  # (68, 3) with corrections, or as detected where the landmark set has too few of them
    detection_mm: np.ndarray  # (68, 3); NaN where no face was found
    problem: str = ""  # why the scan couldn't be used

    @cached_property
    def pose(self) -> Similarity | None:
        """The map into the head frame, if there is a face."""
        return head_pose(self.core_mm) if has_shape(self.core_mm) else None

    @cached_property
    def expected_mm(self) -> np.ndarray:
        """(points, 3): each of the 68 as it was detected, and any other point where the 68 put it."""
        expected = self.scheme.locate(completed(self.core_mm))
        for index, point in enumerate(self.scheme.points):
            if point.ibug is not None:
                expected[index] = self.detection_mm[point.ibug]
        return expected

    def in_head_frame(self) -> tuple[np.ndarray, np.ndarray]:
        """Returns the points and their expected places."""
        if self.pose is None:
            return self.landmarks.points * np.nan, self.landmarks.points * np.nan
        return self.pose(self.landmarks.points), self.pose(self.expected_mm)


def scheme_points(
    project: Project, sequences: list[Sequence], landmark_set: str, scheme: Scheme, job: Job, limit: int | None = None
) -> dict[int, list[FramePlaces]]:
    """Returns, by sequence id, the points on each frame in order, or on the first `limit` frames."""
    known, waiting = dict[int, dict[int, FramePlaces]](), list[tuple[int, FrameAnnotations]]()
    revisions = project.catalogue.revisions(sequence.id for sequence in sequences)
    for sequence, revision in zip(sequences, revisions, strict=True):
        key = "scheme points", landmark_set, sequence.id
        if project.memory.get(key, ())[:2] != (revision, scheme):
            project.memory[key] = revision, scheme, annotations(project, sequence, landmark_set), {}
        *_, frames, known[sequence.id] = project.memory[key]
        waiting += [pair for pair in enumerate(frames[:limit]) if pair[0] not in known[sequence.id]]
        job.check()
    placed = _placed([frame for _, frame in waiting], scheme, job)
    for done, ((position, _), (frame, places)) in enumerate(zip(waiting, placed, strict=True)):
        known[frame.frame.sequence_id][position] = places
        job.report("Placing landmarks", done, len(waiting))
    return {id: [own[position] for position in sorted(own)][:limit] for id, own in known.items()}


def _placed(frames: list[FrameAnnotations], scheme: Scheme, job: Job) -> Iterator[tuple[FrameAnnotations, FramePlaces]]:
    place = partial(_places, scheme=scheme)
    slow = sum(_reads_scan(one, scheme) or (needs_skin(one, scheme) and not is_tracked(one)) for one in frames)
    if scheme.needs_surface and slow >= MIN_FRAMES_FOR_WORKERS:
        return each_in_parallel(place, frames, job)
    return ((frame, place(frame)) for frame in frames)


def _reads_scan(frame: FrameAnnotations, scheme: Scheme) -> bool:
    """A take's later frames are too many to read after every edit, and their tracked skin does nearly as well."""
    is_later = frame.skin_source is not None and frame.skin_source.reference is not None
    has_rules = any(point.rule for point in scheme.points)
    return scheme.needs_surface and needs_scan(frame, scheme) and (has_rules or not is_later)


def _places(frame: FrameAnnotations, scheme: Scheme) -> FramePlaces:
    scan = None if _reads_scan(frame, scheme) else Scan(None, frame.mm_per_unit or 1.0)
    placed = place_frame(frame, scheme, scan, Tracking.WAIT if scheme.needs_surface else Tracking.NEVER)
    detection = placed.core * np.nan if frame.known.detection is None else frame.known.detection
    detection_mm = detection * placed.scan.mm_per_unit
    core_mm = placed.core if has_shape(placed.core) else detection_mm
    return FramePlaces(scheme, placed.landmarks, core_mm, detection_mm, placed.scan.problem)
