"""Run a protocol: split the data set, have each split's probes scored, and list the attempts."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from ..errors import FaceGCNError
from ..matching.gallery import SameScans
from ..matching.sampling import STRONG, FrameSelection, SampledSequence
from ..project.project import Project
from .metrics import Attempt
from .protocols import WITH_STRANGERS, SequenceInfo, Split


@dataclass(frozen=True)
class Scored:
    """What a matcher made of one probe."""

    scores: np.ndarray | None = None  # (people,); None if it couldn't be scored
    threshold: float | None = None
    too_poor: bool = False


class Scorer(Protocol):
    """One of the built-in matchers, or scores that were imported."""

    def prepare(self, sequences: list[SampledSequence]) -> None:
        """Is told of every sequence that will be used, before the first split."""

    def score(
        self, split: Split, everything: dict[int, SampledSequence]
    ) -> tuple[list[str], dict[FrameSelection, Scored]]:
        """Returns the gallery's people, and the probes that could be scored.

        It may add a whole sequence's "strong" frames as a probe of their own.
        """


@dataclass(frozen=True)
class Run:
    everything: dict[int, SampledSequence]
    splits: list[Split]
    attempts: list[Attempt]
    strong: list[Attempt]  # the same with only the probes' frames of intensity 0.5 and above
    copies: set[int]  # the ids of the sequences that weren't probed, as the gallery held their scans


def run_protocol(
    project: Project, everything: dict[int, SampledSequence], scorer: Scorer, protocol: str, splits: list[Split]
) -> Run:
    def subjects(picks: Iterable[FrameSelection]) -> set[str]:
        return {everything[pick.sequence].sequence.subject for pick in picks}

    splits, copies = _without_copies(project, everything, splits)
    if any(subjects(split.enrolled).isdisjoint(subjects(split.probes)) for split in splits):
        raise FaceGCNError(
            f"{project.path}: {protocol} leaves nothing to enrol or nothing to probe; people need a sequence for each"
        )
    used = {pick.sequence for split in splits for pick in (*split.training, *split.enrolled, *split.probes)}
    scorer.prepare([everything[id] for id in sorted(used)])
    attempts, strong = [], []
    for number, split in enumerate(splits):
        (gallery, results), enrolled = scorer.score(split, everything), subjects(split.enrolled)
        for pick in split.probes:
            source, result = everything[pick.sequence], results.get(pick, Scored())
            subject, intensity = source.sequence.subject, _intensity(source, pick)
            is_stranger = protocol in WITH_STRANGERS and subject not in enrolled
            attempt = Attempt(number, pick, subject, source.expression, intensity, is_stranger, gallery, **vars(result))
            attempts.append(attempt)
            if of_strong := results.get(FrameSelection(pick.sequence, "strong")):
                strong.append(replace(attempt, **vars(of_strong)))
            elif not source.frames or (pick.frames != "all" and not intensity < STRONG):
                strong.append(attempt)
    return Run(everything, splits, attempts, strong, copies)


def sequence_infos(everything: dict[int, SampledSequence]) -> list[SequenceInfo]:
    return [_info(one) for one in everything.values()]


def _info(sampled: SampledSequence) -> SequenceInfo:
    sequence, faceless = sampled.sequence, {frame.number: np.nan for frame in sampled.faceless}
    known = dict(zip(sampled.numbers, sampled.intensities.tolist(), strict=True))
    intensities = dict(sorted((faceless | known).items())) or {0: np.nan}
    neutral = sampled.numbers[sampled.expression_mm.argmin()] if sampled.frames else None
    return SequenceInfo(sequence.id, sequence.subject, sequence.session, sampled.expression, intensities, neutral)


def _intensity(source: SampledSequence, pick: FrameSelection) -> float:
    """The intensity of a probe that is a single frame. Any other probe's is NaN."""
    numbers = source.taking(pick.frames).numbers
    return float(source.intensities[source.numbers.index(numbers[0])]) if len(numbers) == 1 else np.nan


def _without_copies(
    project: Project, everything: dict[int, SampledSequence], splits: list[Split]
) -> tuple[list[Split], set[int]]:
    """Drop each probe whose own scans are trained on or enrolled. Also returns the ids of those that were dropped."""
    finder, kept, dropped = SameScans(project), [], set[int]()
    same = {id: finder.of(everything[id].sequence) for id in {one.sequence for split in splits for one in split.probes}}
    for split in splits:
        known = {one.sequence for one in (*split.training, *split.enrolled)}
        copies = {one.sequence for one in split.probes if same[one.sequence] & known}
        kept.append(replace(split, probes=tuple(one for one in split.probes if one.sequence not in copies)))
        dropped |= copies
    return kept, dropped
