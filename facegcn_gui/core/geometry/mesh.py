"""A scan as arrays."""

from dataclasses import dataclass, replace

import numpy as np


@dataclass(frozen=True)
class Texture:
    """An image and its mapping. Corners have their own coordinates, so a seam never cuts the surface."""

    image: np.ndarray  # (height, width, 3) uint8, top row first
    uv: np.ndarray  # (coordinates, 2) float32, v up
    triangles: np.ndarray  # (triangles, 3) int32 into uv


@dataclass(frozen=True)
class Mesh:
    vertices: np.ndarray  # (vertices, 3) float32, in the file's order
    triangles: np.ndarray  # (triangles, 3) int32
    colours: np.ndarray | None = None  # (vertices, 3) uint8
    texture: Texture | None = None
    warning: str = ""  # what was wrong with a file that could still be read

    @property
    def has_colour(self) -> bool:
        return self.texture is not None or self.colours is not None

    def scaled(self, factor: float) -> "Mesh":
        return self if factor == 1 else replace(self, vertices=self.vertices * np.float32(factor))

    def without_colour(self) -> "Mesh":
        return Mesh(self.vertices, self.triangles)

    def coarsened(self, cell: float) -> "Mesh":
        """The shape alone, with the vertices in each cube of that size merged."""
        cells = np.floor((self.vertices - self.vertices.min(0)) / cell).astype(np.int64)
        _, merged = np.unique(np.ravel_multi_index(cells.T, cells.max(0) + 1), return_inverse=True)
        vertices = (
            np.column_stack([np.bincount(merged, axis) for axis in self.vertices.T]) / np.bincount(merged)[:, None]
        )
        triangles = merged.astype(np.int32)[self.triangles]
        return Mesh(vertices.astype(np.float32), triangles[(triangles != np.roll(triangles, 1, axis=1)).all(1)])

    def vertex_colours(self) -> np.ndarray | None:
        """(vertices, 3) uint8, from the texture where there is one."""
        if self.texture is None:
            return self.colours
        uv = np.zeros((len(self.vertices), 2), np.float32)
        uv[self.triangles.ravel()] = self.texture.uv[self.texture.triangles.ravel()]
        height, width = self.texture.image.shape[:2]
        columns = np.clip((uv[:, 0] * width).astype(int), 0, width - 1)
        rows = np.clip(((1 - uv[:, 1]) * height).astype(int), 0, height - 1)
        return self.texture.image[rows, columns]

    def split_at_seams(self) -> "Mesh":
        """The same surface with one texture coordinate per vertex, as OpenGL and PLY need."""
        texture = self.texture
        if texture is None or (
            len(texture.uv) == len(self.vertices) and np.array_equal(texture.triangles, self.triangles)
        ):
            return self
        pairs = self.triangles.astype(np.int64) * len(texture.uv) + texture.triangles
        unique, corners = np.unique(pairs, return_inverse=True)
        vertex, coordinate = np.divmod(unique, len(texture.uv))
        triangles = corners.reshape(-1, 3).astype(np.int32)
        return Mesh(self.vertices[vertex], triangles, texture=Texture(texture.image, texture.uv[coordinate], triangles))
