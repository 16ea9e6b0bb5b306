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
from .pose_search import candidate_poses, pose_from_features, poses_in_view, wide_poses
from .refinement import Detection, doubt_without_colour_mm, refine_guess
from .second_face import comes_first, other_guesses

__all__ = ["DETECTOR_VERSION", "Detection", "detect_from_clicks", "detect_landmarks"]

DETECTOR_VERSION = 2  # Projects record this. Raise it whenever the same scan would get other points.
MAX_CANDIDATES, ENOUGH_DOUBTFUL = 40, 2
# The doubt is about 1.2 mm on a good scan of a face, 2.0 on a depth camera's, and 2.6 or more on anything else.
SURE_MM, MAX_DOUBT_MM = 1.6, 2.3
SHAPE_MARGIN_MM = 0.2  # If colour is worth more than this to a doubtful face, the texture is suspect.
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
    """Search until a face is certain, or settle for the best of a few doubtful ones."""
    doubtful: list[Detection] = []
    for shown, guess in _guesses(mesh):
        found = refine_guess(shown, guess)
        if found.doubt_mm >= MAX_DOUBT_MM:
            continue
        if _is_certain(shown, found):
            return _least_doubtful([found, *doubtful])
        if shown.has_colour and not doubtful:
            found = _least_doubtful([found, *_by_shape_alone(mesh, found)])
        doubtful.append(found)
        if len(doubtful) == ENOUGH_DOUBTFUL or found.doubt_mm < SURE_MM:
            break
    if not doubtful:
        raise NoFaceError("no face was found")
    return _least_doubtful(doubtful)


def _is_certain(mesh: Mesh, found: Detection) -> bool:
    if found.doubt_mm < SURE_MM:
        return True
    if np.median(found.disagreement_mm[len(ibug.JAW) :]) > AGREED_MM:
        return False
    # A texture that doesn't fit its mesh shows a face in the wrong place, where the shape has none.
    return not mesh.has_colour or doubt_without_colour_mm(mesh, found) < found.doubt_mm + SHAPE_MARGIN_MM


def _guesses(mesh: Mesh) -> Iterator[tuple[Mesh, Guess]]:
    """Yield each place that looks like a face, with the mesh to refine it on, trying harder as the search goes on."""
    yield from _search(mesh, mesh)
    if mesh.has_colour:  # Paint, darkness or a wrong texture can hide a face that the shape shows.
        yield from _search(mesh.without_colour(), mesh.without_colour())
    yield from _search(mesh.smoothed().smoothed(), mesh)  # A rough mesh's facets can drown its features.


def _search(searched: Mesh, refined: Mesh) -> Iterator[tuple[Mesh, Guess]]:
    for pose in islice(candidate_poses(searched), MAX_CANDIDATES):
        if guess := first_guess(searched, pose):
            yield refined, guess


def _by_shape_alone(mesh: Mesh, found: Detection) -> list[Detection]:
    """Look again without colour, from the side on which a face was `found`."""
    bare = mesh.without_colour()
    [view] = wide_poses(bare, directions=found.pose.rotation[2:])
    guesses = (first_guess(bare, pose) for pose in [found.pose, *poses_in_view(bare, view)])
    return [refine_guess(bare, guess) for guess in guesses if guess]


def _least_doubtful(detections: list[Detection]) -> Detection:
    return min(detections, key=lambda detection: detection.doubt_mm)
