"""Make sense of landmarks from elsewhere: which points they are, and whether they belong on a scan."""

import re
from itertools import product

import numpy as np

from ..geometry.alignment import fit_similarity
from ..geometry.surface import Surface
from .face_model import face_model
from .schemes import Scheme

OFF_SURFACE_MM = 4.0  # for the median point
UNITS = {10.0: "10", 1000.0: "1,000", 100.0: "100", 25.4: "25.4"}
AXES_FAULTS = {
    (-1, -1, 1): "x and y are negated, as between LPS and RAS",
    (-1, 1, 1): "they are mirrored in x",
    (1, -1, 1): "they are mirrored in y",
    (1, 1, -1): "they are mirrored in z",
}
MIRRORED_SHARE = 0.6  # of the misfit, when a mirror image of the face is tried instead


def order_by_name(names: tuple[str, ...], scheme: Scheme) -> list[int] | None:
    """Each name's index in the scheme; None unless all are its own."""
    order = [-1 if (index := scheme.find(name)) is None else index for name in names]
    return order if order and -1 not in order and len(set(order)) == len(order) else None


def order_by_number(names: tuple[str, ...], count: int) -> list[int] | None:
    """For names that only count, such as F-1, F-2; from 0 or from 1."""
    parts = [re.fullmatch(r"(.*?)(\d{1,6})", name) for name in names]
    if not all(parts) or len({part[1] for part in parts if part}) != 1:
        return None
    numbers = [int(part[2]) for part in parts if part]
    return (
        [number - min(numbers) for number in numbers]
        if sorted(numbers) in ([*range(count)], [*range(1, count + 1)])
        else None
    )


def sides_are_swapped(points: np.ndarray, scheme: Scheme) -> bool:
    average = scheme.locate(face_model().template)
    if np.isfinite(points[:, 0]).sum() < 5:
        return False
    faces = (average, average * [-1, 1, 1])
    same, mirrored = (np.nanmean(np.linalg.norm(fit_similarity(points, face)(points) - face, axis=1)) for face in faces)
    return bool(mirrored < MIRRORED_SHARE * same)


def other_side(scheme: Scheme) -> np.ndarray:
    """Each point's counterpart."""
    return scheme.mirror


def why_off_surface(points_mm: np.ndarray, surface: Surface) -> str:
    """Empty where the points lie on the scan."""
    points_mm = points_mm[np.isfinite(points_mm[:, 0])]

    def distance(points: np.ndarray) -> float:
        return float(np.median(np.linalg.norm(surface.closest(points)[0] - points, axis=1))) if len(points) else 0.0

    if distance(points_mm) <= OFF_SURFACE_MM:
        return ""
    guesses = [(np.array(signs, float), words) for signs, words in AXES_FAULTS.items()]
    for (factor, times), (power, size) in product(UNITS.items(), ((-1, "large"), (1, "small"))):
        guesses.append((np.full(3, factor**power), f"they are in another unit, {times} times too {size}"))
    best, words = min(((distance(points_mm * factors), words) for factors, words in guesses))
    cause = words if best <= OFF_SURFACE_MM / 2 else "they may belong to another scan, or to a moved copy of this one"
    return f"the points are about {distance(points_mm):.0f} mm from the scan's surface: {cause}"
