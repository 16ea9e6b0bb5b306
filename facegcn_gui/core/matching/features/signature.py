"""A face's signature: for each region, a few numbers each for its shape, its colour pattern and its heights."""

from functools import cache

import numpy as np

from ...geometry.surface import Surface
from ...landmarks import ibug
from ...registration.grid_fit import GridFit, fit_grid, grid_model
from ...shipped import shipped_arrays
from .heights import PLACES_PER_REGION, heights_mm
from .regions import REGIONS, region_of

COMPONENTS = ("shape", "colour", "broad shape")
# A signature's planes: the patterns of shape and of colour, the heights that give its broad shape, and its noise.
PATTERNS, HEIGHTS, NOISE, PLANES = slice(2), 2, 3, 4
LENGTH = PLACES_PER_REGION
MIN_SHOWN = 0.55  # of a region, for it to count
DARK = 12.0  # added to RGB before its logarithm, as shadows are mostly noise


@cache
def skin_regions() -> np.ndarray:
    """The region (points,) of each of the skin model's points."""
    return region_of(grid_model().mean[: -ibug.COUNT])


@cache
def signature_model() -> dict[str, np.ndarray]:
    """The shipped projection from a registered face to its signature.

    It has `mean` (2, points, 3), `projection` (2, points, 3, LENGTH) and `weights` (2, regions), for the two patterns.
    """
    return {name: array.astype("f4") for name, array in shipped_arrays("signature.npz").items()}


def signature(surface: Surface, points_mm: np.ndarray) -> np.ndarray:
    """A scan's signature (PLANES, regions, LENGTH). A pattern's vectors have length 1. What is unseen is NaN."""
    face = fit_grid(surface.mesh, points_mm)
    return stacked(project(observed(face), signature_model()), heights_mm(face), face.noise_mm)


def stacked(patterns: np.ndarray, heights: np.ndarray, noise_mm: float) -> np.ndarray:
    return np.stack([*patterns, heights, np.full_like(heights, noise_mm)], dtype="f4")


def observed(face: GridFit) -> np.ndarray:
    """Stacks the shape, the colour without shading, and whether each point was seen, as (3, points, 3)."""
    shown, colour = np.isfinite(face.shape_mm[:, 0]), np.log(face.colour + DARK)
    if (lit := np.isfinite(colour[:, 0])).any():
        lights = np.column_stack([np.ones(len(colour)), face.normals])
        colour -= lights @ np.linalg.lstsq(lights[lit], colour[lit], rcond=None)[0]
    return np.stack([face.likeliest_mm, colour, shown[:, None].repeat(3, 1)], dtype="f4")


def project(observations: np.ndarray, model: dict[str, np.ndarray]) -> np.ndarray:
    values, shown = observations[:-1], observations[-1, :, 0] * np.isfinite(observations[:-1, :, 0])
    members = (skin_regions() == np.arange(len(REGIONS))[:, None]).astype("f4")
    parts = members @ (np.nan_to_num(values - model["mean"])[:, :, None] @ model["projection"])[:, :, 0]
    enough = shown @ members.T >= MIN_SHOWN * members.sum(1)
    return np.where(enough[..., None], unit_length(parts), np.nan)


def unit_length(vectors: np.ndarray) -> np.ndarray:
    """Scales vectors to length 1 along the last axis. A zero vector stays zero."""
    return vectors / (np.sqrt(np.einsum("...d,...d->...", vectors, vectors))[..., None] + np.float32(1e-9))
