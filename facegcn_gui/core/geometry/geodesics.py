"""Geodesics between points on a surface."""

import math
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numba import config

from .shortest_path import shortest_path
from .surface import Surface

MAX_DETOUR = 2.0  # times the straight distance; beyond it a path says nothing about the skin between its ends
DETOUR_ALLOWANCE_MM = 10.0
MAX_KNOWN_PATHS, MAX_SEGMENTS = 2000, 14
RAGGED_EDGE_MM = 8.0  # a path that starts at a scan's edge brushes it for about this far
MIN_FORCED_DETOUR = 1.05  # a path along a rim was forced there if it is this much longer than the straight distance
THREADS = min(config.NUMBA_NUM_THREADS, 4)  # type: ignore[attr-defined]  # a worker process has one
PATHS_PER_THREAD = 8

_threads = ThreadPoolExecutor(THREADS)


@dataclass(frozen=True)
class Geodesic:
    points: np.ndarray  # (points, 3); empty where no path joins the ends
    flag: str = ""  # why the path shouldn't be trusted, in words

    @cached_property
    def _travelled(self) -> np.ndarray:
        return np.concatenate([[0], np.linalg.norm(np.diff(self.points, axis=0), axis=1).cumsum()])

    @property
    def length_mm(self) -> float:
        return float(self._travelled[-1]) if len(self.points) else np.nan

    @cached_property
    def midpoint(self) -> np.ndarray:
        if not len(self.points):
            return np.full(3, np.nan)
        return np.array([np.interp(self.length_mm / 2, self._travelled, axis) for axis in self.points.T])

    @cached_property
    def segments(self) -> np.ndarray:
        """The path as line segments (segments, 2, 3), few enough to draw quickly."""
        count = len(self.points)
        line = self.points[np.linspace(0, count - 1, min(count, MAX_SEGMENTS + 1)).round().astype(int)]
        return np.stack([line[:-1], line[1:]], 1)


def geodesics(surface: Surface, points: np.ndarray, pairs: np.ndarray) -> list[Geodesic]:
    """The shortest surface path for each pair (pairs, 2) of `points` (points, 3). Small holes are crossed."""
    surface = surface.for_paths
    ends, triangles = surface.closest_on_main_surface(points)
    if len(surface.known_paths) > MAX_KNOWN_PATHS:
        surface.known_paths = {}
    known, keys = surface.known_paths, [both.tobytes() for both in ends[pairs]]
    wanted = {key: pair for key, pair in zip(keys, pairs.tolist(), strict=True) if key not in known}

    def find_the_rest() -> None:
        for key, (a, b) in waiting:  # the threads share it
            known[key] = _geodesic(surface, ends[a], triangles[a], ends[b], triangles[b])

    waiting = iter(wanted.items())
    surface.on_large_rim  # noqa: B018  worked out once, and not by each thread
    futures = [_threads.submit(find_the_rest) for _ in range(min(THREADS - 1, len(wanted) // PATHS_PER_THREAD))]
    find_the_rest()
    for future in futures:
        future.result()
    return [known[key] for key in keys]


def _geodesic(surface: Surface, start: np.ndarray, first: int, end: np.ndarray, last: int) -> Geodesic:
    if first < 0 or last < 0:
        return Geodesic(np.empty((0, 3)), "an end is missing")
    straight = math.dist(start, end)
    longest = MAX_DETOUR * straight + DETOUR_ALLOWANCE_MM
    points, turns = shortest_path(surface.mended, tuple(start), first, tuple(end), last, longest)
    if not len(points):
        return Geodesic(points, "a hole cuts the path")
    path = Geodesic(points)
    at_rim = surface.mended.vertices[turns[surface.on_large_rim[turns]]].tolist()
    is_forced = any(min(math.dist(one, start), math.dist(one, end)) > RAGGED_EDGE_MM for one in at_rim)
    if is_forced and path.length_mm > MIN_FORCED_DETOUR * straight:
        return Geodesic(points, "forced round a hole")
    return path
