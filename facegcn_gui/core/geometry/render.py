"""Orthographic rendering to arrays, with no display and no OpenGL."""

from dataclasses import dataclass

import numpy as np
from PIL import Image

from .alignment import Similarity
from .compiled import compiled
from .mesh import Mesh
from .shading import BACKGROUND, shade


@dataclass(frozen=True)
class Camera:
    """A square picture centred on the origin, looking down -z with +y up."""

    pixels: int
    span: float

    @property
    def pitch(self) -> float:
        return self.span / self.pixels

    def to_pixels(self, points: np.ndarray) -> np.ndarray:
        """Return (..., 2) columns and rows. Whole numbers are pixel centres."""
        return points[..., :2] * [1 / self.pitch, -1 / self.pitch] + (self.pixels - 1) / 2

    def from_pixels(self, pixels: np.ndarray) -> np.ndarray:
        return (pixels - (self.pixels - 1) / 2) * [self.pitch, -self.pitch]


@dataclass(frozen=True)
class Rendering:
    camera: Camera
    depth: np.ndarray  # (pixels, pixels) float32; NaN where there is no surface
    colour: np.ndarray | None  # (pixels, pixels, 3) uint8, unlit

    def lift(self, xy: np.ndarray) -> np.ndarray:
        """Return (points, 3) on the nearest surface under each position. z is NaN where there is none."""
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
        """Return (pixels, pixels, 3) uint8, like a photograph: the scan's colours, or lit clay where it has none."""
        return shade(self.depth, self.colour, self.camera.pitch)


def render(mesh: Mesh, pose: Similarity, camera: Camera) -> Rendering:
    """Draw `mesh` after moving it by `pose`."""
    depth, triangle, weights = rasterise(moved(mesh.vertices, pose), mesh.triangles, camera)
    colour = None
    if mesh.texture is not None:
        colour = _sample_texture(triangle, weights, mesh.texture.triangles, mesh.texture.uv, mesh.texture.image)
    elif mesh.colours is not None:
        colour = _blend_colours(triangle, weights, mesh.triangles, mesh.colours)
    return Rendering(camera, depth, colour)


def moved(vertices: np.ndarray, pose: Similarity) -> np.ndarray:
    """Return `pose(vertices)`, which numpy is slow to work out for many vertices of three numbers each."""
    return _moved(vertices, np.column_stack([pose.scale * pose.rotation, pose.translation]).astype(float))


@compiled
def _moved(vertices: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    result = np.empty(vertices.shape)
    for index in range(len(vertices)):
        x, y, z = vertices[index, 0], vertices[index, 1], vertices[index, 2]
        for axis in range(3):
            result[index, axis] = matrix[axis, 0] * x + matrix[axis, 1] * y + matrix[axis, 2] * z + matrix[axis, 3]
    return result


def cast_ray(mesh: Mesh, through: np.ndarray, rotation: np.ndarray) -> np.ndarray | None:
    """Return the first surface point that a camera turned by `rotation` sees in line with the point `through`."""
    pose = Similarity(rotation, 1.0, -rotation @ through)
    depth = rasterise(pose(mesh.vertices), mesh.triangles, Camera(pixels=1, span=1.0))[0][0, 0]
    return None if np.isnan(depth) else through + depth * rotation[2]


def rasterise(points: np.ndarray, triangles: np.ndarray, camera: Camera) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return for each pixel its depth, the nearest triangle (-1 for none) and the weights of its corners."""
    return _rasterise(np.ascontiguousarray(points, np.float64), triangles, camera.pixels, camera.pitch)


# These loops index with unsigned numbers, which spares numba a check for negative ones at every step.
@compiled
def _rasterise(
    points: np.ndarray, triangles: np.ndarray, pixels: int, pitch: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    depth = np.full((pixels, pixels), np.nan, np.float32)
    nearest = np.full((pixels, pixels), -1, np.int32)
    weights = np.empty((pixels, pixels, 3), np.float32)
    centre, zoom, last = (pixels - 1) / 2, 1 / pitch, pixels - 1.0
    for index in range(len(triangles)):
        a, b, c = np.uint32(triangles[index, 0]), np.uint32(triangles[index, 1]), np.uint32(triangles[index, 2])
        ax, bx, cx = centre + points[a, 0] * zoom, centre + points[b, 0] * zoom, centre + points[c, 0] * zoom
        ay, by, cy = centre - points[a, 1] * zoom, centre - points[b, 1] * zoom, centre - points[c, 1] * zoom
        left, right = np.ceil(max(min(ax, bx, cx), 0.0)), np.floor(min(max(ax, bx, cx), last))
        top, bottom = np.ceil(max(min(ay, by, cy), 0.0)), np.floor(min(max(ay, by, cy), last))
        area = (bx - ax) * (cy - ay) - (cx - ax) * (by - ay)
        if not (left <= right and top <= bottom and abs(area) > 1e-12):
            continue
        per_area = 1 / area
        for row in range(np.uint32(top), np.uint32(bottom + 1)):
            for column in range(np.uint32(left), np.uint32(right + 1)):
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
    for row in range(len(nearest)):
        for column in range(len(nearest)):
            if nearest[row, column] < 0:
                continue
            u = v = np.float32(0)
            for corner in range(3):
                coordinate = np.uint32(triangles[np.uint32(nearest[row, column]), corner])
                u += weights[row, column, corner] * uv[coordinate, 0]
                v += weights[row, column, corner] * uv[coordinate, 1]
            # Places in the image are in 256ths of a pixel, so that the blend needs only whole numbers.
            x = min(max(int(u * width * 256) - 128, 0), (width - 1) * 256)
            y = min(max(int((1 - v) * height * 256) - 128, 0), (height - 1) * 256)
            left, top, across, down = np.uint32(x >> 8), np.uint32(y >> 8), x & 255, y & 255
            right, bottom = np.uint32((x + 255) >> 8), np.uint32((y + 255) >> 8)
            for channel in range(3):
                upper = image[top, left, channel] * (256 - across) + image[top, right, channel] * across
                lower = image[bottom, left, channel] * (256 - across) + image[bottom, right, channel] * across
                colour[row, column, channel] = (upper * (256 - down) + lower * down + 2**15) >> 16
    return colour


@compiled
def _blend_colours(nearest: np.ndarray, weights: np.ndarray, triangles: np.ndarray, colours: np.ndarray) -> np.ndarray:
    colour = np.full((len(nearest), len(nearest), 3), BACKGROUND, np.uint8)
    for row in range(len(nearest)):
        for column in range(len(nearest)):
            if nearest[row, column] < 0:
                continue
            red = green = blue = np.float32(0.5)
            for corner in range(3):
                vertex, weight = (
                    np.uint32(triangles[np.uint32(nearest[row, column]), corner]),
                    weights[row, column, corner],
                )
                red += weight * colours[vertex, 0]
                green += weight * colours[vertex, 1]
                blue += weight * colours[vertex, 2]
            colour[row, column, 0], colour[row, column, 1], colour[row, column, 2] = red, green, blue
    return colour
