"""Make a surface's triangles agree on which side is the outside."""

import numpy as np

from .compiled import compiled
from .topology import connect
from .vectors import Vector, advance, at, cross, dot, minus, unit

SAMPLES = 5000
FLAT_COSINES = (0.9, 0.5, -1.0)  # the choice spreads over flat edges first, because a fold may be a wrong triangle


def wind_outwards(points: np.ndarray, triangles: np.ndarray) -> np.ndarray:
    """The triangles, turned so that neighbours agree and each piece faces away from its own middle."""
    if not len(triangles):
        return triangles
    topology = connect(points, triangles)
    return _flipped(topology.triangles, _flips(topology.vertices, topology.triangles, topology.across))


def turn_outwards(points: np.ndarray, triangles: np.ndarray) -> np.ndarray:
    """Triangles that already agree with each other, all turned over if most face the surface's middle."""
    some = np.ascontiguousarray(triangles[:: len(triangles) // SAMPLES + 1])
    return np.ascontiguousarray(triangles[:, ::-1]) if _faces_inwards(points.astype(float), some) else triangles


@compiled
def _normal(points: np.ndarray, triangles: np.ndarray, row: int) -> Vector:
    first = at(points, triangles[row, 0])
    return unit(cross(minus(at(points, triangles[row, 1]), first), minus(at(points, triangles[row, 2]), first)))


@compiled
def _flips(points: np.ndarray, triangles: np.ndarray, across: np.ndarray) -> np.ndarray:
    count = len(triangles)
    normals = np.empty((count, 3))
    for triangle in range(count):
        normals[triangle, 0], normals[triangle, 1], normals[triangle, 2] = _normal(points, triangles, triangle)
    signs, order, done = np.zeros(count, np.int8), np.empty(count, np.int32), 0
    for seed in range(count):
        if signs[seed]:
            continue
        first, signs[seed], order[done] = done, 1, seed
        done += 1
        heads = np.full(len(FLAT_COSINES), first)  # how far through the piece each kind of edge has been followed
        level = 0
        while level < len(heads):
            if heads[level] == done:
                level += 1
                continue
            triangle, before = order[heads[level]], done
            heads[level] += 1
            for corner in range(3):
                other = across[triangle, corner]
                if other < 0 or signs[other]:
                    continue
                start, end = triangles[triangle, (corner + 1) % 3], triangles[triangle, (corner + 2) % 3]
                agrees = -1
                for place in range(3):
                    if triangles[other, place] == end and triangles[other, (place + 1) % 3] == start:
                        agrees = 1
                if agrees * dot(at(normals, triangle), at(normals, other)) >= FLAT_COSINES[level]:
                    signs[other], order[done] = agrees * signs[triangle], other
                    done += 1
            if done > before:
                level = 0
        piece = order[first:done]
        if _faces_inwards(points, _flipped(triangles[piece], signs[piece] < 0)):
            signs[piece] *= -1
    return signs < 0


@compiled
def _flipped(triangles: np.ndarray, flips: np.ndarray) -> np.ndarray:
    turned = triangles.copy()
    for row in np.flatnonzero(flips):
        turned[row, 0], turned[row, 2] = triangles[row, 2], triangles[row, 0]
    return turned


@compiled
def _faces_inwards(points: np.ndarray, triangles: np.ndarray) -> bool:
    middle, outwards = (0.0, 0.0, 0.0), 0.0
    for row in range(len(triangles)):
        middle = advance(middle, at(points, triangles[row, 0]), 1 / len(triangles))
    for row in range(len(triangles)):
        outwards += dot(_normal(points, triangles, row), minus(at(points, triangles[row, 0]), middle))
    return outwards < 0
