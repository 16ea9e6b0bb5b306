"""How far each part of a face has moved from neutral."""

import numpy as np
import scipy

from ..geometry.alignment import Similarity
from ..geometry.surface import Surface
from ..landmarks.template import vertices_from_landmarks

ON_FACE_MM = 8.0  # from the nearest vertex of the template


def deformation_mm(
    surface: Surface, points: np.ndarray, neutral: Surface, neutral_points: np.ndarray, to_neutral: Similarity
) -> np.ndarray:
    """How far each vertex has moved from neutral, or NaN off the face. Both faces need all 68 points.

    Skin that slides shows only in the landmarks, and a puffed cheek only in the surfaces, so the larger counts.
    """
    vertices, dense = to_neutral(surface.mesh.vertices), vertices_from_landmarks(to_neutral(points))
    slides = np.linalg.norm(dense - vertices_from_landmarks(neutral_points), axis=1)
    distances, nearest = scipy.spatial.KDTree(dense).query(vertices, 6)
    on_face = distances[:, 0] < ON_FACE_MM
    shares = 1 / (distances[on_face] ** 2 + 4)
    lifts = np.linalg.norm(neutral.closest(vertices[on_face], nearby=2)[0] - vertices[on_face], axis=1)
    moved = np.full(len(vertices), np.nan)
    moved[on_face] = np.maximum(lifts, (shares * slides[nearest[on_face]]).sum(1) / shares.sum(1))
    return moved
