"""Find the 68 points on a scan: search for the pose, guess with MediaPipe, refine, and settle on the surface."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from ..errors import NoFaceError
from ..geometry.mesh import Mesh
from ..landmarks import ibug
from ..landmarks.face_model import face_model
from .first_guess import Guess, first_guess
from .pose_search import candidate_poses, pose_from_features
from .refinement import SURE_MM, Detection, refine_guess
from .second_face import comes_first, other_guesses

__all__ = ["DETECTOR_VERSION", "Detection", "detect_from_clicks", "detect_landmarks"]

DETECTOR_VERSION = 2  # Projects record this. Raise it whenever the same scan would get other points.
MAX_CANDIDATES, ENOUGH_DOUBTFUL = 40, 2
# The doubt is about 1.2 mm on a good scan of a face, 2.0 on a depth camera's, and 2.6 or more on anything else.
MAX_DOUBT_MM = 2.3
AGREED_MM = 6.0  # A doubtful face is certain if MediaPipe and the refiner place its points this close together.


def detect_landmarks(mesh: Mesh) -> Detection:
    """Find the points from this scan alone, and say whether it holds a second face. Raises `NoFaceError`."""
    found = _first_face(mesh)
    for rest, guess in other_guesses(mesh, found.pose):
        other = refine_guess(rest, guess)
        if other.doubt_mm < MAX_DOUBT_MM:
            return replace(found if comes_first(mesh, found.pose, other.pose) else other, second_face=True)
    return found


def detect_from_clicks(mesh: Mesh, clicks: np.ndarray) -> Detection:
    """Start from three surface points (3, 3): the two eyes in either order, then the nose tip."""
    if np.linalg.matrix_rank(clicks - clicks.mean(0)) < 2:
        raise NoFaceError("the three clicks must be on both eyes and the nose tip")
    poses = [pose_from_features(clicks[order]) for order in ([0, 1, 2], [1, 0, 2])]
    guesses = (first_guess(mesh, pose) or Guess(pose, face_model().template) for pose in poses)
    return _least_doubtful([refine_guess(mesh, guess) for guess in guesses])


def _first_face(mesh: Mesh) -> Detection:
    doubtful: list[Detection] = []
    for detection in _attempts(mesh):
        if _is_certain(detection):
            return detection
        if detection.doubt_mm < MAX_DOUBT_MM:
            doubtful.append(detection)
        if len(doubtful) == ENOUGH_DOUBTFUL:
            break
    if not doubtful:
        raise NoFaceError("no face was found")
    return _least_doubtful(doubtful)


def _attempts(mesh: Mesh) -> Iterator[Detection]:
    """Yield a detection for each place that looks like a face, trying harder as the search goes on."""
    yield from (refine_guess(mesh, guess) for guess in _guesses(mesh))
    if mesh.has_colour:  # Paint, darkness or a wrong texture can hide a face that the shape shows.
        bare = mesh.without_colour()
        yield from (refine_guess(bare, guess) for guess in _guesses(bare))
    # A rough mesh's facets can drown its features.
    yield from (refine_guess(mesh, guess) for guess in _guesses(mesh.smoothed().smoothed()))


def _guesses(mesh: Mesh) -> Iterator[Guess]:
    return filter(None, (first_guess(mesh, pose) for pose in islice(candidate_poses(mesh), MAX_CANDIDATES)))


def _is_certain(detection: Detection) -> bool:
    agreed = np.median(detection.disagreement_mm[len(ibug.JAW) :]) < AGREED_MM
    return detection.doubt_mm < (MAX_DOUBT_MM if agreed else SURE_MM)


def _least_doubtful(detections: list[Detection]) -> Detection:
    return min(detections, key=lambda detection: detection.doubt_mm)
