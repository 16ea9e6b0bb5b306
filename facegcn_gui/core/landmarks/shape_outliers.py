"""Find what is odd in any scheme's points, by how they lie on the project's other scans."""

from dataclasses import dataclass

import numpy as np

from ..geometry.alignment import fit_similarity
from .peers import MIN_PEOPLE

MIN_LIMIT_MM = 5.0  # A point that is nearer than this to its usual place is never flagged.
LIMIT_IN_SPREADS = 3.0  # The limit is also this many times the point's median distance from its usual place.
LIMIT_ALONE_MM = 10.0  # It is this where too few people have the point to say what is usual.
MIN_SCANS_FOR_SHAPE, MIN_POINTS_FOR_SHAPE = 10, 5
FENCE = 3.0  # A shape is an outlier this many interquartile ranges above the upper quartile,
MIN_SHAPE_RATIO = 2.0  # if that is also this many times the median distance from the average shape.
MIN_SWAP_MM, SWAP_SHARE = 3.0, 0.5
ALIKE_MM = 0.2


@dataclass(frozen=True)
class UsualShape:
    """What is usual for a scheme in one project. Lengths are millimetres in the head frame."""

    offsets_mm: np.ndarray  # (points, 3) from where the 68 put each point; NaN if nothing says where it belongs
    limits_mm: np.ndarray  # (points,) on the distance from that usual place
    mostly_found: np.ndarray  # (points,) bool: whether most scans have the point
    average_mm: np.ndarray  # (points, 3)
    shape_limit_mm: float  # on a whole shape's distance from that average

    @classmethod
    def of(
        cls, people: list[str], shapes_mm: np.ndarray, expected_mm: np.ndarray, is_loose: np.ndarray
    ) -> "UsualShape":
        """Summarises `shapes_mm` (scans, points, 3), given where the 68 put those points. NaN means missing.

        `is_loose` marks the points that the 68 say little about, which are judged only by other scans.
        """
        found = np.isfinite(shapes_mm[..., 0])
        is_known = np.array([len(set(np.array(people)[own])) >= MIN_PEOPLE for own in found.T], bool)
        offsets = np.where(is_known[:, None], _median(shapes_mm - expected_mm), np.where(is_loose[:, None], np.nan, 0))
        spreads = _median(np.linalg.norm(shapes_mm - expected_mm - offsets, axis=2))
        limits = np.where(is_known, np.fmax(LIMIT_IN_SPREADS * spreads, MIN_LIMIT_MM), LIMIT_ALONE_MM)
        average = np.where(is_known[:, None], _median(shapes_mm), np.nan)
        distances = np.array([shape_distance_mm(shape, average) for shape in shapes_mm])
        shape_limit = np.inf
        if np.isfinite(distances).sum() >= MIN_SCANS_FOR_SHAPE:
            low, middle, high = np.nanpercentile(distances, [25, 50, 75])
            shape_limit = max(high + FENCE * (high - low), MIN_SHAPE_RATIO * middle)
        return cls(offsets, limits, found.sum(0) > len(found) / 2, average, shape_limit)

    def same_as(self, other: "UsualShape") -> bool:
        """Whether the two are too alike for a review to be worth repeating."""
        return self.offsets_mm.shape == other.offsets_mm.shape and all(
            np.allclose(own, others, rtol=0, atol=ALIKE_MM, equal_nan=True)
            for own, others in zip(vars(self).values(), vars(other).values(), strict=True)
        )


def shape_distance_mm(shape_mm: np.ndarray, average_mm: np.ndarray) -> float:
    """Returns the root mean square distance that is left once the shape is moved, turned and scaled to the average."""
    known = np.isfinite(shape_mm + average_mm).all(1)
    if known.sum() < MIN_POINTS_FOR_SHAPE:
        return np.nan
    shape, average = shape_mm[known], average_mm[known]
    return float(np.sqrt(((fit_similarity(shape, average)(shape) - average) ** 2).sum(1).mean()))


def swapped_pairs(points_mm: np.ndarray, expected_mm: np.ndarray) -> list[tuple[int, int]]:
    """Returns the pairs of points of which each lies much nearer to the other's expected place than to its own."""
    apart = np.linalg.norm(points_mm - expected_mm, axis=1)
    strays = np.flatnonzero(apart > MIN_SWAP_MM)
    crossed = np.linalg.norm(points_mm[strays, None] - expected_mm[strays], axis=2) / apart[strays, None]
    misfits, pairs = np.maximum(crossed, crossed.T), []
    while misfits.size and misfits.min() < SWAP_SHARE:
        both = sorted(np.unravel_index(misfits.argmin(), misfits.shape))
        pairs.append((int(strays[both[0]]), int(strays[both[1]])))
        misfits[both] = misfits[:, both] = np.inf
    return pairs


def _median(values: np.ndarray) -> np.ndarray:
    """Returns the median over the first axis, without NaN values."""
    if not len(values):
        return np.full(values.shape[1:], np.nan)
    return np.ma.median(np.ma.masked_invalid(values), 0).filled(np.nan)
