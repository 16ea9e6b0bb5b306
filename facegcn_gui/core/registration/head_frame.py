"""A face's own anatomical frame: +x to the subject's left, +y up, +z forwards, and x = 0 on the midsagittal plane.

It is fitted to the forehead, the nose and the rims of the eyes. Those lie on bone, so neither an expression nor a
palsy's pull on the mouth and cheeks turns it, and nearly every scan shows them.
"""

from functools import cache

import numpy as np
import scipy

from ..geometry.alignment import Similarity, fit_similarity, similarity_jacobian
from ..geometry.normals import vertex_normals
from ..landmarks.skin import Skin
from ..landmarks.template import template
from .head_motion import HIDDEN_SHARE, steadiness
from .regions import region_mask

FLIP = np.array([-1, 1, 1])
SIDEWAYS = [1, 2, 3]  # Of a rigid move's parts, these shift the plane: yaw, roll and a move along x.
SYMMETRIC_WITHIN_MM = np.geomspace(3, 0.3, 6)  # Skin that stays further from its mirror image counts for little.
SLIDING_SHARE = 0.015  # Where a vertex lies along the surface is much less sure than the surface itself.
HAIRLINE_MM = 80.0  # the height above which hair or a crop often hides the forehead


def head_frame(skin: Skin) -> Similarity:
    """The rigid move from the scan into the head frame. Its pitch and origin are those that best fit the template."""
    mirror, vertices = template().mirror, skin.vertices.astype(float)
    weights = _upper_face() * np.where(skin.shown & skin.shown[mirror], 1, HIDDEN_SHARE)
    used = np.flatnonzero(weights)
    pairs, weights = vertices[[used, mirror[used]]], weights[used]
    normals = vertex_normals(vertices, template().triangles)[[used, mirror[used]]]
    pose = _onto_template(pairs[0], used, weights)
    for tolerance in SYMMETRIC_WITHIN_MM:
        pose = pose.then(_towards_symmetry(pose(pairs), normals @ pose.rotation.T, weights, tolerance))
    # The mean of the two sides is symmetric, so this last move keeps the plane.
    return pose.then(_onto_template((pose(pairs[0]) + pose(pairs[1]) * FLIP) / 2, used, weights))


def mirror_gaps(pairs: np.ndarray, normals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Compares vertices with their counterparts, given as (2, vertices, 3) in the head frame with their normals.

    Returns each one's offset from its counterpart's mirror image, and the mean of the two normals. Along that mean,
    two points on one arc are level, so a vertex that has slipped along a curved surface isn't taken for asymmetry.
    """
    means = normals[0] + normals[1] * FLIP
    return pairs[0] - pairs[1] * FLIP, means / np.linalg.norm(means, axis=1, keepdims=True).clip(1e-9)


def _towards_symmetry(pairs: np.ndarray, normals: np.ndarray, weights: np.ndarray, tolerance: float) -> Similarity:
    """One robust Gauss-Newton step that brings the surface closer to its mirror image."""
    gaps, normals = mirror_gaps(pairs, normals)
    slopes = 2 * similarity_jacobian(pairs[0] - gaps / 2)[..., SIDEWAYS]
    heights, height_slopes = (gaps * normals).sum(1), np.einsum("pc,pck->pk", normals, slopes)
    weights = weights / (1 + (heights / tolerance) ** 2)
    weighted, sliding = height_slopes.T * weights, (SLIDING_SHARE * weights[:, None, None] * slopes).reshape(-1, 3).T
    yaw, roll, shift = -np.linalg.solve(
        weighted @ height_slopes + sliding @ slopes.reshape(-1, 3), weighted @ heights + sliding @ gaps.ravel()
    )
    turn = scipy.spatial.transform.Rotation.from_rotvec([0, yaw, roll]).as_matrix()
    return Similarity(turn, 1.0, np.array([shift, 0, 0]))


def _onto_template(places: np.ndarray, vertices: np.ndarray, weights: np.ndarray) -> Similarity:
    """It keeps the face's own size, with the origin at the same spot of a small face as of a large one."""
    fit = fit_similarity(places, template().vertices[vertices].astype(float), weights)
    return Similarity(fit.rotation, 1.0, fit.translation / fit.scale)


@cache
def _upper_face() -> np.ndarray:
    is_used = region_mask("forehead", "eye", "nose") & (template().vertices[:, 1] < HAIRLINE_MM)
    return steadiness() * (is_used & is_used[template().mirror])
