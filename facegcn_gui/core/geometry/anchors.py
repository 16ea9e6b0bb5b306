"""Places that are fixed to a mesh's triangles, and so move with its vertices."""

from dataclasses import dataclass

import numpy as np

from .surface import Surface

ON_MESH_MM, OVER_MESH_MM = 0.3, 8.0  # A place this near a mesh's rim, or this near its inside, counts as on it.
MAX_MIXED = 48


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


def mixture_for(surface: Surface, place: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Returns vertex numbers, and weights that sum to 1 and make `place` from them, even where it is off the mesh."""
    [closest], triangles = surface.closest(place[None])
    distance = np.linalg.norm(closest - place)
    if distance < (ON_MESH_MM if surface.is_at_rim(triangles)[0] else OVER_MESH_MM):
        anchors = anchors_on(surface, place[None])
        return anchors.corners[0], anchors.weights[0]
    offsets = surface.topology.vertices - place
    distances = np.linalg.norm(offsets, axis=1)
    near = np.flatnonzero(distances < 3 * distance + 4)
    near = near[distances[near].argsort()][:: len(near) // MAX_MIXED + 1]
    ridge = np.diag((distances[near] / distance) ** 2 / 20)
    weights = np.linalg.solve(offsets[near] @ offsets[near].T + ridge, np.ones(len(near)))
    return near, weights / weights.sum()
