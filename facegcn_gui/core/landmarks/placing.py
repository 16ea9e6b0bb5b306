"""Put estimated points on the surface, or say that the surface isn't there."""

import numpy as np

from ..geometry.surface import Surface
from .anatomical_frame import AnatomicalFrame
from .face_model import completed, has_shape
from .points import Correction, Landmarks, State, automatic, with_corrections
from .rules import RULES
from .schemes import Point, Scheme
from .skin import ESTIMATED_MM, HIDDEN_MM, Skin

MAX_DISTANCE_MM = 6.0
MAX_FROM_RIM_MM = 3.0  # beyond the edge of a hole, the point belongs in the hole
BETWEEN_LANDMARKS_MM = 0.8  # how well the template finds the same anatomy on different people


def on_surface(surface: Surface, points_mm: np.ndarray) -> np.ndarray:
    """The closest surface point to each of (points, 3); NaN where the surface there is absent."""
    return on_surface_or_rim(surface, points_mm)[0]


def on_surface_or_rim(surface: Surface, points_mm: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """As `on_surface`, and which of the points are at a rim."""
    closest, triangles = surface.closest(points_mm)
    at_rim = surface.is_at_rim(triangles)
    absent = np.linalg.norm(closest - points_mm, axis=1) > np.where(at_rim, MAX_FROM_RIM_MM, MAX_DISTANCE_MM)
    return np.where(absent[:, None], np.nan, closest), at_rim


def automatic_points(
    scheme: Scheme, core_mm: np.ndarray, core_errors_mm: np.ndarray, surface: Surface | None, skin: Skin | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Returns a scheme's points (points, 3) on the skin, or as the 68 imply them, and their expected errors."""
    whole = completed(core_mm)
    places, slips = scheme.on_skin(skin) if skin else (scheme.locate(whole), np.full(len(scheme.points), ESTIMATED_MM))
    nearest = core_errors_mm[[point.nearest_ibug for point in scheme.points]]
    errors = np.sqrt(np.nan_to_num(nearest, nan=1.0) ** 2 + BETWEEN_LANDMARKS_MM**2 + slips**2)
    places[[point.is_free for point in scheme.points]] = np.nan
    for index, point in enumerate(scheme.points):
        if point.ibug is not None:
            places[index] = core_mm[point.ibug]
    ruled = [index for index, point in enumerate(scheme.points) if point.rule and np.isfinite(places[index, 0])]
    if surface is None:
        places[ruled], places[slips >= HIDDEN_MM] = np.nan, np.nan
        return places, errors
    if ruled and has_shape(core_mm):
        frame = AnatomicalFrame(surface, whole)
        for index in ruled:
            places[index], errors[index] = RULES[scheme.points[index].rule](frame, frame.pose(places[index]))
    return on_surface(surface, places), errors


def scheme_landmarks(
    scheme: Scheme,
    core_mm: Landmarks,
    corrections_mm: dict[str, Correction],
    surface: Surface | None,
    skin: Skin | None = None,
) -> Landmarks:
    """A scheme's points on one frame, from the frame's 68 and its corrections by point key.

    A rule never moves a point that a person placed or imported. `surface` may be None where the scheme doesn't need it.
    """
    points, errors = np.full((len(scheme.points), 3), np.nan), np.full(len(scheme.points), np.nan)
    if (surface or skin) and scheme.needs_surface:
        points, errors = automatic_points(scheme, core_mm.points, core_mm.expected_error_mm, surface, skin)
    own = {
        index: corrections_mm.get(point.key) if point.ibug is None else core_mm.entry(point.ibug)
        for index, point in enumerate(scheme.points)
    }
    landmarks = automatic(scheme.names, points, errors, State.DETECTED)
    kept = {index: entry for index, entry in own.items() if entry and not awaits_rule(scheme.points[index], entry)}
    return with_corrections(landmarks, kept)


def awaits_rule(point: Point, entry: Correction) -> bool:
    """Whether `entry` is only the detector's anchor for a point that has a rule."""
    return bool(point.rule) and entry.state == State.DETECTED
