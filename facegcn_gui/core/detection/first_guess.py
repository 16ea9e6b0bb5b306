"""From a rough pose to a good one and rough landmarks, by MediaPipe."""

from dataclasses import dataclass

import numpy as np

from ..geometry.alignment import Similarity
from ..geometry.mesh import Mesh
from ..geometry.render import Rendering, render
from ..landmarks import ibug
from ..landmarks.face_model import face_model, head_pose, likeliest_face
from .close_ups import FACE_CAMERA
from .face_mesh import dense_points

SETTLED_MM = 3.5
MAX_PASSES = 5
MAX_MISFIT_MM = 12.0  # of brows, eyes and nose against the average face
MIN_NOSE_HEIGHT_MM = 10.0  # in front of the eyes
MIN_RELIEF_MM = 2.5  # the spread of the points about their best plane
INNER_FACE = np.concatenate([ibug.BROWS, ibug.NOSE, ibug.EYES])


@dataclass(frozen=True)
class Guess:
    pose: Similarity  # from the scan to the head frame, as `view` was drawn
    view: Rendering
    points: np.ndarray  # (68, 3) in the head frame


def shift_mm(correction: Similarity) -> float:
    """How far a change of the head frame moves the face."""
    template = face_model().template
    return float(np.linalg.norm(correction(template) - template, axis=1).mean())


def first_guess(mesh: Mesh, pose: Similarity) -> Guess | None:
    """Look at the scan from `pose`, and again from each better one. None if what is there isn't a face."""
    model = face_model()
    for passes_left in reversed(range(MAX_PASSES)):
        view = render(mesh, pose, FACE_CAMERA)
        dense = dense_points(view.halved().picture())
        if dense is None:
            return None
        lifted = view.lift(model.anchors[int(mesh.has_colour)] @ dense)
        if np.isnan(lifted[INNER_FACE, 2]).mean() > 0.5:
            return None
        correction = head_pose(np.where(np.isin(range(ibug.COUNT), ibug.JAW)[:, None], np.nan, lifted))
        if not 0.5 < correction.scale < 2:
            return None
        if shift_mm(correction) < SETTLED_MM or not passes_left:
            break
        pose = pose.then(correction)

    if not _has_face_shape(correction(lifted)):
        return None
    variance = model.anchor_variance[int(mesh.has_colour)]
    # A ray that falls into the mouth or past the jaw finds a surface, but not the landmark's.
    lifted[abs(correction(lifted) - model.mean)[:, 2] > 15 + 2 * np.sqrt(variance[:, 2]), 2] = np.nan
    points, _ = likeliest_face(lifted, variance[..., None] * np.eye(3), rounds=3)
    return Guess(pose, view, points)


def _has_face_shape(points: np.ndarray) -> bool:
    """MediaPipe also sees faces on the back of a head, on the inside of a mask and in flat pictures."""
    misfit = np.linalg.norm(points - face_model().template, axis=1)[INNER_FACE]
    nose, eyes = (points[group, 2][np.isfinite(points[group, 2])] for group in (ibug.NOSE, ibug.EYES))
    if not len(nose) or not len(eyes):
        return False
    inner = points[len(ibug.JAW) :][np.isfinite(points[len(ibug.JAW) :, 2])]
    if np.linalg.eigvalsh(np.cov(inner.T))[0] < MIN_RELIEF_MM**2:
        return False
    return bool(np.nanmedian(misfit) < MAX_MISFIT_MM and nose.max() - np.median(eyes) > MIN_NOSE_HEIGHT_MM)
