"""Turn a point cloud into a surface, whatever its shape, orientation and unit."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import scipy

from .compiled import compiled
from .mesh import Mesh
from .range_images import single_view_triangles
from .triangulation import triangulate
from .vectors import Vector, advance, at, cross, dot, minus, unit
from .winding import turn_outwards, wind_outwards

NEIGHBOURS = 16  # the point itself is one of them
MAX_POINTS = 1_000_000  # more are merged until they are fewer
MAX_ROUGHNESS = 0.3  # the median of a cloud that is a sheet; above it, noise is deeper than the points are apart
STRAY_ROUGHNESS, STRAY_REACH = 0.3, 4  # a stray point is this rough, and this many times as lonely as the median
MAX_DISTANCE = 50  # from the cloud's middle, as a multiple of the distance that holds nine points in ten
SAMPLES = 1000


class Planes(NamedTuple):
    """The plane that fits each point's neighbours."""

    normals: np.ndarray  # (points, 3), with either sign
    feet: np.ndarray  # (points, 3): each point moved onto its plane
    roughness: np.ndarray  # (points,): the neighbours' spread off the plane, as a share of their spread along it


def surface_points(points: np.ndarray, colours: np.ndarray | None = None) -> Mesh:
    """A mesh whose vertices are the points (points, 3), without those that are repeated, stray or missing.

    Points keep their places and their order, unless they must be merged because they are too many or too noisy.
    """
    points = np.ascontiguousarray(points, np.float32)
    kept = _present(points)
    kept = kept[_distinct(points[kept])]
    cloud = Mesh(points[kept], np.empty((0, 3), np.int32), None if colours is None else colours[kept])
    if len(kept) < NEIGHBOURS:
        return cloud
    triangles = single_view_triangles(cloud.vertices)
    if triangles is None:  # it may be a single view that has since been turned
        triangles = single_view_triangles((cloud.vertices - cloud.vertices.mean(0)) @ _scanner_axes(cloud.vertices).T)
    if triangles is None:
        return _surface_any_shape(cloud).without_loose_vertices()
    return replace(cloud, triangles=turn_outwards(cloud.vertices, triangles)).without_loose_vertices()


