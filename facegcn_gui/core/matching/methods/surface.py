"""Find the enrolled scan that lies closest to the probe once aligned. Nothing is trained."""

from collections.abc import Sequence

import numpy as np

from ..features.regions import REGIONS
from ..features.surface_distance import distances_mm
from .calibration import shipped_impostors
from .matcher import Evidence, Model, Sample, Training, parts
from .registry import Method

MAX_SCANS = 3  # of each person


class SurfaceMatcher:
    def __init__(self, method: Method) -> None:
        self._impostors = shipped_impostors(method.name)

    def fit(self, samples: Sequence[Sample], people: np.ndarray, training: Training) -> Model:
        model = {"impostors": self._impostors, "calibrated_on": np.array(0)}
        return self.enrol(model, samples, people) if len(samples) else model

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


def _calmest(sample: Sample) -> np.ndarray:
    return sample.features([int(sample.expression_mm.argmin())])[0]
