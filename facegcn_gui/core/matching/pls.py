"""Han, Yap and Palmer's matcher: regress a face's ratios onto their neutral values, and find the nearest person."""

import warnings
from collections.abc import Sequence

import numpy as np
from sklearn.cross_decomposition import PLSRegression
from sklearn.model_selection import GroupKFold

from .matcher import Model, Progress, Sample

NEUTRAL_MARGIN_MM = 0.4  # frames this close to a person's calmest count as neutral too
LEAST_SPREAD = 0.005  # no ratio is trusted to better than this share of its value
SHRINKAGE = 0.3


class PLSMatcher:
    def fit(self, samples: Sequence[Sample], people: np.ndarray, progress: Progress) -> Model:
        measured = np.concatenate([sample.features for sample in samples])
        expression = np.concatenate([sample.expression_mm for sample in samples])
        owner = np.repeat(people, [len(sample.features) for sample in samples])
        neutral = np.array([_neutral(measured[owner == one], expression[owner == one]) for one in np.unique(people)])

        slope, intercept = _regression(measured, neutral[owner], _components(measured, neutral[owner], owner, progress))
        predicted = measured @ slope + intercept
        # The gallery goes through the regression too, which draws every face towards the average alike.
        gallery = np.array([predicted[owner == one].mean(0) for one in np.unique(people)])
        scatter = np.cov((predicted - gallery[owner]).T)
        floor = SHRINKAGE * np.diag(scatter) + (LEAST_SPREAD * neutral.mean(0)) ** 2
        whitening = np.linalg.cholesky(np.linalg.inv(scatter + np.diag(floor)))
        return {"slope": slope, "intercept": intercept, "gallery": gallery, "whitening": whitening}

    def scores(self, model: Model, probe: Sample) -> np.ndarray:
        predicted = probe.features.mean(0) @ model["slope"] + model["intercept"]
        return -np.linalg.norm((model["gallery"] - predicted) @ model["whitening"], axis=1)


def _neutral(measured: np.ndarray, expression_mm: np.ndarray) -> np.ndarray:
    return measured[expression_mm <= expression_mm.min() + NEUTRAL_MARGIN_MM].mean(0)


def _regression(measured: np.ndarray, neutral: np.ndarray, components: int) -> tuple[np.ndarray, np.ndarray]:
    with warnings.catch_warnings(action="ignore"):  # a small gallery runs out of components early, which is harmless
        regression = PLSRegression(components).fit(measured, neutral)
    intercept = regression.predict(np.zeros((1, measured.shape[1])))[0]
    return regression.predict(np.eye(measured.shape[1])) - intercept, intercept


def _components(measured: np.ndarray, neutral: np.ndarray, owner: np.ndarray, progress: Progress) -> int:
    """The number that best predicts people who were left out."""
    people = owner.max() + 1
    most = min(measured.shape[1], people - 1)
    if people < 4:
        return most
    folds = list(GroupKFold(min(5, people)).split(measured, groups=owner))
    errors = np.zeros(min(most, *(len(train) - 1 for train, _ in folds)))
    for index in range(len(errors)):
        progress(index, len(errors))
        for train, test in folds:
            slope, intercept = _regression(measured[train], neutral[train], index + 1)
            misses = (measured[test] @ slope + intercept - neutral[test]) / (neutral.std(0) + 1e-9)
            errors[index] += (misses**2).sum()
    return int(errors.argmin()) + 1
