"""What a landmark file says of one frame."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ..tables import read_point

MISSING = (np.nan,) * 3
BETWEEN_SPACES = np.array([-1, -1, 1])  # from LPS to RAS, and back


@dataclass(frozen=True)
class Specimen:
    points: np.ndarray  # (points, 3); NaN where missing
    names: tuple[str, ...] = ()  # empty where the file has none
    label: str = ""  # which frame it is, where the file says: SUBJECT/SEQUENCE/FRAME or a scan's name
    space: str = ""  # LPS or RAS, in 3D Slicer's files


def as_points(rows: Iterable[Iterable[object]]) -> np.ndarray:
    """Raises ValueError, in words for the user, unless each row is three numbers or missing."""
    listed = [list(row) for row in rows]
    if not listed:
        raise ValueError("it holds no points")
    points = []
    for number, row in enumerate(listed, 1):
        if len(row) != 3:
            raise ValueError("its points are 2D" if len(row) == 2 else f"point {number} has {len(row)} values, not 3")
        try:
            points.append(read_point(row))
        except ValueError as error:
            raise ValueError(f"point {number}: {error}") from error
    return np.array(points)


def as_text(point: np.ndarray, separator: str = " ") -> str:
    return separator.join(f"{value:.9g}" for value in point)
