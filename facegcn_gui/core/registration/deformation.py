"""How the skin has moved and stretched since the rest frame, at each of the template's vertices."""

from functools import cache

import numpy as np
import scipy

from ..geometry.normals import triangle_normals
from ..landmarks.skin import Skin
from ..landmarks.template import template
from .head_motion import steadied

STRETCH_RADIUS_MM = 5.0  # Stretch is that of the skin within this radius, as a single triangle's is mostly noise.
MIN_KNOWN_SHARE = 0.5  # of that skin


def movement_mm(skin: Skin, rest: Skin) -> np.ndarray:
    """Each vertex's move (vertices, 3) from rest, without the head's, in this frame's axes; NaN if not shown."""
    moves = skin.vertices - steadied(skin, rest).inverse()(rest.vertices)
    return np.where((skin.shown & rest.shown)[:, None], moves, np.nan)


def stretch_percent(skin: Skin, rest: Skin) -> np.ndarray:
    """How much the skin's area has grown (vertices,) round each vertex. It is negative where the skin has bunched."""
    triangles, shown = template().triangles, skin.shown & rest.shown
    now, before = (np.linalg.norm(triangle_normals(one.vertices[triangles]), axis=1) for one in (skin, rest))
    known = shown[triangles].all(1)
    now, known_before, before = (_triangles_nearby() @ np.column_stack([now * known, before * known, before])).T
    return 100 * (now / np.where(shown & (known_before > MIN_KNOWN_SHARE * before), known_before, np.nan) - 1)


@cache
def _triangles_nearby() -> "scipy.sparse.csr_array":
    """Weights (vertices, triangles) that fall to nothing at `STRETCH_RADIUS_MM`."""
    vertices, triangles = template().vertices, template().triangles
    middles = scipy.spatial.KDTree(vertices[triangles].mean(1))
    weights = scipy.spatial.KDTree(vertices).sparse_distance_matrix(
        middles, STRETCH_RADIUS_MM, output_type="coo_matrix"
    )
    weights.data = 1 - (weights.data / STRETCH_RADIUS_MM) ** 2
    return scipy.sparse.csr_array(weights)
