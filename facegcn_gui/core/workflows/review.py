"""The review queue: where to look next."""

from dataclasses import dataclass

import numpy as np

from ..jobs.job import Job
from ..landmarks import ibug
from ..landmarks.points import State
from ..landmarks.review import FLAGGED_MM, Reason, evidence_mm, find_doubts
from ..landmarks.schemes import Point, built_in_scheme
from ..project.annotations import SequenceAnnotations
from ..project.project import Project
from ..project.records import Frame, Sequence

NO_FACE_MM = 100.0
WHOLE_FRAME = Point("whole_frame", "Stands for a frame without a face, so that it can be accepted")


@dataclass(frozen=True)
class Entry:
    sequence: Sequence
    frame: Frame  # the worst of the run
    frames: tuple[Frame, ...]
    point: Point
    score_mm: float
    code: Reason
    reason: str

    @property
    def is_flag(self) -> bool:
        """Probably wrong, and not merely worth a look."""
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


def review_project(project: Project, job: Job | None = None) -> list[Entry]:
    """Worst first."""
    entries, sequences, job = [], project.sequences(), job or Job()
    for done, sequence in enumerate(sequences):
        job.report("Reviewing", done, len(sequences))
        entries += review_sequence(SequenceAnnotations(project, sequence))
    return worst_first(entries)


def worst_first(entries: list[Entry]) -> list[Entry]:
    return sorted(entries, key=lambda entry: -entry.score_mm)


def review_sequence(annotated: SequenceAnnotations) -> list[Entry]:
    entries = [
        Entry(annotated.sequence, one.frame, (one.frame,), WHOLE_FRAME, NO_FACE_MM, Reason.NO_FACE, one.outcome.failure)
        for one in annotated.frames
        if one.outcome and one.outcome.failure and not one.corrections and WHOLE_FRAME.key not in one.accepted
    ]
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


def sequence_evidence(annotated: SequenceAnnotations) -> tuple[dict[Reason, np.ndarray], np.ndarray]:
    """What `find_doubts` takes, for the frames that have a face."""
    found = annotated.findings.values()
    expected, disagreement, at_rim = (
        np.array(cue)
        for cue in zip(*((one.expected_error_mm, one.disagreement_mm, one.at_rim) for one in found), strict=True)
    )
    evidence = {why: seen.copy() for why, seen in evidence_mm(annotated.track, expected, disagreement, at_rim).items()}
    settled = np.isnan(annotated.track.detected[..., 0])
    index_of = built_in_scheme("ibug68").index_of_key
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
