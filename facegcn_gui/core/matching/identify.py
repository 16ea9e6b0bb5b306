"""Say who a probe is, or whether two probes are one person."""

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ..errors import FaceGCNError
from ..io.layouts.grouping import find_scans
from ..io.scans.formats import READERS
from ..jobs.job import Job
from ..project.adding import add_recordings
from ..project.project import Project
from ..project.records import DETECTED, Sequence
from .gallery import SameScans, enrolled
from .methods.calibration import DEFAULT_FALSE_ACCEPTS, MIN_PEOPLE, checked_rate
from .methods.matcher import Sample, Training
from .methods.registry import DEFAULT_METHOD, Method, method_named
from .pseudonyms import REAL_NAMES, DisplayNames
from .sampling import SampledSequence, Sampling, prepared_samples
from .trained_model import TrainedModel
from .training import fitted, samples_for, scores

MAX_NAMED = 3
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

    @property
    def decision(self) -> str | None:
        """The person who is named; None for unknown."""
        best = self.candidates[0]
        return best.subject if self.threshold is None or best.score >= self.threshold else None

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
        return {"decision": self.decision, **vars(self), "candidates": [vars(one) for one in self.candidates]}


@dataclass(frozen=True)
class Verification:
    same: bool
    score: float
    threshold: float
    method: str
    landmark_set: str
    calibration: str
    notes: list[str]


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
    return Identification(
        probe.sequence.label,
        model.method,
        [Candidate(model.subjects[at], method.shown(row[at])) for at in np.argsort(-row, kind="stable").tolist()],
        model.sequence_count,
        landmark_set,
        notes,
        project.path.name,
        model.threshold(false_accepts),
        _calibration(model, false_accepts),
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
    """The project's other enrolled people calibrate the threshold, if there are enough of them."""
    job, method, sampling = job or Job(), method_named(method), Sampling(landmark_set)
    checked_rate(false_accepts)
    if not method.family.says_unknown:
        raise FaceGCNError(f"{method.title} has no threshold to verify by; use best or surface")
    with (
        _probe(project, first, method, sampling, job) as (_, one, claimed),
        _probe(project, second, method, sampling, job) as (_, two, asked),
    ):
        pair = {one.sequence.subject, two.sequence.subject}
        others = [sequence for sequence in enrolled(project) if sequence.subject not in pair]
        model = TrainedModel(method.spelling, [], 0, [], method.matcher().fit([], np.empty(0, int), Training()))
        if method.name == "best" and len({sequence.subject for sequence in others}) >= MIN_PEOPLE:
            model = fitted(
                project,
                method,
                [one for one in prepared_samples(project, others, sampling, job) if one.frames],
                None,
                0,
                job,
            )
        [score] = (
            method.matcher().rank(method.matcher().enrol(model.arrays, [claimed], np.zeros(1, int)), asked).tolist()
        )
    threshold = model.threshold(false_accepts, people=1)
    assert threshold is not None
    notes = (
        []
        if set(one.fingerprints).isdisjoint(two.fingerprints)
        else ["These two share a scan, so the score says nothing."]
    )
    calibration = _calibration(model, false_accepts)
    return Verification(score >= threshold, score, threshold, method.spelling, landmark_set, calibration, notes)


def _calibration(model: TrainedModel, false_accepts: float) -> str:
    if "calibrated_on" not in model.arrays:
        return ""
    aim = f"The threshold aims at {100 * false_accepts:g}% false accepts"
    if people := int(model.arrays["calibrated_on"]):
        return f"{aim}, calibrated on {people} people of this project."
    why = f"Calibrating takes {MIN_PEOPLE} enrolled people" if model.method == "best" else "It is never calibrated"
    return f"{aim}. {why}, so this one comes from synthetic faces, and the real rate may differ."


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
