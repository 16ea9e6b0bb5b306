"""A sequence's detections as one moving face: the same person throughout, changing only by pose and expression."""

from dataclasses import dataclass

import numpy as np
import scipy

from ..geometry.alignment import fit_similarities, similarity_jacobian
from . import ibug
from .face_model import face_model

JITTER_MM = np.where(np.isin(range(ibug.COUNT), ibug.JAW), 1.2, 0.5)  # of a sound detection about the fitted face
GLITCH = 3.5  # in jitters: a misfit this large is as likely the detector's as the face's own
ALIGNMENT_SPREAD = np.array([0.05, 0.05, 0.05, 3, 3, 3, 0.02])  # in radians, millimetres and shares of size
MAX_SMOOTHING_MM = 0.3  # so that smoothing can't flatten a blink or a peak
SMOOTHING = np.array([-2, 3, 6, 7, 6, 3, -2]) / 21  # Savitzky and Golay's parabola through seven frames


@dataclass(frozen=True)
class Track:
    """Arrays run over frames first. Lengths are in the head frame."""

    rotations: np.ndarray  # (frames, 3, 3)
    translations: np.ndarray  # (frames, 3)
    scale: float
    detected: np.ndarray  # (frames, 68, 3); NaN where missing
    steady: np.ndarray  # (frames, 68, 3), with glitches and gaps mended and jitter smoothed
    misfit_mm: np.ndarray  # (frames, 68) of a detection against this face in the other frames
    doubt_mm: np.ndarray  # (frames, 68): how much less sure the detector is than it usually is of that point

    def to_head(self, points: np.ndarray, frames: np.ndarray) -> np.ndarray:
        """One point (frames, 3) on each of `frames`."""
        return self.scale * np.einsum("fij,fj->fi", self.rotations[frames], points) + self.translations[frames]

    def to_scan(self, points: np.ndarray) -> np.ndarray:
        """One point (frames, 3) on every frame."""
        return np.einsum("fji,fj->fi", self.rotations, points - self.translations) / self.scale


def fit_track(points: np.ndarray, expected_error_mm: np.ndarray) -> Track:
    """From the detections (frames, 68, 3) of the frames that have a face."""
    model, present = face_model(), np.isfinite(points[..., 0])
    rotations, scales, centres, targets = fit_similarities(
        np.nan_to_num(points), model.template, ibug.STEADINESS * present
    )
    scale = float(np.median(scales))
    translations = targets - scale * np.einsum("fij,fj->fi", rotations, centres)
    detected = scale * points @ rotations.transpose(0, 2, 1) + translations[:, None]

    doubt = np.sqrt(np.maximum(expected_error_mm**2 - (1.15 * np.median(expected_error_mm, 0)) ** 2, 0))
    usual = np.ma.median(np.ma.masked_invalid(detected), 0).filled(model.template)
    modes, misfit = _ways_to_move(usual), np.zeros(present.shape)
    for _ in range(3):
        weights = (present / (JITTER_MM**2 + doubt**2 + misfit**2 / 2)).repeat(3, axis=1)
        offsets = np.nan_to_num(detected - usual).reshape(len(points), -1)
        normal = (modes.T * weights[:, None]) @ modes + np.eye(modes.shape[1])
        amounts = np.linalg.solve(normal, ((weights * offsets) @ modes)[..., None])[..., 0]
        moved = (amounts @ modes.T).reshape(detected.shape)
        usual = usual + np.median(np.nan_to_num(detected - usual - moved), 0)
        residual = np.nan_to_num(detected - usual - moved)
        misfit = np.linalg.norm(residual, axis=2)

    suspicion = (misfit**2 + doubt**2) / (GLITCH * JITTER_MM) ** 2
    mended = usual + moved + residual / (1 + suspicion**2)[..., None]
    return Track(rotations, translations, scale, detected, _smoothed(mended), misfit, doubt)


def _ways_to_move(face: np.ndarray) -> np.ndarray:
    """(204, modes): expressions, and the small shifts, turns and growth that an imperfect alignment leaves."""
    return np.hstack([face_model().expression_modes, similarity_jacobian(face).reshape(-1, 7) * ALIGNMENT_SPREAD])


def _smoothed(points: np.ndarray) -> np.ndarray:
    if len(points) < 2 * len(SMOOTHING):
        return points
    change = scipy.ndimage.correlate1d(points, SMOOTHING, axis=0, mode="nearest") - points
    return points + change / np.maximum(np.linalg.norm(change, axis=2, keepdims=True) / MAX_SMOOTHING_MM, 1)
