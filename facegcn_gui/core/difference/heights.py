"""Where a scan's surface lies along lines that stand on the skin."""

import numpy as np

from ..geometry.surface import Surface

MAX_HEIGHT_MM = 25.0  # What lies further away is seen through a hole.
HIT_MM, NEAR_MM = 0.01, 0.3  # A search ends this close to the surface, and has failed if it ends further than that.
MIN_COSINE = 0.4  # between a line and the surface's normal; it limits each step
MAX_STEPS = 6
NEARBY_VERTICES = 3


def heights_mm(
    surface: Surface, origins: np.ndarray, normals: np.ndarray, guesses_mm: np.ndarray | None = None
) -> np.ndarray:
    """How far (lines,) the surface is from each origin along its normal. It is NaN where the line passes it by.

    The distance to the closest point would do on a smooth scan, but noise always brings some point closer.
    """
    heights: np.ndarray = np.zeros(len(origins)) if guesses_mm is None else np.nan_to_num(guesses_mm)
    apart = np.full(len(origins), np.inf)
    searching = np.flatnonzero(np.isfinite(origins + normals).all(1))
    for _ in range(MAX_STEPS):
        places = origins[searching] + heights[searching, None] * normals[searching]
        offsets = surface.closest(places, NEARBY_VERTICES)[0] - places
        apart[searching] = np.linalg.norm(offsets, axis=1)
        cosines = (offsets * normals[searching]).sum(1) / (apart[searching] + 1e-12)
        heights[searching] += apart[searching] * cosines / np.maximum(cosines**2, MIN_COSINE**2)
        searching = searching[(apart[searching] > HIT_MM) & (abs(heights[searching]) < MAX_HEIGHT_MM)]
        if not len(searching):
            break
    return np.where((apart < NEAR_MM) & (abs(heights) < MAX_HEIGHT_MM), heights, np.nan)
