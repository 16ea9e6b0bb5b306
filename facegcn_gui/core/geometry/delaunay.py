"""Delaunay triangulation in the plane. Qhull takes longer over one frame's points than detecting its landmarks does."""

import numpy as np

from .compiled import compiled, compiled_in_place

JITTER = 1e-4  # as a share of the points' spacing; it parts points that lie on one line or circle
FRAME = 1000 * np.array([(-1.0, -1.0), (1.0, -1.0), (0.0, 1.0)])  # a triangle round every point


def delaunay(points: np.ndarray) -> np.ndarray:
    """(triangles, 3) int32, anticlockwise, for points (points, 2). Slivers on the outline may be missing."""
    count = len(points)
    x, y = ((axis - axis.min()) for axis in points.T.astype(float))
    size, side = max(x.max(), y.max()) or 1, int(np.sqrt(count) / 2) + 1
    placed = np.column_stack([x, y]) / size + np.random.default_rng(0).random((count, 2)) * (JITTER / np.sqrt(count))
    # Points go in by coarse rounds, each of which snakes over the plane, so the next is always a few steps away.
    rows = (y * (side / size)).astype(int)
    snake = np.argsort(rows + np.where(rows % 2, 1 - x / size, x / size) / 2)
    order = np.concatenate([snake[::step] for step in (1024, 64, 8, 1)])
    triangles = _insert_all(np.concatenate([placed, FRAME]), order)
    return triangles[(triangles[:, 0] < count) & (triangles[:, 1] < count) & (triangles[:, 2] < count)]


@compiled
def _insert_all(points: np.ndarray, order: np.ndarray) -> np.ndarray:
    """Edge e runs from corner e to the next corner of its triangle, e // 3, and twins[e] runs the other way."""
    count = len(points) - 3
    corners, twins = np.empty(6 * count + 3, np.int32), np.full(6 * count + 3, -1, np.int32)
    corners[:3] = np.arange(count, count + 3)
    inserted, doubtful = np.zeros(count, np.bool_), np.empty(count + 3, np.int32)
    free, first = 3, 0
    for point in order:
        if inserted[point]:
            continue
        inserted[point], first = True, _locate(points, corners, twins, first, point)
        # The triangle becomes three. Each has the new point as its last corner, opposite its first edge.
        a, b, c = corners[first], corners[first + 1], corners[first + 2]
        second, third, beyond_bc, beyond_ca = free, free + 3, twins[first + 1], twins[first + 2]
        corners[first + 2] = point
        corners[second], corners[second + 1], corners[second + 2] = b, c, point
        corners[third], corners[third + 1], corners[third + 2] = c, a, point
        _join(twins, second, beyond_bc)
        _join(twins, third, beyond_ca)
        _join(twins, first + 1, second + 2)
        _join(twins, second + 1, third + 2)
        _join(twins, third + 1, first + 2)
        doubtful[0], doubtful[1], doubtful[2] = first, second, third
        _flip_until_delaunay(points, corners, twins, doubtful)
        free += 6
    return corners[:free].reshape(-1, 3)


@compiled_in_place
def _locate(points: np.ndarray, corners: np.ndarray, twins: np.ndarray, first: int, point: int) -> int:
    """Walk from the triangle whose first edge is given to the one that holds the point."""
    x, y = points[point, 0], points[point, 1]
    for _ in range(len(corners)):  # bounded, in case rounding leads the walk in a circle
        for turn in range(3):
            a, b = corners[first + turn], corners[first + (turn + 1) % 3]
            if (points[a, 0] - x) * (points[b, 1] - y) < (points[a, 1] - y) * (points[b, 0] - x):
                first = twins[first + turn] // 3 * 3
                break
        else:
            break
    return first


@compiled_in_place
def _flip_until_delaunay(points: np.ndarray, corners: np.ndarray, twins: np.ndarray, doubtful: np.ndarray) -> None:
    """`doubtful` is a stack, with three edges at first. Each is the first of a triangle that ends in the new point."""
    size = 3
    while size:
        size -= 1
        edge = doubtful[size]
        twin = twins[edge]
        if twin < 0:
            continue
        other = twin // 3 * 3
        after, before = other + (twin + 1) % 3, other + (twin + 2) % 3
        a, b, point, far = corners[edge], corners[edge + 1], corners[edge + 2], corners[before]
        if size + 2 > len(doubtful) or not _in_circle(points, a, b, point, far):
            continue
        beyond_a, beyond_b, beyond_point = twins[after], twins[before], twins[edge + 1]
        corners[edge + 1] = far
        corners[other], corners[other + 1], corners[other + 2] = far, b, point
        _join(twins, edge, beyond_a)
        _join(twins, other, beyond_b)
        _join(twins, other + 1, beyond_point)
        _join(twins, edge + 1, other + 2)
        doubtful[size], doubtful[size + 1] = edge, other
        size += 2


@compiled_in_place
def _join(twins: np.ndarray, edge: int, twin: int) -> None:
    twins[edge] = twin
    if twin >= 0:
        twins[twin] = edge


@compiled_in_place
def _in_circle(points: np.ndarray, a: int, b: int, c: int, other: int) -> bool:
    """Whether `other` is inside the circle through a, b and c. It is measured from c, which is never on the frame."""
    x, y = points[c, 0], points[c, 1]
    ax, ay, bx, by = points[a, 0] - x, points[a, 1] - y, points[b, 0] - x, points[b, 1] - y
    ox, oy = points[other, 0] - x, points[other, 1] - y
    return (
        (ax * ax + ay * ay) * (bx * oy - by * ox)
        + (bx * bx + by * by) * (ox * ay - oy * ax)
        + (ox * ox + oy * oy) * (ax * by - ay * bx)
    ) < 0
