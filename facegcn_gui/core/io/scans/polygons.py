"""Cut polygons and strips into triangles."""

import numpy as np

from .limits import check_size


def fan_corners(starts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """(triangles, 3) positions in a flat list of polygon corners, given where each polygon starts and its size."""
    counts = np.maximum(sizes - 2, 0)
    check_size(0, counts.sum())
    first = np.repeat(starts, counts)
    turn = np.arange(len(first)) - np.repeat(np.cumsum(counts) - counts, counts)
    return np.column_stack([first, first + turn + 1, first + turn + 2])


def for_each_triangle(values: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Each polygon's value, repeated for each of the triangles that `fan_corners` cuts it into."""
    return np.repeat(values, np.maximum(sizes - 2, 0), axis=0)


def runs_between(indices: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The starts and sizes of the polygons or strips in a list where -1 ends each."""
    ends = np.append(np.flatnonzero(indices == -1), len(indices))
    starts = np.append(0, ends[:-1] + 1)
    return starts, ends - starts


def strip_triangles(indices: np.ndarray, starts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """(triangles, 3) from triangle strips, without the empty triangles that join one strip to the next."""
    first, second, third = fan_corners(starts, sizes).T
    odd = (second - first + 1) % 2  # every other triangle is turned over, so that all face one way
    a, b, c = indices[second - 1 + odd], indices[second - odd], indices[third]
    return np.column_stack([a, b, c])[(a != b) & (b != c) & (a != c)]
