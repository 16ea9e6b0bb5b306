"""Turn a rough pose into a good one with rough landmarks, using MediaPipe."""

from dataclasses import dataclass

import numpy as np

from ..geometry.alignment import Similarity
from ..geometry.mesh import Mesh
from ..geometry.render import Camera, render
from ..landmarks import ibug
from ..landmarks.face_model import face_model, head_pose, likeliest_face
from .close_ups import FACE_CAMERA
from .face_mesh import dense_points

GUESS_CAMERA = Camera(FACE_CAMERA.pixels // 2, FACE_CAMERA.span)  # as many pixels as MediaPipe takes
SETTLED_MM = 10.0  # If the pose changes by less than this, a second look finds much the same points.
MAX_PASSES = 5
MAX_MISFIT_MM = 12.0  # of brows, eyes and nose against the average face
MIN_NOSE_HEIGHT_MM = 10.0  # in front of the eyes
MIN_RELIEF_MM = 2.5  # the spread of the points about their best plane
INNER_FACE = np.concatenate([ibug.BROWS, ibug.NOSE, ibug.EYES])


@dataclass(frozen=True)
class Guess:
    pose: Similarity  # from the scan to the head frame
    points: np.ndarray  # (68, 3) in the head frame


def shift_mm(correction: Similarity) -> float:
    """Measure how far a change of the head frame moves the face."""
    template = face_model().template
    return float(np.linalg.norm(correction(template) - template, axis=1).mean())


def first_guess(mesh: Mesh, pose: Similarity) -> Guess | None:
    """Look at the scan from `pose`, and again from each much better one. Return None if no face is there."""
    model = face_model()
    for passes_left in reversed(range(MAX_PASSES)):
        view = render(mesh, pose, GUESS_CAMERA)
        dense = dense_points(view.picture())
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
    # A ray that falls into the mouth or past the jaw finds a surface, but not the landmark's. Its depth is dropped.
    stray = ~(abs(correction(lifted) - model.mean)[:, 2] <= 15 + 2 * np.sqrt(variance[:, 2]))
    lifted[stray, 2] = correction.inverse()(model.mean)[stray, 2]
    measured = correction(lifted)
    measured[stray, 2] = np.nan
    return Guess(pose.then(correction), likeliest_face(measured, variance[..., None] * np.eye(3), rounds=3)[0])


def _has_face_shape(points: np.ndarray) -> bool:
    """Reject the faces that MediaPipe sees on the back of a head, on the inside of a mask and in flat pictures."""
    misfit = np.linalg.norm(points - face_model().template, axis=1)[INNER_FACE]
    nose, eyes = (points[group, 2][np.isfinite(points[group, 2])] for group in (ibug.NOSE, ibug.EYES))
    if not len(nose) or not len(eyes):
        return False
    inner = points[len(ibug.JAW) :][np.isfinite(points[len(ibug.JAW) :, 2])]
    if np.linalg.eigvalsh(np.cov(inner.T))[0] < MIN_RELIEF_MM**2:
        return False
    return bool(np.nanmedian(misfit) < MAX_MISFIT_MM and nose.max() - np.median(eyes) > MIN_NOSE_HEIGHT_MM)
