"""Find tragion by matching an average ear's relief to the side of the head."""

from functools import cache

import numpy as np
import scipy

from ..geometry.compiled import compiled
from ..geometry.render import Camera
from ..shipped import shipped_arrays
from .anatomical_frame import AnatomicalFrame, View, from_side

CAMERA = Camera(pixels=33, span=66.0)  # It leaves 18 mm each way to search.
PATTERN_PIXELS, PATTERN_SPREAD_MM = 15, 8.0  # The pattern counts most at its middle, which is tragion.
RELIEF_MM = 5.0  # Shapes that are broader than this are the head's.
HOLE_DEPTH_MM = 3.0  # Scanners often miss the bowl of the ear, so a hole counts as a hollow.
MIN_COVERAGE = 0.75
MIN_CORRELATION = 0.6
MAX_ROUGHNESS_IN_FRONT = 0.4  # as a share of the ear's own relief. The cheek is smooth, and hair isn't.
MIN_RELIEF_SHARE = 0.35  # of the average ear's depth; faint ripples can correlate well by chance
SURE_MM, MM_PER_MISMATCH = 1.0, 6.0  # the expected error, and its growth as the correlation falls from 1


def side_view(frame: AnatomicalFrame, centre: np.ndarray) -> View:
    return frame.view(centre, from_side(np.pi / 2, np.copysign(1, centre[0])), CAMERA)


def fine_relief(heights: np.ndarray) -> np.ndarray:
    """Heights without the head's own curve. They are NaN only beyond the scan's outline."""
    seen = np.isfinite(heights)
    sums, shares = scipy.ndimage.gaussian_filter([np.nan_to_num(heights), seen], RELIEF_MM / CAMERA.pitch, axes=(1, 2))
    relief = heights - sums / np.maximum(shares, 1e-9)
    return relief if seen.all() else np.where(scipy.ndimage.binary_fill_holes(seen) & ~seen, -HOLE_DEPTH_MM, relief)


def find_tragion(frame: AnatomicalFrame, anchor: np.ndarray) -> tuple[np.ndarray, float]:
    """Returns the notch above the tragus and its expected error, or NaN if there is no ear near the anchor."""
    view, missing = side_view(frame, anchor), (np.full(3, np.nan), np.nan)
    if np.isfinite(view.heights).sum() < MIN_COVERAGE * PATTERN_PIXELS**2:
        return missing
    correlations = _correlations(relief := fine_relief(view.heights), *_pattern())
    best = correlations.max()
    if best < MIN_CORRELATION:
        return missing
    # The middle of the peak is finer than a pixel.
    pixel = np.add(scipy.ndimage.center_of_mass(np.maximum(correlations - best + 0.1, 0) ** 2), PATTERN_PIXELS // 2)
    row, column = np.rint(pixel).astype(int)
    reach = PATTERN_PIXELS // 2
    around = np.nan_to_num(relief[row - reach : row + reach + 1, column - reach : column + reach + 1])
    heights = view.heights[row - 1 : row + 2, column - 1 : column + 2]
    if around[:, : reach - 2].std() > MAX_ROUGHNESS_IN_FRONT * around[:, reach:].std() or np.isnan(heights).all():
        return missing
    up, right = (pixel - CAMERA.pixels // 2) * CAMERA.pitch
    return view.on_scan(right, up, np.nanmedian(heights)), float(SURE_MM + MM_PER_MISMATCH * (1 - best))


@compiled
def _correlations(relief: np.ndarray, weights: np.ndarray, pattern: np.ndarray) -> np.ndarray:
    """The weighted correlation with the average ear at each place; 0 where too little is scanned or it is too flat."""
    places = len(relief) - PATTERN_PIXELS + 1
    correlations = np.zeros((places, places))
    for top in range(places):
        for left in range(places):
            cover = own = usual = own_squares = usual_squares = products = 0.0
            for row in range(PATTERN_PIXELS):
                for column in range(PATTERN_PIXELS):
                    weight, a, b = weights[row, column], relief[top + row, left + column], pattern[row, column]
                    if not np.isnan(a):
                        cover, own, usual = cover + weight, own + weight * a, usual + weight * b
                        own_squares, usual_squares = own_squares + weight * a * a, usual_squares + weight * b * b
                        products += weight * a * b
            covariance, usual_variance = products - own * usual / cover, usual_squares - usual**2 / cover
            if cover > MIN_COVERAGE and covariance > MIN_RELIEF_SHARE * usual_variance:
                correlations[top, left] = covariance / np.sqrt((own_squares - own**2 / cover) * usual_variance)
    return correlations


@cache
def _pattern() -> tuple[np.ndarray, np.ndarray]:
    steps = (np.arange(PATTERN_PIXELS) - PATTERN_PIXELS // 2) * CAMERA.pitch
    weights = np.exp(-(steps**2 + steps[:, None] ** 2) / (2 * PATTERN_SPREAD_MM**2))
    return weights / weights.sum(), shipped_arrays("ear.npz")["relief"].astype(float)
