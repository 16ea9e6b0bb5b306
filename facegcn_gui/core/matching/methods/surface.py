"""Find the enrolled scan that lies closest to the probe once aligned. Nothing is trained."""

from collections.abc import Sequence

import numpy as np

from ...registration.relief import noise_mm
from ..features.regions import REGIONS
from ..features.surface_distance import distances_mm, overlap
from .calibration import Quality, at_noise
from .matcher import Evidence, Model, Sample, Training, parts
from .registry import Method

MAX_SCANS = 3  # of each person


class SurfaceMatcher:
    def __init__(self, method: Method) -> None:
        pass

    def fit(self, samples: Sequence[Sample], people: np.ndarray, training: Training) -> Model:
        return self.enrol({}, samples, people) if len(samples) else {}

    def enrol(self, model: Model, samples: Sequence[Sample], people: np.ndarray) -> Model:
        calmest_first = np.argsort([sample.expression_mm.min() for sample in samples], kind="stable")
        kept = [at for one in np.unique(people) for at in calmest_first[people[calmest_first] == one][:MAX_SCANS]]
        return model | {"gallery": np.array([_calmest(samples[at]) for at in kept]), "owners": people[kept]}

    def rank(self, model: Model, probe: Sample) -> np.ndarray:
        scores = np.full(model["owners"].max() + 1, -np.inf)
        np.maximum.at(scores, model["owners"], -distances_mm(_calmest(probe), model["gallery"]).sum(1))
        return scores

    def explain(self, model: Model, probe: Sample, first: int, second: int) -> Evidence:
        own = (distances_mm(_calmest(probe), model["gallery"][model["owners"] == one]) for one in (first, second))
        to_first, to_second = (min(distances, key=np.sum) for distances in own)
        return Evidence({"region": parts(REGIONS, to_second - to_first)})

    def quality(self, model: Model, probe: Sample, person: int) -> Quality:
        own, other = _calmest(probe), model["gallery"][model["owners"] == person][0]
        return Quality(pair_noise_mm(own, other), overlap(own, other))

    def standardised(self, scores: np.ndarray, quality: Quality) -> np.ndarray:
        """A distance can't fall below 0, so it is its logarithm that is taken to be normal."""
        mean, spread = (at_noise("surface", name, quality.noise_mm) for name in ("mean", "spread"))
        return (-np.log(-scores) - mean) / spread

    def unstandardised(self, level: float, quality: Quality) -> float:
        mean, spread = (at_noise("surface", name, quality.noise_mm) for name in ("mean", "spread"))
        return float(-np.exp(-mean - level * spread))


def pair_noise_mm(first: np.ndarray, second: np.ndarray) -> float:
    return float(np.hypot(*np.nan_to_num([noise_mm(first[0]), noise_mm(second[0])])) / np.sqrt(2))


def _calmest(sample: Sample) -> np.ndarray:
    return sample.features([int(sample.expression_mm.argmin())])[0]
