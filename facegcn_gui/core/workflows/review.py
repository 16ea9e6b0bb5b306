"""The review queue: where to look next."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..jobs.job import Job
from ..landmarks import ibug
from ..landmarks.peers import NO_PEERS, Peers
from ..landmarks.review import FLAGGED_MM, Doubt, Reason
from ..landmarks.schemes import Point, Scheme, built_in_scheme
from ..project.annotations import SequenceAnnotations
from ..project.project import Project
from ..project.records import DETECTED, Frame, Sequence, sizes_differ
from ..wording import about_files
from .review_entry import STANDS_FOR, Entry
from .review_inputs import points_review, project_peers
from .scheme_points import FramePlaces, scheme_points
from .scheme_review import SchemeReview, usual_shape

WHOLE_FRAME_MM = 100.0  # the score of an entry about whole frames, which comes first
MAX_ENTRIES_PER_FRAME = 3  # Only the worst are listed, and the others follow as those are dealt with.
DOUBTFUL_MM = 3.0  # A face whose median expected error is this large may be no face, or be found in the wrong place.
MAX_GAP_IN_POOR_RUN = 3  # in frames, since a scan's quality may hover round its limit
POSSIBLE_SIZES = (0.35, 1.6)  # of a face against the average adult's, from a newborn's up


class Reviewer:
    """Judges one scheme's points in one landmark set, against what is usual in the project when it is made."""

    def __init__(
        self, project: Project, landmark_set: str = DETECTED, scheme: Scheme | None = None, job: Job | None = None
    ) -> None:
        self.project, self.landmark_set, self._job = project, landmark_set, job or Job()
        self.scheme = scheme or project.sets.scheme(landmark_set)
        self.peers = project_peers(project, landmark_set)
        self.usual = usual_shape(project, landmark_set, self.scheme, self._job)

    def judges_like(self, other: "Reviewer") -> bool:
        return self.peers.same_as(other.peers) and self.usual.same_as(other.usual)

    def prepare(self, sequences: list[Sequence]) -> dict[int, list[FramePlaces]]:
        """Places the points on many sequences at once, which is quicker than one at a time."""
        return scheme_points(self.project, sequences, self.landmark_set, self.scheme, self._job)

    def entries(self, sequence: Sequence) -> list[Entry]:
        """Returns the sequence's entries: those about whole frames, and then the points from the worst."""
        annotated = SequenceAnnotations(self.project, sequence, self.landmark_set)
        whole, core_entries, core_scores = _review_core(annotated, self.peers)
        review, frames = self._scheme_review(annotated, core_scores), [one.frame for one in annotated.frames]
        points, index_of = self.scheme.points, self.scheme.index_of_key
        swapped = {(frames[at], index) for (at, first), second in review.swaps.items() for index in (first, second)}
        entries = [
            replace(entry, point=points[index])
            for entry in core_entries
            if (index := index_of.get(entry.point.key)) is not None and (entry.frame, index) not in swapped
        ]
        for doubt in review.doubts():
            other = review.swaps.get((doubt.worst, doubt.index))
            entry = _entry(annotated.sequence, frames, points[doubt.index], doubt)
            entries.append(replace(entry, swapped_with=None if other is None else points[other]))
        odd = STANDS_FOR[Reason.UNUSUAL_SHAPE]
        if review.is_shape_outlier() and odd.key not in annotated.frames[0].accepted:
            words = "its points together make a shape that is unlike the other scans'"
            entries.append(_entry(sequence, frames, odd, Doubt(0, 0, 0, 0, FLAGGED_MM, Reason.UNUSUAL_SHAPE, words)))
        return whole + _worst_few(worst_first(entries), MAX_ENTRIES_PER_FRAME * max(len(annotated.findings), 1))

    def scores(self, sequences: list[Sequence]) -> Iterator[tuple[SequenceAnnotations, np.ndarray]]:
        """Yields each sequence with how odd its points (frames, points) are. Accepted points count as normal."""
        self.prepare(sequences)
        for done, sequence in enumerate(sequences):
            self._job.report("Ranking", done, len(sequences))
            annotated = SequenceAnnotations(self.project, sequence, self.landmark_set)
            scores = self._scheme_review(annotated, _review_core(annotated, self.peers)[2]).scores_mm
            is_open = [[point.key not in one.accepted for point in self.scheme.points] for one in annotated.frames]
            yield annotated, scores * np.reshape(is_open, scores.shape)

    def _scheme_review(self, annotated: SequenceAnnotations, core_scores_mm: np.ndarray) -> SchemeReview:
        is_by_hand = self.landmark_set != DETECTED or any(frame.corrections for frame in annotated.frames)
        sequence = annotated.sequence  # Of the 68, only those that people placed can have been swapped.
        places = self.prepare([sequence])[sequence.id] if self.scheme.needs_surface or is_by_hand else []
        return SchemeReview(self.scheme, annotated.frames, places[: len(annotated.frames)], self.usual, core_scores_mm)


def review_project(
    project: Project, landmark_set: str = DETECTED, job: Job | None = None, scheme: Scheme | None = None
) -> list[Entry]:
    """Returns every entry of the project, worst first. By default they concern the landmark set's own scheme."""
    entries, sequences, job = [], project.catalogue.sequences(), job or Job()
    reviewer = Reviewer(project, landmark_set, scheme, job)
    if reviewer.scheme.needs_surface:
        reviewer.prepare(sequences)
    for done, sequence in enumerate(sequences):
        job.report("Reviewing", done, len(sequences))
        entries += reviewer.entries(sequence)
    return worst_first(entries)


