"""Evaluate a built-in matcher or imported scores, and keep what came of it as a record."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

from ..errors import FaceGCNError, ProjectError
from ..jobs.job import Job
from ..matching.gallery import SameScans
from ..matching.methods.calibration import DEFAULT_FALSE_ACCEPTS, checked_rate
from ..matching.methods.registry import DEFAULT_METHOD, Method, method_named
from ..matching.sampling import SampledSequence, Sampling, by_id, prepared_samples
from ..project.cache import digest
from ..project.project import Project
from ..project.records import Sequence
from ..wording import counted
from .imported import import_embeddings, import_scores
from .kept_scores import packed
from .method_scorer import MethodScorer
from .metrics import Attempt, details, summary
from .protocols import AS_GIVEN, DEFAULT_PROTOCOL, PROTOCOLS, Options, check_options
from .result import IMPORTED, Evaluation, Exclusion, HardCase
from .running import Run, run_protocol, sequence_infos

NEAR_MISS_SHARE = 0.25  # a hit is a near miss if its margin is below this share of the median hit's
MAX_NEAR_MISSES = 100
MISSING = "the scan is missing"


@dataclass(frozen=True)
class Snapshot:
    """The project at one moment. Edits that are made while an evaluation runs are no part of it."""

    sampling: Sampling
    sampled: dict[int, SampledSequence]
    automatic: dict[int, SampledSequence]  # without people's edits; empty if there are none
    unused: list[tuple[Sequence, str]]  # each with the reason
    edits: int
    edits_after_seen: int
    edit_revision: str


def evaluate(
    project: Project,
    method: str | Method = DEFAULT_METHOD,
    protocol: str = DEFAULT_PROTOCOL,
    options: Options | None = None,
    *,
    sampling: Sampling | None = None,
    false_accepts: float = DEFAULT_FALSE_ACCEPTS,
    job: Job | None = None,
) -> Evaluation:
    """Runs a protocol and keeps the result. If people have edited anything, it also runs without their edits."""
    job, method, options = job or Job(), method_named(method), options or Options()
    check_options(protocol, options)
    scorer = MethodScorer(project, method, options.seed, checked_rate(false_accepts), job)

    def run_on(everything: dict[int, SampledSequence]) -> Run:
        splits = PROTOCOLS[protocol](sequence_infos(everything), options, method.family.learns)
        return run_protocol(project, everything, scorer, protocol, splits)

    state = _snapshot(project, sampling or Sampling(), job)
    run = run_on(state.sampled)
    automatic = run_on(state.automatic) if state.edits else run
    return _kept(project, state, run, automatic, method.spelling, protocol, options, false_accepts, job)


def evaluate_imported(
    project: Project,
    path: Path,
    protocol: str | None = None,
    options: Options | None = None,
    *,
    embeddings: bool = False,
    sampling: Sampling | None = None,
    false_accepts: float = DEFAULT_FALSE_ACCEPTS,
    job: Job | None = None,
) -> Evaluation:
    """As `evaluate`, with a file of scores or of embeddings in place of a matcher.

    Without a `protocol`, a file that scores some probes against a gallery is taken as it is given.
    """
    job, options = job or Job(), options or Options()
    checked_rate(false_accepts)
    scorer = (import_embeddings if embeddings else import_scores)(project, path, job)
    protocol = protocol or (DEFAULT_PROTOCOL if scorer.has_every_pair else AS_GIVEN)
    check_options(protocol, options, may_be_given=not scorer.has_every_pair)
    state = replace(_snapshot(project, sampling or Sampling(), job), edits=0, edits_after_seen=0)
    if protocol == AS_GIVEN:
        splits = scorer.given_splits(state.sampled)
    else:
        splits = PROTOCOLS[protocol](sequence_infos(state.sampled), options, False)
    run = run_protocol(project, state.sampled, scorer, protocol, splits)
    lacking = [run.everything[one.probe.sequence].sequence.label for one in run.attempts if one.scores is None]
    if len(lacking) == len(run.attempts):
        raise FaceGCNError(f"{path}: under {protocol}, no probe has a score for everyone in the gallery")
    if lacking:
        examples = ", ".join(list(dict.fromkeys(lacking))[:3])
        job.warn(f"{path}: it lacks scores for {counted(len(lacking), 'probe')}, counted as misses: {examples}")
    notes = tuple(scorer.notes)
    return _kept(project, state, run, run, IMPORTED, protocol, options, false_accepts, job, path.name, notes)


def evaluate_again(project: Project, evaluation: Evaluation, *, job: Job | None = None) -> Evaluation:
    """Repeats an evaluation with the same choices, on the project as it is now."""
    if evaluation.is_imported:
        raise FaceGCNError("these scores were imported; to evaluate them again, import the file again")
    return evaluate(
        project,
        evaluation.method,
        evaluation.protocol,
        evaluation.options,
        sampling=Sampling(evaluation.landmark_set, evaluation.frames),
        false_accepts=evaluation.false_accepts,
        job=job,
    )


def _kept(
    project: Project,
    state: Snapshot,
    run: Run,
    automatic: Run,
    method: str,
    protocol: str,
    options: Options,
    false_accepts: float,
    job: Job,
    imported_from: str = "",
    notes: tuple[str, ...] = (),
) -> Evaluation:
    if run.copies:
        labels = ", ".join(run.everything[id].sequence.label for id in sorted(run.copies)[:3])
        job.warn(f"{counted(len(run.copies), 'sequence')} not probed, as a copy is enrolled or trained on: {labels}")
    evaluation = Evaluation(
        number=None,
        summary=summary(run.attempts, false_accepts),
        method=method,
        protocol=protocol,
        data_set=project.path.name,
        people=len({one.sequence.subject for one in run.everything.values()}),
        gallery_people=max(len(one.gallery) for one in run.attempts),
        landmark_set=state.sampling.landmark_set,
        strong=summary(run.strong, false_accepts),
        automatic=summary(automatic.attempts, false_accepts),
        edits=state.edits,
        edits_after_seen=state.edits_after_seen,
        details=details(run.attempts),
        cases=_hard_cases(run.attempts),
        options=options,
        frames=state.sampling.frames,
        false_accepts=false_accepts,
        made=datetime.now(UTC).isoformat(timespec="seconds"),
        version=version("facegcn-gui"),
        landmark_revision=landmark_revision(run.everything),
        edit_revision=state.edit_revision,
        exclusions=_exclusions(project, state.unused, run),
        sequences={id: (one.sequence.subject, one.sequence.label) for id, one in run.everything.items()},
        splits=run.splits,
        too_poor=sum(one.too_poor for one in run.attempts),
        imported_from=imported_from,
        notes=notes,
        kept_scores=packed(run.attempts),
    )
    try:
        project.results.note_seen()
        return replace(evaluation, number=project.results.keep(evaluation.stored_record))
    except ProjectError as error:  # the figures may have taken hours, so they are still given
        job.warn(f"this evaluation couldn't be kept: {error}")
        return evaluation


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
            return Snapshot(sampling, sampled, automatic, unused, edits, edits_after_seen, revision)


def landmark_revision(everything: dict[int, SampledSequence]) -> str:
    return digest([one.revision for one in everything.values()])[:12]


def _hard_cases(attempts: list[Attempt]) -> list[HardCase]:
    """The failures and the near misses, worst first."""
    known = sorted((one for one in attempts if not one.is_stranger), key=lambda one: one.margin)
    hits, failures = [one for one in known if one.rank == 1], [one for one in known if one.rank > 1]
    narrow = NEAR_MISS_SHARE * hits[len(hits) // 2].margin if hits else 0
    near_misses = [one for one in hits[:MAX_NEAR_MISSES] if one.margin < narrow]
    return [HardCase.of(one) for one in failures + near_misses]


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
