"""The shortest path across triangles between two surface points.

Straight lines are followed through unfolded triangles as windows on edges (Chen and Han's method, with Xin and
Wang's filter), and may turn at vertices. An A* order keeps the search near the answer.
"""

from typing import NamedTuple

import numpy as np

from .compiled import compiled
from .topology import Topology
from .vectors import Vector, advance, apart, at, dot, minus

NOT_FOUND = -2
SLACK = 0.16  # a window must beat the way round a vertex by this share of its edge
FULL_SLACK_MM = 120.0  # a shorter search costs little, and gets less slack
MIN_GAIN = 0.002  # a way to a vertex must be shorter by this share, or all beyond it is searched again for nothing
BUCKETS = 4096  # of the queue, up to the longest path; steps within one are taken in any order
HEURISTIC_WEIGHT = 1.025  # weight of the distance still to go; above 1 it narrows the search and costs a little length


class Step(NamedTuple):
    """A turn at vertex `a` (then `b` is -1), or a window into `triangle` through the edge from `a` to `b`.

    A window is laid flat with `a` at the origin and `b` on the x axis. It spans `low` to `high`, and its lines
    come from the point (x, y) below the axis, which is `travelled` from the start.
    """

    parent: int
    triangle: int
    a: int
    b: int
    low: float
    high: float
    x: float
    y: float
    travelled: float


@compiled
def _length(x: float, y: float) -> float:
    return np.sqrt(x * x + y * y)


@compiled
def _flatten(point: Vector, a: Vector, b: Vector) -> tuple[float, float]:
    """How far `point` is along the line from `a` to `b`, and how far from it."""
    offset = minus(point, a)
    along = dot(offset, minus(b, a)) / apart(a, b)
    return along, np.sqrt(max(dot(offset, offset) - along * along, 1e-18))


@compiled
def _crossing(step: Step, x: float, y: float) -> float:
    """Where the line from a window's source to (x, y) crosses its edge."""
    return step.x + (x - step.x) * -step.y / (y - step.y)


@compiled
def _through(step: Step, x: float, y: float) -> float:
    """Length of the shortest way from the start through a window to (x, y)."""
    crossing = min(max(_crossing(step, x, y), step.low), step.high)
    return step.travelled + _length(crossing - step.x, step.y) + _length(x - crossing, y)


@compiled
def _is_beaten(step: Step, edge: float, to_a: float, to_b: float, slack_share: float) -> bool:
    """Whether a known way to one end of the edge is shorter for the whole window."""
    slack = slack_share * SLACK * edge
    return (
        step.travelled + _length(step.high - step.x, step.y) > to_a + step.high - slack
        or step.travelled + _length(step.low - step.x, step.y) > to_b + edge - step.low - slack
    )


@compiled
def _trace(
    vertices: np.ndarray, steps: list[Step], last: int, start: Vector, end: Vector
) -> tuple[np.ndarray, np.ndarray]:
    points, turns = [end], [0 for _ in range(0)]
    while last >= 0:
        step = steps[last]
        a = at(vertices, step.a)
        if step.b < 0:
            points.append(a)
            turns.append(step.a)
        else:
            b = at(vertices, step.b)
            x, y = _flatten(points[-1], a, b)
            points.append(advance(a, minus(b, a), min(max(_crossing(step, x, y), step.low), step.high) / apart(a, b)))
        last = step.parent
    points.append(start)
    path = np.empty((len(points), 3))
    for index, point in enumerate(points):
        path[-1 - index, 0], path[-1 - index, 1], path[-1 - index, 2] = point
    return path, np.array(turns)


@compiled
def shortest_path(
    topology: Topology, start: Vector, first: int, end: Vector, last: int, longest: float
) -> tuple[np.ndarray, np.ndarray]:
    """The path (points, 3) from `start` in triangle `first` to `end` in `last`, and the vertices that it turns at.

    Both are empty if no path is shorter than `longest`.
    """
    steps, final, _ = _search(topology, start, first, end, last, longest)
    if final == NOT_FOUND:
        return np.empty((0, 3)), np.empty(0, np.int64)
    return _trace(topology.vertices, steps, final, start, end)


@compiled
def distances_from(topology: Topology, start: Vector, first: int, furthest: float) -> np.ndarray:
    """Each vertex's distance from `start` in triangle `first`; may be infinite beyond `furthest`."""
    # A search for a way back to the start that never arrives spreads evenly in all directions.
    return _search(topology, start, first, start, -1, (1 + HEURISTIC_WEIGHT) * furthest)[2]


