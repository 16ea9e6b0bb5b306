"""The height of a face's steady skin above the average face's, and the distance between two faces by it.

Smoothed heights are what a noisy scan still gets right, so they carry a match where a signature's detail is lost.
"""

from functools import cache

import numpy as np
import scipy

from ...geometry.alignment import similarity_jacobian
from ...landmarks import ibug
from ...registration.grid_fit import GridFit, grid_model
from .regions import REGIONS, region_of
from .surface_distance import mean_distances, smoothing_weights, steady_skin

PLACES_PER_REGION = 32
SPACING_MM = 6.0
MIN_SHOWN = 0.6  # of the skin that a height is smoothed over


@cache
def _places() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Returns which slots (regions, PLACES_PER_REGION) are used, their smoothing weights, and the skin's normals."""
    skin = grid_model().mean[: -ibug.COUNT]
    steady = np.flatnonzero(steady_skin())
    cells = np.floor(skin[steady, :2] / SPACING_MM)
    chosen = steady[np.unique(cells, axis=0, return_index=True)[1]]
    slots = np.full((len(REGIONS), PLACES_PER_REGION), -1)
    for region, own in enumerate(slots):
        inside = chosen[region_of(skin[chosen]) == region]
        inside = inside[np.linspace(0, len(inside), min(len(inside), len(own)), endpoint=False).astype(int)]
        own[: len(inside)] = inside
    around = skin[scipy.spatial.KDTree(skin).query(skin, 9)[1]]
    normals = np.linalg.svd(around - around.mean(1, keepdims=True))[2][:, 2]
    return slots >= 0, smoothing_weights(skin[slots[slots >= 0]], skin), normals * np.sign(normals[:, 2:])


def heights_mm(face: GridFit) -> np.ndarray:
    """The heights (regions, PLACES_PER_REGION). Unused slots and unseen skin are NaN."""
    used, weights, normals = _places()
    own, heights = (face.offsets_mm * normals).sum(1).astype("f4"), np.full(used.shape, np.nan, "f4")
    shown = weights @ np.isfinite(own).astype("f4")
    heights[used] = weights @ np.nan_to_num(own) / np.where(shown > MIN_SHOWN, shown, np.nan)
    return heights


@cache
def _pose_effects() -> tuple[np.ndarray, np.ndarray]:
    """How the heights change (places, 7) with a small turn, shift and growth, and each row's outer product."""
    _, weights, normals = _places()
    effects = weights @ np.einsum("pc,pcm->pm", normals, similarity_jacobian(grid_model().mean[: -ibug.COUNT]))
    effects /= np.linalg.norm(effects, axis=0)
    return effects, (effects[:, :, None] * effects[:, None]).reshape(len(effects), -1)


def height_distances_mm(first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Compares `heights_mm`, which broadcast, once the best turn, shift and growth between them is taken away.

    Returns what `mean_distances` does.
    """
    used, (effects, products) = _places()[0], _pose_effects()
    gaps = (first[..., used] - second[..., used]).astype(float)
    shared, gaps = np.isfinite(gaps), np.nan_to_num(gaps)
    weights = shared * 1.0
    for _ in range(2):  # The second fit discounts what the first leaves far apart, such as hair.
        normal = (weights @ products).reshape(*gaps.shape[:-1], 7, 7) + 1e-6 * np.eye(7)
        left = gaps - np.linalg.solve(normal, ((weights * gaps) @ effects)[..., None])[..., 0] @ effects.T
        weights = shared / (1 + left**2)
    return mean_distances(np.where(shared, left, np.nan), used.nonzero()[0])
