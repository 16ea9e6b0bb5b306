"""Head motion and expression over a sequence."""

from dataclasses import dataclass

import numpy as np

from ..geometry.alignment import UNMOVED, Similarity, fit_similarities
from . import ibug
from .face_model import face_model, in_head_frame

RIGID_POINTS = (27, 28, 29, 30, 36, 39, 42, 45)
EXPRESSIVE = np.concatenate([ibug.BROWS, ibug.NOSE, ibug.LIPS, [6, 7, 8, 9, 10]])  # a blink isn't an expression


@dataclass(frozen=True)
class Motion:
    neutral: int  # positions in the sequence
    apex: int
    intensity_mm: np.ndarray  # (frames,) mean movement from neutral; NaN without a face
    to_neutral: list[Similarity]  # cancels each frame's head motion, in the units of the points given


def expression_mm(points: np.ndarray) -> np.ndarray:
    """How expressive (frames,) each whole face (frames, 68, 3) looks, knowing nothing else of the person."""
    model = face_model()
    offsets = (in_head_frame(points)[0] - model.template).reshape(len(points), -1) @ model.expression_filter.T
    return np.linalg.norm(offsets.reshape(points.shape)[:, EXPRESSIVE], axis=2).mean(1)


def find_motion(points: np.ndarray, rigid: tuple[int, ...], neutral: int | None, apex: int | None) -> Motion:
    """Finds the head's motion and the expression's strength from whole faces (frames, 68, 3).

    Frames without a face are NaN. `neutral` and `apex` override the estimates.
    """
    known = np.isfinite(points).all((1, 2))
    intensity, to_neutral = np.full(len(points), np.nan), [UNMOVED] * len(points)
    if not known.any():
        return Motion(neutral or 0, apex or 0, intensity, to_neutral)
    if neutral is None or not known[neutral]:
        neutral = int(known.nonzero()[0][expression_mm(points[known]).argmin()])
    weights = np.tile(np.isin(range(ibug.COUNT), rigid), (known.sum(), 1)) * 1.0
    rotations, _, centres, targets = fit_similarities(points[known], points[neutral], weights)
    scale = np.cbrt(np.median(np.linalg.det(in_head_frame(points[known])[1])))
    for frame, rotation, centre, target in zip(known.nonzero()[0], rotations, centres, targets, strict=True):
        to_neutral[frame] = Similarity(rotation, 1.0, target - rotation @ centre)
        moves = to_neutral[frame](points[frame]) - points[neutral]
        intensity[frame] = scale * np.linalg.norm(moves[EXPRESSIVE], axis=1).mean()
    return Motion(neutral, int(np.nanargmax(intensity)) if apex is None else apex, intensity, to_neutral)
