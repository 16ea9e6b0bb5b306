"""The local shape and colour round a point, and the search for the place on another face that looks most like it."""

from dataclasses import dataclass

import numpy as np
import scipy

from ..geometry.alignment import Similarity
from ..geometry.mesh import Mesh
from ..geometry.render import Camera
from ..registration.wrapped_view import CAMERA, local_contrast, unwrapped, wrapped, wrapped_view

HALF_SIZE = Camera(CAMERA.pixels // 2, CAMERA.span)
PATCH_PIXELS, SEARCH_PIXELS, PATCH_SPREAD_PIXELS = 10, 6, 6.0
MIN_RELIEF_MM = 0.15  # Fainter shapes are not magnified further.
SHARPNESS = 15.0  # A place whose score is higher by 1/15 is e times as likely.
MAX_STEP_MM = 8.0  # A surface that is further than this from the expected place is something in front of it.


@dataclass(frozen=True)
class Appearance:
    """A face in the head frame, wrapped onto a map."""

    radius: np.ndarray  # (pixels, pixels)
    channels: np.ndarray  # (2, pixels, pixels): relief and markings, of even contrast

    def patch(self, place: np.ndarray, reach: int = PATCH_PIXELS) -> np.ndarray:
        """Returns the channels (2, side, side) round a place in the head frame."""
        centre = np.nan_to_num(HALF_SIZE.to_pixels(wrapped(place[None]))[0, ::-1], nan=-1000)
        grid = np.mgrid[-reach : reach + 1, -reach : reach + 1] + centre[:, None, None]
        return np.array([scipy.ndimage.map_coordinates(one, grid, "f4", order=1) for one in self.channels])

    def find(self, pattern: np.ndarray, expected: np.ndarray, spread_mm: float) -> np.ndarray:
        """Returns the place near `expected` that is like the pattern. Where nothing stands out, it hardly moves."""
        side = np.arange(-PATCH_PIXELS, PATCH_PIXELS + 1) ** 2
        window = np.exp(-(side + side[:, None]) / (2 * PATCH_SPREAD_PIXELS**2))
        around = self.patch(expected, PATCH_PIXELS + SEARCH_PIXELS)
        [scores] = scipy.signal.fftconvolve(around, (pattern * window / window.sum())[::-1, ::-1, ::-1], "valid")
        offsets = np.mgrid[-SEARCH_PIXELS : SEARCH_PIXELS + 1, -SEARCH_PIXELS : SEARCH_PIXELS + 1] * HALF_SIZE.pitch
        chances = np.exp(SHARPNESS * scores - (offsets**2).sum(0) / (2 * spread_mm**2))
        down, right = (chances * offsets).sum((1, 2)) / chances.sum()
        place = wrapped(expected[None]) + np.array([right, -down, 0])
        place[:, 2] = scipy.ndimage.map_coordinates(self.radius, HALF_SIZE.to_pixels(place).T[::-1], order=1)
        [found] = unwrapped(place)
        return found if np.linalg.norm(found - expected) < MAX_STEP_MM else expected


def pattern_of(patches: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """The mean of the patches (examples, 2, side, side). A channel counts as far as the examples agree in it."""
    mean, by_chance = np.tensordot(shares, patches, 1), shares @ shares
    of_mean, of_each = (mean**2).mean((1, 2)) + 1e-9, shares @ (patches**2).mean((2, 3)) + 1e-9
    shared = ((of_mean - by_chance * of_each) / max(1 - by_chance, 0.1)).clip(0)
    return mean * (shared / of_mean / (1.2 - shared / of_each))[:, None, None]


def appearance(mesh: Mesh, pose: Similarity) -> Appearance:
    view = wrapped_view(mesh, pose)
    radius = view.radius.reshape(HALF_SIZE.pixels, 2, -1, 2).mean((1, 3))
    relief = local_contrast(np.nan_to_num(radius), np.isfinite(radius).astype("f4"), MIN_RELIEF_MM)
    return Appearance(radius, np.array([relief, view.markings[1] if view.markings else 0 * relief]))
