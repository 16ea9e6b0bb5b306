"""Mesh points that one camera saw, by joining them as they lie in its picture."""

import numpy as np

from .compiled import compiled
from .delaunay import delaunay
from .topology import piece_numbers

MAX_SLOPE = 8  # a step in depth of more pixel widths than this is a jump from one surface to another
FRONT_AREA_MM2 = 5000  # about a quarter of a face
FACE_DEPTH_MM = 150  # a separate surface that starts further than this behind the front of the subject is background
SUBJECT_DEPTH_MM = 400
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


def subject_pixels(depth: np.ndarray, focal: float) -> np.ndarray:
    """Which pixels of a depth image (mm, NaN for none) show the nearest large thing in its middle, and not the room."""
    rows, columns = depth.shape
    middle = np.zeros(depth.shape, bool)
    middle[rows // 6 : rows * 3 // 4, columns // 4 : columns - columns // 4] = True
    seen = np.sort(depth[middle & np.isfinite(depth)])
    if not len(seen):
        return np.zeros(depth.shape, bool)
    # Going by area passes over specks and fingertips that are nearer than the face.
    front = seen[min(np.searchsorted(np.cumsum((seen / focal) ** 2), FRONT_AREA_MM2), len(seen) // 2)]
    near = abs(depth - front) < SUBJECT_DEPTH_MM
    triangles = _unbroken_triangles(np.where(near, depth, np.nan), focal)
    pieces = piece_numbers(depth.size, triangles).reshape(depth.shape)
    return near & np.isin(pieces, np.unique(pieces[middle & near & (depth < front + FACE_DEPTH_MM)]))


def mesh_depth_image(
    depth: np.ndarray, focal: tuple[float, float], centre: tuple[float, float]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The numbers of the pixels that are used, their points, and the triangles. The camera looks down -z, with y up."""
    triangles = _unbroken_triangles(depth, focal[0])
    used = np.zeros(depth.size, bool)
    used[triangles.ravel()] = True
    pixels = np.flatnonzero(used)
    rows, columns = np.divmod(pixels, depth.shape[1])
    rays = np.column_stack([(columns - centre[0]) / focal[0], (centre[1] - rows) / focal[1], -np.ones(len(rows))])
    return pixels, rays * depth.ravel()[pixels, None], (np.cumsum(used) - 1)[triangles]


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
    """
    x, y, z = points.T.astype(float)
    views = [(x, y, z)]
    if z.min() > 0 or z.max() < 0:
        views.insert(0, (x / z, y / z, np.log(abs(z))))  # the logarithm measures depth in the same angle as x and y
    best, least = None, np.inf
    for view in views:  # the true one is where the points lie most evenly
        if least > GRID_EDGE and (seen := _seen_along_z(*view)) and seen[1] < least:
            best, least = seen
    return best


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
