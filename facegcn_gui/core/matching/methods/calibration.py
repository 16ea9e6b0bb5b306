"""What strangers score on scans of a given quality, and the threshold that they pass only at a chosen rate.

Scores are first put in standard units, in which a stranger's have a mean of 0 and a standard deviation of 1.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
import scipy

from ...errors import FaceGCNError
from ...shipped import shipped_json

DEFAULT_FALSE_ACCEPTS = 0.01
# Some faces, people and scanners make everyone look alike, so a probe's scores may all lie higher than the shipped fit
# says. These say how far that fit is trusted against what the probe scores with the rest of the gallery.
OFFSET_SPREAD = 0.6  # the standard deviation of the mean of one probe's scores
SCORE_SPREAD = 0.85  # the usual standard deviation of one probe's scores about their mean
SPREAD_WEIGHT = 40  # That counts as much as this many people's scores.
MAX_DEVIATION = 2.5  # A twin, or one person under two names, counts as no further out than this.
TOO_NOISY = 3.0  # Nobody is expected to be recognised at this many times a depth camera's noise.


@dataclass(frozen=True)
class Quality:
    """How good two scans are for comparing with one another."""

    noise_mm: float  # what `relief.noise_mm` gives, as the root mean square over the two
    coverage: float  # the share of the compared part of the face that both show

    def __str__(self) -> str:
        times = self.noise_mm / _shipped()["best"]["noisy"]["noise_mm"]
        noise = f", and have {times:.1f} times a depth camera's noise" if times > 0.5 else ""
        return f"the scans share {self.coverage:.0%} of the skin that is compared{noise}"


@dataclass(frozen=True)
class Threshold:
    score: float  # the lowest at which the probe is named
    is_within_reach: bool  # whether the true person would usually score as much, on scans of this quality
    quality: Quality

    def is_too_poor(self, score: float) -> bool:
        """Whether a score falls short on scans so poor that the true person's would too."""
        return bool(score < self.score and not self.is_within_reach)


@cache
def _shipped() -> dict:
    return shipped_json("impostors.json")


def at_noise(method: str, name: str, noise_mm: np.ndarray | float) -> np.ndarray:
    """A shipped figure, between its values for sharp scans and for a depth camera's. Its own axes come last."""
    sharp, noisy = (_shipped()[method][kind] for kind in ("sharp", "noisy"))
    share = np.clip((np.nan_to_num(noise_mm) - sharp["noise_mm"]) / (noisy["noise_mm"] - sharp["noise_mm"]), 0, 1)
    return sharp[name] + np.multiply.outer(share, np.subtract(noisy[name], sharp[name]))


def expected_genuine(method: str, quality: Quality) -> float:
    """What the true person usually scores on scans of this quality, in standard units."""
    noisy_mm = _shipped()[method]["noisy"]["noise_mm"]
    left = np.interp(np.nan_to_num(quality.noise_mm), [noisy_mm, TOO_NOISY * noisy_mm], [1, 0])
    return float(at_noise(method, "genuine", quality.noise_mm) * left * np.sqrt(quality.coverage))


def standard_threshold(others: np.ndarray, people: int, false_accepts: float, freedom: float) -> float:
    """The score that a stranger's best match among `people` passes at the rate `false_accepts`, in standard units.

    `others` are the probe's scores with people who are taken not to be it. The more there are, the more they count.
    Look-alikes are commoner than a normal distribution has them, so Student's t with this `freedom` is used.
    """
    count = len(others)
    if count:
        middle = np.median(others)
        others = others.clip(middle - MAX_DEVIATION, middle + MAX_DEVIATION)
    doubt = 1 / (count / SCORE_SPREAD**2 + 1 / OFFSET_SPREAD**2)
    mean = doubt * others.sum() / SCORE_SPREAD**2
    excess = max(others.var(ddof=1) - SCORE_SPREAD**2, 0) if count > 1 else 0  # The spread is only ever widened.
    variance = SCORE_SPREAD**2 + excess * count / (count + SPREAD_WEIGHT)
    each = -np.expm1(np.log1p(-checked_rate(false_accepts)) / people)
    return float(mean - scipy.special.stdtrit(freedom, each) * np.sqrt(variance + doubt))


def checked_rate(false_accepts: float) -> float:
    if not 0 < false_accepts < 1:
        raise FaceGCNError(f"a false-accept rate is between 0 and 1, such as 0.01 for 1%, and not {false_accepts:g}")
    return false_accepts
