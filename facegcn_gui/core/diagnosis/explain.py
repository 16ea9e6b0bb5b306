"""Rerun one match, split its margin, and look for what went wrong."""

import math
from dataclasses import dataclass, field, replace

from ..errors import FaceGCNError, ProjectError
from ..evaluation.protocols import Split
from ..evaluation.result import Evaluation, HardCase
from ..jobs.job import Job
from ..matching.gallery import SameScans
from ..matching.identify import Identification, ranked, require_face
from ..matching.methods.calibration import DEFAULT_FALSE_ACCEPTS
from ..matching.methods.matcher import Evidence
from ..matching.methods.registry import Method, method_named
from ..matching.pseudonyms import REAL_NAMES, DisplayNames
from ..matching.sampling import (
    FrameSelection,
    SampledSequence,
    Sampling,
    by_id,
    picked,
    prepared_samples,
    sample_sequences,
)
from ..matching.trained_model import TrainedModel
from ..matching.training import evidence, fitted, is_fitted, samples_for
from ..project.project import Project
from .causes import Cause
from .diagnose import diagnose
from .diagnosis_input import DiagnosisInput

NARROW = 0.35  # a lead is in doubt below this share of the gap between the runner-up and the middle of the field
MAX_TRIALS = 3
NOTHING = "Nothing in the data stands out."


@dataclass(frozen=True)
class Case:
    """One match to look into."""

    method: Method
    probe: FrameSelection
    split: Split | None = None  # by default, every enrolled sequence but the probe's own
    seed: int = 0
    sampling: Sampling = field(default_factory=Sampling)
    false_accepts: float = DEFAULT_FALSE_ACCEPTS


