"""Find the small rigid move that best closes the gap between two surfaces."""

import numpy as np
import scipy

from ..geometry.alignment import Similarity, similarity_jacobian
from .grid import SMOOTHING_MM, grid, nearness, smoothed

CHANGE_SPREADS, MIN_CHANGE_MM = 3.0, 0.03  # Skin has changed where its smoothed gap is beyond both of these.
MARGIN = 0.02  # A swelling fades out slowly, so skin with this much of a change nearby is left out too.
MIN_UNCHANGED_SHARE = 0.3
QUIET_SHARE, QUIET_SPREADS = 0.4, 0.524  # This share of normal noise is within this many standard deviations.
OUTLIER_SPREADS, MIN_SPREAD_MM = 4.0, 0.01
ROUNDS = 4


class GapFit:
    """The gaps (places,) between two surfaces along their normals, as they depend on a small move of the second."""

    def __init__(self, places: np.ndarray, normals: np.ndarray, gaps_mm: np.ndarray) -> None:
        self._known, self.gaps_mm = np.isfinite(gaps_mm), np.nan_to_num(gaps_mm)
        self._slopes = np.einsum("pc,pck->pk", normals, similarity_jacobian(np.nan_to_num(places))[..., :6])
        self._move = np.zeros(6)

    @property
    def move(self) -> Similarity:
        return Similarity(scipy.spatial.transform.Rotation.from_rotvec(self._move[:3]).as_matrix(), 1.0, self._move[3:])

    @property
    def moved_mm(self) -> np.ndarray:
        """How far the move has changed each gap."""
        return self._slopes @ self._move

    def close(self, weights: np.ndarray, outlier_spreads: float = OUTLIER_SPREADS) -> None:
        """Least squares, in which a gap that stays far beyond the usual counts for little."""
        weights = weights * self._known
        for _ in range(ROUNDS):
            robust = weights / (1 + (self.gaps_mm / (outlier_spreads * quiet_spread(self.gaps_mm, weights))) ** 2)
            weighted = self._slopes.T * robust
            step = -np.linalg.lstsq(weighted @ self._slopes, weighted @ self.gaps_mm, rcond=1e-12)[0]
            self._move += step
            self.gaps_mm += self._slopes @ step

    def close_where_unchanged(self, areas_mm2: np.ndarray) -> np.ndarray:
        """Closes the gaps outside the patches that differ, and returns each place's share (places,) in the fit.

        Robust weights alone would let the faint skirt of a swelling push the whole face back, and hide its volume.
        """
        areas_mm2, near = areas_mm2 * self._known, nearness(SMOOTHING_MM)
        areas = grid().to_vertices(areas_mm2)
        nearby_mm2, unchanged = near @ areas + 1e-9, np.ones(len(areas))
        for _ in range(ROUNDS):
            smooth = abs(smoothed(self.gaps_mm, areas_mm2))
            limit = max(CHANGE_SPREADS * quiet_spread(smooth, areas), MIN_CHANGE_MM)
            while True:
                unchanged = near @ (areas * (smooth > limit)) <= MARGIN * nearby_mm2
                if areas @ unchanged >= MIN_UNCHANGED_SHARE * areas.sum():
                    break
                limit *= 1.3
            self.close(areas_mm2 * grid().from_vertices(unchanged * 1.0))
        return grid().from_vertices(unchanged * 1.0)


def quiet_spread(values: np.ndarray, weights: np.ndarray) -> float:
    """The standard deviation of the values that are only noise, even if those are fewer than half."""
    sizes = abs(values[weights > 0])
    order = sizes.argsort()
    running = weights[weights > 0][order].cumsum()
    return max(float(sizes[order[np.searchsorted(running, QUIET_SHARE * running[-1])]]) / QUIET_SPREADS, MIN_SPREAD_MM)
