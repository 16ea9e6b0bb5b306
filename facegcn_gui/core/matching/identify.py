"""Say who a probe is, or whether two probes are one person."""

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np

from ..errors import FaceGCNError
from ..io.layouts.grouping import find_scans
from ..io.scans.formats import READERS
from ..jobs.job import Job
from ..project.adding import add_recordings
from ..project.project import Project
from ..project.records import DETECTED, Sequence
from ..wording import counted
from .gallery import SameScans, enrolled
from .methods.calibration import DEFAULT_FALSE_ACCEPTS, Quality, Threshold, checked_rate
from .methods.matcher import Sample
from .methods.registry import DEFAULT_METHOD, Method, method_named
from .pseudonyms import REAL_NAMES, DisplayNames
from .sampling import SampledSequence, Sampling, prepared_samples
from .trained_model import TrainedModel
from .training import fitted, samples_for, scores

MAX_NAMED = 3
MAX_COHORT = 30  # other people whose scores steady a verification's threshold
TOO_POOR = "too poor to decide on"
Probe = Sequence | str | Path  # SUBJECT/SEQUENCE, or the path of a scan or of a folder of frames


@dataclass(frozen=True)
class Candidate:
    subject: str
    score: float  # higher is better


@dataclass(frozen=True)
class Identification:
    probe: str
    method: str
    candidates: list[Candidate]  # best first
    gallery_sequences: int
    landmark_set: str
    notes: list[str]  # what a reader of the result must know
    data_set: str
    threshold: float | None = None  # None for a method that always names someone
    calibration: str = ""  # where the threshold comes from
    too_poor: bool = False  # Nobody is named, but on these scans the true person wouldn't be either.
    quality: Quality | None = None  # of the probe and the best candidate, for a method with a threshold

    @property
    def decision(self) -> str | None:
        """The person who is named; None for unknown, and for a scan that is too poor to decide on."""
        best = self.candidates[0]
        return best.subject if self.threshold is None or best.score >= self.threshold else None

    @property
    def answer(self) -> str:
        """The decision in words."""
        return self.decision or (TOO_POOR if self.too_poor else "unknown")

    @property
    def basis(self) -> str:
        return self.basis_for(REAL_NAMES)

    def basis_for(self, names: DisplayNames) -> str:
        gallery = (
            f"{self.gallery_sequences} sequences of {len(self.candidates)} people in {names.data_set(self.data_set)}"
        )
        return (
            f"{method_named(self.method).title} on {names.landmark_set(self.landmark_set)} landmarks, against {gallery}"
        )

    def rank_of(self, subject: str) -> int | None:
        return next((rank for rank, one in enumerate(self.candidates, 1) if one.subject == subject), None)

    def as_json(self) -> dict[str, object]:
        return {"decision": self.decision, **asdict(self)}


@dataclass(frozen=True)
class Verification:
    same: bool
    score: float
    threshold: float
    method: str
    landmark_set: str
    calibration: str
    notes: list[str]
    too_poor: bool = False  # They aren't called the same, but on these scans one person's wouldn't be either.

    @property
    def answer(self) -> str:
        """The decision in words."""
        return "the same person" if self.same else TOO_POOR if self.too_poor else "different people"


def identify(
    project: Project,
    probe: Probe,
    method: str | Method = DEFAULT_METHOD,
    *,
    model: TrainedModel | None = None,
    false_accepts: float = DEFAULT_FALSE_ACCEPTS,
    landmark_set: str = DETECTED,
    job: Job | None = None,
) -> Identification:
    """Rank the enrolled people. Unless a `model` is given, the probe's own scans are left out of the gallery."""
    job, method, sampling = job or Job(), method_named(model.method if model else method), Sampling(landmark_set)
    checked_rate(false_accepts)
    notes = []
    with _probe(project, probe, method, sampling, job) as (home, sampled, sample):
        if model is None:
            members = prepared_samples(project, enrolled(project), sampling, job)
            same = SameScans(project).of(sampled.sequence, home.catalogue.frames(sampled.sequence))
            gallery = [one for one in members if one.frames and one.sequence.id not in same]
            twins = [one.sequence.label for one in members if one.sequence.id in same]
            twins = [label for label in twins if home is not project or label != sampled.sequence.label]
            notes += (
                [f"{', '.join(twins[:MAX_NAMED])} holds this probe's own scan, so it was left out."] if twins else []
            )
            model = fitted(project, method, gallery, None, 0, job)
        match = ranked(project, model, sampled, sample, false_accepts, landmark_set, job)
    if home is not project and landmark_set != DETECTED:
        notes.append("The probe's landmarks were detected, while the gallery's were imported.")
    if home is project and sampled.sequence.subject not in model.subjects:
        notes.append(f"{sampled.sequence.subject} has no other sequence in the gallery, so can't be the answer.")
    project.results.note_seen()
    return replace(match, notes=match.notes + notes)


def ranked(
    project: Project,
    model: TrainedModel,
    probe: SampledSequence,
    sample: Sample,
    false_accepts: float,
    landmark_set: str,
    job: Job,
) -> Identification:
    [row], method, notes = scores(model, [sample], job), method_named(model.method), []
    if not {*probe.fingerprints, *probe.fingerprints_by_date}.isdisjoint(model.scans):
        notes.append("The model was trained on this probe, so its score says little.")
    found = model.threshold(sample, row, false_accepts)
    match = Identification(
        probe.sequence.label,
        model.method,
        [Candidate(model.subjects[at], method.shown(row[at])) for at in np.argsort(-row, kind="stable").tolist()],
        model.sequence_count,
        landmark_set,
        notes,
        project.path.name,
    )
    if found is None:
        return match
    return replace(
        match,
        threshold=found.score,
        calibration=_calibration(len(row) - 1, false_accepts),
        too_poor=found.is_too_poor(row.max()),
        quality=found.quality,
        notes=notes + _quality_notes(found, row.max()),
    )


