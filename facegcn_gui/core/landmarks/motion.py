"""Head motion and expression over a sequence."""

from dataclasses import dataclass

import numpy as np

from ..geometry.alignment import UNMOVED, Similarity, fit_similarities
from . import ibug
from .face_model import face_model, in_head_frame

RIGID_POINTS = (27, 28, 29, 30, 36, 39, 42, 45)  # Until a user chooses others, the rest of the 68 help these.
EXPRESSIVE = np.concatenate([ibug.BROWS, ibug.NOSE, ibug.LIPS, [6, 7, 8, 9, 10]])  # a blink isn't an expression
# A blink pulls at all of an eye's points but its inner corner.
STEADY_IN_A_BLINK = np.where(np.isin(range(ibug.COUNT), np.setdiff1d(ibug.EYES, [39, 42])), 0, ibug.STEADINESS)
STILL_WITHIN_MM = 2.0  # A landmark that moves further counts for little in the head's motion.
CALM_WITHIN_MM = 1.0  # A slight movement can make a real face at rest look calmer by up to this, in `expression_mm`.
NARROWING = np.geomspace(8, 1, 7)  # multiples of the tolerance, so that a fit starts with every point


@dataclass(frozen=True)
class Motion:
    neutral: int  # positions in the sequence
    apex: int
    intensity_mm: np.ndarray  # (frames,) mean movement from neutral; NaN without a face
    to_neutral: list[Similarity]  # cancels each frame's head motion, in the units of the points given
    by_chosen_points: bool = False  # whether that is by a user's own choice of rigid landmarks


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
        neutral = int(known.nonzero()[0][_at_rest(expression_mm(points[known]))])
    scale = np.cbrt(np.median(np.linalg.det(in_head_frame(points[known])[1])))
    if rigid == RIGID_POINTS:
        weights, tolerance = STEADY_IN_A_BLINK, STILL_WITHIN_MM / scale
    else:
        weights, tolerance = np.isin(range(ibug.COUNT), rigid) * 1.0, np.inf
    moves = fit_least_moving(points[known], points[neutral], weights, tolerance)
    for frame, move in zip(known.nonzero()[0], moves, strict=True):
        to_neutral[frame] = move
        intensity[frame] = scale * np.linalg.norm((move(points[frame]) - points[neutral])[EXPRESSIVE], axis=1).mean()
    apex = int(np.nanargmax(intensity)) if apex is None else apex
    return Motion(neutral, apex, intensity, to_neutral, rigid != RIGID_POINTS)


def fit_least_moving(
    sources: np.ndarray, target: np.ndarray, weights: np.ndarray, tolerance: float
) -> list[Similarity]:
    """Lays each of `sources` (sets, points, 3) rigidly on `target` by the points that moved least.

    A point counts for less the further it stays beyond `tolerance` (Geman and McClure's weights).
    """
    misfits = np.zeros(sources.shape[:2])
    for widening in NARROWING:
        trust = weights / (1 + misfits / (widening * tolerance) ** 2) ** 2
        rotations, _, centres, goals = fit_similarities(sources, target, trust)
        shifts = goals - np.einsum("sij,sj->si", rotations, centres)
        offsets = sources @ rotations.transpose(0, 2, 1) + shifts[:, None] - target
        misfits = np.einsum("spc,spc->sp", offsets, offsets)
    return [Similarity(rotation, 1.0, shift) for rotation, shift in zip(rotations, shifts, strict=True)]


def _at_rest(expressions_mm: np.ndarray) -> int:
    """A take usually starts at rest, and a slight expression can look calmer than a person's own resting face."""
    calmest = int(expressions_mm.argmin())
    return 0 if expressions_mm[0] < expressions_mm[calmest] + CALM_WITHIN_MM else calmest
