"""Tell whether a mesh is a surface that was seen before, perhaps moved, rescaled, cropped or saved by another tool."""

from collections.abc import Iterable, Iterator

import numpy as np
import scipy

from .alignment import UNMOVED, Similarity, fit_similarity, similarity_jacobian
from .compiled import compiled
from .mesh import Mesh
from .surface import Surface

AXIS_POINTS, SAMPLES = 4, 48
TOLERANCE_MM = 0.1  # allows for coordinates that were rounded; two captures of one face differ by more
MAX_MISFIT_MM = 1.0
MIN_SHARE_WITHIN, MIN_SHARE_LEFT = 0.95, 0.5
ROUNDS = 8
HALF_TURNS = np.array([(1, 1, 1), (1, -1, -1), (-1, 1, -1), (-1, -1, 1)])


def fingerprint(mesh: Mesh) -> np.ndarray:
    """(4 + SAMPLES, 3) float32: the surface's centre, a point along each principal axis, and some of its vertices."""
    corners = mesh.triangles[np.linspace(0, len(mesh.triangles) - 1, SAMPLES).astype(int), 0]
    return np.concatenate([_axis_points(mesh), mesh.vertices[corners]]).astype(np.float32)


def samples_of(fingerprint: np.ndarray) -> np.ndarray:
    return fingerprint[AXIS_POINTS:].astype(float)


def axis_alignments(fingerprint: np.ndarray, mesh: Mesh) -> Iterator[Similarity]:
    """The four maps that lay the earlier surface's principal axes on this mesh's."""
    centre, *ends = _axis_points(mesh)
    for signs in HALF_TURNS if np.ptp(fingerprint[:AXIS_POINTS], axis=0).any() else ():
        target = np.array([centre, *(centre + signs[:, None] * (ends - centre))])
        yield fit_similarity(fingerprint[:AXIS_POINTS].astype(float), target)


def lies_on(points: np.ndarray, surface: Surface, mm_per_unit: float, move: Similarity = UNMOVED) -> bool:
    """Whether points of an earlier surface, once moved, lie on this one. Those beyond its edge don't count."""
    misfits = _misfits(move(points), surface)[0] / move.scale * mm_per_unit
    left = misfits[np.isfinite(misfits)]
    if len(left) < MIN_SHARE_LEFT * len(points):
        return False
    return bool(np.mean(left < TOLERANCE_MM) >= MIN_SHARE_WITHIN and left.max() < MAX_MISFIT_MM)


def find_move(
    points: np.ndarray, surface: Surface, mm_per_unit: float, starts: Iterable[Similarity]
) -> Similarity | None:
    """The map, near one of `starts`, that lays points of an earlier surface on this one; None if there is none."""
    for start in starts:
        if start.scale > 0 and lies_on(points, surface, mm_per_unit, move := _refined(points, surface, start)):
            return move
    return None


def _refined(points: np.ndarray, surface: Surface, move: Similarity) -> Similarity:
    """Iterative closest points, from point to plane."""
    for _ in range(ROUNDS):
        moved = move(points)
        misfits, closest, normals = _misfits(moved, surface)
        if not (used := np.isfinite(misfits)).any():
            break
        used &= misfits <= 5 * np.median(misfits[used])
        centre = moved[used].mean(0)
        slopes = np.einsum("pc,pck->pk", normals, similarity_jacobian(moved - centre))[used]
        step = np.linalg.lstsq(slopes, ((closest - moved) * normals).sum(1)[used], rcond=None)[0]
        turn, growth = scipy.spatial.transform.Rotation.from_rotvec(step[:3]).as_matrix(), np.exp(step[6].clip(-1, 1))
        move = move.then(Similarity(turn, float(growth), centre + step[3:6] - growth * turn @ centre))
    return move


def _misfits(points: np.ndarray, surface: Surface) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each point's distance, NaN where it lies beyond the edge; its closest point; and the normal there."""
    closest, triangles = surface.closest(points)
    corners = surface.topology.triangles[triangles]
    a, b, c = surface.topology.vertices[corners].transpose(1, 0, 2)
    normals = np.cross(b - a, c - a)
    normals /= np.linalg.norm(normals, axis=1, keepdims=True).clip(1e-300)
    distances = np.linalg.norm(closest - points, axis=1)
    beyond = surface.on_rim[corners].any(1) & (distances > np.linalg.norm(b - a, axis=1) / 20)
    return np.where(beyond, np.nan, distances), closest, normals


def _axis_points(mesh: Mesh) -> np.ndarray:
    origin = mesh.vertices[mesh.triangles[0, 0]].astype(float)
    moments = _moments(mesh.vertices, mesh.triangles, origin)
    moments /= moments[3, 3] or 1
    centre = moments[3, :3]
    spreads, axes = np.linalg.eigh(moments[:3, :3] - np.outer(centre, centre))
    axes *= np.sign(np.linalg.det(axes))
    return origin + centre + np.vstack([np.zeros(3), np.sqrt(max(spreads.sum(), 0)) * axes.T])


@compiled
def _moments(vertices: np.ndarray, triangles: np.ndarray, origin: np.ndarray) -> np.ndarray:
    """(4, 4): the products of x, y, z and 1 at the middle of each triangle, summed by area."""
    moments, middle, first, second = np.zeros((4, 4)), np.ones(4), np.empty(3), np.empty(3)
    for triangle in range(len(triangles)):
        a, b, c = triangles[triangle, 0], triangles[triangle, 1], triangles[triangle, 2]
        for axis in range(3):
            first[axis], second[axis] = vertices[b, axis] - vertices[a, axis], vertices[c, axis] - vertices[a, axis]
            middle[axis] = vertices[a, axis] - origin[axis] + (first[axis] + second[axis]) / 3
        area = np.sqrt(
            (first[1] * second[2] - first[2] * second[1]) ** 2
            + (first[2] * second[0] - first[0] * second[2]) ** 2
            + (first[0] * second[1] - first[1] * second[0]) ** 2
        )
        for row in range(4):
            for column in range(4):
                moments[row, column] += area * middle[row] * middle[column]
    return moments
