"""Which triangles touch, and the mending that a scanner's mesh needs before paths can cross it."""

from typing import NamedTuple

import numpy as np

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
    _, alike, counts = np.unique(vertices[rim, 0] + vertices[rim, 1], return_inverse=True, return_counts=True)
    rim = rim[counts[alike] > 1]  # Sorting whole rows is slow, so only the vertices that may be repeated go on.
    _, first, group = np.unique(vertices[rim], axis=0, return_index=True, return_inverse=True)
    if len(first) == len(rim):
        return topology
    welded = np.arange(len(vertices), dtype=np.int32)
    welded[rim] = rim[first[group]]
    return _topology(vertices, welded[triangles])


def rim_edges(topology: Topology) -> np.ndarray:
    """Return (edges, 2) vertex pairs on the outline and round the holes."""
    triangle, corner = np.divmod(np.flatnonzero(topology.across < 0), 3)
    return topology.triangles[triangle[:, None], (corner[:, None] + [1, 2]) % 3]


def rim_vertices(topology: Topology) -> np.ndarray:
    """Mark the vertices that are on the outline or round a hole."""
    on_rim = np.zeros(len(topology.vertices), bool)
    on_rim[rim_edges(topology)] = True
    return on_rim


def piece_sizes(topology: Topology) -> np.ndarray:
    """Return for each vertex the number of vertices in its connected piece."""
    pieces = piece_numbers(len(topology.vertices), topology.triangles)
    return np.bincount(pieces)[pieces]


def fill_holes(topology: Topology, widest: float) -> Topology:
    """Cap each hole up to `widest` across with a fan. Existing triangles keep their numbers."""
    edges = rim_edges(topology)
    if not len(edges):
        return topology
    rim, ends = np.unique(edges, return_inverse=True)
    ends = ends.reshape(-1, 2)
    hole = np.unique(piece_numbers(len(rim), ends.astype(np.int32)), return_inverse=True)[1]
    points = topology.vertices[rim]
    centres = np.stack([np.bincount(hole, axis) for axis in points.T], 1) / np.bincount(hole)[:, None]
    radius = np.zeros(len(centres))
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
def piece_numbers(count: int, groups: np.ndarray) -> np.ndarray:
    """Return the lowest vertex that each is joined to by rows of `groups`. scipy is slower."""
    leaders = np.arange(count)
    for row in range(len(groups)):
        for column in range(1, groups.shape[1]):
            a, b = groups[row, 0] + 0, groups[row, column] + 0
            while leaders[a] != leaders[b]:  # Rem's union
                if leaders[a] < leaders[b]:
                    a, b = b, a
                leaders[a], a = leaders[b], leaders[a]
    for vertex in range(count):
        leaders[vertex] = leaders[leaders[vertex]]
    return leaders


@compiled
def _adjacency(vertex_count: int, triangles: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    start = np.zeros(vertex_count + 1, np.int32)
    corners = triangles.ravel()
    for vertex in corners:
        start[vertex + 1] += 1
    for vertex in range(vertex_count):
        start[vertex + 1] += start[vertex]
    star, free = np.empty(triangles.size, np.int32), start.copy()
    for place, vertex in enumerate(corners):
        star[free[vertex]] = place // 3
        free[vertex] += 1
    across = np.full(triangles.shape, -1, np.int32)
    # Each edge is met at its lower end, and remembered by its upper one until its other triangle comes.
    met_at, met_as = np.full(vertex_count, -1, np.int32), np.empty(vertex_count, np.int32)
    for vertex in range(vertex_count):
        for place in range(start[vertex], start[vertex + 1]):
            triangle = star[place]
            own = (triangles[triangle, 1] == vertex) + 2 * (triangles[triangle, 2] == vertex)
            for upper, opposite in (((own + 1) % 3, (own + 2) % 3), ((own + 2) % 3, (own + 1) % 3)):
                end = triangles[triangle, upper]
                if met_at[end] == vertex:
                    other, its_opposite = divmod(met_as[end], 4)
                    across[triangle, opposite], across[other, its_opposite] = other, triangle
                elif end > vertex:
                    met_at[end], met_as[end] = vertex, 4 * triangle + opposite
    return start, star, across
