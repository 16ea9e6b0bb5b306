"""Lines of equal distance along the surface."""

import numpy as np

from .shortest_path import distances_from
from .surface import Surface


def rings(surface: Surface, centre: np.ndarray, radii_mm: np.ndarray) -> np.ndarray:
    """The line segments (segments, 2, 3) that lie at each of `radii_mm` from `centre`, along the surface."""
    surface = surface.for_paths
    [start], [triangle] = surface.closest(centre[None])
    mended = surface.mended
    distances = distances_from(mended, tuple(start), triangle, radii_mm.max() + 8)[mended.triangles]
    reached = np.isfinite(distances).all(1)
    distances, corners = distances[reached], mended.vertices[mended.triangles[reached]]
    segments = []
    for radius in radii_mm:
        inside = distances < radius
        cut, corner = (inside != np.roll(inside, -1, axis=1)).nonzero()  # two edges of each triangle that is crossed
        following = (corner + 1) % 3
        share = (radius - distances[cut, corner]) / (distances[cut, following] - distances[cut, corner])
        segments.append(corners[cut, corner] + share[:, None] * (corners[cut, following] - corners[cut, corner]))
    return np.concatenate(segments).reshape(-1, 2, 3)
