"""Where a face might be on a scan of unknown orientation, unit and origin."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from ..geometry.alignment import Similarity, fit_similarity, looking_from
from ..geometry.mesh import Mesh
from ..geometry.normals import triangle_normals
from ..geometry.render import Camera, render
from ..landmarks import ibug
from ..landmarks.face_model import face_model
from .face_mesh import find_faces

WIDE_CAMERA = Camera(pixels=192, span=2.0)
QUICK_CAMERA = Camera(pixels=128, span=2.0)  # as many pixels as the finder of large faces takes
# Each sweep has a tilt in degrees and a share of the picture to fill. A tightly cropped face may need more room.
SWEEPS = ((0, 0.9), (45, 0.9), (22, 0.55), (67, 0.55))
SHEET_TILTS, SHEET_FILL = (0, 45, 22, 67), 0.7
MIN_FACING = 0.3  # The mean normal is longer than this on a face, and shorter on a whole head.
EXTENT_SAMPLES, FACING_SAMPLES = 3000, 20_000  # triangles
DIRECTIONS = np.array([way for way in product((0, 1, -1), repeat=3) if any(way)], float)
DIRECTIONS /= np.linalg.norm(DIRECTIONS, axis=1, keepdims=True)


def candidate_poses(mesh: Mesh) -> Iterator[Similarity]:
    """Yield rough maps into the head frame, the likeliest first."""
    # Most scans show one upright face from the front, which a quick look finds.
    yield from poses_in_view(mesh, next(wide_poses(mesh)), large=True, turns=1)
    # A scan that is cropped to the face is an open sheet, which shows from which side to look but not which way is up.
    facing = _facing(mesh)
    if np.linalg.norm(facing) > MIN_FACING:
        for direction, tilt_degrees in product((facing, -facing), SHEET_TILTS):
            [wide] = wide_poses(mesh, tilt_degrees, SHEET_FILL, direction[None] / np.linalg.norm(direction))
            yield from poses_in_view(mesh, wide, large=True)
    for tilt_degrees, fill in SWEEPS:
        for wide in wide_poses(mesh, tilt_degrees, fill):
            yield from poses_in_view(mesh, wide)


def poses_in_view(mesh: Mesh, wide: Similarity, *, large: bool = False, turns: int = 4) -> Iterator[Similarity]:
    """Yield a rough pose for each face in one of `wide_poses`, trying `turns` ways up. See `find_faces` for `large`."""
    view = render(mesh, wide, QUICK_CAMERA if large else WIDE_CAMERA)
    picture = view.picture()
    for quarter_turns in range(turns):
        for pixels in find_faces(np.rot90(picture, quarter_turns), large=large):
            features = view.lift(view.camera.from_pixels(pixels) @ _rolled(90 * quarter_turns)[:2, :2])
            if np.isfinite(features).all(1).sum() >= 3:
                yield pose_from_features(wide.inverse()(features))


def _rolled(degrees: float) -> np.ndarray:
    cosine, sine = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return np.array([[cosine, -sine, 0], [sine, cosine, 0], [0, 0, 1]])


def feature_template() -> np.ndarray:
    """Return (4, 3): the average face's right eye, left eye, nose tip and mouth."""
    groups = (ibug.RIGHT_EYE, ibug.LEFT_EYE, np.array([ibug.NOSE_TIP]), ibug.INNER_LIPS)
    return np.array([face_model().template[group].mean(0) for group in groups])


def pose_from_features(features: np.ndarray) -> Similarity:
    """Fit a pose to the first three or all four of the points in `feature_template`."""
    return fit_similarity(features, feature_template()[: len(features)])


def wide_poses(
    mesh: Mesh, tilt_degrees: float = 0, fill: float = 0.9, directions: np.ndarray | None = None
) -> Iterator[Similarity]:
    """Yield views of the whole scan for `WIDE_CAMERA`, from each of `directions`.

    By default the usual front comes first, and then 25 other directions by how much the scan faces each.
    """
    points = sampled_corners(mesh, EXTENT_SAMPLES)[:, 0]
    # Outlier pieces far from the rest would shrink the face to a few pixels.
    distances = np.linalg.norm(points - np.median(points, 0), axis=1)
    points = points[distances <= 2.5 * np.percentile(distances, 75)]
    for direction in _directions(mesh) if directions is None else directions:
        up = np.array([0, 1, 0] if abs(direction[1]) < 0.9 else [0, 0, 1])
        rotation = _rolled(tilt_degrees) @ looking_from(direction, up)
        turned = rotation @ points.T
        low, high = turned.min(1), turned.max(1)
        scale = fill * WIDE_CAMERA.span / ((high - low)[:2].max() or 1)
        yield Similarity(rotation, scale, -scale * (low + high) / 2)


def _directions(mesh: Mesh) -> Iterator[np.ndarray]:
    yield DIRECTIONS[0]
    yield from DIRECTIONS[1:][np.argsort(-DIRECTIONS[1:] @ _facing(mesh))]


def _facing(mesh: Mesh) -> np.ndarray:
    """Return the surface's mean normal, weighted by area. It points inwards if the triangles are wound that way."""
    corners = sampled_corners(mesh, FACING_SAMPLES)
    normals = triangle_normals(corners)
    return normals.sum(0) / (np.linalg.norm(normals, axis=1).sum() or 1)


def sampled_corners(mesh: Mesh, count: int) -> np.ndarray:
    return mesh.vertices.take(mesh.triangles[:: len(mesh.triangles) // count + 1], 0).astype(float)


def contact_sheet(mesh: Mesh) -> np.ndarray:
    """Return the first twelve views that the search looks at, as one picture."""
    pictures = [render(mesh, pose, WIDE_CAMERA).picture() for pose in list(wide_poses(mesh))[:12]]
    return np.vstack([np.hstack(pictures[start : start + 4]) for start in range(0, 12, 4)])
