"""The probes on which several evaluations disagree."""

from collections import defaultdict
from dataclasses import dataclass

from ..errors import FaceGCNError
from ..matching.sampling import FrameSelection
from .metrics import Attempt
from .result import Evaluation


@dataclass(frozen=True)
class Disagreement:
    """A probe whose true person ranks first in some evaluations and not in others."""

    probe: str
    attempts: list[Attempt]  # its worst in each evaluation

    @property
    def outcomes(self) -> list[str]:
        """What each evaluation made of it, in words."""
        return [_outcome(one) for one in self.attempts]

    def as_json(self) -> dict[str, object]:
        return {
            "probe": self.probe,
            "ranks": [int(one.rank) if one.is_scored else None for one in self.attempts],
            "rivals": [one.rival if one.is_scored else None for one in self.attempts],
        }


@dataclass(frozen=True)
class Comparison:
    evaluations: list[Evaluation]
    shared_probes: int  # those of enrolled people that every evaluation has
    disagreements: list[Disagreement]

    @property
    def headline(self) -> str:
        if not self.shared_probes:
            return "These evaluations have no probe in common, so their figures rest on different scans."
        return f"They disagree on {len(self.disagreements):,} of the {self.shared_probes:,} probes that they share."

    def as_json(self) -> dict[str, object]:
        return {
            "evaluations": [one.number for one in self.evaluations],
            "shared_probes": self.shared_probes,
            "disagreements": [one.as_json() for one in self.disagreements],
        }


def compare_evaluations(evaluations: list[Evaluation]) -> Comparison:
    if len(evaluations) < 2:
        raise FaceGCNError("a comparison needs at least two evaluations")
    worst = [_worst_attempts(one) for one in evaluations]
    shared = [key for key in worst[0] if all(key in own for own in worst)]
    rows = [[own[key] for own in worst] for key in shared]
    found = [
        Disagreement(evaluations[0].probe_name(row[0]), row) for row in rows if len({one.rank == 1 for one in row}) > 1
    ]
    return Comparison(evaluations, len(shared), found)


def _worst_attempts(evaluation: Evaluation) -> dict[FrameSelection, Attempt]:
    """A probe may be in several splits. A sequence that is probed only as one frame counts as that whole sequence."""
    by_sequence = defaultdict[int, dict[FrameSelection, Attempt]](dict)
    for attempt in sorted((one for one in evaluation.attempts if not one.is_stranger), key=lambda one: one.margin):
        by_sequence[attempt.probe.sequence].setdefault(attempt.probe, attempt)
    return {
        FrameSelection(id) if len(own) == 1 else probe: attempt
        for id, own in sorted(by_sequence.items())
        for probe, attempt in own.items()
    }


def _outcome(attempt: Attempt) -> str:
    if not attempt.is_scored:
        return "not scored"
    return "right" if attempt.rank == 1 else f"rank {attempt.rank}, taken for {attempt.rival}"