@dataclass(frozen=True)
class Rerun:
    """A case's match, as the project stands now."""

    match: Identification
    model: TrainedModel
    probe: SampledSequence
    gallery: list[SampledSequence]
    trained_on: set[int]

    @property
    def subject(self) -> str:
        return self.probe.sequence.subject

    @property
    def rank(self) -> int | None:
        return self.match.rank_of(self.subject)

    @property
    def own_score(self) -> float:
        return self.match.candidates[self.rank - 1].score if self.rank else math.nan

    @property
    def pair(self) -> tuple[str, ...]:
        """The rival and the true person; or the two best, if the true person isn't enrolled."""
        others = [one.subject for one in self.match.candidates if one.subject != self.subject]
        return (*others[:1], self.subject) if self.rank else tuple(others[:2])

    @property
    def doubtful(self) -> bool:
        scores = [one.score for one in self.match.candidates]
        if self.match.decision != self.subject or len(scores) < 2:
            return self.match.decision != self.subject
        if method_named(self.match.method).is_network:
            return scores[0] < 2 * scores[1]
        return scores[0] - scores[1] < NARROW * (scores[1] - scores[(len(scores) + 1) // 2 if len(scores) > 2 else 1])

    def standing(self, name: DisplayNames = REAL_NAMES) -> str:
        """Say where the true person ranks, without a full stop."""
        if self.rank is None:
            return f"{name(self.subject)} isn't in the gallery"
        if self.rank > 1:
            return (
                f"{name(self.subject)} ranks {self.rank} of {len(self.match.candidates)}, behind {name(self.pair[0])}"
            )
        return f"{name(self.subject)} ranks first{'' if self.match.decision else ', but below the threshold'}"


@dataclass(frozen=True)
class Explanation:
    case: Case
    rerun: Rerun
    evidence: Evidence | None  # for the first of `rerun.pair` against the second
    causes: list[Cause] | None  # None until they have been looked for

    @property
    def margin(self) -> float | None:
        return sum(part.amount for part in self.evidence.splits["region"]) if self.evidence else None

    def verdict(self, name: DisplayNames = REAL_NAMES) -> str:
        frame = f", frame {self.rerun.probe.numbers[0]}" if isinstance(self.case.probe.frames, int) else ""
        return f"{name(self.rerun.probe.sequence)}{frame}: {self.rerun.standing(name)}."

    def as_json(self) -> dict[str, object]:
        splits = self.evidence.splits if self.evidence else {}
        return {
            "causes": [cause.as_json() for cause in self.causes or ()],
            "summary": f"{self.verdict()} {NOTHING}" if self.causes == [] else self.verdict(),
            "subject": self.rerun.subject,
            "rank": self.rerun.rank,
            **self.rerun.match.as_json(),
            "compared": list(self.rerun.pair),
            "margin": self.margin,
            "evidence": {
                kind: [{"name": one.name, "amount": one.amount, **one.values} for one in parts]
                for kind, parts in splits.items()
            },
        }


def case_of(evaluation: Evaluation, row: HardCase) -> Case:
    """What is needed to rerun one of an evaluation's `cases`."""
    return Case(
        method_named(evaluation.method),
        row.probe,
        evaluation.splits[row.split],
        evaluation.options.seed,
        Sampling(evaluation.landmark_set, evaluation.frames),
        evaluation.false_accepts,
    )


def explain(project: Project, case: Case, job: Job | None = None) -> Explanation:
    job = job or Job()
    return with_causes(project, weigh(project, case, job), job)


def weigh(project: Project, case: Case, job: Job) -> Explanation:
    """Rerun the match and split its margin into evidence. This is quick, and the causes can follow."""
    everything = by_id(prepared_samples(project, project.catalogue.sequences(), case.sampling, job))
    run, found = _rerun(project, case, everything, job), None
    project.results.note_seen()
    if len(run.pair) == 2:
        [sample] = samples_for(project, case.method, [run.probe], job)
        found = evidence(run.model, sample, run.pair[0], run.pair[1], job)
        if "frame" in found.splits:
            named = [
                replace(one, name=f"frame {number}")
                for one, number in zip(found.splits["frame"], run.probe.numbers, strict=False)
            ]
            found.splits["frame"][: len(named)] = named
    return Explanation(case, run, found, None)


def with_causes(
    project: Project, explanation: Explanation, job: Job, *, try_mends: bool = True, names: DisplayNames = REAL_NAMES
) -> Explanation:
    """Look for the causes. One whose mend is seen to put the match right comes first."""
    case, run = explanation.case, explanation.rerun
    everything = _everything(project, case, job)
    faced = {id: one for id, one in everything.items() if one.frames}
    rival = next((name for name in run.pair if name != run.subject), None)
    causes = diagnose(
        DiagnosisInput(
            project, case.sampling.landmark_set, job, faced, run.probe, run.gallery, rival, run.doubtful, names
        )
    )
    mending = []
    if try_mends and run.match.decision != run.subject:
        for place, cause in enumerate(causes[:MAX_TRIALS]):
            if cause.mend and (after := _tried(project, case, run, cause, everything, job)):
                still = " still" if after.standing() == run.standing() else ""
                causes[place] = replace(cause, text=f"{cause.text} {cause.mend.done}, {after.standing(names)}{still}.")
                if after.match.decision == after.subject and cause.strength >= causes[0].strength / 2:
                    mending.append(causes[place])
    return replace(explanation, causes=mending + [cause for cause in causes if cause not in mending])


def needs_training(project: Project, case: Case, job: Job) -> bool:
    """Whether a rerun would first have to train a network."""
    everything = _everything(project, case, job)
    training = picked(everything, _split(project, case, everything).training)
    return case.method.is_network and not is_fitted(project, case.method, training, case.seed)


def _split(project: Project, case: Case, everything: dict[int, SampledSequence]) -> Split:
    if case.probe.sequence not in everything:
        raise FaceGCNError(f"{project.path}: that probe is no longer in the project")
    if case.split:
        return case.split
    own = SameScans(project).of(everything[case.probe.sequence].sequence)
    return Split(
        tuple(FrameSelection(id) for id, one in everything.items() if one.sequence.enrolled and id not in own), None, ()
    )


def _everything(project: Project, case: Case, job: Job) -> dict[int, SampledSequence]:
    return by_id(sample_sequences(project, project.catalogue.sequences(), case.sampling, job))


def _rerun(project: Project, case: Case, everything: dict[int, SampledSequence], job: Job) -> Rerun:
    split = _split(project, case, everything)
    probe = require_face(project, everything[case.probe.sequence].taking(case.probe.frames))
    training = picked(everything, split.training)
    gallery = None if split.gallery is None else picked(everything, split.gallery)
    model = fitted(project, case.method, training, gallery, case.seed, job)
    [sample] = samples_for(project, case.method, [probe], job)
    match = ranked(project, model, probe, sample, case.false_accepts, case.sampling.landmark_set, job)
    return Rerun(match, model, probe, training if gallery is None else gallery, {one.sequence.id for one in training})


def _tried(
    project: Project, case: Case, run: Rerun, cause: Cause, everything: dict[int, SampledSequence], job: Job
) -> Rerun | None:
    """The match with a cause mended in a scratch copy. None where that would take a network's retraining."""
    assert cause.mend
    edit = cause.mend.edit()
    touches_others = project.history.sequences_of(edit.changes) - {cause.sequence.id}
    if touches_others or (case.method.is_network and cause.sequence.id in run.trained_on):
        return None
    with project.copy_with_only(cause.sequence) as scratch:
        scratch.history.apply(edit)
        mended = by_id(prepared_samples(scratch, [cause.sequence], case.sampling, job.quiet()))
    try:
        return _rerun(project, case, everything | mended, job)
    except ProjectError:  # the mend would leave too few people enrolled
        return None
