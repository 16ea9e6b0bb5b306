"""Vectors as tuples, which compiled loops handle without allocating."""

import numpy as np

from .compiled import compiled

Vector = tuple[float, float, float]


@compiled
def at(points: np.ndarray, index: int) -> Vector:
    """One row of `points` as a vector."""
    return points[index, 0], points[index, 1], points[index, 2]


@compiled
def minus(a: Vector, b: Vector) -> Vector:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@compiled
def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@compiled
def apart(a: Vector, b: Vector) -> float:
    """The distance between two points."""
    return np.sqrt(dot(minus(a, b), minus(a, b)))


@compiled
def advance(start: Vector, step: Vector, times: float) -> Vector:
    """The point `start + times * step`."""
    return start[0] + times * step[0], start[1] + times * step[1], start[2] + times * step[2]


@compiled
def closest_on_triangle(point: Vector, a: Vector, b: Vector, c: Vector) -> Vector:
    ab, ac, ap = minus(b, a), minus(c, a), minus(point, a)
    area = dot(ab, ab) * dot(ac, ac) - dot(ab, ac) ** 2
    u = (dot(ac, ac) * dot(ap, ab) - dot(ab, ac) * dot(ap, ac)) / area
    v = (dot(ab, ab) * dot(ap, ac) - dot(ab, ac) * dot(ap, ab)) / area
    if u >= 0 and v >= 0 and u + v <= 1:
        return advance(advance(a, ab, u), ac, v)
    best = a
    for start, end in ((a, b), (b, c), (c, a)):
        edge = minus(end, start)
        candidate = advance(start, edge, min(max(dot(minus(point, start), edge) / (dot(edge, edge) + 1e-30), 0.0), 1.0))
        if apart(point, candidate) < apart(point, best):
            best = candidate
    return best


@compiled
def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@compiled
def unit(a: Vector) -> Vector:
    length = np.sqrt(dot(a, a)) + 1e-300
    return a[0] / length, a[1] / length, a[2] / length
