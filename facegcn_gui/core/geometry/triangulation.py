"""Join points that lie on a surface into triangles.

Each point proposes the Delaunay triangles round it in its own tangent plane. The proposals that most corners agree on
are laid first, and none may overlap another. Then the gaps that are left are closed, the narrowest first.
"""

from typing import NamedTuple

import numpy as np

from .compiled import compiled, compiled_in_place
from .vectors import apart, at, cross, dot, minus, unit

MAX_FAN = 12  # triangles round one point
MAX_EDGE = 2.5  # as a multiple of the reach of the corner whose neighbours are nearest
FULL_TURN, WIDEST_CORNER = 4.0, 1.9  # in the units of `_bearing`
MAX_ROUNDS = 12


class _Fans(NamedTuple):
    """The triangles laid so far, as each point sees them in its tangent plane."""

    points: np.ndarray  # (points, 3)
    east: np.ndarray  # (points, 3)
    north: np.ndarray  # (points, 3)
    reach: np.ndarray  # (points,)
    sizes: np.ndarray  # (points,): how many triangles each has
    corners: np.ndarray  # (points, MAX_FAN, 2): each triangle's other corners, anticlockwise
    bearings: np.ndarray  # (points, MAX_FAN, 2): the directions of those corners


def triangulate(points: np.ndarray, normals: np.ndarray, neighbours: np.ndarray, reach: np.ndarray) -> np.ndarray:
    """(triangles, 3) int32, wound either way. No edge has more than two triangles.

    Each row of `neighbours` starts with the point itself, and goes from near to far. `reach` is the distance to the
    last of them, or 0 for a point that is to be left out.
    """
    count, (east, north) = len(points), _tangents(normals)
    fans = _Fans(
        points,
        east,
        north,
        reach,
        np.zeros(count, np.int32),
        np.empty((count, MAX_FAN, 2), np.int32),
        np.empty((count, MAX_FAN, 2)),
    )
    proposed, votes = _count_votes(*_propose(points, normals, neighbours))
    laid = [_lay(fans, proposed[votes == 3], True)]
    laid += [_lay(fans, _shortest_first(points, proposed[votes == agreed]), True) for agreed in (2, 1)]
    rim = np.arange(count)
    # Across a sharp crease the corners' tangent planes disagree, so the last gaps are judged by one corner alone.
    for strict in (True, False):
        for _ in range(MAX_ROUNDS):
            gaps, rim = _gaps(fans, rim)
            laid.append(_lay(fans, _shortest_first(points, gaps), strict))
            if not len(laid[-1]):
                break
    return np.concatenate(laid)


def _shortest_first(points: np.ndarray, triangles: np.ndarray) -> np.ndarray:
    """Sorted by the edge that lies opposite the corner that proposed each."""
    return triangles[
        np.argsort(np.linalg.norm(points[triangles[:, 1]] - points[triangles[:, 2]], axis=1), kind="stable")
    ]


