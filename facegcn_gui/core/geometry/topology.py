"""Which triangles touch, and the mending that a scanner's mesh needs before paths can cross it."""

from typing import NamedTuple

import numpy as np
import scipy

from .compiled import compiled


class Topology(NamedTuple):
    vertices: np.ndarray  # (vertices, 3) float64
    triangles: np.ndarray  # (triangles, 3) int32
    star_start: np.ndarray  # the triangles round vertex v are star[star_start[v]:star_start[v + 1]]
    star: np.ndarray
    across: np.ndarray  # (triangles, 3): the triangle beyond the edge opposite each corner, or -1


def connect(vertices: np.ndarray, triangles: np.ndarray) -> Topology:
    """Join a mesh up, also along seams where a file repeats its vertices."""
    topology = _topology(vertices, triangles)
    rim = rim_vertices(topology).nonzero()[0]
    _, first, group = np.unique(vertices[rim], axis=0, return_index=True, return_inverse=True)
    if len(first) == len(rim):
        return topology
    welded = np.arange(len(vertices), dtype=np.int32)
    welded[rim] = rim[first[group]]
    return _topology(vertices, welded[triangles])


def rim_edges(topology: Topology) -> np.ndarray:
    """(edges, 2) vertex pairs on the outline and round the holes."""
    triangle, corner = np.divmod(np.flatnonzero(topology.across < 0), 3)
    return topology.triangles[triangle[:, None], (corner[:, None] + [1, 2]) % 3]


def rim_vertices(topology: Topology) -> np.ndarray:
    """(vertices,) bool."""
    on_rim = np.zeros(len(topology.vertices), bool)
    on_rim[rim_edges(topology)] = True
    return on_rim


def piece_sizes(topology: Topology) -> np.ndarray:
    """(vertices,): how many vertices are in the connected piece that each is part of."""
    triangles, count = topology.triangles, len(topology.vertices)
    links = scipy.sparse.coo_array(
        (np.ones(2 * len(triangles), bool), (triangles[:, :2].ravel(), triangles[:, 1:].ravel())), (count, count)
    )
    pieces = scipy.sparse.csgraph.connected_components(links, directed=False)[1]
    return np.bincount(pieces)[pieces]


def fill_holes(topology: Topology, widest: float) -> Topology:
    """Cap each hole up to `widest` across with a fan. Existing triangles keep their numbers."""
    edges = rim_edges(topology)
    if not len(edges):
        return topology
    rim, ends = np.unique(edges, return_inverse=True)
    ends = ends.reshape(-1, 2)
    links = scipy.sparse.coo_array((np.ones(len(ends)), ends.T), shape=(len(rim), len(rim)))
    count, hole = scipy.sparse.csgraph.connected_components(links, directed=False)
    points = topology.vertices[rim]
    centres = np.stack([np.bincount(hole, axis) for axis in points.T], 1) / np.bincount(hole)[:, None]
    radius = np.zeros(count)
    np.maximum.at(radius, hole, np.linalg.norm(points - centres[hole], axis=1))
    hole_of_edge = hole[ends[:, 0]]
    small = 2 * radius[hole_of_edge] <= widest
    if not small.any():
        return topology
    fans = np.column_stack([edges[small, ::-1], len(topology.vertices) + hole_of_edge[small]])
    return _topology(np.concatenate([topology.vertices, centres]), np.concatenate([topology.triangles, fans]))


def _topology(vertices: np.ndarray, triangles: np.ndarray) -> Topology:
    proper = (triangles[:, 0] != triangles[:, 1]) & (triangles[:, 1] != triangles[:, 2])
    proper &= triangles[:, 0] != triangles[:, 2]
    triangles = np.ascontiguousarray(triangles if proper.all() else triangles[proper], np.int32)
    return Topology(np.ascontiguousarray(vertices, np.float64), triangles, *_adjacency(len(vertices), triangles))


@compiled
def _adjacency(vertex_count: int, triangles: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    start = np.zeros(vertex_count + 1, np.int32)
    for vertex in triangles.flat:
        start[vertex + 1] += 1
    for vertex in range(vertex_count):
        start[vertex + 1] += start[vertex]
    star, free = np.empty(triangles.size, np.int32), start.copy()
    for triangle, corner in np.ndindex(triangles.shape):
        star[free[triangles[triangle, corner]]] = triangle
        free[triangles[triangle, corner]] += 1

    across = np.full(triangles.shape, -1, np.int32)
    for triangle, corner in np.ndindex(triangles.shape):
        a, b = triangles[triangle, (corner + 1) % 3], triangles[triangle, (corner + 2) % 3]
        if start[a + 1] - start[a] > start[b + 1] - start[b]:  # the hub of a large fan would be slow to search
            a, b = b, a
        for place in range(start[a], start[a + 1]):
            other = star[place]
            if other != triangle and (triangles[other, 0] == b or triangles[other, 1] == b or triangles[other, 2] == b):
                across[triangle, corner] = other
                break
    return start, star, across
