"""A face seen from the front as smooth maps, so that how it was meshed no longer shows."""

from dataclasses import dataclass

import numpy as np
import scipy

from ..geometry.alignment import Similarity
from ..geometry.mesh import Mesh
from ..geometry.render import Camera, render

CAMERA = Camera(pixels=156, span=234.0)
SMOOTHING_MM = 1.5
ROWS, COLUMNS = slice(18, 92), slice(30, 126)  # the upper face: from the forehead to below the nose
MIN_COVERAGE = 0.8  # smoothing is lopsided at a rim, so the last pixel or so is dropped


@dataclass(frozen=True)
class Relief:
    maps: np.ndarray  # (channels, pixels, pixels): depth, its slopes right and up, then any RGB; NaN without surface

    def at(self, places: np.ndarray, channels: slice) -> np.ndarray:
        """Samples the maps (places, channels) at the x and y of `places` (places, 2 or 3)."""
        pixels = CAMERA.to_pixels(places).T[::-1]
        return np.stack(
            [scipy.ndimage.map_coordinates(one, pixels, order=1, cval=np.nan) for one in self.maps[channels]], 1
        )

    def surface_at(self, places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The surface points (places, 3) in line with `places`, and their normals."""
        depth, right, up = self.at(places, slice(3)).T
        normals = np.column_stack([-right, -up, np.ones(len(up))]) / np.sqrt(1 + right**2 + up**2)[:, None]
        return np.column_stack([places[:, :2], depth]), normals

    def colour_at(self, places: np.ndarray) -> np.ndarray:
        return self.at(places, slice(3, None)) if len(self.maps) > 3 else np.full((len(places), 3), np.nan)


def relief(mesh: Mesh, pose: Similarity) -> Relief:
    view = render(mesh, pose, CAMERA)
    hit = np.isfinite(view.depth)
    layers = np.stack([hit, view.depth, *(() if view.colour is None else view.colour.transpose(2, 0, 1))], dtype="f4")
    sigma = SMOOTHING_MM / CAMERA.pitch
    present, *blurred = scipy.ndimage.gaussian_filter(np.where(hit, layers, 0), (0, sigma, sigma), truncate=2.5)
    depth, *colour = np.array(blurred) / np.where(present > MIN_COVERAGE, present, np.nan)
    down, right = np.gradient(depth, CAMERA.pitch)
    return Relief(np.stack([depth, right, -down, *colour]))


def noise_mm(depth: np.ndarray) -> float:
    """How rough a relief's depth is from one place to the next, 3 mm away; NaN if there is hardly any surface.

    Fourth differences cancel most of a face's own curves. Independent errors would give differences six times as
    large, and the lower quartile of their sizes is 0.32 of that.
    """
    rough = abs(np.diff(np.diff(depth[::2, ::2].astype("f4"), 2, axis=0), 2, axis=1))
    rough = rough[np.isfinite(rough)]
    return float(np.quantile(rough, 0.25)) / (6 * 0.32) if len(rough) > 20 else np.nan
