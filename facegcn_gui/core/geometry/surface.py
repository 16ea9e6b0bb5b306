"""Questions asked of a mesh's surface. Each search structure is built when it is first needed."""

from functools import cached_property
from typing import Any

import numpy as np
import scipy

from .compiled import compiled
from .mesh import Mesh
from .topology import Topology, connect, fill_holes, piece_sizes, rim_vertices
from .vectors import apart, at, closest_on_triangle, dot, minus

SMALL_HOLE_MM = 20.0  # a nostril or a patch of glare; less than an eye or an open mouth
NEARBY_VERTICES = 12
FRAGMENT_VERTICES = 200
MAX_VERTICES_FOR_PATHS, PATH_DETAIL_MM = 150_000, 1.0


class Surface:
    """A mesh in millimetres."""

    def __init__(self, mesh: Mesh) -> None:
        self.mesh = mesh
        self.known_paths: dict[bytes, Any] = {}  # They are keyed by their ends, so a moved point redoes only its own.

    @cached_property
    def _coarse(self) -> "Surface | None":
        dense = len(self.mesh.vertices) > MAX_VERTICES_FOR_PATHS
        return Surface(self.mesh.without_colour().coarsened(PATH_DETAIL_MM)) if dense else None

    @property
    def for_paths(self) -> "Surface":
        """This surface, or a coarser copy if it is so dense that a search across it would take minutes."""
        return self._coarse or self

    @cached_property
    def topology(self) -> Topology:
        return connect(self.mesh.vertices, self.mesh.triangles)

    @cached_property
    def on_rim(self) -> np.ndarray:
        """A mask of the vertices that are on the outline or round a hole."""
        return rim_vertices(self.topology)

    def is_at_rim(self, triangles: np.ndarray) -> np.ndarray:
        """Which of these triangles touch the outline or a hole."""
        return self.on_rim[self.topology.triangles[triangles]].any(1)

    @cached_property
    def mended(self) -> Topology:
        """The topology with its small holes capped, so that paths cross them."""
        return fill_holes(self.topology, SMALL_HOLE_MM)

    @cached_property
    def on_large_rim(self) -> np.ndarray:
        """A mask of the vertices of `mended` that are on the outline or round a large hole."""
        return rim_vertices(self.mended)

    @cached_property
    def _search(self) -> "tuple[scipy.spatial.KDTree, np.ndarray]":
        used = np.flatnonzero(np.diff(self.topology.star_start))
        return scipy.spatial.KDTree(
            self.topology.vertices.take(used, 0), 96, balanced_tree=False, compact_nodes=False
        ), used

    def nearest_vertices(self, points: np.ndarray, count: int) -> np.ndarray:
        """Return (points, count) vertex numbers, nearest first. A mesh with fewer vertices repeats its furthest."""
        tree, used = self._search
        return used[tree.query(points, np.arange(1, count + 1).clip(max=len(used)))[1]]

    def corners_near(self, point: np.ndarray, radius: float) -> np.ndarray:
        """The corners (3 * triangles, 3) of the triangles that have a vertex within `radius` of `point`."""
        return _corners_near(self.topology, point, radius)

    def closest(self, points: np.ndarray, nearby: int = NEARBY_VERTICES) -> tuple[np.ndarray, np.ndarray]:
        """Return the closest surface points (points, 3) and their triangles. A NaN point gets NaN and -1."""
        known = np.isfinite(points).all(1)
        closest, triangles = np.full((len(points), 3), np.nan), np.full(len(points), -1)
        wanted = points[known].astype(np.float64)
        closest[known], triangles[known] = _closest(self.topology, wanted, self.nearest_vertices(wanted, nearby))
        return closest, triangles

    def closest_on_main_surface(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Do as `closest`, but skip the small loose pieces that scanners leave, from which no path leads."""
        closest, triangles = self.closest(points)
        for index in np.flatnonzero((triangles >= 0) & self._on_fragment[self.topology.triangles[triangles, 0]]):
            around = self.nearest_vertices(points[index : index + 1], 2 * FRAGMENT_VERTICES)
            if (on_main := around[~self._on_fragment[around]][None, :NEARBY_VERTICES]).size:
                [closest[index]], [triangles[index]] = _closest(self.topology, closest[index : index + 1], on_main)
        return closest, triangles

    @cached_property
    def _on_fragment(self) -> np.ndarray:
        return piece_sizes(self.topology) < FRAGMENT_VERTICES


@compiled
def _closest(topology: Topology, points: np.ndarray, nearby: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    vertices, triangles = topology.vertices, topology.triangles
    closest, owners = np.empty((len(points), 3)), np.empty(len(points), np.int64)
    for index in range(len(points)):
        point, least = at(points, index), np.inf
        for vertex in nearby[index]:
            for triangle in topology.star[topology.star_start[vertex] : topology.star_start[vertex + 1]]:
                a, b, c = triangles[triangle, 0], triangles[triangle, 1], triangles[triangle, 2]
                found = closest_on_triangle(point, at(vertices, a), at(vertices, b), at(vertices, c))
                if apart(point, found) < least:
                    least, owners[index] = apart(point, found), triangle
                    closest[index, 0], closest[index, 1], closest[index, 2] = found
    return closest, owners


@compiled
def _corners_near(topology: Topology, point: np.ndarray, radius: float) -> np.ndarray:
    touched, centre = np.zeros(len(topology.triangles), np.bool_), (point[0], point[1], point[2])
    for vertex in range(len(topology.vertices)):  # This is quicker than listing thousands of them from the k-d tree.
        offset = minus(at(topology.vertices, vertex), centre)
        if dot(offset, offset) < radius * radius:
            for place in range(topology.star_start[vertex], topology.star_start[vertex + 1]):
                touched[topology.star[place]] = True
    triangles = touched.nonzero()[0]
    corners = np.empty((3 * len(triangles), 3), np.float32)
    for index in range(len(corners)):
        vertex = topology.triangles[triangles[index // 3], index % 3]
        corners[index, 0], corners[index, 1], corners[index, 2] = at(topology.vertices, vertex)
    return corners
