"""Compare signatures region by region, and fuse their components as the two scans' noise allows."""

from collections.abc import Sequence

import numpy as np

from ..features.heights import height_distances_mm
from ..features.regions import REGIONS
from ..features.signature import COMPONENTS, HEIGHTS, LENGTH, NOISE, PATTERNS, signature_model, unit_length
from .calibration import DEFAULT_FALSE_ACCEPTS, Quality, at_noise, standard_threshold
from .matcher import Evidence, Model, Sample, Training, means_by_person, parts
from .registry import Method

SCORE_UNIT = 0.1  # the standard deviation of strangers' scores
HALF_WEIGHT_MM = 4.0  # a frame this expressive counts half
MIN_PEOPLE = 20  # A smaller gallery is too few to adapt to.
SHRINKAGE = 0.5  # how far a gallery's own scatter is drawn towards the shipped model's


class Best:
    def __init__(self, method: Method) -> None:
        pass

    def fit(self, samples: Sequence[Sample], people: np.ndarray, training: Training) -> Model:
        """Enrols the people. With enough of them, it also adapts to their scans."""
        if not len(samples):
            return {}
        pooled = _pooled(samples)
        model = _adaptation(pooled[:, PATTERNS], people) if len(set(people)) >= MIN_PEOPLE else {}
        return model | {"gallery": _means(_adapted(model, pooled), people)}

    def enrol(self, model: Model, samples: Sequence[Sample], people: np.ndarray) -> Model:
        return model | {"gallery": _means(_adapted(model, _pooled(samples)), people)}

    def rank(self, model: Model, probe: Sample) -> np.ndarray:
        return _parts_for(model, probe, slice(None)).sum((1, 2))

    def explain(self, model: Model, probe: Sample, first: int, second: int) -> Evidence:
        lead = np.subtract(*_parts_for(model, probe, [first, second]))
        return Evidence({"component": parts(COMPONENTS, lead.sum(1)), "region": parts(REGIONS, lead.sum(0))})

    def quality(self, model: Model, probe: Sample, person: int) -> Quality:
        own, other = _pooled([probe])[0], model["gallery"][person]
        shared = np.isfinite(own[0, :, 0] + other[0, :, 0])
        weights = signature_model()["weights"][0]
        return Quality(float(pair_noise_mm(own, other)), float(shared @ weights / weights.sum()))

    def standardised(self, scores: np.ndarray, quality: Quality) -> np.ndarray:
        return scores / SCORE_UNIT

    def unstandardised(self, level: float, quality: Quality) -> float:
        return level * SCORE_UNIT


