"""The score that a stranger's best match exceeds only at a chosen rate.

The best of many impostor scores follows Gumbel's distribution. `impostors` is its location and scale for a gallery of
one; each doubling of the gallery moves the location up by the same step. A distance can't fall below 0, so minus its
logarithm is what is modelled; `impostors` then has 1 as a third number.
"""

import numpy as np

from ...errors import FaceGCNError
from ...shipped import shipped_json

DEFAULT_FALSE_ACCEPTS = 0.01
MIN_PEOPLE = 20  # a smaller gallery keeps the shipped calibration
QUARTILES = -np.log(-np.log([0.25, 0.5, 0.75]))  # of the standard distribution


def shipped_impostors(method: str) -> np.ndarray:
    return np.array(shipped_json("impostors.json")[method])


def fit_impostors(scores: np.ndarray, own: np.ndarray, min_scale: float = 0, *, distance: bool = False) -> np.ndarray:
    """Fits the distribution to probes' scores (probes, people). `own` is the column of each probe's true person.

    The fit uses quartiles, so that a few twins can't sway it.
    """
    best = np.where(np.arange(scores.shape[1]) == own[:, None], -np.inf, scores).max(1)
    low, middle, high = np.percentile(-np.log(-best) if distance else best, [25, 50, 75])
    scale = max((high - low) / (QUARTILES[2] - QUARTILES[0]), min_scale)
    return np.array([middle - scale * (QUARTILES[1] + np.log(scores.shape[1] - 1)), scale, distance])


def threshold(impostors: np.ndarray, people: int, false_accepts: float) -> float:
    """The score that a stranger's best match among `people` exceeds at the rate `false_accepts`."""
    location, scale, is_distance = impostors
    level = location + scale * (np.log(people) - np.log(-np.log1p(-checked_rate(false_accepts))))
    return float(-np.exp(-level) if is_distance else level)


def checked_rate(false_accepts: float) -> float:
    if not 0 < false_accepts < 1:
        raise FaceGCNError(f"a false-accept rate is between 0 and 1, such as 0.01 for 1%, and not {false_accepts:g}")
    return false_accepts