def verify(
    project: Project,
    first: Probe,
    second: Probe,
    method: str | Method = DEFAULT_METHOD,
    *,
    false_accepts: float = DEFAULT_FALSE_ACCEPTS,
    landmark_set: str = DETECTED,
    job: Job | None = None,
) -> Verification:
    """The project's other enrolled people show what the second probe scores with strangers."""
    job, method, sampling = job or Job(), method_named(method), Sampling(landmark_set)
    checked_rate(false_accepts)
    if not method.family.says_unknown:
        raise FaceGCNError(f"{method.title} has no threshold to verify by; use best or surface")
    with (
        _probe(project, first, method, sampling, job) as (_, one, claimed),
        _probe(project, second, method, sampling, job) as (_, two, asked),
    ):
        cohort = _cohort(project, one, two, method, sampling, job)
        arrays = method.matcher().enrol({}, [claimed, *cohort], np.arange(1 + len(cohort)))
        row = method.matcher().rank(arrays, asked)
        found = TrainedModel(method.spelling, [], 0, [], arrays).threshold(asked, row, false_accepts, claimed=0)
    assert found
    score, calibration = float(row[0]), _calibration(len(cohort), false_accepts)
    notes = _quality_notes(found, score)
    if not set(one.fingerprints).isdisjoint(two.fingerprints):
        notes.insert(0, "These two share a scan, so the score says nothing.")
    same, too_poor = score >= found.score, found.is_too_poor(score)
    return Verification(same, score, found.score, method.spelling, landmark_set, calibration, notes, too_poor)


def _cohort(
    project: Project, one: SampledSequence, two: SampledSequence, method: Method, sampling: Sampling, job: Job
) -> list[Sample]:
    """The calmest frame of each of some enrolled people who aren't the pair's."""
    pair = {one.sequence.subject, two.sequence.subject}
    others = {sequence.subject: sequence for sequence in enrolled(project) if sequence.subject not in pair}
    chosen = prepared_samples(project, list(others.values())[:MAX_COHORT], sampling, job)
    return samples_for(project, method, [own.taking("neutral") for own in chosen if own.frames], job)


def _calibration(others: int, false_accepts: float) -> str:
    strangers = (
        f", and for this probe's scores with {counted(others, 'other person', 'other people')}" if others else ""
    )
    return f"The threshold aims at {100 * false_accepts:g}% false accepts. It allows for the scans' quality{strangers}."


def _quality_notes(threshold: Threshold, score: float) -> list[str]:
    if not threshold.is_too_poor(score):
        return []
    return [f"Even the true person would seldom reach the threshold, as {threshold.quality}."]


def require_face(project: Project, sampled: SampledSequence) -> SampledSequence:
    if sampled.frames:
        return sampled
    failures = project.sets.failures(sampled.sequence)
    causes = [f"{frame.path}: {failures[frame.id].reason}" for frame in sampled.faceless if frame.id in failures]
    causes += [f"{frame.path}: the scan is missing" for frame in sampled.missing]
    lack = "its frames are left out of matching" if sampled.left_out else "too few landmarks to match"
    raise FaceGCNError(causes[0] if causes else f"{sampled.sequence.label}: {lack}")


@contextmanager
def _probe(
    project: Project, probe: Probe, method: Method, sampling: Sampling, job: Job
) -> Iterator[tuple[Project, SampledSequence, Sample]]:
    """The project that holds the probe, its sampled frames and their features."""
    with ExitStack() as stack:
        home, sequence = find_probe(project, probe, stack)
        [sampled] = prepared_samples(home, [sequence], sampling if home is project else Sampling(), job)
        folder = None if home is project else home.path.parent / "cache/probe"
        yield home, require_face(home, sampled), samples_for(home, method, [sampled], job, folder)[0]


def find_probe(project: Project, probe: Probe, stack: ExitStack) -> tuple[Project, Sequence]:
    """A probe from outside gets a project of its own, and so is never enrolled."""
    if isinstance(probe, Sequence):
        return project, probe
    is_path = Path(probe).exists() or Path(probe).is_absolute() or Path(probe).suffix.lower() in READERS
    if not is_path or (isinstance(probe, str) and any(probe == one.label for one in project.catalogue.sequences())):
        return project, project.catalogue.sequence(str(probe))
    recordings = find_scans(probe).recordings
    if len(recordings) > 1:
        raise FaceGCNError(f"{probe}: a probe is one scan or sequence, and this folder holds {len(recordings)}")
    paths = list(recordings[0].frames.values())
    for frame in project.catalogue.frames_at(paths[0]):
        sequence = project.catalogue.sequence(frame.sequence_id)
        if {one.path for one in project.catalogue.frames(sequence)} == set(paths):
            return project, sequence
    folder = stack.enter_context(tempfile.TemporaryDirectory())
    home = stack.enter_context(Project(Path(folder, "probe.facegcn"), create=True))
    add_recordings(home, recordings)
    return home, home.catalogue.sequences()[0]
