"""Mesh points that one camera saw, by joining them as they lie in its picture."""

import numpy as np

from .compiled import compiled
from .delaunay import delaunay
from .foreground import foreground
from .mesh import used_vertices

MAX_SLOPE = 8  # a step in depth of more pixel widths than this is a jump from one surface to another
MAX_RANGE_M = 20  # a depth camera's cloud with larger numbers is in millimetres
SAMPLES = 1000
SHEAR = 0.01  # splits every square of a regular grid along the same diagonal
# Limits that tell a single view from other clouds. Lengths are in pixel widths.
MAX_USUAL_EDGE, MIN_EDGE, MIN_AREA = 3.0, 0.3, 0.01
GRID_EDGE = 1.45  # the diagonal of a pixel, so that no view can be more even
MAX_HIDDEN_SHARE, MAX_JUMP_SHARE = 0.001, 0.25
MAX_SPREAD = 50  # the picture's width, as a multiple of the width of the middle half of its points


def grid_triangles(rows: int, columns: int) -> np.ndarray:
    """(triangles, 3) over a picture's pixels, numbered row by row. They are anticlockwise if its rows go upwards."""
    corner = (np.arange(rows - 1)[:, None] * columns + np.arange(columns - 1)).reshape(-1, 1)
    return np.concatenate([corner + np.array([0, 1, columns]), corner + np.array([1, columns + 1, columns])])


def mesh_depth_image(
    depth: np.ndarray, focal: tuple[float, float], centre: tuple[float, float]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The numbers of the pixels that show the person, their points, and the triangles.

    Depth is in millimetres, and NaN where there is none. The camera looks down -z, with y up.
    """
    pixels, triangles = used_vertices(depth.size, _unbroken_triangles(depth, focal[0]))
    rows, columns = np.divmod(pixels, depth.shape[1])
    rays = np.column_stack([(columns - centre[0]) / focal[0], (centre[1] - rows) / focal[1], -np.ones(len(rows))])
    points = rays * depth.ravel()[pixels, None]
    kept, triangles = used_vertices(len(pixels), foreground(points, triangles))
    return pixels[kept], points[kept], triangles


@compiled
def _unbroken_triangles(depth: np.ndarray, focal: float) -> np.ndarray:
    """The triangles between neighbouring pixels that have a depth and no jump in it, facing the camera."""
    rows, columns = depth.shape
    values, triangles, count = depth.ravel(), np.empty((2 * np.isfinite(depth).sum(), 3), np.int32), 0
    for row, column in np.ndindex(rows - 1, columns - 1):
        first = row * columns + column
        for a, b, c in ((first, first + columns, first + 1), (first + 1, first + columns, first + columns + 1)):
            nearest, furthest = min(values[a], values[b], values[c]), max(values[a], values[b], values[c])
            if np.isfinite(values[a] + values[b] + values[c]) and furthest - nearest <= MAX_SLOPE * nearest / focal:
                triangles[count, 0], triangles[count, 1], triangles[count, 2] = a, b, c
                count += 1
    return triangles[:count]


def single_view_triangles(points: np.ndarray) -> np.ndarray | None:
    """Triangles for a cloud that is still in its scanner's frame, wound either way, or None for any other cloud.

    The scanner may look along z with parallel rays, or look along z from the origin as a depth camera does.
    Of a depth camera's view, only the person is meshed.
    """
    x, y, z = points.T.astype(float)
    perspective = None
    if z.min() > 0 or z.max() < 0:
        perspective = _seen_along_z(x / z, y / z, np.log(abs(z)))  # the logarithm makes depth an angle, as x and y are
    parallel = None if perspective and perspective[1] < GRID_EDGE else _seen_along_z(x, y, z)
    if perspective and not (parallel and parallel[1] < perspective[1]):  # the true view is the more even
        is_in_metres = np.median(abs(z)) < MAX_RANGE_M
        return foreground(points * (1000 if is_in_metres else 1), perspective[0])
    return parallel[0] if parallel else None


def _seen_along_z(x: np.ndarray, y: np.ndarray, z: np.ndarray) -> tuple[np.ndarray, float] | None:
    """The triangles, and how long their usual longest edge is in pixel widths."""
    every = len(x) // SAMPLES + 1
    first_quarter, last_quarter = np.percentile([x[::every], y[::every]], [25, 75], axis=1)
    if max(np.ptp(x), np.ptp(y)) >= MAX_SPREAD * (last_quarter - first_quarter).min():
        return None  # no picture is so unevenly filled, and triangulating it would be slow
    triangles = delaunay(np.column_stack([x - SHEAR * y, y]))
    if len(triangles) < len(x):
        return None
    areas, shortest, longest, steps = _measure(x, y, z, triangles)
    pixel, usual = np.sqrt(2 * np.median(areas[::every])), np.percentile(longest[::every], 90)
    jumps = steps > MAX_SLOPE * pixel
    # One camera can't see two points in line with each other, so such pairs show that it stood elsewhere.
    hidden = (shortest < MIN_EDGE * pixel) & (steps > MAX_SLOPE / 2 * pixel)
    if usual > MAX_USUAL_EDGE * pixel or hidden.mean() > MAX_HIDDEN_SHARE or jumps.mean() > MAX_JUMP_SHARE:
        return None
    return triangles[~jumps & (longest < 1.5 * usual) & (areas > MIN_AREA * pixel**2)], usual / pixel


@compiled
def _measure(x: np.ndarray, y: np.ndarray, z: np.ndarray, triangles: np.ndarray) -> np.ndarray:
    """(4, triangles): the area, shortest edge and longest edge of each in the picture, and the depth that it spans."""
    sizes = np.empty((4, len(triangles)))
    for row in range(len(triangles)):
        a, b, c = triangles[row, 0], triangles[row, 1], triangles[row, 2]
        bx, by, cx, cy = x[b] - x[a], y[b] - y[a], x[c] - x[a], y[c] - y[a]
        squares = bx * bx + by * by, cx * cx + cy * cy, (bx - cx) ** 2 + (by - cy) ** 2
        sizes[0, row] = abs(bx * cy - by * cx) / 2
        sizes[1, row], sizes[2, row] = np.sqrt(min(squares)), np.sqrt(max(squares))
        sizes[3, row] = max(z[a], z[b], z[c]) - min(z[a], z[b], z[c])
    return sizes
