"""Judge the points of any scheme: by their usual places in the project, and by the detected points beside them."""

from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

import numpy as np

from ..jobs.job import Job
from ..landmarks.curves import BY_HAND
from ..landmarks.points import State
from ..landmarks.review import FLAGGED_MM, MAX_SCORE_MM, MIN_SCORE_MM, Doubt, Reason
from ..landmarks.schemes import Scheme, built_in_scheme
from ..landmarks.shape_outliers import MIN_LIMIT_MM, UsualShape, shape_distance_mm, swapped_pairs
from ..project.frame_annotations import FrameAnnotations
from ..project.project import Project
from .review_inputs import TRUST_IN_PEOPLE, peer_sequences
from .scheme_points import FramePlaces, scheme_points

LIMIT_IN_MOTION_MM = 15.0  # After a take's first frame, tracked skin rightly moves in ways that the 68 don't show.
NEIGHBOUR_MM = 12.0  # A detected point that is wrong takes along the automatic points within this distance.

Fault = tuple[float, Reason, str]  # a score in millimetres, a reason, and the reason in words


def usual_shape(project: Project, landmark_set: str, scheme: Scheme, job: Job) -> UsualShape:
    """Summarises the scheme on the first frame of each of the project's sequences, or of evenly spread ones."""
    sequences = peer_sequences(project) if scheme.needs_surface else []  # The 68 have a model of their own.
    firsts = scheme_points(project, sequences, landmark_set, scheme, job, limit=1)
    sample = [(one.subject, first) for one in sequences for first in firsts[one.id] if first.pose]
    both = np.reshape([first.in_head_frame() for _, first in sample], (len(sample), 2, len(scheme.points), 3))
    is_loose = np.array([point.is_free or point.curve is not None for point in scheme.points], bool)
    return UsualShape.of([subject for subject, _ in sample], both[:, 0], both[:, 1], is_loose)


@dataclass(frozen=True)
class SchemeReview:
    """One sequence's points in one scheme. A frame is a position in the sequence."""

    scheme: Scheme
    frames: list[FrameAnnotations]
    places: list[FramePlaces]
    usual: UsualShape
    core_scores_mm: np.ndarray  # (frames, 68) from the review of the 68

    @cached_property
    def scores_mm(self) -> np.ndarray:
        """(frames, points): how odd each point is, on the scale of the review of the 68."""
        scores = np.zeros((len(self.frames), len(self.scheme.points)))
        for index, point in enumerate(self.scheme.points):
            if point.ibug is not None:
                scores[:, index] = self.core_scores_mm[:, point.ibug]
        for (frame, index), (score_mm, *_) in self._faults.items():
            scores[frame, index] = score_mm
        return scores

    @cached_property
    def swaps(self) -> dict[tuple[int, int], int]:
        """By frame and point: the later point that it seems to have changed places with."""
        swaps = dict[tuple[int, int], int]()
        for frame, places in enumerate(self.places):
            states = places.landmarks.states
            if self.frames[frame].corrections or State.IMPORTED in states:
                pairs = swapped_pairs(places.landmarks.points, self._usual_places(places))
                swaps |= {(frame, a): b for a, b in pairs if states[a] in BY_HAND and states[b] in BY_HAND}
        return swaps

    def doubts(self) -> list[Doubt]:
        """Returns the runs of frames on which a point is odd and hasn't been accepted. A swap is listed once."""
        later = {(frame, other) for (frame, _), other in self.swaps.items()}
        listed = sorted(
            (index, frame)
            for (frame, index), (score_mm, *_) in self._faults.items()
            if score_mm >= MIN_SCORE_MM
            and (frame, index) not in later
            and self.scheme.points[index].key not in self.frames[frame].accepted
        )
        doubts = []
        for (index, _), run in groupby(enumerate(listed), lambda row: (row[1][0], row[1][1] - row[0])):
            frames = [frame for _, (_, frame) in run]
            worst = frames[self.scores_mm[frames, index].argmax()]
            doubts.append(Doubt(index, frames[0], frames[-1], worst, *self._faults[worst, index]))
        return doubts

    def is_shape_outlier(self) -> bool:
        """Whether the first frame's shape is unlike the other scans', with no single point to blame for it."""
        if not self.places or not np.isfinite(self.usual.shape_limit_mm) or self.scores_mm[0].max() >= FLAGGED_MM:
            return False
        return shape_distance_mm(self.places[0].in_head_frame()[0], self.usual.average_mm) > self.usual.shape_limit_mm

    @cached_property
    def _faults(self) -> dict[tuple[int, int], Fault]:
        """By frame and point: its score, and what may be wrong. The 68 are here only where they are swapped."""
        faults = dict[tuple[int, int], Fault]()
        others = [index for index, point in enumerate(self.scheme.points) if point.ibug is None]
        for frame, places in enumerate(self.places if others else ()):
            if places.pose and not places.problem and not self.frames[frame].is_empty:
                apart_mm = np.linalg.norm(places.landmarks.points - self._usual_places(places), axis=1)
                faults |= {(frame, index): self._fault(frame, index, apart_mm[index]) for index in others}
        for (frame, index), other in self.swaps.items():
            for own, counterpart in ((index, other), (other, index)):
                words = f"seems to have changed places with {self.scheme.points[counterpart].title}"
                faults[frame, own] = MAX_SCORE_MM, Reason.SWAPPED, words
        return faults

    def _fault(self, frame: int, index: int, apart_mm: float) -> Fault:
        point, places = self.scheme.points[index], self.places[frame]
        state = places.landmarks.states[index]
        if state == State.MISSING:
            if self.frames[frame].is_placed(point.key):
                return 0, Reason.MISSING, ""
            if point.is_free:
                return MIN_SCORE_MM, Reason.MISSING, "has yet to be placed by hand"
            return (
                FLAGGED_MM if self.usual.mostly_found[index] else 0,
                Reason.MISSING,
                "is missing, though most scans have it",
            )
        limit_mm = max(self.usual.limits_mm[index], MIN_LIMIT_MM * TRUST_IN_PEOPLE if state in BY_HAND else 0)
        if frame and not self.frames[frame].is_placed(point.key):
            limit_mm = max(limit_mm, LIMIT_IN_MOTION_MM)
        score_mm = min(float(FLAGGED_MM * np.nan_to_num(apart_mm) / limit_mm), MAX_SCORE_MM)
        if state not in BY_HAND and not point.curve:
            beside = built_in_scheme("ibug68").points[point.nearest_ibug]
            is_near = np.linalg.norm(places.core_mm[point.nearest_ibug] - places.landmarks.points[index]) < NEIGHBOUR_MM
            if is_near and (doubt_mm := self.core_scores_mm[frame, point.nearest_ibug]) > score_mm:
                return float(doubt_mm), Reason.UNSURE, f"near a doubtful {beside.title}"
        return score_mm, Reason.SHAPE, f"{apart_mm:.0f} mm from its usual place"

    def _usual_places(self, places: FramePlaces) -> np.ndarray:
        """(points, 3) in the scan's millimetres."""
        if not self.scheme.needs_surface or places.pose is None:
            return places.expected_mm
        return places.pose.inverse()(places.in_head_frame()[1] + self.usual.offsets_mm)
