"""Every kind of feature, by name. Each takes a scan and its landmarks, in millimetres and with none missing."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from ...descriptors import extended as more_descriptors
from ...descriptors import lengths as descriptors
from ...descriptors.lengths import Descriptor
from ...geometry.surface import Surface
from ...landmarks.augmentation import NODE_COUNT
from ...registration.grid_fit import fit_grid
from .patches import PATCH_POINTS, own_patches, resampled_patches
from .signature import signature
from .surface_distance import steady_depths

PATCH_BYTES = NODE_COUNT * PATCH_POINTS * 6 * 2


@dataclass(frozen=True)
class Describer:
    describe: Callable[[Surface, np.ndarray], np.ndarray]
    seconds: float  # roughly, for a frame on one core
    size: int = 4096  # bytes in the cache
    columns: tuple[Descriptor, ...] = ()
    scheme: str = ""  # a scheme whose points are appended to the 68 that `describe` is given


def size_and_colour(surface: Surface, _: np.ndarray) -> np.ndarray:
    """The vertex count, extent and median colour, which might identify a scan without a look at the face."""
    mesh, colours = surface.mesh, surface.mesh.vertex_colours()
    colour = np.zeros(3) if colours is None else np.median(colours, 0)
    return np.array([len(mesh.vertices), *np.ptp(mesh.vertices, axis=0), *colour], float)


def appearance(surface: Surface, points_mm: np.ndarray) -> np.ndarray:
    """For each skin point, its normal's forward part and its RGB, as (points, 4) float16. Unseen points are NaN."""
    face = fit_grid(surface.mesh, points_mm)
    return np.column_stack([face.normals[:, 2], face.colour]).astype(np.float16)


DESCRIBERS = {
    "appearance": Describer(appearance, 0.04, 16_384),
    "signature": Describer(signature, 0.04, 9216),
    "depths": Describer(steady_depths, 0.02, 45_000),
    "patches": Describer(resampled_patches, 0.12, PATCH_BYTES),
    "own-vertices": Describer(own_patches, 0.12, PATCH_BYTES),
    "ratios": Describer(descriptors.ratios, 0.07, columns=descriptors.RATIOS),
    "chords": Describer(partial(descriptors.ratios, chords=True), 0.05, columns=descriptors.RATIOS),
    "ratios by the nostrils": Describer(
        partial(descriptors.ratios, nostril_width=True), 0.07, columns=descriptors.RATIOS
    ),
    "chords by the nostrils": Describer(
        partial(descriptors.ratios, chords=True, nostril_width=True), 0.05, columns=descriptors.RATIOS
    ),
    "paper-points": Describer(descriptors.paper_ratios, 0.05, columns=descriptors.RATIOS, scheme="bu83"),
    "t-profiles": Describer(more_descriptors.t_profiles, 0.01, columns=more_descriptors.T_PROFILES),
    "areas": Describer(more_descriptors.areas, 0.0, columns=more_descriptors.AREAS),
    "curvatures": Describer(more_descriptors.curvatures, 0.01, columns=more_descriptors.CURVATURES),
    "size and colour": Describer(size_and_colour, 0.02),
}
