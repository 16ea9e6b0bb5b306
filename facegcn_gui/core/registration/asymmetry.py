"""How one side of a face differs from the other, in shape and in movement, at each of the template's vertices."""

from functools import cache

import numpy as np
import scipy

from ..geometry.alignment import Similarity
from ..geometry.normals import vertex_normals
from ..landmarks.skin import Skin
from ..landmarks.template import template
from .head_frame import head_frame, mirror_gaps
from .head_motion import steadied
from .regions import region_mask, vertex_areas

MIN_SHOWN_SHARE = 0.3  # A region has no figure unless the scan shows this much of it on both sides.


def shape_asymmetry_mm(skin: Skin, rest: Skin) -> np.ndarray:
    """How much further each vertex stands out than the other side's mirror image; NaN where either isn't shown.

    The midsagittal plane is that of the `rest` frame, and follows the head.
    """
    return shape_asymmetry_in(skin, steadied(skin, rest).then(head_frame(rest)))


def shape_asymmetry_in(skin: Skin, pose: Similarity) -> np.ndarray:
    """As `shape_asymmetry_mm`, given the move from the scan into the head frame."""
    mirror, places = template().mirror, pose(skin.vertices)
    normals = vertex_normals(places, template().triangles)
    gaps, normals = mirror_gaps(np.array([places, places[mirror]]), np.array([normals, normals[mirror]]))
    return _smoothed((gaps * normals).sum(1), skin.shown & skin.shown[mirror])


def movement_asymmetry_mm(skin: Skin, rest: Skin, to_rest: Similarity | None = None) -> np.ndarray:
    """How much further each vertex has moved from `rest` than its counterpart; NaN where either isn't shown."""
    mirror, shown = template().mirror, skin.shown & rest.shown
    moved = np.linalg.norm((to_rest or steadied(skin, rest))(skin.vertices) - rest.vertices, axis=1)
    return _smoothed(moved - moved[mirror], shown & shown[mirror])


def regional_size(asymmetry_mm: np.ndarray, region: str) -> float:
    """The root mean square of a map over a region."""
    return float(np.sqrt(_mean_on_left(asymmetry_mm**2, region)))


def regional_excess(asymmetry_mm: np.ndarray, region: str) -> float:
    """The mean of a map over a region's left half. It is negative where the right side has more."""
    return _mean_on_left(asymmetry_mm, region)


def _mean_on_left(values: np.ndarray, region: str) -> float:
    vertices = _left_half(region)
    own, areas = values[vertices], vertex_areas()[vertices]
    known = np.isfinite(own)
    is_enough = areas[known].sum() >= MIN_SHOWN_SHARE * areas.sum()
    return float(np.average(own[known], weights=areas[known])) if is_enough else np.nan


@cache
def _left_half(region: str) -> np.ndarray:
    sideways = template().vertices[:, 0]
    return np.flatnonzero(region_mask(region) & (sideways > sideways[template().mirror]))


def _smoothed(values: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Each known value averaged with its known neighbours', so that a scanner's noise isn't taken for asymmetry."""
    sums, counts = (_neighbours() @ np.column_stack([np.where(known, values, 0), known])).T
    return sums / np.where(known, counts, np.nan)


@cache
def _neighbours() -> "scipy.sparse.csr_array":
    """For each two vertices, the number of triangles that they share."""
    triangles = template().triangles
    corners = scipy.sparse.csr_array((np.ones(triangles.size), (triangles.ravel(), np.arange(triangles.size) // 3)))
    return corners @ corners.T
