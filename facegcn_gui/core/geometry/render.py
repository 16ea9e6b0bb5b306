"""Orthographic rendering to arrays, with no display and no OpenGL."""

from dataclasses import dataclass

import numpy as np
import scipy
from PIL import Image

from .alignment import Similarity
from .compiled import compiled
from .mesh import Mesh

BACKGROUND = 48
CLAY = np.array([226, 190, 168], np.float32)


@dataclass(frozen=True)
class Camera:
    """A square picture centred on the origin, looking down -z with +y up."""

    pixels: int
    span: float

    @property
    def pitch(self) -> float:
        return self.span / self.pixels

    def to_pixels(self, points: np.ndarray) -> np.ndarray:
        """(..., 2) column and row; whole numbers are pixel centres."""
        return points[..., :2] * [1 / self.pitch, -1 / self.pitch] + (self.pixels - 1) / 2

    def from_pixels(self, pixels: np.ndarray) -> np.ndarray:
        return (pixels - (self.pixels - 1) / 2) * [self.pitch, -self.pitch]


@dataclass(frozen=True)
class Rendering:
    camera: Camera
    depth: np.ndarray  # (pixels, pixels) float32; NaN where there is no surface
    colour: np.ndarray | None  # (pixels, pixels, 3) uint8, unlit

    def lift(self, xy: np.ndarray) -> np.ndarray:
        """(points, 3) on the nearest surface under each position; z is NaN where there is none."""
        pixel = np.rint(self.camera.to_pixels(xy)).astype(int)
        inside = ((pixel >= 0) & (pixel < self.camera.pixels)).all(1)
        columns, rows = np.clip(pixel, 0, self.camera.pixels - 1).T
        return np.column_stack([xy[:, :2], np.where(inside, self.depth[rows, columns], np.nan)])

    def halved(self) -> "Rendering":
        colour = None if self.colour is None else np.asarray(Image.fromarray(self.colour).reduce(2))
        quarters = [self.depth[row::2, column::2] for row, column in np.ndindex(2, 2)]
        depth = np.fmax(quarters[0], quarters[3]) / 2 + np.fmax(quarters[1], quarters[2]) / 2
        return Rendering(Camera(self.camera.pixels // 2, self.camera.span), depth, colour)

    def picture(self) -> np.ndarray:
        """(pixels, pixels, 3) uint8, like a photograph: the scan's colours, or lit clay where it has none."""
        light = self.light()[..., None]
        # Some textures hold no shading at all, and a nose can't be seen without any.
        lit = CLAY * light if self.colour is None else self.colour * (0.65 + 0.35 * light)
        return np.where(np.isnan(self.depth)[..., None], BACKGROUND, lit).astype(np.uint8)

    def light(self) -> np.ndarray:
        """Brightness from 0 to 1, from depth alone, so that a file's winding and normals don't matter."""
        hit = np.isfinite(self.depth).astype(np.float32)
        depth = np.nan_to_num(self.depth)

        def blurred(share_of_span: float) -> np.ndarray:
            sigma = share_of_span * self.camera.pixels
            return scipy.ndimage.gaussian_filter(depth, sigma, truncate=2) / (
                scipy.ndimage.gaussian_filter(hit, sigma, truncate=2) + 1e-6
            )

        smooth = blurred(0.003)
        down, right = np.gradient(smooth, self.camera.pitch)
        facing = (0.96 + 0.28 * down) / np.sqrt(1 + down**2 + right**2)
        hollow = np.clip((blurred(0.015) - smooth) / (0.015 * self.camera.span), 0, 1)
        return (0.25 + 0.75 * facing.clip(0, 1)) * (1 - 0.6 * hollow)


def render(mesh: Mesh, pose: Similarity, camera: Camera) -> Rendering:
    """Draw `mesh` after moving it by `pose`."""
    depth, triangle, weights = rasterise(pose(mesh.vertices), mesh.triangles, camera)
    colour = None
    if mesh.texture is not None:
        colour = _sample_texture(triangle, weights, mesh.texture.triangles, mesh.texture.uv, mesh.texture.image)
    elif mesh.colours is not None:
        colour = _blend_colours(triangle, weights, mesh.triangles, mesh.colours)
    return Rendering(camera, depth, colour)


def cast_ray(mesh: Mesh, through: np.ndarray, rotation: np.ndarray) -> np.ndarray | None:
    """The first surface point that a camera turned by `rotation` sees in line with the point `through`."""
    pose = Similarity(rotation, 1.0, -rotation @ through)
    depth = rasterise(pose(mesh.vertices), mesh.triangles, Camera(pixels=1, span=1.0))[0][0, 0]
    return None if np.isnan(depth) else through + depth * rotation[2]


def rasterise(points: np.ndarray, triangles: np.ndarray, camera: Camera) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Per pixel: depth, the nearest triangle (-1 for none) and the weights of its three corners."""
    return _rasterise(np.ascontiguousarray(points, np.float64), triangles, camera.pixels, camera.pitch)


@compiled
def _rasterise(
    points: np.ndarray, triangles: np.ndarray, pixels: int, pitch: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    depth = np.full((pixels, pixels), np.nan, np.float32)
    nearest = np.full((pixels, pixels), -1, np.int32)
    weights = np.empty((pixels, pixels, 3), np.float32)
    centre, zoom, last = (pixels - 1) / 2, 1 / pitch, pixels - 1.0
    for index in range(len(triangles)):
        a, b, c = triangles[index, 0], triangles[index, 1], triangles[index, 2]
        ax, bx, cx = centre + points[a, 0] * zoom, centre + points[b, 0] * zoom, centre + points[c, 0] * zoom
        ay, by, cy = centre - points[a, 1] * zoom, centre - points[b, 1] * zoom, centre - points[c, 1] * zoom
        left, right = np.ceil(max(min(ax, bx, cx), 0.0)), np.floor(min(max(ax, bx, cx), last))
        top, bottom = np.ceil(max(min(ay, by, cy), 0.0)), np.floor(min(max(ay, by, cy), last))
        area = (bx - ax) * (cy - ay) - (cx - ax) * (by - ay)
        if not (left <= right and top <= bottom and abs(area) > 1e-12):
            continue
        per_area = 1 / area
        for row in range(int(top), int(bottom) + 1):
            for column in range(int(left), int(right) + 1):
                u = ((column - ax) * (cy - ay) - (cx - ax) * (row - ay)) * per_area
                v = ((bx - ax) * (row - ay) - (column - ax) * (by - ay)) * per_area
                w = 1 - u - v
                if min(u, v, w) < -1e-9:
                    continue
                z = w * points[a, 2] + u * points[b, 2] + v * points[c, 2]
                if not z <= depth[row, column]:
                    depth[row, column], nearest[row, column] = z, index
                    weights[row, column, 0], weights[row, column, 1], weights[row, column, 2] = w, u, v
    return depth, nearest, weights


@compiled
def _sample_texture(
    nearest: np.ndarray, weights: np.ndarray, triangles: np.ndarray, uv: np.ndarray, image: np.ndarray
) -> np.ndarray:
    height, width = image.shape[:2]
    colour = np.full((len(nearest), len(nearest), 3), BACKGROUND, np.uint8)
    for row, column in np.ndindex(nearest.shape):
        if nearest[row, column] < 0:
            continue
        u = v = 0.0
        for corner in range(3):
            coordinate = triangles[nearest[row, column], corner]
            u += weights[row, column, corner] * uv[coordinate, 0]
            v += weights[row, column, corner] * uv[coordinate, 1]
        x, y = min(max(u * width - 0.5, 0.0), width - 1.0), min(max((1 - v) * height - 0.5, 0.0), height - 1.0)
        left, top = int(x), int(y)
        right, bottom = min(left + 1, width - 1), min(top + 1, height - 1)
        for channel in range(3):
            upper = image[top, left, channel] * (left + 1 - x) + image[top, right, channel] * (x - left)
            lower = image[bottom, left, channel] * (left + 1 - x) + image[bottom, right, channel] * (x - left)
            colour[row, column, channel] = upper * (top + 1 - y) + lower * (y - top) + 0.5
    return colour


@compiled
def _blend_colours(nearest: np.ndarray, weights: np.ndarray, triangles: np.ndarray, colours: np.ndarray) -> np.ndarray:
    colour = np.full((len(nearest), len(nearest), 3), BACKGROUND, np.uint8)
    for row, column in np.ndindex(nearest.shape):
        if nearest[row, column] >= 0:
            for channel in range(3):
                value = 0.5
                for corner in range(3):
                    value += weights[row, column, corner] * colours[triangles[nearest[row, column], corner], channel]
                colour[row, column, channel] = value
    return colour
