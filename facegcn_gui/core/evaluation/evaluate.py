"""Run a protocol, and keep what came of it as a record."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime
from importlib.metadata import version

import numpy as np

from ..errors import FaceGCNError, ProjectError
from ..jobs.job import Job
from ..matching.gallery import SameScans
from ..matching.methods.calibration import DEFAULT_FALSE_ACCEPTS, checked_rate
from ..matching.methods.registry import DEFAULT_METHOD, Method, method_named
from ..matching.sampling import (
    STRONG,
    FrameSelection,
    SampledSequence,
    Sampling,
    by_id,
    picked,
    prepared_samples,
)
from ..matching.training import fitted, samples_for, scores
from ..project.cache import digest
from ..project.project import Project
from ..project.records import Sequence
from ..wording import counted
from .metrics import Attempt, details, summary
from .protocols import PROTOCOLS, Options, SequenceInfo, Split, check_options
from .result import Evaluation, Exclusion, HardCase

NEAR_MISS_SHARE = 0.25  # a hit is a near miss if its margin is below this share of the median hit's
MAX_NEAR_MISSES = 100
MISSING = "the scan is missing"


@dataclass(frozen=True)
class Run:
    everything: dict[int, SampledSequence]
    splits: list[Split]
    attempts: list[Attempt]
    strong: list[Attempt]  # the same with only the probes' frames of intensity 0.5 and above
    copies: set[int]  # the ids of the sequences that weren't probed, as the gallery held their scans


@dataclass(frozen=True)
class Snapshot:
    """The project at one moment. Edits that are made while an evaluation runs are no part of it."""

    sampled: dict[int, SampledSequence]
    automatic: dict[int, SampledSequence]  # without people's edits; empty if there are none
    unused: list[tuple[Sequence, str]]  # each with the reason
    edits: int
    edits_after_seen: int
    edit_revision: str


def evaluate(
    project: Project,
    method: str | Method = DEFAULT_METHOD,
    protocol: str = "cross-emotion",
    options: Options | None = None,
    *,
    sampling: Sampling | None = None,
    false_accepts: float = DEFAULT_FALSE_ACCEPTS,
    job: Job | None = None,
) -> Evaluation:
    """Runs a protocol and keeps the result. If people have edited anything, it also runs without their edits."""
    job, method, options = job or Job(), method_named(method), options or Options()
    check_options(protocol, options)
    checked_rate(false_accepts)
    state = _snapshot(project, sampling := sampling or Sampling(), job)
    run = automatic = run_protocol(project, state.sampled, method, protocol, options, false_accepts, job)
    if state.edits:
        automatic = run_protocol(project, state.automatic, method, protocol, options, false_accepts, job)
    if run.copies:
        labels = ", ".join(run.everything[id].sequence.label for id in sorted(run.copies)[:3])
        job.warn(f"{counted(len(run.copies), 'sequence')} not probed, as a copy is enrolled or trained on: {labels}")
    evaluation = Evaluation(
        number=None,
        summary=summary(run.attempts, false_accepts),
        method=method.spelling,
        protocol=protocol,
        data_set=project.path.name,
        people=len({one.sequence.subject for one in run.everything.values()}),
        gallery_people=max(len(one.gallery) for one in run.attempts),
        landmark_set=sampling.landmark_set,
        strong=summary(run.strong, false_accepts),
        automatic=summary(automatic.attempts, false_accepts),
        edits=state.edits,
        edits_after_seen=state.edits_after_seen,
        details=details(run.attempts),
        cases=_hard_cases(run.attempts),
        options=options,
        frames=sampling.frames,
        false_accepts=false_accepts,
        made=datetime.now(UTC).isoformat(timespec="seconds"),
        version=version("facegcn-gui"),
        landmark_revision=landmark_revision(run.everything),
        edit_revision=state.edit_revision,
        exclusions=_exclusions(project, state.unused, run),
        sequences={id: (one.sequence.subject, one.sequence.label) for id, one in run.everything.items()},
        splits=run.splits,
    )
    try:
        project.results.note_seen()
        return replace(evaluation, number=project.results.keep(evaluation.record))
    except ProjectError as error:  # the figures may have taken hours, so they are still given
        job.warn(f"this evaluation couldn't be kept: {error}")
        return evaluation


def evaluate_again(project: Project, evaluation: Evaluation, *, job: Job | None = None) -> Evaluation:
    """Repeats an evaluation with the same choices, on the project as it is now."""
    return evaluate(
        project,
        evaluation.method,
        evaluation.protocol,
        evaluation.options,
        sampling=Sampling(evaluation.landmark_set, evaluation.frames),
        false_accepts=evaluation.false_accepts,
        job=job,
    )


def run_protocol(
    project: Project,
    everything: dict[int, SampledSequence],
    method: Method,
    protocol: str,
    options: Options,
    false_accepts: float,
    job: Job,
) -> Run:
    splits = PROTOCOLS[protocol]([_info(one) for one in everything.values()], options, method.family.learns)
    splits, copies = _without_copies(project, everything, splits)
    subjects = {id: one.sequence.subject for id, one in everything.items()}
    meant = [
        {subjects[pick.sequence] for pick in (one.training if one.gallery is None else one.gallery)} for one in splits
    ]
    if any(
        own.isdisjoint(subjects[pick.sequence] for pick in one.probes) for own, one in zip(meant, splits, strict=True)
    ):
        raise FaceGCNError(
            f"{project.path}: {protocol} leaves nothing to enrol or nothing to probe; people need a sequence for each"
        )
    if method.name != "surface":  # all at once keeps the workers busy, and each frame's features are looked up once
        used = {pick.sequence for split in splits for pick in (*split.training, *(split.gallery or ()), *split.probes)}
        samples_for(project, method, [everything[id] for id in sorted(used)], job)
    attempts, strong = [], []
    for number, split in enumerate(splits):
        gallery = None if split.gallery is None else picked(everything, split.gallery)
        model = fitted(project, method, picked(everything, split.training), gallery, options.seed, job)
        whole = [FrameSelection(pick.sequence, "strong") for pick in split.probes if pick.frames == "all"]
        probes = {pick: everything[pick.sequence].taking(pick.frames) for pick in (*split.probes, *whole)}
        scorable = [pick for pick, sampled in probes.items() if sampled.frames]
        rows = scores(model, samples_for(project, method, [probes[pick] for pick in scorable], job), job)
        scored, threshold = dict(zip(scorable, rows, strict=True)), model.threshold(false_accepts)
        for pick, sampled in probes.items():
            source, subject = everything[pick.sequence], sampled.sequence.subject
            is_single = len(sampled.frames) == 1 and pick.frames != "strong"
            intensity = float(source.intensities[source.numbers.index(sampled.numbers[0])]) if is_single else np.nan
            attempt = Attempt(
                number,
                pick,
                subject,
                sampled.expression,
                intensity,
                protocol == "one-shot" and subject not in meant[number],
                model.subjects,
                scored.get(pick),
                threshold,
            )
            if pick.frames != "strong":
                attempts.append(attempt)
            unscored = not sampled.frames and (pick.frames != "strong" or not source.frames)
            if pick.frames != "all" and (unscored or (sampled.frames and not intensity < STRONG)):
                strong.append(attempt)
    return Run(everything, splits, attempts, strong, copies)


def _snapshot(project: Project, sampling: Sampling, job: Job) -> Snapshot:
    """Sampling takes a while, so it is done again if an edit came in between."""
    while True:
        revision, (edits, edits_after_seen) = project.results.edit_revision(), project.results.count_edits()
        sequences, is_raw_twin = project.catalogue.sequences(), SameScans(project).is_raw_twin
        found = prepared_samples(project, [one for one in sequences if not is_raw_twin(one)], sampling, job)
        sampled = by_id([one for one in found if one.frames or one.faceless or not one.missing])
        kept = [one.sequence for one in sampled.values()]
        automatic = by_id(prepared_samples(project, kept, replace(sampling, manual_edits=False), job)) if edits else {}
        if project.results.edit_revision() == revision:
            unused = [(one, "the raw copy of another scan") for one in sequences if is_raw_twin(one)]
            unused += [(one.sequence, MISSING) for one in found if one.sequence.id not in sampled]
            return Snapshot(sampled, automatic, unused, edits, edits_after_seen, revision)


def _without_copies(
    project: Project, everything: dict[int, SampledSequence], splits: list[Split]
) -> tuple[list[Split], set[int]]:
    """Drop each probe whose own scans are trained on or enrolled. Also returns the ids of those that were dropped."""
    finder, kept, dropped = SameScans(project), [], set[int]()
    same = {id: finder.of(everything[id].sequence) for id in {one.sequence for split in splits for one in split.probes}}
    for split in splits:
        known = {one.sequence for one in (*split.training, *(split.gallery or ()))}
        copies = {one.sequence for one in split.probes if same[one.sequence] & known}
        kept.append(replace(split, probes=tuple(one for one in split.probes if one.sequence not in copies)))
        dropped |= copies
    return kept, dropped


def _info(sampled: SampledSequence) -> SequenceInfo:
    sequence, faceless = sampled.sequence, {frame.number: np.nan for frame in sampled.faceless}
    known = dict(zip(sampled.numbers, sampled.intensities.tolist(), strict=True))
    intensities = dict(sorted((faceless | known).items())) or {0: np.nan}
    neutral = sampled.numbers[sampled.expression_mm.argmin()] if sampled.frames else None
    return SequenceInfo(sequence.id, sequence.subject, sequence.session, sampled.expression, intensities, neutral)


def landmark_revision(everything: dict[int, SampledSequence]) -> str:
    return digest([one.revision for one in everything.values()])[:12]


def _hard_cases(attempts: list[Attempt]) -> list[HardCase]:
    """The failures and the near misses, worst first."""
    known = sorted((one for one in attempts if not one.is_stranger), key=lambda one: one.margin)
    hits, failures = [one for one in known if one.rank == 1], [one for one in known if one.rank > 1]
    narrow = NEAR_MISS_SHARE * hits[len(hits) // 2].margin if hits else 0
    near_misses = [one for one in hits[:MAX_NEAR_MISSES] if one.margin < narrow]
    return [
        HardCase(
            split=one.split,
            probe=one.probe,
            subject=one.subject,
            expression=one.expression,
            rival=one.rival,
            rank=int(one.rank) if np.isfinite(one.rank) else None,
            margin=one.margin if np.isfinite(one.margin) else None,
        )
        for one in failures + near_misses
    ]


def _exclusions(project: Project, unused: list[tuple[Sequence, str]], run: Run) -> list[Exclusion]:
    unused = unused + [
        (run.everything[id].sequence, "not probed, as its scan is enrolled") for id in sorted(run.copies)
    ]
    rows = [(sequence, project.catalogue.frames(sequence), reason) for sequence, reason in unused]
    for one in run.everything.values():
        rows += [(one.sequence, one.left_out, "left out by hand"), (one.sequence, one.faceless, "no face")]
        rows.append((one.sequence, one.missing, MISSING))
    return [
        Exclusion(sequence.label, [frame.number for frame in frames], reason)
        for sequence, frames, reason in rows
        if frames
    ]
