"""A face seen from all round at once, as on a map of the world, with its skin's markings freed from the light."""

from dataclasses import dataclass, replace

import numpy as np
from PIL import Image

from ..geometry.alignment import UNMOVED, Similarity
from ..geometry.compiled import compiled
from ..geometry.mesh import Mesh
from ..geometry.render import Camera, moved, render

CENTRE_Z_MM, RADIUS_MM = -75.0, 100.0  # The map is of a sphere inside the head, and keeps areas.
MAX_RADIUS_MM, MIN_COSINE = 165.0, -0.5  # Shoulders and the back of the head are left out.
CAMERA = Camera(pixels=560, span=280.0)
DETAIL_PIXELS, LIGHT_PIXELS, CONTRAST_PIXELS = 0.8, 3.0, 4.0  # Markings lie between the first two sizes.
MIN_CONTRAST = 0.006  # Fainter changes of brightness are not magnified further.
DARK = 12.0  # grey levels that are added, so that noise in shadows doesn't pass for markings


@dataclass(frozen=True)
class WrappedView:
    radius: np.ndarray  # (pixels, pixels) from the centre to the outermost surface; NaN where there is none
    markings: list[np.ndarray]  # at full and at half size, of even contrast; 0 without surface. Empty without colour

    def radius_at(self, places: np.ndarray) -> np.ndarray:
        """The surface's distance from the centre in line with each of `places`, which `wrapped` gave."""
        return _sampled(self.radius, CAMERA.to_pixels(places))


def wrapped_view(mesh: Mesh, pose: Similarity) -> WrappedView:
    """`pose` puts the mesh in the head frame."""
    vertices = wrapped(moved(mesh.vertices, pose))
    view = render(replace(_with_fitting_texture(mesh, vertices), vertices=vertices), UNMOVED, CAMERA)
    if view.colour is None:
        return WrappedView(view.depth, [])
    seen = np.isfinite(view.depth).astype("f4")
    # A change of light adds to the logarithm, and so leaves its detail alone.
    brightness = np.log(np.asarray(Image.fromarray(view.colour).convert("L"), "f4") + DARK) * seen
    small, small_seen = (np.array(Image.fromarray(image).reduce(2)) for image in (brightness, seen))
    return WrappedView(view.depth, [local_contrast(brightness, seen), local_contrast(small, small_seen)])


@compiled
def wrapped(points: np.ndarray) -> np.ndarray:
    """Returns the places on the map (points, 3) of points in the head frame: x, y and the distance from the centre."""
    places = np.full(points.shape, np.nan)
    for index in range(len(points)):
        x, y, z = points[index, 0], points[index, 1], points[index, 2] - CENTRE_Z_MM
        radius = np.sqrt(x * x + y * y + z * z)
        if radius < MAX_RADIUS_MM and z > MIN_COSINE * radius:
            scale = RADIUS_MM * np.sqrt(2 / (radius * (radius + z)))
            places[index, 0], places[index, 1], places[index, 2] = scale * x, scale * y, radius
    return places


def unwrapped(places: np.ndarray) -> np.ndarray:
    """The opposite of `wrapped`."""
    flat, radius = places[:, :2] / RADIUS_MM, places[:, 2:]
    squares = (flat**2).sum(1, keepdims=True)
    return radius * np.hstack([flat * np.sqrt(1 - squares / 4), 1 - squares / 2]) + [0, 0, CENTRE_Z_MM]


def outwards(points: np.ndarray) -> np.ndarray:
    """The directions (points, 3) from which the map sees points in the head frame."""
    offsets = points - [0, 0, CENTRE_Z_MM]
    return offsets / np.linalg.norm(offsets, axis=1, keepdims=True)


def _with_fitting_texture(mesh: Mesh, places: np.ndarray) -> Mesh:
    """A texture that is much finer than the map is shrunk, as its pores would otherwise turn into noise."""
    if (texture := mesh.texture) is None:
        return mesh
    some = slice(None, None, len(mesh.triangles) // 500 + 1)
    on_map = np.linalg.norm(np.subtract(*places[mesh.triangles[some, :2].T, :2]), axis=1) / CAMERA.pitch
    texels = np.linalg.norm(
        np.subtract(*texture.uv[texture.triangles[some, :2].T]) * texture.image.shape[1::-1], axis=1
    )
    factor = int(np.median(texels[on_map > 0] / on_map[on_map > 0])) if (on_map > 0).any() else 1
    if factor < 2:
        return mesh
    image = np.array(Image.fromarray(texture.image).reduce(factor))
    # The last row and column may stand for fewer pixels than the others.
    shares = np.divide(texture.image.shape[1::-1], image.shape[1::-1]) / factor
    return replace(
        mesh, texture=replace(texture, image=image, uv=((texture.uv - [0, 1]) * shares + [0, 1]).astype("f4"))
    )


def local_contrast(image: np.ndarray, seen: np.ndarray, least: float = MIN_CONTRAST) -> np.ndarray:
    """The fine detail of an image, which is zero where nothing is `seen`, scaled to be about 1 everywhere."""
    tiny, cover = np.float32(1e-4), _blurred(seen, DETAIL_PIXELS)
    wide_cover = _blurred(seen, LIGHT_PIXELS) + tiny
    detail = _blurred(image, DETAIL_PIXELS) / (cover + tiny) - _blurred(image, LIGHT_PIXELS) / wide_cover
    detail *= cover > 0.95
    return detail / np.sqrt(_blurred(detail**2, CONTRAST_PIXELS) / wide_cover + np.float32(least**2))


@compiled
def _blurred(image: np.ndarray, sigma: float) -> np.ndarray:
    """A Gaussian blur with zeros beyond the edge. It is several times quicker than scipy's."""
    reach, (rows, columns) = int(2.5 * sigma + 0.5), image.shape
    kernel = np.exp(-(np.arange(-reach, reach + 1) ** 2) / (2 * sigma**2))
    kernel = (kernel / kernel.sum()).astype(np.float32)
    result, line = np.zeros(image.shape, np.float32), np.zeros(columns + 2 * reach, np.float32)
    for row in range(rows):
        line[:] = 0
        for other in range(max(row - reach, 0), min(row + reach + 1, rows)):
            source, target, weight = image[other], line[reach:], kernel[other - row + reach]
            for column in range(columns):
                target[column] += weight * source[column]
        for offset in range(2 * reach + 1):
            source, target, weight = line[offset:], result[row], kernel[offset]
            for column in range(columns):
                target[column] += weight * source[column]
    return result


@compiled
def sample(image: np.ndarray, x: float, y: float) -> float:
    """The image between its pixels, or NaN outside it."""
    if not (0 <= x < image.shape[1] - 1 and 0 <= y < image.shape[0] - 1):
        return np.nan
    left, top = np.uint32(x), np.uint32(y)
    right, bottom, across = left + np.uint32(1), top + np.uint32(1), x - left
    upper = image[top, left] + across * (image[top, right] - image[top, left])
    lower = image[bottom, left] + across * (image[bottom, right] - image[bottom, left])
    return upper + (y - top) * (lower - upper)


@compiled
def _sampled(image: np.ndarray, pixels: np.ndarray) -> np.ndarray:
    values = np.empty(len(pixels))
    for index in range(len(pixels)):
        values[index] = sample(image, pixels[index, 0], pixels[index, 1])
    return values
