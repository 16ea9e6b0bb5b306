"""Compare signatures region by region, and fuse shape with colour."""

from collections.abc import Sequence

import numpy as np

from ..features.regions import REGIONS
from ..features.signature import COMPONENTS, LENGTH, signature_model, unit_length
from .calibration import MIN_PEOPLE, fit_impostors, shipped_impostors
from .matcher import Evidence, Model, Sample, Training, means_by_person, parts
from .registry import Method

HALF_WEIGHT_MM = 4.0  # a frame this expressive counts half
SHRINKAGE = 0.5  # how far a gallery's own scatter is drawn towards the shipped model's
MAX_CALIBRATION_PEOPLE = 120


class Best:
    def __init__(self, method: Method) -> None:
        self._shipped = shipped_impostors(method.name)

    def fit(self, samples: Sequence[Sample], people: np.ndarray, training: Training) -> Model:
        """Enrols the people. With enough of them, it also adapts to their scans and calibrates on them."""
        model = {"impostors": self._shipped, "calibrated_on": np.array(0)}
        if len(set(people)) < MIN_PEOPLE:
            return self.enrol(model, samples, people) if len(samples) else model
        pooled = _pooled(samples)
        model = _enrolled(model | _adaptation(pooled, people), pooled, people)
        step = -(-len(model["gallery"]) // MAX_CALIBRATION_PEOPLE)
        probes = pooled[np.unique(people, return_index=True)[1][::step]]
        products = _adapted(model, probes).transpose(1, 2, 0, 3) @ model["gallery"][::step].transpose(1, 2, 3, 0)
        scores = _weighted(products.transpose(2, 3, 0, 1), _is_shown(probes)[:, None] & model["shown"][::step]).sum(
            (2, 3)
        )
        impostors = fit_impostors(scores, np.arange(len(scores)), self._shipped[1])
        return model | {"impostors": impostors, "calibrated_on": np.array(len(scores))}

    def enrol(self, model: Model, samples: Sequence[Sample], people: np.ndarray) -> Model:
        return _enrolled(model, _pooled(samples), people)

    def rank(self, model: Model, probe: Sample) -> np.ndarray:
        return _score_parts(model, probe, slice(None)).sum((1, 2))

    def explain(self, model: Model, probe: Sample, first: int, second: int) -> Evidence:
        lead = np.subtract(*_score_parts(model, probe, [first, second]))
        return Evidence({"component": parts(COMPONENTS, lead.sum(1)), "region": parts(REGIONS, lead.sum(0))})


def likeness(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Scores pairs of signatures (..., components, regions, LENGTH) without adapting to any gallery."""
    products = np.einsum("...d,...d->...", np.nan_to_num(first), np.nan_to_num(second))
    return _weighted(products, _is_shown(np.nan_to_num(first)) & _is_shown(np.nan_to_num(second))).sum((-2, -1))


def _pooled(samples: Sequence[Sample]) -> np.ndarray:
    """Averages each sample's frames into one signature. Regions that no frame shows are zero."""
    frames = np.nan_to_num(np.concatenate([sample.features() for sample in samples]), copy=False)
    weights = 1 / (1 + (np.concatenate([sample.expression_mm for sample in samples]) / HALF_WEIGHT_MM) ** 2)
    owners = np.repeat(range(len(samples)), [len(sample.frames) for sample in samples])
    return unit_length(means_by_person(frames * weights.astype("f4")[:, None, None, None], owners))


def _is_shown(signatures: np.ndarray) -> np.ndarray:
    return signatures[..., 0] != 0


def _adaptation(pooled: np.ndarray, people: np.ndarray) -> Model:
    """Learns the mean of these signatures, and a whitening of how each person's signatures vary."""
    shown = _is_shown(pooled)[..., None]
    counts = shown.sum(0).astype("f4")
    within = (pooled - means_by_person(pooled, people)[people]) * shown
    scatter = within.transpose(1, 2, 3, 0) @ within.transpose(1, 2, 0, 3)
    scatter /= np.trace(scatter, axis1=2, axis2=3)[..., None, None] / LENGTH + 1e-6
    repeats = len(people) - len(set(people))
    trust = (1 - SHRINKAGE) * repeats / (repeats + 2 * LENGTH)
    whitening = np.linalg.cholesky(np.linalg.inv(trust * scatter + (1 - trust) * np.eye(LENGTH)))
    return {"centre": pooled.sum(0) / (counts + MIN_PEOPLE / 4), "whitening": whitening.astype("f4")}


def _adapted(model: Model, pooled: np.ndarray) -> np.ndarray:
    if "centre" not in model:
        return pooled
    centred = (pooled - model["centre"]) * _is_shown(pooled)[..., None]
    return unit_length((centred.transpose(1, 2, 0, 3) @ model["whitening"]).transpose(2, 0, 1, 3))


def _enrolled(model: Model, pooled: np.ndarray, people: np.ndarray) -> Model:
    gallery = unit_length(means_by_person(_adapted(model, pooled), people))
    return model | {"gallery": gallery, "shown": _is_shown(gallery)}


def _score_parts(model: Model, probe: Sample, people: slice | list[int]) -> np.ndarray:
    """Each component's and region's part (people, components, regions) of the probe's scores."""
    pooled = _pooled([probe])
    products = np.einsum("crd,gcrd->gcr", _adapted(model, pooled)[0], model["gallery"][people])
    return _weighted(products, _is_shown(pooled) & model["shown"][people])


def _weighted(products: np.ndarray, shared: np.ndarray) -> np.ndarray:
    """Weights the regions' cosines. Colour counts only if both signatures have it.

    Fewer shared regions give a smaller score, so that the spread of strangers' scores stays the same.
    """
    weights = signature_model()["weights"].astype(float)
    share, common = weights.sum(1, keepdims=True), (weights * shared).sum(-1, keepdims=True)
    present = (share * (common > 0)).sum(-2, keepdims=True)
    return products * weights * np.sqrt(share / (common + 1e-12)) / np.maximum(present, share.max())
