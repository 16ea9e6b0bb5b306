"""The review queue: where to look next."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..jobs.job import Job
from ..landmarks import ibug
from ..landmarks.points import State
from ..landmarks.review import FLAGGED_MM, Reason, evidence_mm, find_doubts
from ..landmarks.schemes import Point, built_in_scheme
from ..project.annotations import SOMEONE_ELSE, SequenceAnnotations
from ..project.project import Project
from ..project.records import DETECTED, Frame, Sequence, sizes_differ
from ..wording import about_files

WHOLE_FRAME_MM = 100.0  # the score of an entry about whole frames, which comes first
POSSIBLE_SIZES = (0.35, 1.6)  # of a face against the average adult's, from a newborn's up
WHOLE_FRAME = Point("whole_frame", "Stands for a frame without a face, so that it can be accepted")
# Each kind of entry about whole frames is accepted apart from the others, under a point that stands for it.
STANDS_FOR = {
    Reason.NO_FACE: WHOLE_FRAME,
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
    for done, sequence in enumerate(sequences):
        job.report("Reviewing", done, len(sequences))
        entries += review_sequence(SequenceAnnotations(project, sequence, landmark_set))
    return worst_first(entries)


def worst_first(entries: list[Entry]) -> list[Entry]:
    return sorted(entries, key=lambda entry: -entry.score_mm)


def review_sequence(annotated: SequenceAnnotations) -> list[Entry]:
    entries = frame_flags(annotated)
    if not annotated.findings:
        return entries
    frames, points = (
        tuple(annotated.frames[place].frame for place in annotated.tracked),
        built_in_scheme("ibug68").points,
    )
    for doubt in find_doubts(*sequence_evidence(annotated), annotated.track.times_s):
        run = frames[doubt.first : doubt.last + 1]
        entries.append(
            Entry(
                annotated.sequence,
                frames[doubt.worst],
                run,
                points[doubt.index],
                doubt.score_mm,
                doubt.reason,
                doubt.words,
            )
        )
    return entries


def frame_flags(annotated: SequenceAnnotations) -> list[Entry]:
    """The entries about whole frames."""
    runs = defaultdict[tuple[Reason, str], list[list[int]]](list)
    for place, frame in enumerate(annotated.frames):
        for code, reason in _frame_faults(annotated, place):
            if STANDS_FOR[code].key not in frame.accepted:
                own = runs[code, reason]
                if own and own[-1][-1] == place - 1:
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


def sequence_evidence(annotated: SequenceAnnotations) -> tuple[dict[Reason, np.ndarray], np.ndarray]:
    """What `find_doubts` takes, for the frames that have a face."""
    found = annotated.findings.values()
    expected, disagreement, at_rim = (
        np.array(cue)
        for cue in zip(*((one.expected_error_mm, one.disagreement_mm, one.at_rim) for one in found), strict=True)
    )
    evidence = {why: seen.copy() for why, seen in evidence_mm(annotated.track, expected, disagreement, at_rim).items()}
    index_of = built_in_scheme("ibug68").index_of_key
    settled = np.isnan([annotated.frames[place].uncorrected_core().points[:, 0] for place in annotated.tracked])
    carried = np.full((len(settled), ibug.COUNT), np.nan)
    for row, place in enumerate(annotated.tracked):
        frame = annotated.frames[place]
        for key in (frame.accepted | frame.corrections.keys()) & index_of.keys():
            if key in frame.accepted or frame.is_placed(key):
                settled[row, index_of[key]] = True
            elif frame.corrections[key].state == State.PROPAGATED:
                carried[row, index_of[key]] = frame.corrections[key].expected_error_mm
    # Propagation has mended the detector's glitches and taken out its bias, so less is left to fear.
    moved = np.isfinite(carried)
    evidence[Reason.UNSURE][moved] = (carried * np.sqrt(np.maximum(expected, 1)))[moved]
    evidence[Reason.VIEWS][moved] = 0
    for why in (Reason.SHAPE, Reason.HOLE):
        evidence[why][moved] /= 2
    return evidence, settled
