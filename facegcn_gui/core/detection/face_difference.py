"""How much two scans' faces differ, once pose and expression have been allowed for.

A difference is a share of the most that scans of that quality show for one person, so above 1 means two people.
"""

from functools import cache

import numpy as np

from ..geometry.alignment import Similarity, similarity_jacobian
from ..geometry.mesh import Mesh
from ..geometry.render import Camera, rasterise
from ..landmarks import ibug
from ..landmarks.face_model import face_model, has_shape, head_pose
from ..landmarks.template import template, template_model

# The relief is a square grid of depths in the head frame, from under the nose to the top of the forehead.
CELLS, CELL_MM, PIXELS_PER_CELL = 17, 7.0, 3
CENTRE = np.array([0.0, 32.0, 0.0])
CAMERA = Camera(pixels=CELLS * PIXELS_PER_CELL, span=CELLS * CELL_MM)
DESCRIPTION_LENGTH = 1 + CELLS**2
MIN_SHARED_CELLS = 60
FOREHEAD_MM = 30.0  # above the brows; higher up there is often hair
EXPRESSION_MODES = 16
POSE_ERROR = np.array([0.05, 0.05, 0.05, 3.0, 3.0, 3.0, 0.04])  # three turns in radians, three shifts in mm, and size
KEPT_SHARE = 0.85  # The cells that differ most are left out, since they hold hair, wrinkles and spikes.
RELIEF_LIMIT_MM, RELIEF_LIMIT_PER_NOISE = 0.27, 1.27

POINT_ERROR_MM = np.select([np.isin(range(ibug.COUNT), group) for group in (ibug.JAW, ibug.BROWS)], [1.5, 0.75], 0.5)
EXPRESSION_RANGE = 8.0  # in the face model's standard deviations, so that no expression counts as another person
SIZE_SPREAD = 0.06  # between two people
WILD_SHARE = 0.5  # of the squared difference
POINTS_LIMIT, POINTS_LIMIT_PER_NOISE = 10.0, 1.2  # in standard deviations


def describe_face(mesh: Mesh, points: np.ndarray) -> np.ndarray:
    """Return 290 float16 values that identify a face: the scan's noise, then the relief of the upper face.

    `points` (68, 3) are in the mesh's units and may hold NaN. A value that can't be measured is NaN.
    """
    if not has_shape(points):
        return np.full(DESCRIPTION_LENGTH, np.nan, np.float16)
    pose = head_pose(points).then(Similarity(np.eye(3), 1.0, -CENTRE))
    depth = rasterise(pose(mesh.vertices), mesh.triangles, CAMERA)[0]
    means = np.lib.stride_tricks.sliding_window_view(depth, (PIXELS_PER_CELL, PIXELS_PER_CELL)).mean((2, 3))
    means[abs(means) > CAMERA.span] = np.nan  # This is whatever lies behind a hole, and not the face.
    return np.append(_noise_mm(means), means[::PIXELS_PER_CELL, ::PIXELS_PER_CELL]).astype(np.float16)


def _noise_mm(means: np.ndarray) -> float:
    """Measure the roughness from cell to cell, by fourth differences, which cancel most of a face's own curves."""
    for _ in range(4):
        means = (means[PIXELS_PER_CELL:] - means[:-PIXELS_PER_CELL]).T
    rough = abs(means[np.isfinite(means)])
    # Independent errors give differences six times as large, and the lower quartile of their sizes is 0.32 of that.
    return float(np.quantile(rough, 0.25)) / (6 * 0.32) if len(rough) else np.nan


