"""The interface that every matcher implements, with its inputs and results."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Protocol

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file

from ...errors import FaceGCNError
from .calibration import Quality

Model = dict[str, np.ndarray]  # plain arrays, so that a stored model needs no pickle


@dataclass(frozen=True)
class Sample:
    """The features of one sequence, or of some of its frames."""

    frames: Sequence[np.ndarray | Path]  # features in order of time; large ones stay on disk until they are needed
    expression_mm: np.ndarray  # (frames,) how far each frame is from neutral
    expression: str = ""
    hidden: np.ndarray | None = None  # A mask of the features that count as missing in every frame.

    def features(self, positions: Iterable[int] | None = None) -> np.ndarray:
        """Stacks the features (frames, ...) of the frames at `positions`, or of all frames."""
        found = np.stack([_loaded(one) for one in (self.frames if positions is None else self.only(positions).frames)])
        return found if self.hidden is None else np.where(self.hidden, np.nan, found).astype(found.dtype)

    def only(self, positions: Iterable[int]) -> "Sample":
        positions = list(positions)
        return replace(self, frames=[self.frames[at] for at in positions], expression_mm=self.expression_mm[positions])


def _loaded(frame: np.ndarray | Path) -> np.ndarray:
    if not isinstance(frame, Path):
        return frame
    try:
        return load_file(frame)["features"]
    except (OSError, SafetensorError) as error:
        with suppress(OSError):
            frame.unlink()  # so that the next try makes it afresh
        raise FaceGCNError("the cache was emptied or damaged while it was in use; try again") from error


@dataclass(frozen=True)
class Training:
    report: Callable[[int, int, float], None] = lambda done, total, loss: None  # raises to cancel; loss may be NaN
    seed: int = 0
    checkpoint: Path | None = None  # where a long training keeps its place, and resumes from


@dataclass(frozen=True)
class Part:
    name: str
    amount: float  # above 0 it speaks for the first of the two people
    landmarks: tuple[int, ...] = ()  # the graph's nodes that it concerns
    values: dict[str, float] = field(default_factory=dict)  # what was compared
    meaning: str = ""

    @property
    def title(self) -> str:
        name = self.name.replace("_", " ")
        return f"{name} ({self.meaning})" if self.meaning else name


@dataclass(frozen=True)
class Evidence:
    """Why one person scored above another. The parts of each split sum to the difference between their scores."""

    splits: dict[str, list[Part]]  # by kind of split; the method's own kinds come first, and 'region' is always there
    cells: np.ndarray | None = None  # (frames, nodes), where a method can tell


class Matcher(Protocol):
    def fit(self, samples: Sequence[Sample], people: np.ndarray, training: Training) -> Model:
        """Learn from some people, and enrol them. `people` (samples,) numbers them from 0."""

    def enrol(self, model: Model, samples: Sequence[Sample], people: np.ndarray) -> Model:
        """Returns the model with these people as its gallery. It learns nothing from them."""

    def rank(self, model: Model, probe: Sample) -> np.ndarray:
        """Returns a score (people,) for each enrolled person. Higher is better."""

    def explain(self, model: Model, probe: Sample, first: int, second: int) -> Evidence: ...


class CalibratedMatcher(Matcher, Protocol):
    """A matcher that knows what strangers score, and so can answer "unknown"."""

    def quality(self, model: Model, probe: Sample, person: int) -> Quality:
        """How good the probe and one person's enrolled scans are for comparing."""

    def standardised(self, scores: np.ndarray, quality: Quality) -> np.ndarray:
        """Puts scores in the standard units of `calibration.py`."""

    def unstandardised(self, level: float, quality: Quality) -> float:
        """The inverse of `standardised`."""


def parts(names: Iterable[str], amounts: Iterable[float]) -> list[Part]:
    return [Part(name, float(amount)) for name, amount in zip(names, amounts, strict=True)]


def means_by_person(values: np.ndarray, people: np.ndarray) -> np.ndarray:
    """Averages `values` (rows, ...) into (people, ...). `people` (rows,) gives each row's person."""
    order, counts = np.argsort(people, kind="stable"), np.bincount(people)
    sums = np.add.reduceat(values[order], counts.cumsum() - counts)
    return sums / counts.reshape(-1, *[1] * (values.ndim - 1)).astype(values.dtype)
