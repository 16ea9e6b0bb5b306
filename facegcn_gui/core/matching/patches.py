"""Face-GCN's node features (section 3.2): the shape and colour of the vertices nearest each landmark."""

import numpy as np

from ..geometry.surface import Surface
from ..landmarks.augmentation import PAIRS, skin_paths
from ..landmarks.face_model import rigid_head_pose

PATCH_POINTS = 200


def patches(surface: Surface, points_mm: np.ndarray) -> np.ndarray:
    """(nodes, 200, 6) float16: xyz in millimetres and RGB from 0 to 255, nearest first.

    Positions are in the head frame, so that how someone sat doesn't identify them. RGB is NaN without colour.
    """
    midpoints = np.array([path.midpoint for path in skin_paths(surface, points_mm)])
    nodes = np.concatenate([points_mm, np.where(np.isnan(midpoints), points_mm[PAIRS].mean(1), midpoints)])
    nearest = surface.nearest_vertices(nodes, PATCH_POINTS)
    colours = surface.mesh.vertex_colours()
    shape = rigid_head_pose(points_mm)(surface.mesh.vertices[nearest])
    colour = np.full(shape.shape, np.nan) if colours is None else colours[nearest]
    return np.concatenate([shape, colour], axis=2).astype(np.float16)
