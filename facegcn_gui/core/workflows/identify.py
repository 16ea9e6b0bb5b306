"""Say who a probe is."""

import tempfile
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..errors import FaceGCNError
from ..io.layouts import find_recordings
from ..io.scans import READERS
from ..matching.matcher import Model, Sample
from ..matching.methods import DEFAULT_METHOD, method_named
from ..project.cache import cache_folder
from ..project.project import Project
from ..project.records import DETECTED, Sequence
from .features import excerpts, samples
from .jobs import Job
from .train import TrainedModel, fingerprint, train
from .workers import in_worker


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

    @property
    def decision(self) -> str:
        """The best candidate. These methods always name someone, even for a stranger."""
        return self.candidates[0].subject

    @property
    def basis(self) -> str:
        gallery = f"{self.gallery_sequences} sequences of {len(self.candidates)} people"
        return f"{method_named(self.method).title} on {self.landmark_set} landmarks, against {gallery}"

    def as_json(self) -> dict[str, object]:
        return {"decision": self.decision, **vars(self), "candidates": [vars(one) for one in self.candidates]}


def identify(
    project: Project,
    probe: Sequence | str | Path,
    method: str = DEFAULT_METHOD,
    *,
    model: TrainedModel | None = None,
    job: Job | None = None,
) -> Identification:
    """Rank the project's people for a probe: SUBJECT/SEQUENCE, or the path of a scan or of a folder of frames.

    Unless a `model` is given, one is trained on every sequence but the probe's own.
    """
    job, method = job or Job(), model.method if model else method
    method_named(method)
    with ExitStack() as stack:
        home, sequence = _find_probe(project, probe, stack)
        scans = {frame.path for frame in home.frames(sequence)}
        chosen = excerpts(home, [sequence], job)
        if not chosen:
            failures = (outcome.failure for outcome in home.outcomes(sequence).values() if outcome.failure)
            raise FaceGCNError(next(failures, f"{sequence.label}: too few landmarks to match"))
        folder = cache_folder(home.path) if home is project else home.path.parent / "cache/probe"
        [sample] = samples(chosen, method, folder, job)
    if model is None:
        others = [one for one in project.sequences() if scans.isdisjoint(frame.path for frame in project.frames(one))]
        model = train(project, method, gallery=others, job=job)

    notes = []
    if home is not project and project.landmark_set != DETECTED:
        notes.append("The probe's landmarks were detected, while the gallery's were imported.")
    if not set(model.scans).isdisjoint(map(fingerprint, scans)):
        notes.append("The model was trained on this probe, so its score says little.")
    if home is project and sequence.subject not in model.subjects:
        notes.append(f"{sequence.subject} has no other sequence in the gallery, so can't be the answer.")
    scores = in_worker(_scores, method, model.arrays, sample, job=job)
    candidates = [Candidate(model.subjects[place], float(scores[place])) for place in np.argsort(-scores)]
    return Identification(sequence.label, method, candidates, model.sequence_count, project.landmark_set, notes)


def _find_probe(project: Project, probe: Sequence | str | Path, stack: ExitStack) -> tuple[Project, Sequence]:
    """A probe from outside gets a project of its own, and so is never enrolled."""
    if isinstance(probe, Sequence):
        return project, probe
    is_label = isinstance(probe, str) and any(probe == one.label for one in project.sequences())
    is_path = Path(probe).exists() or Path(probe).is_absolute() or Path(probe).suffix.lower() in READERS
    if is_label or not is_path:
        return project, project.sequence(str(probe))
    recordings = find_recordings(probe)
    if len(recordings) > 1:
        raise FaceGCNError(f"{probe}: a probe is one scan or sequence, and this folder holds {len(recordings)}")
    home = project
    if not project.holds(recordings[0]):
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        home = stack.enter_context(Project(Path(folder, "probe.facegcn"), create=True))
    return home, home.add(recordings)[0]


def _scores(method: str, model: Model, probe: Sample) -> np.ndarray:
    return method_named(method).matcher().scores(model, probe)
