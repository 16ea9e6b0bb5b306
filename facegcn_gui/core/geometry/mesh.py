"""A scan as arrays."""

from dataclasses import dataclass, replace

import numpy as np

TILES = 24  # Coarsening cuts a texture into this many tiles a side, and never merges coordinates across them.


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
    companions: tuple[str, ...] = ()  # the other files that reading it looked for, by their names in its folder
    space: str = ""  # "RAS" or "LPS" where the file's header names its axes, as 3D Slicer's do

    @property
    def has_colour(self) -> bool:
        return self.texture is not None or self.colours is not None

    def scaled(self, factor: float) -> "Mesh":
        return self if factor == 1 else replace(self, vertices=self.vertices * np.float32(factor))

    def without_colour(self) -> "Mesh":
        return Mesh(self.vertices, self.triangles)

    def without_loose_vertices(self) -> "Mesh":
        """The same surface without the vertices that no triangle uses."""
        used, triangles = used_vertices(len(self.vertices), self.triangles)
        colours = None if self.colours is None else self.colours[used]
        return replace(self, vertices=self.vertices[used], triangles=triangles, colours=colours)

    def coarsened(self, cell: float) -> "Mesh":
        """A lighter mesh, in which the vertices in each cube of that size are merged."""
        cells = ((self.vertices - self.vertices.min(0)) / cell).astype(np.int64)
        merged = _groups(np.ravel_multi_index(cells.T, cells.max(0) + 1))
        triangles = merged[self.triangles]
        a, b, c = triangles.T
        kept, texture = (a != b) & (b != c) & (a != c), self.texture
        if texture:  # coordinates merge with their vertices, but not across a seam
            owners = np.zeros(len(texture.uv), np.int64)
            owners[texture.triangles.ravel()] = triangles.ravel()
            tiles = (texture.uv.clip(0, 0.999) * TILES).astype(np.int64)
            joined = _groups((owners * TILES + tiles[:, 0]) * TILES + tiles[:, 1])
            texture = Texture(texture.image, _means(texture.uv, joined), joined[texture.triangles[kept]])
        colours = None if self.colours is None else _means(self.colours, merged)
        return Mesh(_means(self.vertices, merged), triangles[kept], colours, texture)

    def smoothed(self) -> "Mesh":
        """The shape alone, with each vertex at the middle of the triangles round it."""
        middles = np.concatenate([self.vertices[self.triangles].mean(1).repeat(3, axis=0), self.vertices])
        owners = np.concatenate([self.triangles.ravel(), np.arange(len(self.vertices))])
        return Mesh(_means(middles, owners), self.triangles)

    def vertex_colours(self) -> np.ndarray | None:
        """Each vertex's colour (vertices, 3) as uint8, read from the texture where there is one."""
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


def used_vertices(count: int, triangles: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The numbers of the vertices that the triangles use, and the triangles renumbered to those alone."""
    used = np.zeros(count, bool)
    used[triangles.ravel()] = True
    return np.flatnonzero(used), (np.cumsum(used, dtype=np.int32) - 1)[triangles]


def _groups(keys: np.ndarray) -> np.ndarray:
    return np.unique(keys, return_inverse=True)[1].astype(np.int32)


def _means(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    return (np.column_stack([np.bincount(groups, one) for one in values.T]) / np.bincount(groups)[:, None]).astype(
        values.dtype
    )
