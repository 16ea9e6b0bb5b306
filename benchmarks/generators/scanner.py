"""A simulated scanner, which meshes a face afresh for every frame, with noise and with holes at jumps in depth."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
from numba import njit
from PIL import Image
from scipy.spatial import KDTree

LEFT, RIGHT, BOTTOM, TOP = -102.0, 102.0, -130.0, 130.0  # the scanner's field of view
GRID_MM = 1.02  # gives about 32,000 vertices
TEXTURE_SIZE = (1040, 1329)


@dataclass(frozen=True)
class Frame:
    vertices: np.ndarray
    triangles: np.ndarray
    colours: np.ndarray
    uv: np.ndarray
    texture: Image.Image | None
    ibug68: np.ndarray
    visible: np.ndarray
    intensity: float
    skin: np.ndarray
    skin_visible: np.ndarray
    head_pose: np.ndarray | None  # (3, 4): the turn and the shift that took the head from upright to where it is


def grid_triangles(depth: np.ndarray) -> np.ndarray:
    """Triangulate a depth grid, leaving holes at misses (NaN) and depth jumps."""
    index = np.arange(depth.size).reshape(depth.shape)
    a, b, c, d = (corner.ravel() for corner in (index[:-1, :-1], index[:-1, 1:], index[1:, :-1], index[1:, 1:]))
    triangles = np.concatenate([np.stack([a, c, b], 1), np.stack([b, c, d], 1)])
    return triangles[np.ptp(depth.ravel()[triangles], axis=1) < 7]


@njit
def nearest_hits(corners: np.ndarray, xy: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Front-most triangle (-1 for a miss), barycentric weights and depth under each position."""
    columns, lines = int(RIGHT - LEFT), int(TOP - BOTTOM)
    first, following = np.full((lines, columns), -1), np.empty(len(xy), np.int64)
    for point in range(len(xy)):  # a linked list of the positions in each square millimetre
        line = min(max(int(xy[point, 1] - BOTTOM), 0), lines - 1)
        column = min(max(int(xy[point, 0] - LEFT), 0), columns - 1)
        following[point], first[line, column] = first[line, column], point

    triangle, weights, depth = np.full(len(xy), -1), np.zeros((len(xy), 3)), np.full(len(xy), -np.inf)
    for index in range(len(corners)):
        (ax, ay, az), (bx, by, bz), (cx, cy, cz) = corners[index, 0], corners[index, 1], corners[index, 2]
        area = (bx - ax) * (cy - ay) - (cx - ax) * (by - ay)
        if abs(area) < 1e-9:
            continue
        for line in range(max(int(min(ay, by, cy) - BOTTOM), 0), min(int(max(ay, by, cy) - BOTTOM) + 1, lines)):
            for column in range(max(int(min(ax, bx, cx) - LEFT), 0), min(int(max(ax, bx, cx) - LEFT) + 1, columns)):
                point = first[line, column]
                while point >= 0:
                    x, y = xy[point, 0] - ax, xy[point, 1] - ay
                    u, v = (x * (cy - ay) - (cx - ax) * y) / area, ((bx - ax) * y - x * (by - ay)) / area
                    z = az + u * (bz - az) + v * (cz - az)
                    if min(u, v, 1 - u - v) > -1e-6 and z > depth[point]:
                        triangle[point], depth[point] = index, z
                        weights[point, 0], weights[point, 1], weights[point, 2] = 1 - u - v, u, v
                    point = following[point]
    return triangle, weights, depth


class Scanner(ABC):
    """An orthographic camera looking down -z at one posed, lit face."""

    @abstractmethod
    def look(self, xy: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Depth (NaN for a miss) and colour at each position."""

    def photograph(self) -> Image.Image:
        width, height = (side // 2 for side in TEXTURE_SIZE)
        x, y = np.meshgrid((np.arange(width) + 0.5) / width, (np.arange(height) + 0.5) / height)
        _, colours = self.look(np.column_stack([LEFT + x.ravel() * (RIGHT - LEFT), TOP - y.ravel() * (TOP - BOTTOM)]))
        return Image.fromarray(colours.reshape(height, width, 3)).resize(TEXTURE_SIZE, Image.Resampling.BICUBIC)


def capture(
    scanner: Scanner,
    rng: np.random.Generator,
    *,
    limits: tuple[float, float, float],
    noise: float,
    textured: bool,
    ibug68: np.ndarray,
    skin: np.ndarray,
    intensity: float,
    head_pose: np.ndarray | None = None,
) -> Frame:
    """Mesh what the scanner sees, within `limits`: the furthest depth, and the lowest and highest y."""
    x, y = np.meshgrid(np.arange(LEFT + 1, RIGHT - 1, GRID_MM), np.arange(TOP - 1, BOTTOM + 1, -GRID_MM))
    xy = np.column_stack([x.ravel(), y.ravel()]) + rng.uniform(-0.3, 0.3, (x.size, 2))
    depth, colours = scanner.look(xy)
    depth[(depth < limits[0]) | (xy[:, 1] < limits[1]) | (xy[:, 1] > limits[2])] = np.nan
    depth += rng.normal(0, noise, depth.shape)
    triangles = grid_triangles(depth.reshape(x.shape))
    kept = rng.permutation(np.unique(triangles).reshape(-1))
    kept = kept[np.argsort(kept // 64, kind="stable")]  # local order, as scanners write, but never the same twice
    renumber = np.zeros(x.size, np.int32)
    renumber[kept] = np.arange(len(kept))
    vertices = np.column_stack([xy, depth])[kept].astype(np.float32)
    tree = KDTree(vertices, balanced_tree=False)

    def seen(points: np.ndarray) -> np.ndarray:
        in_view = np.abs(scanner.look(points[:, :2])[0] - points[:, 2]) < 1.5
        return in_view & (tree.query(points)[0] < 1.5 + 2 * noise)

    return Frame(
        vertices=vertices,
        triangles=renumber[triangles],
        colours=colours[kept],
        uv=(xy[kept] - [LEFT, BOTTOM]) / [RIGHT - LEFT, TOP - BOTTOM],
        texture=scanner.photograph() if textured else None,
        ibug68=ibug68,
        visible=seen(ibug68),
        intensity=intensity,
        skin=skin,
        skin_visible=seen(skin),
        head_pose=head_pose,
    )
