"""Find a landmark that is out of place, by where the other 67 say that it belongs."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from ..geometry.alignment import similarity_jacobian
from . import ibug
from .face_model import face_model, in_head_frame

NOISE_MM = 0.6
# How far a point may stray before it is blamed. Nothing on the skin marks a jaw point, and inner lips are often unseen.
ALLOWED_MM = np.full(ibug.COUNT, 3.6)
ALLOWED_MM[ibug.JAW], ALLOWED_MM[ibug.BROWS], ALLOWED_MM[ibug.INNER_LIPS] = 10.0, 5.0, 5.5
MAX_OUTLIERS = 3
# These points can go wrong together and so vouch for each other, as under a patch or inside a smile.
FEATURES = {
    "right eye": ibug.RIGHT_EYE,
    "left eye": ibug.LEFT_EYE,
    "right brow": ibug.BROWS[:5],
    "left brow": ibug.BROWS[5:],
    "end of the nose": np.arange(29, 36),
    "right corner of the mouth": np.array([48, 60]),
    "left corner of the mouth": np.array([54, 64]),
}


@dataclass(frozen=True)
class Outlier:
    index: int
    frames: np.ndarray  # positions in the faces that were given
    apart_mm: np.ndarray  # how far out of place it is on each of those frames
    places: np.ndarray  # (frames, 3): where it belongs, in the units that were given


@cache
def _precision() -> tuple[np.ndarray, np.ndarray]:
    """The inverse covariance of a face's 204 coordinates in any pose, and each point's block (68, 3, 3) of it."""
    model, each = face_model(), np.arange(ibug.COUNT)
    poses = similarity_jacobian(model.mean).reshape(-1, 7) * [0.1, 0.1, 0.1, 5, 5, 5, 0]
    precision = np.linalg.inv(model.covariance + poses @ poses.T + NOISE_MM**2 * np.eye(3 * ibug.COUNT))
    return precision, precision.reshape(ibug.COUNT, 3, ibug.COUNT, 3)[each, :, each]


def residuals_mm(faces: np.ndarray) -> np.ndarray:
    """Each point's offset (frames, 68, 3), in the head frame, from where the face's other points put it."""
    return _residuals(in_head_frame(faces)[0] - face_model().mean)


def _residuals(offsets: np.ndarray, features: tuple[str, ...] = ()) -> np.ndarray:
    """As `residuals_mm`, from the faces' offsets (frames, 68, 3) from the mean face."""
    return (offsets.reshape(len(offsets), -1) @ _residual_map(features)).reshape(offsets.shape)


@cache
def _residual_map(features: tuple[str, ...]) -> np.ndarray:
    """The matrix from offsets to residuals. Each of `features` is left out as a whole, and other points one by one."""
    part = np.arange(ibug.COUNT)
    for name in features:
        part[FEATURES[name]] = FEATURES[name][0]
    precision, part = _precision()[0], part.repeat(3)
    return precision @ np.linalg.inv(precision * (part[:, None] == part))


def misplacements_mm(faces: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How far (frames, 68) each point is from where the others put it, and how far the feature that holds it is.

    Whatever is out of place makes its neighbours and its mirror image look wrong too. So each frame's worst feature is
    put back before the rest are judged.
    """
    offsets = in_head_frame(faces)[0] - face_model().mean
    alone, together = _residuals_without_strays(offsets)
    members = np.array([np.isin(range(ibug.COUNT), points) for points in FEATURES.values()])
    is_worst = members[_feature_distances(together).argmax(1)][..., None]
    others_alone, others_together = _residuals_without_strays(offsets - together * is_worst)
    alone, together = np.where(is_worst, alone, others_alone), np.where(is_worst, together, others_together)
    return np.linalg.norm(alone, axis=2), _feature_distances(together) @ members


def _residuals_without_strays(offsets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Residuals of single points and of features, each judged with the frame's few worst other points put back."""
    strays, frames = np.zeros(offsets.shape), np.arange(len(offsets))
    for _ in range(MAX_OUTLIERS):
        off = _residuals(offsets - strays)
        worst = _oddness(off).argmax(1)
        strays[frames, worst] += off[frames, worst]
    return _residuals(offsets - strays) + strays, _residuals(offsets - strays, tuple(FEATURES)) + strays


def _feature_distances(residuals: np.ndarray) -> np.ndarray:
    """The distance (frames, features) that two thirds of each feature's points are out by."""
    distances = np.linalg.norm(residuals, axis=2)
    return np.column_stack([np.sort(distances[:, points])[:, len(points) // 3] for points in FEATURES.values()])


def _oddness(residuals: np.ndarray) -> np.ndarray:
    """The squared Mahalanobis length (frames, 68) of each residual."""
    return (residuals * (residuals.transpose(1, 0, 2) @ _precision()[1]).transpose(1, 0, 2)).sum(2)


def find_outliers(faces: np.ndarray, usual_mm: np.ndarray) -> list[Outlier]:
    """Returns the misplaced points, worst first.

    `usual_mm` (68, 3) is this person's usual `residuals_mm`, since every face differs somewhat from the model.
    """
    faces, outliers = faces.copy(), list[Outlier]()
    while len(outliers) < MAX_OUTLIERS:
        off = residuals_mm(faces) - usual_mm
        apart = np.linalg.norm(off, axis=2)
        # A stray makes its neighbours look wrong too, but never as wrong as itself.
        oddness = _oddness(off) * (apart > ALLOWED_MM)
        oddness[:, [outlier.index for outlier in outliers]] = 0
        if not oddness.any():
            break
        index = int(oddness.max(0).argmax())
        frames = np.flatnonzero(apart[:, index] > max(apart[:, index].max() / 2, 0.7 * ALLOWED_MM[index]))
        faces[frames, index] -= np.linalg.solve(in_head_frame(faces[frames])[1], off[frames, index, :, None])[..., 0]
        outliers.append(Outlier(index, frames, apart[frames, index], faces[frames, index]))
    return outliers
