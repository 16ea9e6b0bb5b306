"""Say who a probe is, or whether two probes are one person."""

import filecmp
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..errors import FaceGCNError
from ..io.layouts import find_recordings
from ..io.scans.formats import READERS
from ..jobs.job import Job
from ..project.project import Project
from ..project.records import DETECTED, Sequence
from ..project.results import note_result_seen
from .methods.calibration import DEFAULT_FALSE_ACCEPTS, MIN_PEOPLE, checked_rate
from .methods.matcher import Sample, Training
from .methods.registry import DEFAULT_METHOD, Method, method_named
from .pseudonyms import REAL_NAMES, DisplayNames
from .sampling import SampledSequence, excerpts
from .trained_model import TrainedModel
from .training import enrolled, fitted, samples_for, scores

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
        """None for unknown."""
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
    job: Job | None = None,
) -> Identification:
    """Rank the enrolled people. Unless a `model` is given, the probe's own sequence is left out of the gallery."""
    job, method, gallery = job or Job(), method_named(model.method if model else method), []
    checked_rate(false_accepts)
    with _probe(project, probe, method, job) as (home, excerpt, sample):
        if model is None:
            gallery = gallery_without(project, [frame.path for frame in home.frames(excerpt.sequence)], job)
            model = fitted(project, method, gallery, None, 0, job)
        match = ranked(project, model, excerpt, sample, false_accepts, job)
    if home is not project and project.landmark_set != DETECTED:
        match.notes.append("The probe's landmarks were detected, while the gallery's were imported.")
    if home is project and excerpt.sequence.subject not in model.subjects:
        match.notes.append(f"{excerpt.sequence.subject} has no other sequence in the gallery, so can't be the answer.")
    winners = (one for one in gallery if one.sequence.subject == match.candidates[0].subject)
    match.notes.extend(f"{one.sequence.label} holds a copy of this probe." for one in winners if _copies(excerpt, one))
    return match


def gallery_without(project: Project, scans: list[Path], job: Job) -> list[SampledSequence]:
    own = project.sharing_scans(scans)
    return [
        one for one in excerpts(project, [one for one in enrolled(project) if one.id not in own], job) if one.frames
    ]


def ranked(
    project: Project, model: TrainedModel, probe: SampledSequence, sample: Sample, false_accepts: float, job: Job
) -> Identification:
    [row], method, notes = scores(model, [sample], job), method_named(model.method), []
    if not set(probe.fingerprints).isdisjoint(model.scans):
        notes.append("The model was trained on this probe, so its score says little.")
    note_result_seen(project)
    return Identification(
        probe.sequence.label,
        model.method,
        [Candidate(model.subjects[at], method.shown(row[at])) for at in np.argsort(-row, kind="stable").tolist()],
        model.sequence_count,
        project.landmark_set,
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
    job: Job | None = None,
) -> Verification:
    """The project's other enrolled people calibrate the threshold, if there are enough of them."""
    job, method = job or Job(), method_named(method)
    checked_rate(false_accepts)
    if not method.family.says_unknown:
        raise FaceGCNError(f"{method.title} has no threshold to verify by; use best or surface")
    with (
        _probe(project, first, method, job) as (_, one, claimed),
        _probe(project, second, method, job) as (_, two, asked),
    ):
        pair = {one.sequence.subject, two.sequence.subject}
        others = [sequence for sequence in enrolled(project) if sequence.subject not in pair]
        model = TrainedModel(method.spelling, [], 0, [], method.matcher().fit([], np.empty(0, int), Training()))
        if method.name == "best" and len({sequence.subject for sequence in others}) >= MIN_PEOPLE:
            model = fitted(project, method, [one for one in excerpts(project, others, job) if one.frames], None, 0, job)
        [score] = (
            method.matcher().rank(method.matcher().enrol(model.arrays, [claimed], np.zeros(1, int)), asked).tolist()
        )
    threshold = model.threshold(false_accepts, people=1)
    assert threshold is not None
    notes = ["These two share a scan, so the score says nothing."] * _copies(one, two)
    calibration = _calibration(model, false_accepts)
    return Verification(score >= threshold, score, threshold, method.spelling, project.landmark_set, calibration, notes)


def _calibration(model: TrainedModel, false_accepts: float) -> str:
    if "calibrated_on" not in model.arrays:
        return ""
    aim = f"The threshold aims at {100 * false_accepts:g}% false accepts"
    if people := int(model.arrays["calibrated_on"]):
        return f"{aim}, calibrated on {people} people of this project."
    why = f"Calibrating takes {MIN_PEOPLE} enrolled people" if model.method == "best" else "It is never calibrated"
    return f"{aim}. {why}, so this one comes from synthetic faces, and the real rate may differ."


def _copies(first: SampledSequence, second: SampledSequence) -> bool:
    with suppress(OSError):
        return any(filecmp.cmp(a.frame.path, b.frame.path, shallow=False) for a in first.frames for b in second.frames)
    return False


def require_face(project: Project, excerpt: SampledSequence) -> SampledSequence:
    if excerpt.frames:
        return excerpt
    failures = (outcome.failure for outcome in project.outcomes(excerpt.sequence).values() if outcome.failure)
    lack = "its frames are left out of matching" if excerpt.left_out else "too few landmarks to match"
    raise FaceGCNError(next(failures, f"{excerpt.sequence.label}: {lack}"))


@contextmanager
def _probe(
    project: Project, probe: Probe, method: Method, job: Job
) -> Iterator[tuple[Project, SampledSequence, Sample]]:
    with ExitStack() as stack:
        home, sequence = _find_probe(project, probe, stack)
        excerpt = require_face(home, *excerpts(home, [sequence], job))
        folder = None if home is project else home.path.parent / "cache/probe"
        yield home, excerpt, samples_for(home, method, [excerpt], job, folder)[0]


def _find_probe(project: Project, probe: Probe, stack: ExitStack) -> tuple[Project, Sequence]:
    """A probe from outside gets a project of its own, and so is never enrolled."""
    if isinstance(probe, Sequence):
        return project, probe
    is_path = Path(probe).exists() or Path(probe).is_absolute() or Path(probe).suffix.lower() in READERS
    if not is_path or (isinstance(probe, str) and any(probe == one.label for one in project.sequences())):
        return project, project.sequence(str(probe))
    recordings = find_recordings(probe)
    if len(recordings) > 1:
        raise FaceGCNError(f"{probe}: a probe is one scan or sequence, and this folder holds {len(recordings)}")
    home = project
    if not project.holds(recordings[0]):
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        home = stack.enter_context(Project(Path(folder, "probe.facegcn"), create=True))
    return home, home.add(recordings)[0]