def worst_first(entries: list[Entry]) -> list[Entry]:
    return sorted(entries, key=lambda entry: -entry.score_mm)


def review_sequence(annotated: SequenceAnnotations, peers: Peers = NO_PEERS) -> list[Entry]:
    """Returns one sequence's entries about whole frames and about the 68, without looking for swapped points."""
    whole, entries, _ = _review_core(annotated, peers)
    return whole + _worst_few(entries, MAX_ENTRIES_PER_FRAME * len(annotated.findings))


def _review_core(annotated: SequenceAnnotations, peers: Peers) -> tuple[list[Entry], list[Entry], np.ndarray]:
    """Returns the entries about whole frames, those about the 68, and the scores (frames, 68) of the open points."""
    scores = np.zeros((len(annotated.frames), ibug.COUNT))
    if not annotated.findings:
        return frame_flags(annotated), [], scores
    frames = [annotated.frames[place].frame for place in annotated.tracked]
    review, settled = points_review(annotated, peers)
    bad, points = review.bad_frames(), built_in_scheme("ibug68").points
    listed = np.isin(range(len(frames)), list(bad)) | np.isin(annotated.tracked, _doubtful(annotated))
    if len(frames) > 1 and listed.mean() > 0.5:  # A take that is poor throughout still has its worst points.
        listed[:] = False
    entries = [_entry(annotated.sequence, frames, points[one.index], one) for one in review.doubts(settled, listed)]
    scores[annotated.tracked] = np.where(settled, 0, review.scores_mm)
    return frame_flags(annotated, {int(annotated.tracked[row]): why for row, why in bad.items()}), entries, scores


def _entry(sequence: Sequence, frames: list[Frame], point: Point, doubt: Doubt) -> Entry:
    run = tuple(frames[doubt.first : doubt.last + 1])
    return Entry(sequence, frames[doubt.worst], run, point, doubt.score_mm, doubt.reason, doubt.words)


def _worst_few(entries: list[Entry], count: int) -> list[Entry]:
    flags = sum(entry.is_flag for entry in entries)
    if flags <= count:
        return entries[:count]
    return [replace(entry, reason=f"{entry.reason} (one of {flags} flagged points)") for entry in entries[:count]]


def _doubtful(annotated: SequenceAnnotations) -> list[int]:
    """The positions of the frames on which the detector is unsure of the whole face."""
    errors = np.reshape([found.expected_error_mm for found in annotated.findings.values()], (-1, ibug.COUNT))
    return annotated.tracked[np.median(errors, axis=1) >= DOUBTFUL_MM].tolist()


def frame_flags(annotated: SequenceAnnotations, more: dict[int, tuple[Reason, str]] | None = None) -> list[Entry]:
    """The entries about whole frames. `more` gives further faults by position, as `Review.bad_frames` finds them."""
    runs = defaultdict[tuple[Reason, str], list[list[int]]](list)
    unsure = Reason.POOR_SCAN, "the detector is unsure of the whole face; check that the landmarks are on it"
    more = (more or {}) | dict.fromkeys(_doubtful(annotated), unsure)
    for place, frame in enumerate(annotated.frames):
        for code, reason in [*_frame_faults(annotated, place), *([more[place]] if place in more else [])]:
            if STANDS_FOR[code].key not in frame.accepted:
                own, gap = runs[code, reason], MAX_GAP_IN_POOR_RUN if code == Reason.POOR_SCAN else 0
                if own and place - own[-1][-1] <= gap + 1:
                    own[-1].append(place)
                else:
                    own.append([place])
    return [
        Entry(annotated.sequence, frames[0], frames, STANDS_FOR[code], WHOLE_FRAME_MM, code, reason)
        for (code, reason), own in runs.items()
        for frames in (tuple(annotated.frames[place].frame for place in run) for run in own)
    ]


def flag_lines(project: Project, sequences: list[Sequence]) -> list[str]:
    """One line for each kind of thing that is wrong with whole frames of a sequence, other than the lack of a face."""
    lines = []
    for sequence in sequences:
        flagged = defaultdict[str, list[Path]](list)
        for entry in frame_flags(SequenceAnnotations(project, sequence)):
            if entry.code != Reason.NO_FACE:
                flagged[entry.reason] += [frame.path for frame in entry.frames]
        lines += [about_files(paths, reason) for reason, paths in flagged.items()]
    return lines


def _frame_faults(annotated: SequenceAnnotations, place: int) -> Iterator[tuple[Reason, str]]:
    frame, sequence = annotated.frames[place], annotated.sequence
    if frame.failure and not frame.corrections:
        yield Reason.NO_FACE, f"{frame.frame.path}: {frame.failure}"
    if frame.frame.number in annotated.numbers_set_aside:
        yield Reason.SET_ASIDE, "the scan shows another surface now, so the work on the old one is set aside"
    if place in annotated.someone_else:
        yield Reason.SOMEONE_ELSE, "it seems to show someone else, so corrections don't pass to or from it"
    if sizes_differ(frame.known.face_scale, sequence.face_scale):
        yield Reason.UNIT, f"it is in another unit ({frame.unit}) than the rest of {sequence.label} ({sequence.unit})"
    elif not sequence.unit_assumed and frame.known.face_scale and frame.mm_per_unit:
        size = frame.mm_per_unit / frame.known.face_scale
        if not POSSIBLE_SIZES[0] < size < POSSIBLE_SIZES[1]:
            yield Reason.UNIT, f"in the unit that was given, the face is {size:.1g} times an adult's size"
    if frame.known.second_face:
        yield Reason.SECOND_FACE, "the scan shows a second face; check that the landmarks are on the right one"
