"""The distance between two faces once they are aligned, over the skin that expression moves least."""

from functools import cache

import numpy as np
import scipy

from ...geometry.alignment import UNMOVED, Similarity, fit_similarity
from ...geometry.compiled import compiled
from ...geometry.surface import Surface
from ...landmarks import ibug
from ...landmarks.face_model import rigid_head_pose
from ...registration.grid_fit import grid_model
from ...registration.relief import CAMERA, COLUMNS, ROWS, relief
from .regions import REGIONS, region_of

MAX_MOVEMENT_MM = 1.6  # the typical movement, across the surface, of skin that counts
MAX_DISTANCE_MM = 2.5  # a greater distance counts as this, so that hair or a spike can't decide a match
MAX_SLOPE = 2.0  # steeper skin is left out
ROUNDS = 3
MIN_OVERLAP = 0.25
SMOOTHING_MM = 5.0  # Gaps are averaged over this, which cancels noise and keeps what tells people apart.
MIN_DISTANCE_MM = 0.1  # It is added to every distance, since being nearer than this says no more.
OVERLAP_POWER = 0.3  # A small piece of a stranger fits better than the whole, so its distance is raised to match.


def steady_depths(surface: Surface, points_mm: np.ndarray) -> np.ndarray:
    """The upper face's depth in the head frame and its two slopes, as (3, rows, columns) float16. Holes are NaN."""
    return relief(surface.mesh.without_colour(), rigid_head_pose(points_mm)).maps[:, ROWS, COLUMNS].astype(np.float16)


@cache
def steady_skin() -> np.ndarray:
    """Which of the skin model's points are on the upper face, and move little with an expression."""
    model = grid_model()
    pixels = CAMERA.to_pixels(model.mean[: -ibug.COUNT])
    # Skin that slides leaves the surface nearly as it was, so movement in depth counts most.
    movement = np.linalg.norm(model.expression[: -ibug.COUNT] * np.array([[0.4], [0.4], [1]]), axis=(1, 2))
    inside = (pixels > [COLUMNS.start + 2, ROWS.start + 2]) & (pixels < [COLUMNS.stop - 3, ROWS.stop - 3])
    return inside.all(1) & (movement < MAX_MOVEMENT_MM)


def smoothing_weights(places: np.ndarray, sources: np.ndarray) -> "scipy.sparse.csr_array":
    """A sparse matrix (places, sources) that averages values at the sources round each place."""
    squares = scipy.spatial.distance.cdist(places, sources, "sqeuclidean") / SMOOTHING_MM**2
    weights = np.exp(-squares / 2) * (squares < 6)
    return scipy.sparse.csr_array((weights / weights.sum(1, keepdims=True)).astype("f4"))