def _scanner_axes(points: np.ndarray) -> np.ndarray:
    """A rotation whose last row is the direction from which the points would look most evenly spread."""
    tree = _search_tree(points)
    distances, neighbours = tree.query(tree.data[:: tree.n // SAMPLES + 1], NEIGHBOURS)
    normals = np.nan_to_num(_fit_planes(tree.data, neighbours)[0])
    # Every point stands for one pixel, so the areas that they stand for all look the same size from the scanner.
    areas = normals * (distances**2).mean(1, keepdims=True)
    direction = np.linalg.eigh(normals.T @ normals)[1][:, -1]
    areas *= np.sign(areas @ direction)[:, None]
    for _ in range(5):
        sizes = areas @ direction
        usual = abs(sizes - np.median(sizes)) <= np.median(sizes) / 3  # points at rims and jumps stand for more
        direction = np.linalg.lstsq(areas[usual], np.ones(usual.sum()), rcond=None)[0]
    return np.linalg.svd(direction[None])[2][::-1]


def _search_tree(points: np.ndarray) -> "scipy.spatial.KDTree":
    return scipy.spatial.KDTree(points, balanced_tree=False, compact_nodes=False)


def _surface_any_shape(cloud: Mesh) -> Mesh:
    cloud, tree = _thinned(cloud)
    if len(cloud.vertices) < NEIGHBOURS:
        return cloud
    order = tree.indices.astype(np.int32)  # neighbours are then close in memory too, which is faster
    tree = _search_tree(cloud.vertices[order])
    distances, neighbours = tree.query(tree.data, NEIGHBOURS)
    planes, reach = Planes(*_fit_planes(tree.data, neighbours)), distances[:, -1].copy()
    reach[(planes.roughness > STRAY_ROUGHNESS) & (reach > STRAY_REACH * np.median(reach))] = 0
    # Neighbours are joined as they lie on the smoothed surface, where noise can't fold a triangle over.
    triangles = triangulate(planes.feet, planes.normals, neighbours, reach)
    return replace(cloud, triangles=order[wind_outwards(planes.feet, triangles)])


def _present(points: np.ndarray) -> np.ndarray:
    """The numbers of the points that aren't missing, which scanners write as NaN, as zeros or as a huge number."""
    sizes = abs(points) @ np.ones(3, np.float32)
    present = np.flatnonzero(np.isfinite(sizes) & (sizes > 0))
    if not len(present):
        return present
    every = len(present) // SAMPLES + 1
    distances = abs(points[present] - np.median(points[present[::every]], axis=0)) @ np.ones(3, np.float32)
    return present[distances <= MAX_DISTANCE * np.percentile(distances[::every], 90)]


def _distinct(points: np.ndarray) -> np.ndarray:
    """The numbers of the points that repeat no earlier one."""
    bits = (points + 0).view(np.uint32).astype(np.uint64)  # adding 0 turns -0 into 0
    hashes = (bits[:, 0] << 32 | bits[:, 1]) + bits[:, 2] * np.uint64(0x9E3779B97F4A7C15)
    return np.sort(np.unique(hashes, return_index=True)[1])


def _thinned(cloud: Mesh) -> tuple[Mesh, "scipy.spatial.KDTree"]:
    """The cloud averaged over ever larger cubes until it is a sheet of few enough points, and its search tree."""
    thinned, cell = cloud, 0.0
    while True:
        tree = _search_tree(thinned.vertices)
        if tree.n < SAMPLES:
            return thinned, tree
        distances, neighbours = tree.query(tree.data[:: tree.n // SAMPLES], NEIGHBOURS)
        if tree.n <= MAX_POINTS and np.median(_fit_planes(tree.data, neighbours)[2]) <= MAX_ROUGHNESS:
            return thinned, tree
        cell = max(1.3 * cell, np.median(distances[:, -1]) / 2 * max(1, np.sqrt(tree.n / MAX_POINTS)))
        thinned = cloud.coarsened(cell)


@compiled
def _fit_planes(points: np.ndarray, neighbours: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    count, size = neighbours.shape
    normals, feet, roughness = np.empty((count, 3)), np.empty((count, 3)), np.empty(count)
    for row in range(count):
        point = at(points, neighbours[row, 0])
        mean = x = y = z = (0.0, 0.0, 0.0)  # x, y and z are the rows of the covariance
        for column in range(size):
            step = minus(at(points, neighbours[row, column]), point)
            mean = advance(mean, step, 1 / size)
            x, y, z = advance(x, step, step[0]), advance(y, step, step[1]), advance(z, step, step[2])
        x, y, z = (
            advance(x, mean, -size * mean[0]),
            advance(y, mean, -size * mean[1]),
            advance(z, mean, -size * mean[2]),
        )
        normal, share = _least_spread(x, y, z)
        normals[row], feet[row] = normal, advance(point, normal, dot(mean, normal))
        roughness[row] = np.sqrt(2 * share / (1 - share))
    return normals, feet, roughness


@compiled
def _least_spread(x: Vector, y: Vector, z: Vector) -> tuple[Vector, float]:
    """A covariance's last eigenvector and its share of the variance. This closed form is ten times LAPACK's speed."""
    mean = (x[0] + y[1] + z[2]) / 3
    a, b, c = (x[0] - mean, x[1], x[2]), (y[0], y[1] - mean, y[2]), (z[0], z[1], z[2] - mean)
    spread = np.sqrt((dot(a, a) + dot(b, b) + dot(c, c)) / 6)
    cosine = min(max(dot(a, cross(b, c)) / (2 * spread**3 + 1e-300), -1.0), 1.0)
    least = mean + 2 * spread * np.cos((np.arccos(cosine) + 2 * np.pi) / 3)
    a, b, c = (x[0] - least, x[1], x[2]), (y[0], y[1] - least, y[2]), (z[0], z[1], z[2] - least)
    normal = cross(a, b)
    for other in (cross(b, c), cross(c, a)):
        if dot(other, other) > dot(normal, normal):
            normal = other
    return unit(normal), max(least, 0.0) / (3 * mean)
