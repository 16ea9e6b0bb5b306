"""A sequence's detections as one moving face: the same person throughout, changing only by pose and expression."""

from dataclasses import dataclass

import numpy as np

from ..geometry.alignment import fit_similarities, similarity_jacobian
from . import ibug
from .face_model import face_model
from .time_windows import lasts_at_least, windows

JITTER_MM = np.where(np.isin(range(ibug.COUNT), ibug.JAW), 1.2, 0.5)  # the usual scatter of a good detection
GLITCH = 3.5  # a misfit of this many times the jitter is as likely to be the detector's error as real movement
ALIGNMENT_SPREAD = np.array([0.05, 0.05, 0.05, 3, 3, 3, 0.02])  # in radians, millimetres and shares of size
MAX_SMOOTHING_MM = 0.3  # so that smoothing can't flatten a blink or a peak
SMOOTHING_WINDOW_S = 0.28  # seven frames at 25 a second


@dataclass(frozen=True)
class Track:
    """One face fitted to all of a sequence's frames. Lengths are millimetres in the head frame."""

    times_s: np.ndarray  # (frames,) rising
    rotations: np.ndarray  # (frames, 3, 3)
    translations: np.ndarray  # (frames, 3)
    scale: float
    detected: np.ndarray  # (frames, 68, 3); NaN where missing
    steady: np.ndarray  # (frames, 68, 3), with glitches and gaps mended and jitter smoothed
    misfit_mm: np.ndarray  # (frames, 68): how far each detection is from the fitted face
    doubt_mm: np.ndarray  # (frames, 68): how much less sure the detector is than it usually is of that point

    def to_head(self, points: np.ndarray, frames: np.ndarray) -> np.ndarray:
        """Moves one point (frames, 3) on each of `frames` from the scan's coordinates into the head frame."""
        return self.scale * np.einsum("fij,fj->fi", self.rotations[frames], points) + self.translations[frames]

    def to_scan(self, points: np.ndarray) -> np.ndarray:
        """Moves one point (frames, 3) on every frame from the head frame into the scan's coordinates."""
        return np.einsum("fji,fj->fi", self.rotations, points - self.translations) / self.scale


def fit_track(points: np.ndarray, expected_error_mm: np.ndarray, times_s: np.ndarray) -> Track:
    """Fits a track to the detections (frames, 68, 3) of the frames that have a face.

    `times_s` (frames,) is each frame's number divided by the frame rate, in rising order.
    """
    model, present = face_model(), np.isfinite(points[..., 0])
    rotations, scales, centres, targets = fit_similarities(
        np.nan_to_num(points), model.template, ibug.STEADINESS * present
    )
    scale = float(np.median(scales))
    translations = targets - scale * np.einsum("fij,fj->fi", rotations, centres)
    detected = scale * points @ rotations.transpose(0, 2, 1) + translations[:, None]

    doubt = np.sqrt(np.maximum(expected_error_mm**2 - (1.15 * np.median(expected_error_mm, 0)) ** 2, 0))
    usual = np.ma.median(np.ma.masked_invalid(detected), 0).filled(model.template)
    modes, misfit = _motion_modes(usual), np.zeros(present.shape)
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
    return Track(times_s, rotations, translations, scale, detected, _smoothed(mended, times_s), misfit, doubt)


def _motion_modes(face: np.ndarray) -> np.ndarray:
    """A basis (204, modes) of expressions, and of the shifts, turns and growth that an imperfect alignment leaves."""
    return np.hstack([face_model().expression_modes, similarity_jacobian(face).reshape(-1, 7) * ALIGNMENT_SPREAD])


def _smoothed(points: np.ndarray, times_s: np.ndarray) -> np.ndarray:
    if not lasts_at_least(times_s, 2 * SMOOTHING_WINDOW_S):
        return points
    change = windows(times_s, SMOOTHING_WINDOW_S, "nearest").parabola(points) - points
    return points + change / np.maximum(np.linalg.norm(change, axis=2, keepdims=True) / MAX_SMOOTHING_MM, 1)
