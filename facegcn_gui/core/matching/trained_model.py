"""A matcher with its gallery, and the file that it is kept in."""

import json
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open

from ..errors import FaceGCNError
from ..io.atomic import replacing
from ..io.scans.formats import READERS
from ..project.cache import as_bytes
from ..project.database import SUFFIX
from .methods.calibration import threshold
from .methods.matcher import Model
from .methods.registry import method_named

MODEL_FORMAT = 3


@dataclass(frozen=True)
class TrainedModel:
    """A fitted matcher and the people whom it has enrolled."""

    method: str  # with its variants, as in pls+extended
    subjects: list[str]
    sequence_count: int
    scans: list[str]  # the fingerprints of the frames that it learnt from
    arrays: Model

    def threshold(self, false_accepts: float, people: int | None = None) -> float | None:
        """The lowest score at which a probe is named, or None if the method never answers "unknown"."""
        if "impostors" not in self.arrays:
            return None
        return threshold(self.arrays["impostors"], people or len(self.subjects), false_accepts)

    def save(self, path: str | Path) -> None:
        """Writes the model in the safetensors format, whatever the suffix of `path`."""
        if Path(path).suffix.lower() in (SUFFIX, *READERS):
            raise FaceGCNError(f"{path}: that is a name for a project or a scan; end a model's in .safetensors")
        fields = {name: value for name, value in vars(self).items() if name != "arrays"}
        with replacing(Path(path)) as temporary:
            temporary.write_bytes(as_bytes(self.arrays, {"facegcn": json.dumps({"format": MODEL_FORMAT, **fields})}))

    @classmethod
    def load(cls, path: str | Path) -> "TrainedModel":
        """Reads a model that this or an earlier release saved."""
        try:
            with safe_open(path, "numpy") as file:
                fields = json.loads(file.metadata()["facegcn"])
                if (format := fields.pop("format")) > MODEL_FORMAT:
                    raise FaceGCNError(f"{path}: written by a newer FaceGCN Studio; upgrade to use it")
                model = cls(**fields, arrays={name: file.get_tensor(name) for name in file.keys()})  # noqa: SIM118
            method_named(model.method)
            return _migrated(model, format)
        except FileNotFoundError as error:
            raise FaceGCNError(f"{path}: no such model") from error
        except (OSError, SafetensorError, KeyError, TypeError, ValueError) as error:
            raise FaceGCNError(f"{path}: not a model written by 'facegcn train'") from error


def _migrated(model: TrainedModel, format: int) -> TrainedModel:
    """Brings a model from an earlier release up to date, so that it gives the answers that it gave then."""
    if format == 1 and model.method == "facegcn":  # it learnt from patches that weren't resampled
        return replace(model, method="facegcn+own-vertices")
    # Release 0.1.0 kept no values to stand in for unmeasurable descriptors, nor did 0.2.0 add any in saving it again.
    if model.method == "pls" and "usual" not in model.arrays:
        model = replace(model, arrays=model.arrays | {"usual": np.zeros(len(model.arrays["slope"]))})
    if format < 3 and method_named(model.method).describers[0] in ("ratios", "chords"):
        return replace(model, method=method_named(model.method, ["nostril-width"]).spelling)
    return model