def likeness(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Scores pairs of signatures, which broadcast, without adapting to any gallery."""
    return _score_parts(first, second, is_adapted=False).sum((-2, -1))


def same_person_likeness(people: int) -> float:
    """The `likeness` that a stranger seldom reaches with any of so many people."""
    return SCORE_UNIT * standard_threshold(np.empty(0), people, DEFAULT_FALSE_ACCEPTS, np.inf)


def pair_noise_mm(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """A signature from an earlier release has no noise, and counts as sharp."""
    one, other = (np.nan_to_num(np.fmax.reduce(own[..., NOISE, :, 0], -1)) for own in (first, second))
    return np.hypot(one, other) / np.sqrt(2)


def pattern_parts(first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Returns each region's part (..., 2, regions) of the shape's and the colour's mean cosine, and its weight in it.

    Fewer shared regions give a smaller sum, so that the spread of strangers' sums stays the same.
    """
    cosines = np.einsum("...d,...d->...", first[..., PATTERNS, :, :], second[..., PATTERNS, :, :])
    weights = signature_model()["weights"].astype(float) * np.isfinite(cosines)
    weights /= np.sqrt(weights.sum(-1, keepdims=True) + 1e-12)
    return np.nan_to_num(cosines) * weights, weights


def _parts_for(model: Model, probe: Sample, people: slice | list[int]) -> np.ndarray:
    return _score_parts(_adapted(model, _pooled([probe])), model["gallery"][people], is_adapted="centre" in model)


def _score_parts(first: np.ndarray, second: np.ndarray, *, is_adapted: bool) -> np.ndarray:
    """Each component's and region's part (..., components, regions) of the pairs' scores."""
    noise = pair_noise_mm(first, second)
    means, spreads, weights = (at_noise("best", name, noise)[..., None] for name in ("means", "spreads", "weights"))
    cosines, shares = pattern_parts(first, second)
    # Faces from one scanner have something in common, unless the gallery's own mean has been taken away.
    patterns = cosines - (0 if is_adapted else means[..., PATTERNS, :] * shares)
    distances, places = height_distances_mm(first[..., HEIGHTS, :, :], second[..., HEIGHTS, :, :])
    usual, total = np.exp(-means[..., HEIGHTS, :]), distances.sum(-1, keepdims=True)
    # The logarithm of the distance is shared out by how much nearer than a stranger's each region is.
    with np.errstate(divide="ignore", invalid="ignore"):
        slope = np.where(abs(usual - total) > 1e-9, np.log(usual / total) / (usual - total), 1 / usual)
        heights = np.nan_to_num(slope * (usual * places - distances))
    standard = np.concatenate([patterns, heights[..., None, :]], -2) / spreads
    weights = weights[..., 0] * np.concatenate([shares.sum(-1), places.sum(-1, keepdims=True)], -1).astype(bool)
    variance = np.einsum("...a,...ab,...b->...", weights, at_noise("best", "correlations", noise), weights)
    return SCORE_UNIT * standard * (weights / np.sqrt(variance + 1e-12)[..., None])[..., None]


def _pooled(samples: Sequence[Sample]) -> np.ndarray:
    """Averages each sample's frames into one signature."""
    weights = 1 / (1 + (np.concatenate([sample.expression_mm for sample in samples]) / HALF_WEIGHT_MM) ** 2)
    owners = np.repeat(range(len(samples)), [len(sample.frames) for sample in samples])
    return _means(np.concatenate([sample.features() for sample in samples]), owners, weights)


def _means(signatures: np.ndarray, owners: np.ndarray, weights: np.ndarray | float = 1.0) -> np.ndarray:
    """Averages each owner's signatures. What none of them shows stays NaN."""
    shown = np.isfinite(signatures) * np.reshape(weights, (-1, 1, 1, 1)).astype("f4")
    with np.errstate(invalid="ignore"):
        means = means_by_person(np.nan_to_num(signatures) * shown, owners) / means_by_person(shown, owners)
    means[:, PATTERNS] = unit_length(means[:, PATTERNS])
    return means


def _adaptation(patterns: np.ndarray, people: np.ndarray) -> Model:
    """Learns the mean of these patterns, and a whitening of how each person's patterns vary."""
    shown, patterns = np.isfinite(patterns[..., :1]), np.nan_to_num(patterns)
    within = (patterns - means_by_person(patterns, people)[people]) * shown
    scatter = within.transpose(1, 2, 3, 0) @ within.transpose(1, 2, 0, 3)
    scatter /= np.trace(scatter, axis1=2, axis2=3)[..., None, None] / LENGTH + 1e-6
    repeats = len(people) - len(set(people))
    trust = (1 - SHRINKAGE) * repeats / (repeats + 2 * LENGTH)
    whitening = np.linalg.cholesky(np.linalg.inv(trust * scatter + (1 - trust) * np.eye(LENGTH)))
    centre = patterns.sum(0) / (shown.sum(0) + MIN_PEOPLE / 4)
    return {"centre": centre.astype("f4"), "whitening": whitening.astype("f4")}


def _adapted(model: Model, signatures: np.ndarray) -> np.ndarray:
    if "centre" not in model:
        return signatures
    centred, adapted = (signatures[:, PATTERNS] - model["centre"]).transpose(1, 2, 0, 3), signatures.copy()
    adapted[:, PATTERNS] = unit_length((centred @ model["whitening"]).transpose(2, 0, 1, 3))
    return adapted
