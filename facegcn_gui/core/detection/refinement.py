"""Run the refiner on a first guess until its answer settles, and put the points on the surface."""

from dataclasses import dataclass

import numpy as np

from ..geometry.alignment import Similarity
from ..geometry.cropping import crop_near
from ..geometry.mesh import Mesh
from ..geometry.render import Rendering, moved, render
from ..geometry.surface import Surface
from ..landmarks import ibug
from ..landmarks.face_model import head_pose, likeliest_face
from ..landmarks.placing import MAX_DISTANCE_MM, on_surface_or_rim
from ..landmarks.points import Findings
from .close_ups import FACE_CAMERA
from .first_guess import GUESS_CAMERA, Guess
from .refiner import refine
from .second_opinion import face_likeness, with_wide_refiner

EVERY_POINT = np.arange(ibug.COUNT)
# A rough first pass looks only at these, and the face model places the others.
KEY_POINTS = np.array([
    0, 3, 6, 8, 10, 13, 16, 17, 19, 21, 22, 24, 26, 27, 30, 31, 33, 35, 36, 37, 39, 42, 44, 45, 48, 51, 54, 57, 62, 66,
])  # fmt: skip
MAX_PASSES = 4  # over every point
# Nine in ten sharp, generated scans with colour are within each of the next two limits.
CLEAR_MM = 1.15  # A scan is clear if the doubt is below this.
FIRST_PASS_MM = 0.85  # On a clear scan, one pass is enough if it moves the points by less than this.
# The wide refiner's share grows from 0 to 1 over this range of the fine one's doubt, with colour and without.
# With a single limit, a scan near it would get points that jump from one frame or pose to the next.
WIDE_RANGE_MM, WIDE_RANGE_BARE_MM = (1.26, 1.38), (1.46, 1.58)
# Passes end with one that moves the points by less than a share of the doubt: for one refiner, and for both.
SETTLED_SHARE, BOTH_SETTLED_SHARE = 0.25, 0.15
# A place is given up at once if it is this doubtful and this unlike a face, which shortens the search.
HOPELESS_MM, HOPELESS_LIKENESS = 2.8, 0.3


@dataclass(frozen=True)
class Detection(Findings):
    pose: Similarity  # from the scan to the head frame
    likeness: float = 1.0  # from 0 to 1: how like a face's the shape under the points is, however unsure they are
    second_face: bool = False  # The scan shows another face as well.

    @property
    def doubt_mm(self) -> float:
        """The median expected error."""
        return float(np.median(self.expected_error_mm))


def refine_guess(mesh: Mesh, guess: Guess) -> Detection:
    """Draw each pass's view from the last answer's pose, so that the result forgets where the search began."""
    pose, rough, covariances = guess.pose, np.full((ibug.COUNT, 3), np.nan), np.tile(np.eye(3), (ibug.COUNT, 1, 1))
    first = refine("fine", render(mesh, pose, GUESS_CAMERA), guess.points, KEY_POINTS)
    rough[KEY_POINTS], covariances[KEY_POINTS] = first.points, first.covariances
    points = likeliest_face(rough, covariances)[0]
    for number in range(MAX_PASSES):
        correction = head_pose(points)
        pose, start = pose.then(correction), correction(points)
        view = render(mesh, pose, FACE_CAMERA)
        points, covariances, wide_share = _one_pass(view, start)
        doubt = _doubt_mm(covariances)
        limit = (SETTLED_SHARE + wide_share * (BOTH_SETTLED_SHARE - SETTLED_SHARE)) * doubt
        if number == 0 and doubt < CLEAR_MM:
            limit = FIRST_PASS_MM
        if np.linalg.norm(points - start, axis=1).mean() < limit:
            break
        if doubt > HOPELESS_MM and face_likeness(view, points) < HOPELESS_LIKENESS:
            break

    placed, at_rim = _on_surface(mesh, pose, view, points)
    shifts = np.nan_to_num(np.linalg.norm(placed - points, axis=1))
    likeness = face_likeness(view, points) if wide_share else 1.0
    # The refiners' own errors assume that they are looking at a face.
    expected_error = np.sqrt(np.trace(covariances, axis1=1, axis2=2) + shifts**2 / 2) / max(likeness, 0.1)
    disagreement = np.linalg.norm(guess.pose.inverse().then(pose)(guess.points) - points, axis=1)
    return Detection(
        pose.inverse()(placed), expected_error, disagreement, at_rim, pose.then(head_pose(points)), likeness
    )


def _one_pass(view: Rendering, start: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    """Return better points than `start`, their covariances, and the wide refiner's share in them."""
    fine = refine("fine", view, start, EVERY_POINT)
    points, covariances = likeliest_face(fine.points, fine.covariances)
    wide_range = WIDE_RANGE_BARE_MM if view.colour is None else WIDE_RANGE_MM
    share = float(np.interp(_doubt_mm(covariances), wide_range, (0, 1)))
    if not share:
        return points, covariances, 0.0
    both_points, both_covariances = likeliest_face(*with_wide_refiner(view, start, fine))
    return points + share * (both_points - points), covariances + share * (both_covariances - covariances), share


def _doubt_mm(covariances: np.ndarray) -> float:
    return float(np.sqrt(np.median(np.trace(covariances, axis1=1, axis2=2))))


def _on_surface(mesh: Mesh, pose: Similarity, view: Rendering, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Search only the surface near the points. The closest can't be further off than what `view` shows in line."""
    reaches = np.fmin(abs(view.lift(points) - points)[:, 2] + view.camera.pitch, MAX_DISTANCE_MM)
    nearby = crop_near(moved(mesh.vertices, pose), mesh.triangles, points, reaches)
    if not len(nearby.triangles):
        return np.full_like(points, np.nan), np.zeros(len(points), bool)
    return on_surface_or_rim(Surface(nearby), points)
