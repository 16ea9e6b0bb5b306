"""What every matcher is given and gives back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

Model = dict[str, np.ndarray]  # plain arrays, so that a stored model needs no pickle
Progress = Callable[[int, int], None]  # steps done and in all; raises to cancel


@dataclass(frozen=True)
class Sample:
    """One sequence."""

    features: np.ndarray  # (frames, ...) in order of time
    expression_mm: np.ndarray  # (frames,) how far each frame is from neutral


class Matcher(Protocol):
    def fit(self, samples: Sequence[Sample], people: np.ndarray, progress: Progress) -> Model:
        """Learn from a gallery. `people` (samples,) numbers its subjects from 0, and there are at least two."""

    def scores(self, model: Model, probe: Sample) -> np.ndarray:
        """(people,); a higher score is a better match."""
