"""Train a matcher on a gallery, and keep the result."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open

from ..errors import FaceGCNError, ProjectError
from ..io.atomic import replacing
from ..io.scans import READERS
from ..matching.matcher import Model, Progress, Sample
from ..matching.methods import DEFAULT_METHOD, METHODS, method_named
from ..project.cache import as_bytes, cache_folder, digest, recall, remember
from ..project.database import SUFFIX
from ..project.project import Project
from ..project.records import Sequence, scan_stamp
from .features import excerpts, samples
from .jobs import Job
from .workers import in_worker

MODEL_FORMAT = 1


@dataclass(frozen=True)
class TrainedModel:
    method: str
    subjects: list[str]
    sequence_count: int
    scans: list[str]  # the fingerprints of the frames that it learnt from
    arrays: Model

    def save(self, path: str | Path) -> None:
        """As safetensors, whatever the suffix."""
        if Path(path).suffix.lower() in (SUFFIX, *READERS):
            raise FaceGCNError(f"{path}: that is a name for a project or a scan; end a model's in .safetensors")
        fields = {name: value for name, value in vars(self).items() if name != "arrays"}
        with replacing(Path(path)) as temporary:
            temporary.write_bytes(as_bytes(self.arrays, {"facegcn": json.dumps({"format": MODEL_FORMAT, **fields})}))

    @classmethod
    def load(cls, path: str | Path) -> "TrainedModel":
        try:
            with safe_open(path, "numpy") as file:
                fields = json.loads(file.metadata()["facegcn"])
                if fields.pop("format") > MODEL_FORMAT:
                    raise FaceGCNError(f"{path}: written by a newer FaceGCN Studio; upgrade to use it")
                return cls(**fields, arrays={name: file.get_tensor(name) for name in file.keys()})  # noqa: SIM118
        except FileNotFoundError as error:
            raise FaceGCNError(f"{path}: no such model") from error
        except (OSError, SafetensorError, KeyError, TypeError, ValueError) as error:
            raise FaceGCNError(f"{path}: not a model written by 'facegcn train'") from error


def fingerprint(scan: Path) -> str:
    return digest(scan.name, scan_stamp(scan))


def train(
    project: Project, method: str = DEFAULT_METHOD, *, gallery: list[Sequence] | None = None, job: Job | None = None
) -> TrainedModel:
    """Train on `gallery`, or on every sequence. A model is reused until a scan, label or landmark of it changes."""
    job, title = job or Job(), method_named(method).title
    chosen = excerpts(project, project.sequences() if gallery is None else gallery, job)
    subjects, people = np.unique([excerpt.sequence.subject for excerpt in chosen], return_inverse=True)
    if len(subjects) < 2:
        raise ProjectError(
            f"{project.path}: matching needs at least 2 people with a face in the gallery, and it has {len(subjects)}"
        )
    key = digest("model", method, people, [(one.keys, one.sequence.neutral_frame) for one in chosen])
    folder = cache_folder(project.path)
    arrays = recall(folder, key)
    if arrays is None:
        arrays = in_worker(
            _fit, method, samples(chosen, method, folder, job), people, job=job, stage=f"Training {title}"
        )
        remember(folder, key, arrays)
    scans = [fingerprint(frame.frame.path) for excerpt in chosen for frame in excerpt.frames]
    return TrainedModel(method, subjects.tolist(), len(chosen), scans, arrays)


def _fit(method: str, gallery: list[Sample], people: np.ndarray, progress: Progress) -> Model:
    return METHODS[method].matcher().fit(gallery, people, progress)
