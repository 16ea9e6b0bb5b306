"""What is known of where the template's points should be. Registration and tracking both solve for these."""

from dataclasses import dataclass

import numpy as np

from ..landmarks import ibug


@dataclass(frozen=True)
class Constraints:
    """A Gaussian for each point's next step. The points are the template's vertices and then the 68."""

    precision: np.ndarray  # (points, 3, 3) per square millimetre; zero in the directions about which nothing is known
    pull: np.ndarray  # (points, 3) the precision times the wanted step

    def __add__(self, other: "Constraints") -> "Constraints":
        return Constraints(self.precision + other.precision, self.pull + other.pull)

    def after(self, step: np.ndarray) -> "Constraints":
        """What is still wanted once the points have taken `step`."""
        return Constraints(self.precision, self.pull - np.einsum("pij,pj->pi", self.precision, step))

    def taking(self, points: np.ndarray) -> "Constraints":
        return Constraints(self.precision[points], self.pull[points])


def to_planes(normals: np.ndarray, distances: np.ndarray, weights: np.ndarray) -> Constraints:
    """Asks each point to move its distance along its normal, and leaves it free to slide. NaN asks nothing."""
    weighted = np.where(np.isnan(distances), 0, weights)[:, None] * normals
    return Constraints(weighted[:, :, None] * normals[:, None], weighted * np.nan_to_num(distances)[:, None])


def to_landmarks(points: np.ndarray, landmarks: np.ndarray, error_mm: np.ndarray) -> Constraints:
    """Asks the last 68 of `points` to move to `landmarks`. One that is far off counts less, and NaN not at all."""
    steps, weights = np.zeros(points.shape), np.zeros(len(points))
    steps[-ibug.COUNT :] = np.nan_to_num(landmarks - points[-ibug.COUNT :])
    weights[-ibug.COUNT :] = np.isfinite(landmarks[:, 0]) / (error_mm**2 + (steps[-ibug.COUNT :] ** 2).sum(1) / 6)
    return Constraints(weights[:, None, None] * np.eye(3), weights[:, None] * steps)


def outlier_weights(misfits: np.ndarray, tolerance: float) -> np.ndarray:
    """Weights that fall from 1 to a quarter at `tolerance`, and to nearly nothing at three times that."""
    return 1 / (1 + (misfits / tolerance) ** 2) ** 2
