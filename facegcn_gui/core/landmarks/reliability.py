"""The usual statistics of agreement between raters."""

from dataclasses import dataclass

import numpy as np

MIN_TARGETS_FOR_ICC = 3
LIMIT_IN_SDS = 1.96


@dataclass(frozen=True)
class BlandAltman:
    """The mean and the standard deviation of the differences between two raters."""

    bias: float
    sd: float

    @classmethod
    def of(cls, differences: np.ndarray) -> "BlandAltman":
        count = len(differences)
        return cls(
            float(differences.mean()) if count else np.nan, float(differences.std(ddof=1)) if count > 1 else np.nan
        )

    @property
    def limits(self) -> tuple[float, float]:
        """The limits of agreement, within which 95% of the differences are expected."""
        return self.bias - LIMIT_IN_SDS * self.sd, self.bias + LIMIT_IN_SDS * self.sd


def technical_error(differences: np.ndarray) -> float:
    """Returns Dahlberg's technical error of measurement, from the differences or distances within pairs."""
    return float(np.sqrt(np.mean(differences**2) / 2))


def intraclass_correlation(ratings: np.ndarray) -> float:
    """Returns Shrout and Fleiss's ICC(2,1) of `ratings` (targets, raters): absolute agreement, for a single rating.

    It is NaN where there are too few targets, or where nothing varies.
    """
    targets, raters = ratings.shape
    if targets < MIN_TARGETS_FOR_ICC or not np.ptp(ratings):
        return np.nan
    between_targets = raters * ratings.mean(1).var(ddof=1)
    between_raters = targets * ratings.mean(0).var(ddof=1)
    residuals = ratings - ratings.mean(0) - ratings.mean(1, keepdims=True) + ratings.mean()
    error = (residuals**2).sum() / ((targets - 1) * (raters - 1))
    total = between_targets + (raters - 1) * error + raters * (between_raters - error) / targets
    return float((between_targets - error) / total)
