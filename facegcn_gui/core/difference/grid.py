"""The places at which two faces are compared: the template's vertices, and the middles of its edges."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import scipy

from ..geometry.normals import triangle_normals
from ..landmarks.template import template

SMOOTHING_MM = 5.0
BRIDGE_REACH_MM, BRIDGE_NOISE = 16.0, 0.05  # how far a change is taken to spread, and the share of it that is noise
BRIDGE_NEIGHBOURS, MAX_BRIDGE_PLACES = 100, 500


@dataclass(frozen=True)
class Grid:
    """A finer copy of the template. With fewer places, a scanner's noise would add up to a volume."""

    between: np.ndarray  # (places, 2) the template's vertices that each lies midway between
    triangles: np.ndarray

    def from_vertices(self, values: np.ndarray) -> np.ndarray:
        """Takes values at the template's vertices (vertices, ...) to the places (places, ...)."""
        return (values[self.between[:, 0]] + values[self.between[:, 1]]) / 2

    def to_vertices(self, amounts: np.ndarray) -> np.ndarray:
        """Shares amounts at the places (places,) out to the template's vertices (vertices,)."""
        return np.bincount(self.between.ravel(), amounts.repeat(2)) / 2

    def shares(self, amounts: np.ndarray) -> np.ndarray:
        """Shares amounts in the triangles (triangles,) out to their corners (places,)."""
        return np.bincount(self.triangles.ravel(), amounts.repeat(3), len(self.between)) / 3

    def areas_mm2(self, places: np.ndarray) -> np.ndarray:
        return self.shares(np.linalg.norm(triangle_normals(places[self.triangles]), axis=1) / 2)


@cache
def grid() -> Grid:
    corners, count = template().triangles, len(template().vertices)
    sides = np.sort(np.stack([corners, np.roll(corners, -1, axis=1)], 2).reshape(-1, 2), axis=1)
    edges, numbers = np.unique(sides[:, 0].astype(np.int64) * count + sides[:, 1], return_inverse=True)
    (a, b, c), (ab, bc, ca) = corners.T, count + numbers.reshape(-1, 3).T
    triangles = np.hstack([[a, ab, ca], [ab, b, bc], [ca, bc, c], [ab, bc, ca]]).T
    between = np.vstack([np.arange(count)[:, None].repeat(2, 1), np.column_stack(np.divmod(edges, count))])
    return Grid(between, np.ascontiguousarray(triangles, np.int32))


@cache
def nearness(spread_mm: float) -> "scipy.sparse.csr_array":
    """A matrix (vertices, vertices) of Gaussian weights between the template's vertices."""
    tree = scipy.spatial.KDTree(template().vertices)
    pairs = tree.sparse_distance_matrix(tree, 2.2 * spread_mm, output_type="ndarray")
    weights = np.exp(-((pairs["v"] / spread_mm) ** 2) / 2).astype("f4")
    return scipy.sparse.csr_array((weights, (pairs["i"], pairs["j"])))


def smoothed(values: np.ndarray, areas_mm2: np.ndarray) -> np.ndarray:
    """The mean of the values (places,) round each of the template's vertices (vertices,). NaN is left out."""
    near, areas_mm2 = nearness(SMOOTHING_MM), areas_mm2 * np.isfinite(values)
    return near @ grid().to_vertices(areas_mm2 * np.nan_to_num(values)) / (near @ grid().to_vertices(areas_mm2) + 1e-9)


def with_holes_filled(values: np.ndarray, areas_mm2: np.ndarray, max_mm2: float) -> np.ndarray:
    """Bridges each small patch of NaN (places,) that has values all round it, carrying on their slopes."""
    (links, on_rim), places = _links(), grid().from_vertices(template().vertices)
    unknown, known = np.flatnonzero(np.isnan(values)), np.flatnonzero(np.isfinite(values))
    patches = scipy.sparse.csgraph.connected_components(links[unknown][:, unknown])[1]
    is_hole = (np.bincount(patches, areas_mm2[unknown]) < max_mm2) & (np.bincount(patches, on_rim[unknown]) == 0)
    filled, tree = values.copy(), scipy.spatial.KDTree(places[known])
    for hole in (unknown[patches == patch] for patch in np.flatnonzero(is_hole)):
        around = known[np.unique(tree.query(places[hole], BRIDGE_NEIGHBOURS if len(hole) > 8 else 8)[1])]
        around = around[:: len(around) // MAX_BRIDGE_PLACES + 1]
        filled[hole] = scipy.interpolate.RBFInterpolator(
            places[around], values[around], kernel="gaussian", epsilon=1 / BRIDGE_REACH_MM, smoothing=BRIDGE_NOISE
        )(places[hole])
    return filled


@cache
def _links() -> "tuple[scipy.sparse.csr_array, np.ndarray]":
    """Which places are neighbours, and which lie on the outline or at the eyes or lips."""
    triangles = grid().triangles
    sides = scipy.sparse.csr_array((np.ones(triangles.size), (triangles.ravel(), np.roll(triangles, 1, 1).ravel())))
    return sides + sides.T, abs(sides - sides.T).sum(1) > 0
