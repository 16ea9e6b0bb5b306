"""Colour-blind-safe scales, one for amounts and one for amounts with a sign, and maps of amounts on a surface."""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

NO_AMOUNT = (150, 150, 150)
PLAIN_SCALE, SIGNED_SCALE = "viridis", "RdBu_r"
STEPS = 256
EDGE_SMOOTHING_PASSES = 3

Limits = tuple[float, float]


@dataclass(frozen=True, eq=False)
class ColourMap:
    """An amount for each vertex of a mesh that lies on the face. Where it is NaN, the face keeps its own colour."""

    title: str
    unit: str
    vertices: np.ndarray  # (vertices, 3) in millimetres
    triangles: np.ndarray
    values: np.ndarray  # (vertices,)
    limit: float  # the amount that gets the last colour, unless the user chooses other limits
    signed: bool = False  # Amounts with a sign run from blue, through white, to red.
    ends: tuple[str, str] = ("", "")  # what the lowest and the highest colours mean

    @property
    def limits(self) -> Limits:
        return -self.limit if self.signed else 0.0, self.limit

    @property
    def colours(self) -> np.ndarray:
        """The scale's colours (STEPS, 3), from the lowest to the highest."""
        return _scale_colours(SIGNED_SCALE if self.signed else PLAIN_SCALE)

    def shares(self, values: np.ndarray, limits: Limits) -> np.ndarray:
        """Where amounts lie on the scale, from 0 to 1. On a signed scale that spans zero, zero stays white."""
        low, high = limits
        if self.signed and low < 0 < high:
            return np.interp(values, [low, 0, high], [0, 0.5, 1])
        return np.interp(values, limits, [0, 1])

    @cached_property
    def feathered(self) -> tuple[np.ndarray, np.ndarray]:
        """The values, continued a little past their edge, and a coverage that falls smoothly from 1 to 0 across it."""
        known = np.isfinite(self.values)
        corners = self.triangles.ravel()
        counts = 3 * np.maximum(np.bincount(corners, minlength=len(known)), 1)

        def spread(amounts: np.ndarray) -> np.ndarray:
            sums = sum(amounts[corner] for corner in self.triangles.T)
            return np.bincount(corners, np.repeat(sums, 3), len(known)) / counts

        coverage, weighted = known.astype(float), np.where(known, self.values, 0)
        for _ in range(EDGE_SMOOTHING_PASSES):
            coverage, weighted = spread(coverage), spread(weighted)
        return np.where(known, self.values, weighted / np.maximum(coverage, 1e-9)), coverage


def coloured(shares: np.ndarray, scale: str = PLAIN_SCALE) -> np.ndarray:
    """(..., 3) uint8 for amounts from 0 to 1; grey for NaN."""
    colours = _scale_colours(scale)[(np.nan_to_num(shares) * STEPS).clip(0, STEPS - 1).astype(int)]
    return np.where(np.isnan(shares)[..., None], NO_AMOUNT, colours).astype(np.uint8)


def coloured_by_sign(shares: np.ndarray) -> np.ndarray:
    """Blue at -1, white at 0 and red at 1."""
    return coloured((1 + shares) / 2, SIGNED_SCALE)


@cache
def _scale_colours(scale: str) -> np.ndarray:
    from matplotlib import colormaps

    return colormaps[scale](np.linspace(0, 1, STEPS), bytes=True)[:, :3]
