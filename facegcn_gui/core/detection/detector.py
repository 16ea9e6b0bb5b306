"""Find the 68 points on a scan: search for the pose, guess with MediaPipe, refine, and settle on the surface."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from ..errors import NoFaceError
from ..geometry.mesh import Mesh
from ..landmarks.face_model import face_model
from .first_guess import Guess, first_guess
from .pose_search import candidate_poses, pose_from_features, poses_in_view, wide_poses
from .refinement import Detection, refine_guess
from .second_face import comes_first, other_guesses

__all__ = ["DETECTOR_VERSION", "Detection", "detect_from_clicks", "detect_landmarks"]

DETECTOR_VERSION = 2  # Projects record this. Raise it whenever the same scan would get other points.
MAX_CANDIDATES, ENOUGH_DOUBTFUL = 40, 3
# The likeness is over 0.8 on a depth camera's scan of a face, and under 0.45 on things that aren't faces.
MIN_LIKENESS = 0.55
# A face seen upside down can come between, so the search stops at once only within these limits.
SURE_LIKENESS, SURE_MM = 0.8, 3.5


def detect_landmarks(mesh: Mesh) -> Detection:
    """Find the points from this scan alone, and say whether it holds a second face. Raises `NoFaceError`."""
    found = _first_face(mesh)
    for rest, guess in other_guesses(mesh, found.pose):
        other = refine_guess(rest, guess)
        if _is_certain(other):
            return replace(found if comes_first(mesh, found.pose, other.pose) else other, second_face=True)
    return found


def detect_from_clicks(mesh: Mesh, clicks: np.ndarray) -> Detection:
    """Start from three surface points (3, 3): the two eyes in either order, then the nose tip."""
    if np.linalg.matrix_rank(clicks - clicks.mean(0)) < 2:
        raise NoFaceError("the three clicks must be on both eyes and the nose tip")
    poses = [pose_from_features(clicks[order]) for order in ([0, 1, 2], [1, 0, 2])]
    guesses = (first_guess(mesh, pose) or Guess(pose, face_model().template) for pose in poses)
    return _likeliest([refine_guess(mesh, guess) for guess in guesses])


def _first_face(mesh: Mesh) -> Detection:
    """Search until a face is certain, or settle for the best of a few doubtful ones."""
    doubtful: list[Detection] = []
    for number, (shown, guess) in enumerate(_guesses(mesh)):
        found = refine_guess(shown, guess)
        if number == 0 and shown is mesh and _is_certain(found):
            return found
        if number == 0 and shown.has_colour:  # The texture may not fit the mesh.
            found = _likeliest([found, *_by_shape_alone(mesh, found)])
        if _is_certain(found):
            return _seen_upright(mesh, found)
        if found.likeness >= MIN_LIKENESS:
            doubtful.append(found)
        if len(doubtful) == ENOUGH_DOUBTFUL:
            break
    if not doubtful:
        raise NoFaceError("no face was found")
    return _seen_upright(mesh, _likeliest(doubtful))


def _seen_upright(mesh: Mesh, found: Detection) -> Detection:
    """Detect a face that was hard to find once more, from its front and in colour, as if the scan were upright.

    Otherwise its points would depend on the way that the search took, and so on how the scan lies in its file.
    """
    guess = first_guess(mesh, found.pose)
    if guess is None:
        return found
    again = refine_guess(mesh, guess)
    return again if _is_certain(again) else _likeliest([found, again])


def _is_certain(found: Detection) -> bool:
    return found.likeness >= SURE_LIKENESS and found.doubt_mm < SURE_MM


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


def _likeliest(detections: list[Detection]) -> Detection:
    return max(detections, key=lambda detection: (detection.likeness, -detection.doubt_mm))
