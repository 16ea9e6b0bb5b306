"""Find the 68 points on a scan: search for the pose, guess with MediaPipe, refine, and settle on the surface."""

from dataclasses import dataclass
from itertools import islice

import numpy as np

from ..errors import NoFaceError
from ..geometry.alignment import Similarity
from ..geometry.mesh import Mesh
from ..geometry.render import render
from ..geometry.surface import Surface
from ..landmarks.face_model import face_model, head_pose, likeliest_face
from ..landmarks.placing import on_surface_or_rim
from ..landmarks.points import Findings
from .close_ups import FACE_CAMERA
from .first_guess import Guess, first_guess
from .pose_search import candidate_poses, pose_from_features

DETECTOR_VERSION = 2  # Projects record this. Raise it whenever the same scan would get other points.
MAX_CANDIDATES, ENOUGH_DOUBTFUL = 40, 4
# The refiner's median expected error says whether it has recognised a face: about 1.2 mm if so, and 2.6 or more if not.
SURE_MM, MAX_DOUBT_MM = 1.6, 2.2


@dataclass(frozen=True)
class Detection(Findings):
    pose: Similarity  # from the scan to the head frame
    second_face: bool = False  # The scan shows another face as well.

    @property
    def doubt_mm(self) -> float:
        return float(np.median(self.expected_error_mm))


def detect_landmarks(mesh: Mesh) -> Detection:
    """Find the points from this scan alone. Raises `NoFaceError`."""
    doubtful = []
    # Colour can hide a face that the shape shows: paint, darkness, or a wrong texture.
    for shown in (mesh, mesh.without_colour()) if mesh.has_colour else (mesh,):
        for pose in islice(candidate_poses(shown), MAX_CANDIDATES):
            if guess := first_guess(shown, pose):
                detection = _refined(shown, guess, fresh_views=2)
                if detection.doubt_mm < SURE_MM:
                    return detection
                doubtful += [detection] if detection.doubt_mm < MAX_DOUBT_MM else []
            if len(doubtful) >= ENOUGH_DOUBTFUL:
                break
    if not doubtful:  # a rough mesh's facets can drown its features
        smooth = mesh.smoothed().smoothed()
        guesses = (first_guess(smooth, pose) for pose in islice(candidate_poses(smooth), MAX_CANDIDATES))
        tried = (_refined(mesh, guess, fresh_views=2) for guess in guesses if guess)
        doubtful = list(islice((one for one in tried if one.doubt_mm < MAX_DOUBT_MM), 1))
    if not doubtful:
        raise NoFaceError("no face was found")
    return min(doubtful, key=lambda detection: detection.doubt_mm)


def detect_from_clicks(mesh: Mesh, clicks: np.ndarray) -> Detection:
    """Start from three surface points (3, 3): the two eyes in either order, then the nose tip."""
    if np.linalg.matrix_rank(clicks - clicks.mean(0)) < 2:
        raise NoFaceError("the three clicks must be on both eyes and the nose tip")
    poses = [pose_from_features(clicks[order]) for order in ([0, 1, 2], [1, 0, 2])]
    guesses = [
        first_guess(mesh, pose) or Guess(pose, render(mesh, pose, FACE_CAMERA), face_model().template) for pose in poses
    ]
    detections = (_refined(mesh, guess, fresh_views=3) for guess in guesses)
    return min(detections, key=lambda detection: detection.doubt_mm)


def _refined(mesh: Mesh, guess: Guess, fresh_views: int) -> Detection:
    """Each fresh view is drawn from the last answer's pose, so the result forgets where the search began."""
    from .refiner import refine

    pose, view = guess.pose, guess.view
    points, covariances = likeliest_face(*refine(view, guess.points))
    points, covariances = likeliest_face(*refine(view, points))
    for _ in range(fresh_views):
        correction = head_pose(points)
        pose = pose.then(correction)
        points, covariances = likeliest_face(*refine(render(mesh, pose, FACE_CAMERA), correction(points)))

    placed, at_rim = on_surface_or_rim(Surface(mesh.scaled(pose.scale)), pose.inverse()(points) * pose.scale)
    placed /= pose.scale
    moved = np.nan_to_num(np.linalg.norm(pose(placed) - points, axis=1))
    expected_error = np.sqrt(np.trace(covariances, axis1=1, axis2=2) + moved**2 / 2)
    disagreement = np.linalg.norm(guess.pose.inverse().then(pose)(guess.points) - points, axis=1)
    return Detection(placed, expected_error, disagreement, at_rim, pose.then(head_pose(points)))
