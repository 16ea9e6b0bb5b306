"""A statistical model of the 68 points over people and expressions.

The head frame is in millimetres on a face of average size: +x to the subject's left, +y up, +z forwards.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.linalg import cho_factor, cho_solve, solve_triangular

from ..geometry.alignment import Similarity, fit_similarities, fit_similarities_robustly, fit_similarity
from ..shipped import shipped_arrays
from . import ibug

DENSE_COUNT = 468  # the vertices of MediaPipe's face mesh
MIN_POINTS = 6  # needed to estimate the others
UNKNOWN = 1e6  # the variance of a coordinate that wasn't measured
OUTLIER_FREEDOM = 6  # of the Student's t that lets a wild measurement be overruled


@dataclass(frozen=True)
class FaceModel:
    template: np.ndarray  # (68, 3) the average neutral face
    mean: np.ndarray  # (68, 3) over people and expressions
    covariance: np.ndarray  # (204, 204)
    expression_modes: np.ndarray  # (204, modes), each one standard deviation
    expression_filter: np.ndarray  # (204, 204) from a face's offsets to the part of them that is expression
    anchors: np.ndarray  # (2, 68, 468) from MediaPipe's mesh to the 68, for pictures in clay and in colour
    anchor_variance: np.ndarray  # (2, 68, 3) of those estimates, once lifted to the surface


@cache
def face_model() -> FaceModel:
    return FaceModel(**{name: array.astype(float) for name, array in shipped_arrays("face_model.npz").items()})


def head_pose(points: np.ndarray) -> Similarity:
    """The map into the head frame of a face's 68 points, of which some may be NaN or wrong."""
    return _head_poses(points[None])[0]


def _head_poses(faces: np.ndarray) -> list[Similarity]:
    return fit_similarities_robustly(faces, face_model().template, ibug.STEADINESS, tolerance=8.0)


def rigid_head_pose(points_mm: np.ndarray) -> Similarity:
    """As `head_pose`, but keeping the face's own size."""
    return fit_similarity(points_mm, face_model().template, ibug.STEADINESS, rigid=True)


def in_head_frame(faces: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Aligns whole faces (faces, 68, 3). Returns their points, and each alignment's scale times its rotation."""
    weights = np.tile(ibug.STEADINESS, (len(faces), 1))
    rotations, scales, centres, targets = fit_similarities(faces, face_model().template, weights)
    turns = scales[:, None, None] * rotations
    return (faces - centres[:, None]) @ turns.transpose(0, 2, 1) + targets[:, None], turns


def has_shape(points: np.ndarray) -> bool:
    """Whether enough of the 68 points are known to estimate the others."""
    return bool(np.isfinite(points).all(1).sum() >= MIN_POINTS)


def likeliest_face(points: np.ndarray, covariances: np.ndarray, rounds: int = 2) -> tuple[np.ndarray, np.ndarray]:
    """Weigh measured `points` (68, 3) in the head frame against what faces are like.

    Returns the points and their covariances (68, 3, 3). NaN coordinates are filled in.
    """
    model, each = face_model(), np.arange(ibug.COUNT)
    offsets = np.nan_to_num(points - model.mean)
    covariances = covariances + UNKNOWN * np.isnan(points)[..., None] * np.eye(3)
    precisions, inflation = np.linalg.inv(covariances), np.ones(ibug.COUNT)
    for _ in range(rounds):
        total = model.covariance.copy()
        total.reshape(ibug.COUNT, 3, ibug.COUNT, 3)[each, :, each] += covariances * inflation[:, None, None]
        factor = cho_factor(total, overwrite_a=True, check_finite=False)
        fitted = (model.covariance @ cho_solve(factor, offsets.ravel())).reshape(-1, 3)
        misfit = np.einsum("pi,pij,pj->p", offsets - fitted, precisions, offsets - fitted)
        inflation = np.maximum((OUTLIER_FREEDOM + misfit) / (OUTLIER_FREEDOM + 3), 1)
    explained = solve_triangular(factor[0], model.covariance, trans="T", check_finite=False).T.reshape(
        ibug.COUNT, 3, -1
    )
    own = model.covariance.reshape(ibug.COUNT, 3, ibug.COUNT, 3)[each, :, each]
    return model.mean + fitted, own - explained @ explained.transpose(0, 2, 1)


def completed(points: np.ndarray) -> np.ndarray:
    """Returns faces (..., 68, 3), in any unit and pose, with NaN points put where the others suggest."""
    faces = points.reshape(-1, ibug.COUNT, 3)
    gaps = ~np.isfinite(faces).all(2)
    incomplete = np.flatnonzero(gaps.any(1) & ((~gaps).sum(1) >= MIN_POINTS))
    if not len(incomplete):
        return points
    faces, mean, precision = faces.astype(float), face_model().mean, _precision()
    for at, pose in zip(incomplete, _head_poses(faces[incomplete]), strict=True):
        lacking = gaps[at].repeat(3)
        pulls = precision[lacking] @ np.where(lacking, 0, (pose(faces[at]) - mean).ravel())
        offsets = -np.linalg.solve(precision[np.ix_(lacking, lacking)], pulls)
        faces[at, gaps[at]] = pose.inverse()(mean[gaps[at]] + offsets.reshape(-1, 3))
    return faces.reshape(points.shape)


@cache
def _precision() -> np.ndarray:
    """The inverse covariance of a face's 204 coordinates, each measured to half a millimetre."""
    return np.linalg.inv(face_model().covariance + np.eye(3 * ibug.COUNT) / 4)
