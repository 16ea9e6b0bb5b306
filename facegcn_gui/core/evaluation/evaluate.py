"""Run a protocol, and keep what came of it as a record."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime
from importlib.metadata import version

import numpy as np

from ..errors import FaceGCNError
from ..jobs.job import Job
from ..matching.methods.calibration import DEFAULT_FALSE_ACCEPTS, checked_rate
from ..matching.methods.registry import DEFAULT_METHOD, Method, method_named
from ..matching.sampling import FRAMES_PER_SEQUENCE, STRONG, FrameSelection, SampledSequence, by_id, excerpts, picked
from ..matching.training import fitted, samples_for, scores
from ..project.cache import digest
from ..project.project import Project
from ..project.results import count_edits, keep_evaluation, manual_edit_revision, note_result_seen
from .metrics import Attempt, details, summary
from .protocols import PROTOCOLS, Options, SequenceInfo, Split, check_options
from .result import Evaluation, Exclusion, HardCase

NEAR_MISS_SHARE = 0.25  # a hit is a near miss if its margin is below this share of the median hit's
MAX_NEAR_MISSES = 100
RAW = "_RAW"


@dataclass(frozen=True)
class Run:
    everything: dict[int, SampledSequence]
    splits: list[Split]
    attempts: list[Attempt]
    strong: list[Attempt]  # the same with only the probes' frames of intensity 0.5 and above


def evaluate(
    project: Project,
    method: str | Method = DEFAULT_METHOD,
    protocol: str = "cross-emotion",
    options: Options | None = None,
    *,
    frames: int = FRAMES_PER_SEQUENCE,
    false_accepts: float = DEFAULT_FALSE_ACCEPTS,
    job: Job | None = None,
) -> Evaluation:
    """Runs a protocol and keeps the result. If people have edited anything, it also runs without their edits."""
    job, method, options = job or Job(), method_named(method), options or Options()
    check_options(protocol, options)
    checked_rate(false_accepts)
    edits, edits_after_seen = count_edits(project)
    run = automatic = run_protocol(project, method, protocol, options, frames, false_accepts, job)
    if edits:
        automatic = run_protocol(project.untouched(), method, protocol, options, frames, false_accepts, job)
    evaluation = Evaluation(
        number=None,
        summary=summary(run.attempts, false_accepts),
        method=method.spelling,
        protocol=protocol,
        data_set=project.path.name,
        people=len({one.sequence.subject for one in run.everything.values()}),
        gallery_people=max(len(one.gallery) for one in run.attempts),
        landmark_set=project.landmark_set,
        strong=summary(run.strong, false_accepts),
        automatic=summary(automatic.attempts, false_accepts),
        edits=edits,
        edits_after_seen=edits_after_seen,
        details=details(run.attempts),
        cases=_hard_cases(run.attempts),
        options=options,
        frames=frames,
        false_accepts=false_accepts,
        made=datetime.now(UTC).isoformat(timespec="seconds"),
        version=version("facegcn-gui"),
        landmark_revision=landmark_revision(run.everything),
        edit_revision=manual_edit_revision(project),
        exclusions=_exclusions(project, run.everything),
        sequences={id: (one.sequence.subject, one.sequence.label) for id, one in run.everything.items()},
        splits=run.splits,
    )
    note_result_seen(project)
    return replace(evaluation, number=keep_evaluation(project, evaluation.record))


def evaluate_again(project: Project, evaluation: Evaluation, *, job: Job | None = None) -> Evaluation:
    """Repeats an evaluation with the same choices, on the project as it is now."""
    return evaluate(
        project.using(evaluation.landmark_set),
        evaluation.method,
        evaluation.protocol,
        evaluation.options,
        frames=evaluation.frames,
        false_accepts=evaluation.false_accepts,
        job=job,
    )


def run_protocol(
    project: Project, method: Method, protocol: str, options: Options, frames: int, false_accepts: float, job: Job
) -> Run:
    everything = evaluated_excerpts(project, frames, job)
    splits = PROTOCOLS[protocol]([_info(one) for one in everything.values()], options, method.family.learns)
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
        scorable = [pick for pick, excerpt in probes.items() if excerpt.frames]
        rows = scores(model, samples_for(project, method, [probes[pick] for pick in scorable], job), job)
        scored, threshold = dict(zip(scorable, rows, strict=True)), model.threshold(false_accepts)
        for pick, excerpt in probes.items():
            source, subject = everything[pick.sequence], excerpt.sequence.subject
            is_single = len(excerpt.frames) == 1 and pick.frames != "strong"
            intensity = float(source.intensities[source.numbers.index(excerpt.numbers[0])]) if is_single else np.nan
            attempt = Attempt(
                number,
                pick,
                subject,
                excerpt.expression,
                intensity,
                protocol == "one-shot" and subject not in meant[number],
                model.subjects,
                scored.get(pick),
                threshold,
            )
            if pick.frames != "strong":
                attempts.append(attempt)
            unscored = not excerpt.frames and (pick.frames != "strong" or not source.frames)
            if pick.frames != "all" and (unscored or (excerpt.frames and not intensity < STRONG)):
                strong.append(attempt)
    return Run(everything, splits, attempts, strong)


def evaluated_excerpts(project: Project, frames: int, job: Job) -> dict[int, SampledSequence]:
    """Samples each sequence, except BU-3DFE's raw copies, which would be probed against their own cropped twins."""
    sequences = project.sequences()
    labels = {sequence.label for sequence in sequences}
    kept = [one for one in sequences if not (one.name.endswith(RAW) and one.label.removesuffix(RAW) in labels)]
    return by_id(excerpts(project, kept, job, frames))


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


def _exclusions(project: Project, everything: dict[int, SampledSequence]) -> list[Exclusion]:
    rows = [
        (one, project.frames(one), "the raw copy of another scan")
        for one in project.sequences()
        if one.id not in everything
    ]
    rows += [(one.sequence, one.left_out, "left out by hand") for one in everything.values()]
    rows += [(one.sequence, one.faceless, "no face") for one in everything.values()]
    return [
        Exclusion(sequence.label, [frame.number for frame in frames], reason)
        for sequence, frames, reason in rows
        if frames
    ]
