"""Keep the person in a depth camera's view of a room, where a face would be too small to find."""

import numpy as np

from .topology import piece_numbers

ROOM_MM = 500  # a view that is no larger than this in any direction holds nothing but the person
MIDDLE = 0.6  # the share of the picture's width and height in which the person is looked for
FRONT_AREA_MM2 = 5000  # about a quarter of a face
FACE_DEPTH_MM = 150  # a separate surface that starts further than this behind the person's front is background
PERSON_DEPTH_MM = 400


def foreground(points: np.ndarray, triangles: np.ndarray) -> np.ndarray:
    """The triangles of the nearest large thing in the middle of the view. The camera is at the origin, facing along z.

    Points are in millimetres, and lie on the camera's pixels.
    """
    x, y, z = np.ascontiguousarray(points.T)
    if not len(triangles) or max(np.ptp(x), np.ptp(y), np.ptp(z)) <= ROOM_MM:
        return triangles
    depth = abs(z)
    u, v = x / depth, y / depth
    middle = _in_middle(u) & _in_middle(v)
    if not middle.any():
        return triangles
    a, b, c = triangles[:: len(triangles) // 1000 + 1].T
    pixel_area = np.median(abs((u[b] - u[a]) * (v[c] - v[a]) - (u[c] - u[a]) * (v[b] - v[a])))
    # Going by area passes over specks and fingertips that are nearer than the face.
    seen = np.sort(depth[middle])
    front = seen[min(np.searchsorted(np.cumsum(seen**2 * pixel_area), FRONT_AREA_MM2), len(seen) // 2)]
    near = abs(depth - front) < PERSON_DEPTH_MM
    triangles = triangles[near[triangles[:, 0]] & near[triangles[:, 1]] & near[triangles[:, 2]]]
    pieces, kept = piece_numbers(len(points), triangles), np.zeros(len(points), bool)
    kept[pieces[middle & (depth < front + FACE_DEPTH_MM)]] = True
    return triangles[kept[pieces[triangles[:, 0]]]]


def _in_middle(values: np.ndarray) -> np.ndarray:
    return abs(2 * values - values.min() - values.max()) <= MIDDLE * np.ptp(values)
