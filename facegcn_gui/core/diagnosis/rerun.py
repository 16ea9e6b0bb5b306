"""One match to look into, and running it again as the project stands or with a change."""

import math
from dataclasses import dataclass, field, replace

from ..errors import FaceGCNError, ProjectError
from ..evaluation.protocols import Split
from ..evaluation.result import IMPORTED, Evaluation, HardCase
from ..jobs.job import Job
from ..matching.gallery import SameScans
from ..matching.identify import TOO_POOR, Candidate, Identification, ranked, require_face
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
from ..project.records import Sequence
from ..wording import counted
from .causes import Cause

NARROW = 0.35  # A lead is in doubt below this share of the gap between the runner-up and the middle of the field.


@dataclass(frozen=True)
class Case:
    """One match to look into."""

    method: Method
    probe: FrameSelection
    split: Split | None = None  # by default, every enrolled sequence but the probe's own
    seed: int = 0
    sampling: Sampling = field(default_factory=Sampling)
    false_accepts: float = DEFAULT_FALSE_ACCEPTS
    imported: tuple[Candidate, ...] = ()  # Another matcher's scores, best first, take the place of the method's.


@dataclass(frozen=True)
class Rerun:
    """A case's match, as the project stands now."""

    case: Case
    match: Identification
    model: TrainedModel | None  # None for imported scores, which can't be worked out again.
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
    def is_right(self) -> bool:
        return self.match.decision == self.subject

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
        """Whether the match failed, or nearly."""
        scores = [one.score for one in self.match.candidates]
        if not self.is_right or len(scores) < 2:
            return not self.is_right
        if self.case.method.is_network:
            return scores[0] < 2 * scores[1]
        return scores[0] - scores[1] < NARROW * (scores[1] - scores[(len(scores) + 1) // 2 if len(scores) > 2 else 1])

    def puts_right(self, before: "Rerun") -> bool:
        """Whether the true person has come first, or been named, since an earlier run."""
        return (self.is_right, self.rank == 1) > (before.is_right, before.rank == 1)

    def basis(self, names: DisplayNames = REAL_NAMES) -> str:
        """Says what the scores come from, without a full stop."""
        if self.case.imported:
            people = counted(len(self.match.candidates), "person", "people")
            return f"Imported scores, against {people} in {names.data_set(self.match.data_set)}"
        return self.match.basis_for(names)

    def standing(self, name: DisplayNames = REAL_NAMES, *, since: "Rerun | None" = None) -> str:
        """Says where the true person ranks, without a full stop, and with "still" if that is as it was `since`."""
        subject = name(self.subject)
        if since and since.standing() == self.standing():
            subject += " still"
        if self.rank is None:
            return f"{subject} isn't in the gallery"
        if self.rank > 1:
            return f"{subject} ranks {self.rank} of {len(self.match.candidates)}, behind {name(self.pair[0])}"
        if self.match.decision:
            return f"{subject} ranks first"
        reason = f"the scans are {TOO_POOR}" if self.match.too_poor else "below the threshold"
        return f"{subject} ranks first, but {reason}"


def case_of(evaluation: Evaluation, row: HardCase) -> Case:
    """What is needed to rerun one of an evaluation's `cases`."""
    scores = evaluation.scores_of(row) if evaluation.is_imported else {}
    if evaluation.is_imported and not scores:
        raise FaceGCNError(f"{evaluation.method_title} has no scores for {evaluation.probe_name(row)}")
    return Case(
        Method() if scores else method_named(evaluation.method),
        row.probe,
        evaluation.splits[row.split],
        evaluation.options.seed,
        Sampling(evaluation.landmark_set, evaluation.frames),
        evaluation.false_accepts,
        tuple(Candidate(*one) for one in sorted(scores.items(), key=lambda one: -one[1])),
    )


def case_in(evaluation: Evaluation, sequence: Sequence) -> Case:
    """The case of a sequence in an evaluation. Where it was a probe several times, this is the worst of them."""
    own = [one for one in evaluation.attempts if one.probe.sequence == sequence.id and one.is_scored]
    if not own:
        raise FaceGCNError(f"{sequence.label} wasn't scored as a probe in evaluation {evaluation.number}")
    return case_of(evaluation, HardCase.of(min(own, key=lambda one: one.margin)))


def all_sequences(project: Project, case: Case, job: Job) -> dict[int, SampledSequence]:
    """Every sequence of the project by its id, sampled as the case's are."""
    return by_id(sample_sequences(project, project.catalogue.sequences(), case.sampling, job))


def rerun(project: Project, case: Case, everything: dict[int, SampledSequence], job: Job) -> Rerun:
    split = _split(project, case, everything)
    probe = require_face(project, everything[case.probe.sequence].taking(case.probe.frames))
    training = picked(everything, split.training)
    gallery = None if split.gallery is None else picked(everything, split.gallery)
    members = training if gallery is None else gallery
    if case.imported:
        return Rerun(case, _imported_match(project, case, probe, len(members)), None, probe, members, set())
    model = fitted(project, case.method, training, gallery, case.seed, job)
    match = _match(project, case, model, probe, job)
    return Rerun(case, match, model, probe, members, {one.sequence.id for one in training})


def with_probe(project: Project, run: Rerun, probe: SampledSequence, job: Job) -> Rerun:
    """The same model's match of another version of the probe."""
    assert run.model
    return replace(run, match=_match(project, run.case, run.model, probe, job), probe=probe)


def with_mend(project: Project, run: Rerun, cause: Cause, job: Job) -> Rerun | None:
    """The match with a cause mended in a scratch copy. It is None where the match can't be rerun quickly."""
    case = run.case
    if not cause.mend or case.imported or (case.method.is_network and cause.sequence.id in run.trained_on):
        return None
    edit = cause.mend.edit()
    if project.history.sequences_of(edit.changes) - {cause.sequence.id}:
        return None
    with project.copy_with_only(cause.sequence) as scratch:
        scratch.history.apply(edit)
        mended = by_id(prepared_samples(scratch, [cause.sequence], case.sampling, job.quiet()))
    try:
        return rerun(project, case, all_sequences(project, case, job) | mended, job)
    except ProjectError:  # The mend would leave too few people enrolled.
        return None


def evidence_of(project: Project, run: Rerun, job: Job) -> Evidence | None:
    """What speaks for the first of `run.pair` against the second. It is None without a model or a second person."""
    if run.model is None or len(run.pair) < 2:
        return None
    [sample] = samples_for(project, run.case.method, [run.probe], job)
    found = evidence(run.model, sample, run.pair[0], run.pair[1], job)
    for at, number in enumerate(run.probe.numbers if "frame" in found.splits else ()):
        found.splits["frame"][at] = replace(found.splits["frame"][at], name=f"frame {number}")
    return found


def is_trained(project: Project, case: Case, job: Job) -> bool:
    """Whether the case's method has already learnt from its gallery as that stands now."""
    everything = all_sequences(project, case, job)
    return is_fitted(project, case.method, picked(everything, _split(project, case, everything).training), case.seed)


def needs_training(project: Project, case: Case, job: Job) -> bool:
    """Whether a rerun would first have to train a network."""
    return case.method.is_network and not is_trained(project, case, job)


def _split(project: Project, case: Case, everything: dict[int, SampledSequence]) -> Split:
    if case.probe.sequence not in everything:
        raise FaceGCNError(f"{project.path}: that probe is no longer in the project")
    if case.split:
        return case.split
    own = SameScans(project).of(everything[case.probe.sequence].sequence)
    return Split(
        tuple(FrameSelection(id) for id, one in everything.items() if one.sequence.enrolled and id not in own), None, ()
    )


def _match(project: Project, case: Case, model: TrainedModel, probe: SampledSequence, job: Job) -> Identification:
    [sample] = samples_for(project, case.method, [probe], job)
    return ranked(project, model, probe, sample, case.false_accepts, case.sampling.landmark_set, job)


def _imported_match(project: Project, case: Case, probe: SampledSequence, gallery_size: int) -> Identification:
    return Identification(
        probe=probe.sequence.label,
        method=IMPORTED,
        candidates=list(case.imported),
        gallery_sequences=gallery_size,
        landmark_set=case.sampling.landmark_set,
        notes=[],
        data_set=project.path.name,
    )