@compiled
def _search(
    topology: Topology, start: Vector, first: int, end: Vector, last: int, longest: float
) -> tuple[list[Step], int, np.ndarray]:
    """Returns every step taken, the index of the one that ends the best path, and the distance to each vertex."""
    vertices, triangles, star_start, star, across = topology
    reached, slack_share = np.full(len(vertices), np.inf), min(longest / FULL_SLACK_MM, 1.0)
    steps = [Step(0, 0, 0, 0, 0.0, 0.0, 0.0, 0.0, 0.0) for _ in range(0)]
    # A chain of steps for each range of estimates is quicker than a heap.
    newest, chained, lowest = np.full(BUCKETS + 1, -1, np.int32), [0 for _ in range(0)], np.zeros(1, np.int64)

    def queue(step: Step, estimate: float) -> None:
        if estimate < longest:
            bucket = int(estimate / longest * BUCKETS)
            chained.append(newest[bucket])
            newest[bucket], lowest[0] = len(steps), min(lowest[0], bucket)
            steps.append(step)

    def reach(parent: int, vertex: int, travelled: float) -> None:
        if travelled < (1 - MIN_GAIN) * reached[vertex]:
            reached[vertex] = travelled
            turn = Step(parent, -1, vertex, -1, 0.0, 0.0, 0.0, 0.0, travelled)
            queue(turn, travelled + HEURISTIC_WEIGHT * apart(at(vertices, vertex), end))

    def enter(step: Step, edge: float) -> None:
        if (
            step.triangle >= 0
            and step.high > step.low
            and not _is_beaten(step, edge, reached[step.a], reached[step.b], slack_share)
        ):
            x, y = _flatten(end, at(vertices, step.a), at(vertices, step.b))
            rest = _length(x - min(max(x, step.low), step.high), y)
            queue(step, _through(step, x, y) + (HEURISTIC_WEIGHT - 1) * rest)

    def radiate(parent: int, source: Vector, travelled: float, triangle: int, corner: int) -> None:
        a, b = triangles[triangle, (corner + 1) % 3] + 0, triangles[triangle, (corner + 2) % 3] + 0
        near, far = at(vertices, a), at(vertices, b)
        reach(parent, a, travelled + apart(source, near))
        reach(parent, b, travelled + apart(source, far))
        x, y = _flatten(source, near, far)
        edge = apart(near, far)
        enter(Step(parent, across[triangle, corner] + 0, a, b, 0.0, edge, x, -y, travelled), edge)

    best, final = longest, NOT_FOUND
    if first == last:
        best, final = 0.0, -1
    for corner in range(3):
        radiate(-1, start, 0.0, first, corner)

    while lowest[0] < best / longest * BUCKETS:
        index = newest[lowest[0]] + 0
        if index < 0:
            lowest[0] += 1
            continue
        newest[lowest[0]] = chained[index]
        step = steps[index]
        a = at(vertices, step.a)
        if step.b < 0:
            if step.travelled > reached[step.a]:
                continue
            for place in range(star_start[step.a], star_start[step.a + 1]):
                triangle = star[place]
                if triangle == last and step.travelled + apart(a, end) < best:
                    best, final = step.travelled + apart(a, end), index
                for corner in range(3):
                    if triangles[triangle, corner] == step.a:
                        radiate(index, a, step.travelled, triangle, corner)
            continue

        b = at(vertices, step.b)
        edge = apart(a, b)
        if step.triangle == last:
            x, y = _flatten(end, a, b)
            if _through(step, x, y) < best:
                best, final = _through(step, x, y), index
        if _is_beaten(step, edge, reached[step.a], reached[step.b], slack_share):
            continue
        apex = beyond_a = beyond_b = -1
        for corner in range(3):
            if triangles[step.triangle, corner] == step.a:
                beyond_b = across[step.triangle, corner]
            elif triangles[step.triangle, corner] == step.b:
                beyond_a = across[step.triangle, corner]
            else:
                apex = triangles[step.triangle, corner]
        apex_x, apex_y = _flatten(at(vertices, apex), a, b)
        reach(index, apex, _through(step, apex_x, apex_y))

        # The apex splits the window between the two far edges. The second is the first seen in a mirror.
        for corner, other, beyond, low, high, x, tip in (
            (step.a, step.b, beyond_a, step.low, step.high, step.x, apex_x),
            (step.b, step.a, beyond_b, edge - step.high, edge - step.low, edge - step.x, edge - apex_x),
        ):
            split = x + (tip - x) * -step.y / (apex_y - step.y)
            if low >= split:
                continue
            side = _length(tip, apex_y)
            cos, sin = tip / side, apex_y / side
            new_low = low * -step.y / (cos * -step.y - sin * (low - x))
            new_high = side if high >= split else high * -step.y / (cos * -step.y - sin * (high - x))
            new_x, new_y = x * cos + step.y * sin, min(step.y * cos - x * sin, -1e-9)
            round_other = reached[other] + _length(new_low * cos - edge, new_low * sin)
            if step.travelled + _length(new_low - new_x, new_y) < round_other:
                enter(Step(index, beyond, corner, apex, new_low, new_high, new_x, new_y, step.travelled), side)

    return steps, final, reached
