"""Where a face might be on a scan of unknown orientation, unit and origin."""

from collections.abc import Iterator
from itertools import product

import numpy as np
import scipy

from ..geometry.alignment import Similarity, fit_similarity, looking_from
from ..geometry.mesh import Mesh
from ..geometry.render import Camera, render
from ..landmarks import ibug
from ..landmarks.face_model import face_model
from .face_mesh import find_faces

WIDE_CAMERA = Camera(pixels=192, span=2.0)
# Tilt in degrees, and the share of the picture filled: a tightly cropped face may be found only from further off.
SWEEPS = ((0, 0.9), (45, 0.9), (22, 0.55), (67, 0.55))
SAMPLES = 20_000
DIRECTIONS = np.array([way for way in product((0, 1, -1), repeat=3) if any(way)], float)
DIRECTIONS /= np.linalg.norm(DIRECTIONS, axis=1, keepdims=True)


def candidate_poses(mesh: Mesh) -> Iterator[Similarity]:
    """Rough maps into the head frame, the likeliest first."""
    for tilt_degrees, fill in SWEEPS:
        for wide in wide_poses(mesh, tilt_degrees, fill):
            view = render(mesh, wide, WIDE_CAMERA)
            picture = view.picture()
            for quarter_turns in range(4):
                unturn = scipy.spatial.transform.Rotation.from_euler(
                    "z", -90 * quarter_turns, degrees=True
                ).as_matrix()[:2, :2]
                for pixels in find_faces(np.rot90(picture, quarter_turns)):
                    features = view.lift(WIDE_CAMERA.from_pixels(pixels) @ unturn.T)
                    if np.isfinite(features).all(1).sum() >= 3:
                        yield pose_from_features(wide.inverse()(features))


def feature_template() -> np.ndarray:
    """(4, 3): the average face's right eye, left eye, nose tip and mouth."""
    groups = (ibug.RIGHT_EYE, ibug.LEFT_EYE, np.array([ibug.NOSE_TIP]), ibug.INNER_LIPS)
    return np.array([face_model().template[group].mean(0) for group in groups])


def pose_from_features(features: np.ndarray) -> Similarity:
    """From the first three or all four of the points in `feature_template`."""
    return fit_similarity(features, feature_template()[: len(features)])


def wide_poses(mesh: Mesh, tilt_degrees: float = 0, fill: float = 0.9) -> Iterator[Similarity]:
    """Views of the whole scan for `WIDE_CAMERA`: the usual front, then by how much the scan faces each way."""
    corners = mesh.vertices[mesh.triangles[:: len(mesh.triangles) // SAMPLES + 1]].astype(float)
    facing = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]).sum(0)
    points = corners[:, 0]
    # Outlier pieces far from the rest would shrink the face to a few pixels.
    distances = np.linalg.norm(points - np.median(points, 0), axis=1)
    points = points[distances <= 2.5 * np.percentile(distances, 75)]
    tilt = scipy.spatial.transform.Rotation.from_euler("z", tilt_degrees, degrees=True).as_matrix()
    for direction in [DIRECTIONS[0], *DIRECTIONS[1:][np.argsort(-DIRECTIONS[1:] @ facing)]]:
        rotation = tilt @ looking_from(direction, np.array([0, 1, 0] if abs(direction[1]) < 0.9 else [0, 0, 1]))
        low, high = (bound(points @ rotation.T, axis=0) for bound in (np.min, np.max))
        scale = fill * WIDE_CAMERA.span / ((high - low)[:2].max() or 1)
        yield Similarity(rotation, scale, -scale * (low + high) / 2)


def contact_sheet(mesh: Mesh) -> np.ndarray:
    """The first twelve views that the search looks at, as one picture."""
    pictures = [render(mesh, pose, WIDE_CAMERA).picture() for pose in list(wide_poses(mesh))[:12]]
    return np.vstack([np.hstack(pictures[start : start + 4]) for start in range(0, 12, 4)])
