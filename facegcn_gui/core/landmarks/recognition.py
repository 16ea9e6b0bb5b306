"""Make sense of landmarks from elsewhere: which points they are, and whether they belong on a scan."""

import re
from collections.abc import Sequence
from itertools import product

import numpy as np

from ..geometry.alignment import fit_similarity
from ..geometry.surface import Surface
from .schemes import Point, Scheme

OFF_SURFACE_MM = 4.0  # Real reference points are within 0.2 mm of their scans.
UNITS = {10.0: "10", 1000.0: "1,000", 100.0: "100", 25.4: "25.4"}
AXES_FAULTS = {
    (-1, -1, 1): "x and y are negated, as between LPS and RAS",
    (-1, 1, 1): "they are mirrored in x",
    (1, -1, 1): "they are mirrored in y",
    (1, 1, -1): "they are mirrored in z",
}
MIRRORED_SHARE = 0.6  # of the misfit, when a mirror image of the face is tried instead
MAX_MISFIT_MM = 20.0  # Strong synthetic expressions reach 14, and points in a wrong order start at about 40.
MIN_POINTS_FOR_SHAPE = 5
MAX_RADII = 4  # as a multiple of the median distance from the points' middle


def match_names(names: Sequence[str], schemes: Sequence[Scheme]) -> dict[str, Point]:
    """Finds the point that each name means, in the first scheme that has it. Unknown names are left out.

    An exact name comes before an abbreviation, and no point is given to two names.
    """
    exact = ((name, scheme, scheme.index_of.get(name)) for name in names for scheme in schemes)
    loose = ((name, scheme, scheme.find(name)) for name in names for scheme in schemes)
    matched, taken = dict[str, Point](), set[str]()
    for name, scheme, index in (*exact, *loose):
        if index is not None and name not in matched and scheme.points[index].key not in taken:
            matched[name] = scheme.points[index]
            taken.add(scheme.points[index].key)
    return {name: matched[name] for name in names if name in matched}


def order_by_number(names: Sequence[str]) -> list[int] | None:
    """Returns each point's place, from 0, where the names only count, as F-1, F-2 or S000, S001 do."""
    parts = [found for name in names if (found := re.fullmatch(r"(.*?)(\d{1,6})", name))]
    if len(parts) != len(names) or len({part[1] for part in parts}) != 1:
        return None
    numbers = [int(part[2]) for part in parts]
    first = min(numbers)
    order = [number - first for number in numbers]
    return order if sorted(order) == list(range(len(order))) else None


def could_be(points: np.ndarray, scheme: Scheme) -> bool:
    """Whether unnamed points have the shape of a scheme's, or of its mirror image, in any pose and unit."""
    return len(points) == len(scheme.points) and not min(_misfits_mm(points, scheme)) > MAX_MISFIT_MM


def sides_are_swapped(points: np.ndarray, scheme: Scheme) -> bool:
    same, mirrored = _misfits_mm(points, scheme)
    return mirrored < MIRRORED_SHARE * same


def _misfits_mm(points: np.ndarray, scheme: Scheme) -> tuple[float, float]:
    """Returns the mean distance to the average face and to its mirror image, or NaN for too few points."""
    present = np.isfinite(points[:, 0]) & points.any(1)
    if present.any():  # A placeholder or a slip far from the face would spoil the fit.
        radii = np.linalg.norm(points - np.median(points[present], 0), axis=1)
        present &= radii <= MAX_RADII * np.median(radii[present])
    if present.sum() < MIN_POINTS_FOR_SHAPE or not np.ptp(points[present], axis=0).any():
        return np.nan, np.nan
    own, average = points[present], scheme.average[present]
    same, mirrored = (
        float(np.linalg.norm(fit_similarity(own, face)(own) - face, axis=1).mean())
        for face in (average, average * [-1, 1, 1])
    )
    return same, mirrored


def surface_distances(points_mm: np.ndarray, surface: Surface) -> np.ndarray:
    """Returns each point's distance from the surface, or NaN for a missing point."""
    return np.linalg.norm(surface.closest(points_mm)[0] - points_mm, axis=1)


def why_off_surface(points_mm: np.ndarray, surface: Surface) -> str:
    """Returns the likely cause if most of the points are off the scan, and nothing otherwise."""
    points_mm = points_mm[np.isfinite(points_mm[:, 0])]

    def distance(points: np.ndarray) -> float:
        return float(np.median(surface_distances(points, surface))) if len(points) else 0.0

    if distance(points_mm) <= OFF_SURFACE_MM:
        return ""
    guesses = [(np.array(signs, float), words) for signs, words in AXES_FAULTS.items()]
    for (factor, times), (power, size) in product(UNITS.items(), ((-1, "large"), (1, "small"))):
        guesses.append((np.full(3, factor**power), f"they are in another unit, {times} times too {size}"))
    best, words = min(((distance(points_mm * factors), words) for factors, words in guesses))
    cause = words if best <= OFF_SURFACE_MM / 2 else "they may belong to another scan, or to a moved copy of this one"
    return f"the points are about {distance(points_mm):.0f} mm from the scan's surface: {cause}"
