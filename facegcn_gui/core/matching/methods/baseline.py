"""A baseline that compares only scan size and colour. Its score shows what can be had without looking at a face."""

from collections.abc import Sequence

import numpy as np

from .matcher import Evidence, Model, Sample, Training, means_by_person, parts
from .registry import Method

MEASURES = ("vertices", "width", "height", "depth", "red", "green", "blue")


class Baseline:
    def __init__(self, method: Method) -> None:
        pass

    def fit(self, samples: Sequence[Sample], people: np.ndarray, training: Training) -> Model:
        return self.enrol({"spread": _means(samples).std(0) + 1e-6}, samples, people)

    def enrol(self, model: Model, samples: Sequence[Sample], people: np.ndarray) -> Model:
        return model | {"gallery": means_by_person(_means(samples), people)}

    def rank(self, model: Model, probe: Sample) -> np.ndarray:
        return -_differences(model, probe).sum(1)

    def explain(self, model: Model, probe: Sample, first: int, second: int) -> Evidence:
        differences = _differences(model, probe)
        lead = differences[second] - differences[first]
        return Evidence({"measure": parts(MEASURES, lead), "region": parts(["the whole scan"], [lead.sum()])})


def _means(samples: Sequence[Sample]) -> np.ndarray:
    return np.array([sample.features().mean(0) for sample in samples])


def _differences(model: Model, probe: Sample) -> np.ndarray:
    return abs(model["gallery"] - _means([probe])) / model["spread"]
