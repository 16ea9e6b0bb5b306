"""The review queue: where to look next."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ..jobs.job import Job
from ..landmarks import ibug
from ..landmarks.peers import NO_PEERS, Peers
from ..landmarks.review import FLAGGED_MM, Reason
from ..landmarks.schemes import Point, built_in_scheme
from ..project.annotations import SOMEONE_ELSE, SequenceAnnotations
from ..project.project import Project
from ..project.records import DETECTED, Frame, Sequence, sizes_differ
from ..wording import about_files
from .review_inputs import points_review, project_peers
from .true_units import in_true_units

WHOLE_FRAME_MM = 100.0  # the score of an entry about whole frames, which comes first
MAX_ENTRIES_PER_FRAME = 3  # Only the worst are listed, and the others follow as those are dealt with.
DOUBTFUL_MM = 3.0  # A face whose median expected error is this large may be no face, or be found in the wrong place.
MAX_GAP_IN_POOR_RUN = 3  # in frames, since a scan's quality may hover round its limit
POSSIBLE_SIZES = (0.35, 1.6)  # of a face against the average adult's, from a newborn's up
WHOLE_FRAME = Point("whole_frame", "Stands for a frame without a face, so that it can be accepted")
# Each kind of entry about whole frames is accepted apart from the others, under a point that stands for it.
STANDS_FOR = {
    Reason.NO_FACE: WHOLE_FRAME,
    Reason.POOR_SCAN: Point("poor_scan", "Stands for a scan on which most points are in doubt"),
    Reason.OUT_OF_STEP: Point("frame_out_of_step", "Stands for a frame that is unlike those on both sides of it"),
    Reason.SET_ASIDE: Point("changed_scan", "Stands for work that was set aside"),
    Reason.SOMEONE_ELSE: SOMEONE_ELSE,
    Reason.UNIT: Point("another_unit", "Stands for a frame whose face is of the wrong size for its unit"),
    Reason.SECOND_FACE: Point("second_face", "Stands for a scan with more than one face"),
}


@dataclass(frozen=True)
class Entry:
    """One point, or whole frames, that a person should look at. A run of frames is one entry."""

    sequence: Sequence
    frame: Frame  # the worst of the run
    frames: tuple[Frame, ...]
    point: Point
    score_mm: float
    code: Reason
    reason: str

    def __post_init__(self) -> None:
        if self.point.ibug is not None:  # Other entries may quote a file's name.
            object.__setattr__(self, "reason", in_true_units(self.reason, self.sequence))

    @property
    def is_flag(self) -> bool:
        """Whether it is probably wrong, and not merely worth a look."""
        return self.score_mm >= FLAGGED_MM

    @property
    def span(self) -> str:
        first, last = self.frames[0].number, self.frames[-1].number
        return str(first) if first == last else f"{first}-{last}"

    def as_json(self) -> dict[str, object]:
        return {
            "subject": self.sequence.subject,
            "session": self.sequence.session,
            "sequence": self.sequence.name,
            "frame": self.frame.number,
            "frames": [frame.number for frame in self.frames],
            "index": self.point.ibug,
            "name": self.point.name,
            "reason": self.reason,
            "code": self.code,
            "score_mm": round(self.score_mm, 2),
        }


def review_project(project: Project, landmark_set: str = DETECTED, job: Job | None = None) -> list[Entry]:
    """Every entry of the project, worst first."""
    entries, sequences, job = [], project.catalogue.sequences(), job or Job()
    peers = project_peers(project, landmark_set)
    for done, sequence in enumerate(sequences):
        job.report("Reviewing", done, len(sequences))
        entries += review_sequence(SequenceAnnotations(project, sequence, landmark_set), peers)
    return worst_first(entries)


def worst_first(entries: list[Entry]) -> list[Entry]:
    return sorted(entries, key=lambda entry: -entry.score_mm)


def review_sequence(annotated: SequenceAnnotations, peers: Peers = NO_PEERS) -> list[Entry]:
    """One sequence's entries. With `project_peers`, they are those that `review_project` gives for it."""
    if not annotated.findings:
        return frame_flags(annotated)
    frames = [annotated.frames[place] for place in annotated.tracked]
    review, settled = points_review(annotated, peers)
    bad, points = review.bad_frames(), built_in_scheme("ibug68").points
    listed = np.isin(range(len(frames)), list(bad)) | np.isin(annotated.tracked, _doubtful(annotated))
    if len(frames) > 1 and listed.mean() > 0.5:  # A take that is poor throughout still has its worst points.
        listed[:] = False
    entries = [
        Entry(
            annotated.sequence,
            frames[doubt.worst].frame,
            tuple(one.frame for one in frames[doubt.first : doubt.last + 1]),
            points[doubt.index],
            doubt.score_mm,
            doubt.reason,
            doubt.words,
        )
        for doubt in review.doubts(settled, listed)
    ]
    whole = frame_flags(annotated, {int(annotated.tracked[row]): why for row, why in bad.items()})
    return whole + _worst_few(entries, MAX_ENTRIES_PER_FRAME * len(frames))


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
