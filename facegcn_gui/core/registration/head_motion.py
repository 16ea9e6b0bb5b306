"""Cancel the head's motion between two frames of a face, by the skin that moves least."""

from functools import cache

import numpy as np

from ..geometry.alignment import Similarity
from ..landmarks.motion import fit_least_moving
from ..landmarks.skin import Skin
from ..landmarks.template import template, template_model
from .regions import vertex_areas

STILL_WITHIN_MM = 0.6  # Skin that stays further out than this counts for little.
MIN_MOBILITY_MM = 0.3
HIDDEN_SHARE = 1e-4  # Skin that a scan doesn't show decides only where no other does.
SAMPLES = 1200


@cache
def steadiness() -> np.ndarray:
    """Each vertex's weight (vertices,): the area that it stands for, over how far expressions usually move it."""
    model, count = template_model(), len(template().vertices)
    mobility_mm = np.linalg.norm(model.modes[:count, :, model.expression].reshape(count, -1), axis=1)
    weights = vertex_areas() / (mobility_mm + MIN_MOBILITY_MM)
    return (weights + weights[template().mirror]) / (2 * weights.max())


def steadied(skin: Skin, onto: Skin) -> Similarity:
    """The rigid move that lays `skin` on `onto`."""
    return steadied_all([skin], onto)[0]


def steadied_all(skins: list[Skin], onto: Skin) -> list[Similarity]:
    """As `steadied`, for many at once."""
    used, weights = _samples()
    seen = np.array([np.where(one.shown[used] & onto.shown[used], 1, HIDDEN_SHARE) for one in skins])
    places = np.array([one.vertices[used] for one in skins], float)
    return fit_least_moving(places, onto.vertices[used].astype(float), weights * seen, STILL_WITHIN_MM)


@cache
def _samples() -> tuple[np.ndarray, np.ndarray]:
    """Vertices drawn from the whole face, and how often each was drawn.

    The draw only leans towards steady skin, because the forehead alone gives too little leverage on the chin.
    """
    running = np.sqrt(steadiness() * vertex_areas()).cumsum()
    return np.unique(np.searchsorted(running, (np.arange(SAMPLES) + 0.5) / SAMPLES * running[-1]), return_counts=True)
