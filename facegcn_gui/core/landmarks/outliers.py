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
    precision, blocks = _precision()
    pulls = (in_head_frame(faces)[0] - face_model().mean).reshape(len(faces), -1) @ precision
    return np.einsum("pij,fpj->fpi", np.linalg.inv(blocks), pulls.reshape(faces.shape))


def find_outliers(faces: np.ndarray, usual_mm: np.ndarray) -> list[Outlier]:
    """Returns the misplaced points, worst first.

    `usual_mm` (68, 3) is this person's usual `residuals_mm`, since every face differs somewhat from the model.
    """
    faces, outliers = faces.copy(), list[Outlier]()
    while len(outliers) < MAX_OUTLIERS:
        off = residuals_mm(faces) - usual_mm
        apart = np.linalg.norm(off, axis=2)
        # A stray makes its neighbours look wrong too, but never as wrong as itself.
        oddness = np.einsum("fpi,pij,fpj->fp", off, _precision()[1], off) * (apart > ALLOWED_MM)
        oddness[:, [outlier.index for outlier in outliers]] = 0
        if not oddness.any():
            break
        index = int(oddness.max(0).argmax())
        frames = np.flatnonzero(apart[:, index] > max(apart[:, index].max() / 2, 0.7 * ALLOWED_MM[index]))
        faces[frames, index] -= np.linalg.solve(in_head_frame(faces[frames])[1], off[frames, index, :, None])[..., 0]
        outliers.append(Outlier(index, frames, apart[frames, index], faces[frames, index]))
    return outliers
