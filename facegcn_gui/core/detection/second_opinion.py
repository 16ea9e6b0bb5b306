"""What the wide refiner adds on a scan that the fine one is unsure of: steadier points, and whether it is a face."""

from dataclasses import replace

import numpy as np
import scipy

from ..geometry.render import Rendering
from ..landmarks import ibug
from .refiner import Answers, refine

EVERY_POINT = np.arange(ibug.COUNT)
MIDLINE = np.flatnonzero(ibug.MIRROR == EVERY_POINT)
INNER_POINTS = EVERY_POINT[len(ibug.JAW) :]
FINE_WEIGHT, WIDE_WEIGHT = 0.3, 0.5  # Both look at one scan and err alike, so neither counts in full.
DISAGREEMENT_SHARE = 0.5  # of the gap between the two answers, which is added to the error


def with_wide_refiner(view: Rendering, points: np.ndarray, fine: Answers) -> tuple[np.ndarray, np.ndarray]:
    """Combine the `fine` answers about `points` (68, 3) with the wide refiner's. Return points and covariances."""
    wide = _symmetric("wide", view, points, refine("wide", view, points, EVERY_POINT))
    fine = _symmetric("fine", view, points, fine)
    precision = WIDE_WEIGHT * np.linalg.inv(wide.covariances)
    covariances = np.linalg.inv(FINE_WEIGHT * np.linalg.inv(fine.covariances) + precision)
    gaps = (wide.points - fine.points)[..., None]
    combined = fine.points + (covariances @ precision @ gaps)[..., 0]
    return combined, covariances + DISAGREEMENT_SHARE**2 * gaps * gaps.transpose(0, 2, 1)


def _symmetric(name: str, view: Rendering, start: np.ndarray, answers: Answers) -> Answers:
    """Average the midline's answers with their mirror images', so that a mirrored scan gets mirrored points."""
    flipped = refine(name, view, start, MIDLINE, flipped=True)
    points, covariances = answers.points.copy(), answers.covariances.copy()
    points[MIDLINE] = (points[MIDLINE] + flipped.points) / 2
    covariances[MIDLINE] = (covariances[MIDLINE] + flipped.covariances) / 2
    return replace(answers, points=points, covariances=covariances)


def face_likeness(view: Rendering, points: np.ndarray) -> float:
    """Measure the share of the inner landmarks that the wide refiner recognises at `points` (68, 3).

    It is shown only the shape, so neither a photograph nor a texture in the wrong place passes for a face.
    """
    log_odds = refine("wide", replace(view, colour=None), points, INNER_POINTS).log_odds
    return float(scipy.special.expit(log_odds).mean())