def relief_differences(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Compare float32 descriptions (pairs, 290) row by row. A pair that shares too little surface gets NaN."""
    cells, modes = _relief_modes()
    one, other = first[:, 1:], second[:, 1:]
    down, right = np.gradient(((one + other) / 2).reshape(-1, CELLS, CELLS), CELL_MM, axis=(1, 2))
    normals = np.stack([-right, down, np.ones_like(down)], -1).reshape(-1, CELLS**2, 3)[:, cells]
    normals /= np.sqrt(np.einsum("pci,pci->pc", normals, normals))[..., None]
    gaps = (one - other)[:, cells] * normals[..., 2]
    shared = np.isfinite(gaps)
    gaps[~shared], normals[~shared] = 0, 0

    effects = (normals.transpose(1, 0, 2) @ modes).transpose(1, 0, 2)
    misfits = _unexplained(gaps, effects, effects)
    typical = _trimmed_means(misfits, shared)
    noise = np.hypot(first[:, 0], second[:, 0]) / np.sqrt(2)
    limit = np.hypot(RELIEF_LIMIT_MM, RELIEF_LIMIT_PER_NOISE * noise)

    # A few wild cells may have pulled the fit aside, so pairs that seem to differ are fitted again without them.
    again = np.flatnonzero(typical > limit)
    weights = 1 / (1 + (misfits[again] / (3 * typical[again, None])) ** 2)
    misfits = _unexplained(gaps[again], effects[again], effects[again] * weights[..., None])
    typical[again] = _trimmed_means(misfits, shared[again])
    return np.where(shared.sum(1) >= MIN_SHARED_CELLS, typical / limit, np.nan)


def _unexplained(gaps: np.ndarray, effects: np.ndarray, weighted_effects: np.ndarray) -> np.ndarray:
    """Return the size of each gap that is left once pose and expression are fitted, by least squares with a prior."""
    weighted, prior = weighted_effects.transpose(0, 2, 1), np.eye(effects.shape[2], dtype=np.float32)
    amounts = np.linalg.solve(weighted @ effects + prior, weighted @ gaps[..., None])
    return abs(gaps - (effects @ amounts)[..., 0])


def _trimmed_means(values: np.ndarray, counted: np.ndarray) -> np.ndarray:
    kept = np.maximum((KEPT_SHARE * counted.sum(1)).astype(int), 1)
    sums = np.sort(np.where(counted, values, np.inf)).cumsum(1)
    return (sums[np.arange(len(values)), kept - 1] / kept).astype(np.float32)


@cache
def _relief_modes() -> tuple[np.ndarray, np.ndarray]:
    """Return the cells that lie on skin, and how each moves (cells, 3, modes) with pose and expression."""
    model, triangles = template_model(), template().triangles
    _, nearest, weights = rasterise(model.mean - CENTRE, triangles, Camera(CELLS, CAMERA.span))
    cells = np.flatnonzero(nearest >= 0)
    vertices = triangles[nearest.ravel()[cells], weights.reshape(-1, 3)[cells].argmax(1)]
    below_hair = model.mean[vertices, 1] < face_model().template[ibug.BROWS, 1].max() + FOREHEAD_MM
    cells, vertices = cells[below_hair], vertices[below_hair]
    expression = model.modes[vertices, :, model.expression][..., :EXPRESSION_MODES]
    return cells, np.concatenate([similarity_jacobian(model.mean[vertices]) * POSE_ERROR, expression], 2, dtype="f4")


def point_differences(first: np.ndarray, second: np.ndarray, *, allow_noise: np.ndarray) -> np.ndarray:
    """Compare faces by their points alone, row by row. Each side is (pairs, 68, 3) in the head frame.

    Faces keep their sizes against one another, and missing points are NaN. Where `allow_noise` is set, the limit
    grows with the part of the difference that no two faces would show.
    """
    gaps = _without_wild_point((first - second).reshape(-1, 3 * ibug.COUNT))
    one_person, two_people = (_squared_distances(gaps, precision) for precision in _point_precisions())
    limit = np.maximum(POINTS_LIMIT, POINTS_LIMIT_PER_NOISE * np.sqrt(two_people) * allow_noise)
    return np.sqrt(np.maximum(one_person - two_people, 0)) / limit


def _without_wild_point(gaps: np.ndarray) -> np.ndarray:
    """Blank a point that makes most of a pair's difference by itself. It is misplaced, and not another person's."""
    precision, known = _point_precisions()[0], np.nan_to_num(gaps)
    pulls = known @ precision
    parts = (pulls**2 / precision.diagonal()).reshape(len(gaps), ibug.COUNT, 3).sum(2)
    is_wild = (parts == parts.max(1, keepdims=True)) & (parts > WILD_SHARE * (pulls * known).sum(1, keepdims=True))
    return np.where(is_wild.repeat(3, axis=1), np.nan, gaps)


def _squared_distances(gaps: np.ndarray, precision: np.ndarray) -> np.ndarray:
    """Return each row's squared Mahalanobis distance, over the coordinates that aren't NaN."""
    missing, gaps = np.isnan(gaps), np.nan_to_num(gaps)
    pulls = gaps @ precision
    distances = (pulls * gaps).sum(1)
    for row in np.flatnonzero(missing.any(1)):
        lacking = np.flatnonzero(missing[row])
        pull = pulls[row, lacking]
        distances[row] -= pull @ np.linalg.solve(precision[lacking[:, None], lacking], pull)
    return np.maximum(distances, 0)


@cache
def _point_precisions() -> tuple[np.ndarray, np.ndarray]:
    """Return the inverse covariances of the difference between two scans of one person, and of two people."""
    model = face_model()
    poses = (similarity_jacobian(model.template) * POSE_ERROR)[..., :6].reshape(3 * ibug.COUNT, -1)
    within = np.hstack([np.diag(POINT_ERROR_MM.repeat(3)), EXPRESSION_RANGE * model.expression_modes, poses])
    identity = np.sqrt(2) * template_model().modes[-ibug.COUNT :, :, template_model().identity].reshape(
        3 * ibug.COUNT, -1
    )
    between = np.hstack([within, identity, SIZE_SPREAD * model.template.reshape(-1, 1)])
    return np.linalg.inv(within @ within.T), np.linalg.inv(between @ between.T)
