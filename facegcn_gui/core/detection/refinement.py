"""Run the refiner on a first guess until its answer settles, and put the points on the surface."""

from dataclasses import dataclass

import numpy as np

from ..geometry.alignment import Similarity
from ..geometry.cropping import crop_near
from ..geometry.mesh import Mesh
from ..geometry.render import Rendering, moved, render
from ..geometry.surface import Surface
from ..landmarks import ibug
from ..landmarks.face_model import completed, head_pose, likeliest_face
from ..landmarks.placing import MAX_DISTANCE_MM, on_surface_or_rim
from ..landmarks.points import Findings
from .close_ups import FACE_CAMERA
from .first_guess import GUESS_CAMERA, Guess

EVERY_POINT = np.arange(ibug.COUNT)
# A rough first pass looks only at these, and the face model places the others.
KEY_POINTS = np.array([
    0, 3, 6, 8, 10, 13, 16, 17, 19, 21, 22, 24, 26, 27, 30, 31, 33, 35, 36, 37, 39, 42, 44, 45, 48, 51, 54, 57, 62, 66,
])  # fmt: skip
MAX_PASSES = 3  # over every point
# Nine in ten sharp, generated scans with colour are within each of the next two limits.
CLEAR_MM = 1.15  # A scan is clear if the doubt is below this.
FIRST_PASS_MM = 0.85  # On a clear scan, one pass is enough if it moves the points by less than this.
SETTLED_SHARE = 0.25  # Otherwise passes end with one that moves them by less than this share of the doubt.


@dataclass(frozen=True)
class Detection(Findings):
    pose: Similarity  # from the scan to the head frame
    second_face: bool = False  # The scan shows another face as well.

    @property
    def doubt_mm(self) -> float:
        """The median expected error, which says whether the refiner has recognised a face."""
        return float(np.median(self.expected_error_mm))


def refine_guess(mesh: Mesh, guess: Guess) -> Detection:
    """Draw each pass's view from the last answer's pose, so that the result forgets where the search began."""
    from .refiner import refine

    pose, rough, covariances = guess.pose, np.full((ibug.COUNT, 3), np.nan), np.tile(np.eye(3), (ibug.COUNT, 1, 1))
    rough[KEY_POINTS], covariances[KEY_POINTS] = refine(render(mesh, pose, GUESS_CAMERA), guess.points, KEY_POINTS)
    points, _ = likeliest_face(rough, covariances)
    for number in range(MAX_PASSES):
        correction = head_pose(points)
        pose, start = pose.then(correction), correction(points)
        view = render(mesh, pose, FACE_CAMERA)
        points, covariances = likeliest_face(*refine(view, start, EVERY_POINT))
        doubt = _doubt_mm(covariances)
        limit = FIRST_PASS_MM if number == 0 and doubt < CLEAR_MM else SETTLED_SHARE * doubt
        if np.linalg.norm(points - start, axis=1).mean() < limit:
            break

    placed, at_rim = _on_surface(mesh, pose, view, points)
    shifts = np.nan_to_num(np.linalg.norm(placed - points, axis=1))
    expected_error = np.sqrt(np.trace(covariances, axis1=1, axis2=2) + shifts**2 / 2)
    disagreement = np.linalg.norm(guess.pose.inverse().then(pose)(guess.points) - points, axis=1)
    return Detection(pose.inverse()(placed), expected_error, disagreement, at_rim, pose.then(head_pose(points)))


def doubt_without_colour_mm(mesh: Mesh, found: Detection) -> float:
    """Measure the refiner's doubt about the points that were `found`, when it sees only the scan's shape."""
    from .refiner import refine

    view = render(mesh.without_colour(), found.pose, FACE_CAMERA)
    return _doubt_mm(likeliest_face(*refine(view, found.pose(completed(found.points)), EVERY_POINT))[1])


def _doubt_mm(covariances: np.ndarray) -> float:
    return float(np.sqrt(np.median(np.trace(covariances, axis1=1, axis2=2))))


def _on_surface(mesh: Mesh, pose: Similarity, view: Rendering, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Search only the surface near the points. The closest can't be further off than what `view` shows in line."""
    reaches = np.fmin(abs(view.lift(points) - points)[:, 2] + view.camera.pitch, MAX_DISTANCE_MM)
    nearby = crop_near(moved(mesh.vertices, pose), mesh.triangles, points, reaches)
    if not len(nearby.triangles):
        return np.full_like(points, np.nan), np.zeros(len(points), bool)
    return on_surface_or_rim(Surface(nearby), points)
