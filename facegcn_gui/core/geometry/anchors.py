"""Places that are fixed to a mesh's triangles, and so move with its vertices."""

from dataclasses import dataclass

import numpy as np

from .surface import Surface


@dataclass(frozen=True)
class Anchors:
    corners: np.ndarray  # (places, 3) vertex numbers
    weights: np.ndarray  # (places, 3), which sum to 1

    def __call__(self, values: np.ndarray) -> np.ndarray:
        """Blends values at the vertices (vertices, ...) into values at the places (places, ...)."""
        return np.einsum("pk,pk...->p...", self.weights, values[self.corners])

    def gathered(self, values: np.ndarray, vertices: int) -> np.ndarray:
        """Shares values at the places (places, columns) out to the vertices, and sums them (vertices, columns)."""
        shared = (self.weights * column[:, None] for column in values.T)
        return np.column_stack([np.bincount(self.corners.ravel(), one.ravel(), vertices) for one in shared])


def anchors_on(surface: Surface, points: np.ndarray) -> Anchors:
    """Anchors each of `points` (places, 3) at the closest place on the surface."""
    closest, triangles = surface.closest(points)
    corners = surface.topology.triangles[triangles]
    a, b, c = (surface.topology.vertices[corners] - closest[:, None]).transpose(1, 0, 2)
    areas = np.linalg.norm([np.cross(b, c), np.cross(c, a), np.cross(a, b)], axis=2).T + 1e-12
    return Anchors(corners, areas / areas.sum(1, keepdims=True))