@compiled
def _tangents(normals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    east, north = np.empty_like(normals), np.empty_like(normals)
    for point in range(len(normals)):
        normal = at(normals, point)
        across = unit(cross(normal, (1.0, 0.0, 0.0) if abs(normal[0]) < 0.7 else (0.0, 1.0, 0.0)))
        east[point], north[point] = across, cross(normal, across)
    return east, north


@compiled
def _propose(points: np.ndarray, normals: np.ndarray, neighbours: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each point's ring of Delaunay neighbours, as pairs (points, MAX_FAN, 2), and how many pairs it has."""
    count, size = neighbours.shape
    pairs, sizes = np.empty((count, MAX_FAN, 2), np.int32), np.zeros(count, np.int32)
    steps = np.empty((size, 3))
    for point in range(count):
        nearest, shortest = 1, np.inf
        for column in range(1, size):
            step = minus(at(points, neighbours[point, column]), at(points, point))
            steps[column, 0], steps[column, 1], steps[column, 2] = step
            if dot(step, step) < shortest:
                nearest, shortest = column, dot(step, step)
        for way in (1.0, -1.0):  # a point on the rim goes round each way until its neighbours end
            column = nearest
            while sizes[point] < MAX_FAN:
                last, column = column, _next_round(steps, column, at(normals, point), way)
                if column:
                    pairs[point, sizes[point], 0] = neighbours[point, last]
                    pairs[point, sizes[point], 1] = neighbours[point, column]
                    sizes[point] += 1
                if column == 0 or column == nearest:
                    break
            if column:
                break
    return pairs, sizes


@compiled_in_place
def _next_round(steps: np.ndarray, last: int, normal: tuple[float, float, float], way: float) -> int:
    """The neighbour on one side of an edge from which that edge looks widest, or 0 where there is none."""
    edge = at(steps, last)
    side = cross(normal, edge)
    best, least = 0, 1.0
    for column in range(1, len(steps)):
        step = at(steps, column)
        if column != last and way * dot(step, side) > 0.02 * dot(edge, edge):
            other = minus(step, edge)
            inner = dot(step, other)
            cosine = inner * abs(inner) / (dot(step, step) * dot(other, other))  # squared, with its sign
            if cosine < least:
                best, least = column, cosine
    return best


@compiled
def _count_votes(pairs: np.ndarray, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each proposed triangle once, and how many of its corners proposed it."""
    triangles, votes = np.empty((sizes.sum(), 3), np.int32), np.empty(sizes.sum(), np.int8)
    count = 0
    for point in range(len(sizes)):
        for place in range(sizes[point]):
            a, b = pairs[point, place, 0], pairs[point, place, 1]
            by_a, by_b = _has_pair(pairs, sizes, a, point, b), _has_pair(pairs, sizes, b, point, a)
            if not ((by_a and a < point) or (by_b and b < point)):
                triangles[count, 0], triangles[count, 1], triangles[count, 2] = point, a, b
                votes[count] = 1 + by_a + by_b
                count += 1
    return triangles[:count], votes[:count]


@compiled_in_place
def _has_pair(pairs: np.ndarray, sizes: np.ndarray, point: int, a: int, b: int) -> bool:
    for place in range(sizes[point]):
        first, second = pairs[point, place, 0], pairs[point, place, 1]
        if (first == a and second == b) or (first == b and second == a):
            return True
    return False


@compiled_in_place
def _bearing(fans: _Fans, point: int, other: int) -> float:
    """A number from 0 to 4 that grows with the angle at which one point sees another, and is quicker to find."""
    step = minus(at(fans.points, other), at(fans.points, point))
    x, y = dot(step, at(fans.east, point)), dot(step, at(fans.north, point))
    slope = x / (abs(x) + abs(y) + 1e-300)
    return 1 - slope if y >= 0 else 3 + slope


@compiled_in_place
def _turn(start: float, end: float) -> float:
    return end - start if end >= start else end - start + FULL_TURN


@compiled_in_place
def _add_to_fan(fans: _Fans, point: int, a: int, b: int) -> bool:
    """Write a triangle in the fan's next free place, without counting it. Returns whether it overlaps no other."""
    start, end, size = _bearing(fans, point, a), _bearing(fans, point, b), fans.sizes[point]
    if _turn(start, end) > FULL_TURN / 2:
        a, b, start, end = b, a, end, start
    fans.corners[point, size, 0], fans.corners[point, size, 1] = a, b
    fans.bearings[point, size, 0], fans.bearings[point, size, 1] = start, end
    for place in range(size):
        its_start, its_end = fans.bearings[point, place, 0], fans.bearings[point, place, 1]
        if _turn(start, its_start) < _turn(start, end) or _turn(its_start, start) < _turn(its_start, its_end):
            return False
    return True


@compiled_in_place
def _triangles_on_edge(fans: _Fans, point: int, other: int) -> int:
    count = 0
    for place in range(fans.sizes[point]):
        count += (fans.corners[point, place, 0] == other) | (fans.corners[point, place, 1] == other)
    return count


@compiled_in_place
def _fits(fans: _Fans, point: int, a: int, b: int, strict: bool) -> bool:
    if fans.sizes[point] == MAX_FAN or _triangles_on_edge(fans, point, a) > 1:
        return False
    longest = MAX_EDGE * min(fans.reach[point], fans.reach[a], fans.reach[b])
    if apart(at(fans.points, point), at(fans.points, a)) >= longest:
        return False
    return _add_to_fan(fans, point, a, b) or not strict


@compiled
def _lay(fans: _Fans, triangles: np.ndarray, strict: bool) -> np.ndarray:
    """Lay each triangle that fits, in order, and return those. Unless `strict`, only its first corner must be clear."""
    laid = np.zeros(len(triangles), np.bool_)
    for row in range(len(triangles)):
        a, b, c = triangles[row, 0], triangles[row, 1], triangles[row, 2]
        if _fits(fans, a, b, c, True) and _fits(fans, b, c, a, strict) and _fits(fans, c, a, b, strict):
            laid[row] = not _has_pair(fans.corners, fans.sizes, a, b, c)
            for corner in (a, b, c):
                fans.sizes[corner] += laid[row]
    return triangles[laid]


@compiled
def _gaps(fans: _Fans, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The triangles that would close a gap in the fan of one of the points, and the points that are on a rim."""
    triangles, count = np.empty((len(points) * MAX_FAN // 2, 3), np.int32), 0
    on_rim = np.zeros(len(points), np.bool_)
    for row, point in enumerate(points):
        for place in range(fans.sizes[point]):
            a = fans.corners[point, place, 1]
            if _triangles_on_edge(fans, point, a) > 1:
                continue
            on_rim[row], b, narrowest = True, a, WIDEST_CORNER
            for other in range(fans.sizes[point]):
                turn = _turn(fans.bearings[point, place, 1], fans.bearings[point, other, 0])
                if turn < narrowest:
                    b, narrowest = fans.corners[point, other, 0], turn
            if b != a and count < len(triangles):
                triangles[count, 0], triangles[count, 1], triangles[count, 2] = point, a, b
                count += 1
    return triangles[:count], points[on_rim]