def mean_distances(gaps_mm: np.ndarray, regions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Sums up the gaps (..., places) between two faces, which are NaN where either lacks the skin.

    Returns each region's part (..., regions) of the mean distance, and its share of the places that were compared.
    Both are 0 for faces that overlap too little.
    """
    members, shared = np.eye(len(REGIONS))[regions], np.isfinite(gaps_mm)
    overlap = shared.mean(-1, keepdims=True)
    weights = shared * (overlap >= MIN_OVERLAP) / shared.sum(-1, keepdims=True).clip(1)
    sizes = np.minimum(abs(np.nan_to_num(gaps_mm)), MAX_DISTANCE_MM) / overlap.clip(MIN_OVERLAP) ** OVERLAP_POWER
    return (weights * (sizes + MIN_DISTANCE_MM)) @ members, weights @ members


@cache
def steady_places() -> tuple[np.ndarray, np.ndarray]:
    """The pixels (places, 2) of `steady_depths` that are compared, as column and row, and the region of each."""
    places = grid_model().mean[: -ibug.COUNT][steady_skin()]
    return np.floor(CAMERA.to_pixels(places) + 0.25).astype(np.int64) - [COLUMNS.start, ROWS.start], region_of(places)


@cache
def _smoothing() -> "scipy.sparse.csr_array":
    places = grid_model().mean[: -ibug.COUNT][steady_skin()]
    return smoothing_weights(places, places)


def distances_mm(probe: np.ndarray, gallery: np.ndarray) -> np.ndarray:
    """Each region's part (gallery, regions) of the mean distance from the probe's `steady_depths` to the gallery's."""
    (points, usable), regions = _steady_points(probe), steady_places()[1]
    gaps = np.full((len(regions), len(gallery)), np.nan)
    gaps[usable] = np.transpose([_aligned_distances(points.copy(), one.astype("f4"), CAMERA.pitch) for one in gallery])
    shared = np.isfinite(gaps)
    sums = _smoothing() @ np.nan_to_num(gaps).clip(-2 * MAX_DISTANCE_MM, 2 * MAX_DISTANCE_MM)
    parts, shares = mean_distances((sums / np.where(shared, _smoothing() @ shared, np.nan)).T, regions)
    return np.where(shares.any(1, keepdims=True), parts, MAX_DISTANCE_MM / len(REGIONS))


def overlap(first: np.ndarray, second: np.ndarray) -> float:
    """The share of the steady skin that two `steady_depths` both show."""
    return float((_steady_points(first)[1] & _steady_points(second)[1]).mean())


def aligning(moving: np.ndarray, fixed: np.ndarray) -> Similarity:
    """The rigid move within the head frame that lays one `steady_depths` on another."""
    before = _steady_points(moving)[0]
    _aligned_distances(after := before.copy(), fixed.astype("f4"), CAMERA.pitch)
    corner = np.append(CAMERA.from_pixels(np.array([COLUMNS.start, ROWS.start])), 0)
    return fit_similarity(before + corner, after + corner, rigid=True) if len(before) > 3 else UNMOVED


def _steady_points(depths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Returns the usable points in millimetres from the maps' corner, and a mask of them among `steady_places`."""
    pixels = steady_places()[0]
    depth, right, up = depths[:, pixels[:, 1], pixels[:, 0]].astype(float)
    usable = np.isfinite(depth) & (np.hypot(right, up) < MAX_SLOPE)
    return np.column_stack([pixels * [CAMERA.pitch, -CAMERA.pitch], depth])[usable], usable


@compiled
def _aligned_distances(points: np.ndarray, maps: np.ndarray, pitch: float) -> np.ndarray:
    """Moves `points` rigidly onto the surface in `maps`, in place, and returns their distances. Holes give NaN."""
    apart, slopes = np.empty(len(points)), np.empty(6)
    centre = points.sum(0) / max(len(points), 1)
    for rounds_left in range(ROUNDS, -1, -1):
        normal, wanted = np.eye(6), np.zeros(6)
        for index in range(len(points)):
            column, row = points[index, 0] / pitch, -points[index, 1] / pitch
            depth, right, up = (
                _bilinear(maps[0], row, column),
                _bilinear(maps[1], row, column),
                _bilinear(maps[2], row, column),
            )
            facing = 1 / np.sqrt(1 + right * right + up * up)
            apart[index] = (depth - points[index, 2]) * facing
            if rounds_left and not np.isnan(apart[index]):
                x, y, z = points[index, 0] - centre[0], points[index, 1] - centre[1], points[index, 2] - centre[2]
                slopes[0], slopes[1], slopes[2] = y + z * up, -z * right - x, y * right - x * up
                slopes[3], slopes[4], slopes[5] = -right, -up, 1
                weight = facing / np.sqrt(0.1 + apart[index] ** 2)
                for a in range(6):
                    wanted[a] += weight * slopes[a] * apart[index]
                    for b in range(6):
                        normal[a, b] += weight * facing * slopes[a] * slopes[b]
        step = np.linalg.solve(normal, wanted)
        for index in range(len(points)):
            x, y, z = points[index, 0] - centre[0], points[index, 1] - centre[1], points[index, 2] - centre[2]
            points[index, 0] += step[1] * z - step[2] * y + step[3]
            points[index, 1] += step[2] * x - step[0] * z + step[4]
            points[index, 2] += step[0] * y - step[1] * x + step[5]
    return apart


@compiled
def _bilinear(image: np.ndarray, row: float, column: float) -> float:
    if not (0 <= row < image.shape[0] - 1 and 0 <= column < image.shape[1] - 1):
        return np.nan
    top, left = int(row), int(column)
    upper = image[top, left] + (column - left) * (image[top, left + 1] - image[top, left])
    lower = image[top + 1, left] + (column - left) * (image[top + 1, left + 1] - image[top + 1, left])
    return upper + (row - top) * (lower - upper)
