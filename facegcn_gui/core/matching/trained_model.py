"""A matcher with its gallery, and the file that it is kept in."""

import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import cast

import numpy as np
from safetensors import SafetensorError, safe_open

from ..errors import FaceGCNError
from ..io.atomic import replacing
from ..io.scans.formats import READERS
from ..project.cache import as_bytes
from ..project.database import SUFFIX
from .methods.calibration import Threshold, at_noise, expected_genuine, standard_threshold
from .methods.matcher import CalibratedMatcher, Model, Sample
from .methods.registry import method_named
from .migration import migrated

MODEL_FORMAT = 4


@dataclass(frozen=True)
class TrainedModel:
    """A fitted matcher and the people whom it has enrolled."""

    method: str  # with its variants, as in pls+extended
    subjects: list[str]
    sequence_count: int
    scans: list[str]  # the fingerprints of the frames that it learnt from
    arrays: Model

    def threshold(
        self, probe: Sample, scores: np.ndarray, false_accepts: float, claimed: int | None = None
    ) -> Threshold | None:
        """The threshold for a probe with these scores, or None if the method never answers "unknown".

        It is for the best of all the people, or else for the one `claimed` person.
        """
        method = method_named(self.method)
        if not method.family.says_unknown:
            return None
        matcher = cast(CalibratedMatcher, method.matcher())
        person = int(scores.argmax()) if claimed is None else claimed
        quality = matcher.quality(self.arrays, probe, person)
        others = matcher.standardised(np.delete(scores, person), quality)
        freedom = float(at_noise(method.name, "freedom", quality.noise_mm))
        level = standard_threshold(others, len(scores) if claimed is None else 1, false_accepts, freedom)
        is_within_reach = expected_genuine(method.name, quality) > level
        return Threshold(matcher.unstandardised(level, quality), is_within_reach, quality)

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
            method, arrays = migrated(model.method, model.arrays, format)
            return replace(model, method=method, arrays=arrays)
        except FileNotFoundError as error:
            raise FaceGCNError(f"{path}: no such model") from error
        except (OSError, SafetensorError, KeyError, TypeError, ValueError) as error:
            raise FaceGCNError(f"{path}: not a model written by 'facegcn train'") from error
