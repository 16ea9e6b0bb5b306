"""Cut out part of a mesh, so that work on it needn't pay for the rest."""

from dataclasses import replace

import numpy as np

from .compiled import compiled
from .mesh import Mesh

GRID_CELLS = 256  # along each side


def with_triangles(mesh: Mesh, kept: np.ndarray) -> Mesh:
    """Return the mesh with only the triangles that `kept` marks. Its vertices and colours stay as they are."""
    texture = mesh.texture and replace(mesh.texture, triangles=mesh.texture.triangles.compress(kept, 0))
    return replace(mesh, triangles=mesh.triangles.compress(kept, 0), texture=texture)


def crop_near(vertices: np.ndarray, triangles: np.ndarray, points: np.ndarray, reaches: np.ndarray) -> Mesh:
    """Return a mesh of at least the triangles within its reach of any of `points`, and all that touch those.

    So a surface point within reach is at a rim of the crop only if it is at a rim of the whole. Only x and y are
    compared, which suits a surface that is seen along z.
    """
    lows, highs = points[:, :2] - reaches[:, None], points[:, :2] + reaches[:, None]
    origin, width = lows.min(0), (highs.max(0) - lows.min(0)).max()
    cell = width / (GRID_CELLS - 3)
    origin = origin - 1.5 * cell  # The outermost cells stand for everything beyond the grid.
    wanted = np.zeros((GRID_CELLS, GRID_CELLS), bool)
    for (left, bottom), (right, top) in zip(_cells(lows, origin, cell), _cells(highs, origin, cell), strict=True):
        wanted[left : right + 1, bottom : top + 1] = True
    kept = triangles.compress(_over_or_touching(_cells(vertices, origin, cell), triangles, wanted), 0)
    used = np.zeros(len(vertices), bool)
    used[kept] = True
    return Mesh(vertices.compress(used, 0), (used.cumsum(dtype=np.int32) - 1).take(kept))


@compiled
def _cells(places: np.ndarray, origin: np.ndarray, cell: float) -> np.ndarray:
    cells = np.empty((len(places), 2), np.int16)
    for index in range(len(places)):
        for axis in range(2):
            cells[index, axis] = min(max((places[index, axis] - origin[axis]) / cell, 0.0), GRID_CELLS - 1.0)
    return cells


@compiled
def _over_or_touching(cells: np.ndarray, triangles: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """Mark the triangles with a corner in the same cell as a corner of any triangle that is over a wanted cell.

    Going by cells also finds the neighbours across a seam, where a file repeats its vertices.
    """
    counts = np.zeros((GRID_CELLS + 1, GRID_CELLS + 1), np.int32)  # a summed-area table
    for x in range(GRID_CELLS):
        for y in range(GRID_CELLS):
            counts[x + 1, y + 1] = wanted[x, y] + counts[x, y + 1] + counts[x + 1, y] - counts[x, y]
    reached, kept = np.zeros_like(wanted), np.empty(len(triangles), np.bool_)
    for index in range(len(triangles)):
        a, b, c = np.uint32(triangles[index, 0]), np.uint32(triangles[index, 1]), np.uint32(triangles[index, 2])
        ax, ay, bx, by, cx, cy = cells[a, 0], cells[a, 1], cells[b, 0], cells[b, 1], cells[c, 0], cells[c, 1]
        left, right, bottom, top = min(ax, bx, cx), max(ax, bx, cx) + 1, min(ay, by, cy), max(ay, by, cy) + 1
        if counts[right, top] + counts[left, bottom] > counts[left, top] + counts[right, bottom]:
            reached[ax, ay] = reached[bx, by] = reached[cx, cy] = True
    for index in range(len(triangles)):
        a, b, c = np.uint32(triangles[index, 0]), np.uint32(triangles[index, 1]), np.uint32(triangles[index, 2])
        kept[index] = (
            reached[cells[a, 0], cells[a, 1]] | reached[cells[b, 0], cells[b, 1]] | reached[cells[c, 0], cells[c, 1]]
        )
    return kept
