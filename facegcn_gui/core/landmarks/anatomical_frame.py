"""The frame in which 'forward', 'lowest' and 'outermost' are meant, and views of a scan from within it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..geometry.alignment import Similarity
from ..geometry.mesh import Mesh
from ..geometry.render import Camera, render
from ..geometry.smoothing import roughness
from ..geometry.surface import Surface
from . import ibug
from .face_model import face_model, head_pose

CHIN, INNER_LIP_MIDDLES = 8, [62, 66]
HINGE_TO_CHIN_MM = 90.0  # how far the chin is in front of the jaw's hinge
CHEEK, CHEEK_CAMERA = np.array([42.0, 0, 2]), Camera(pixels=7, span=31.5)
FACETS_MM = 0.08  # The flat triangles of a clean, coarse mesh make its cheeks seem this rough.
CLOSED_LIPS_MM = 2.0  # Detected inner lips are up to this far apart on a closed mouth.


class AnatomicalFrame:
    """One scan in the head frame: +x to the subject's left, +y up and +z forwards, on a face of average size.

    It is fitted to the 68 points, chiefly those of the eyes and nose, so a cropped scan has one too. On the average
    face x = 0 is the midsagittal plane, and the horizontal is close to Frankfort's.
    """

    def __init__(self, surface: Surface, whole_face_mm: np.ndarray) -> None:
        self.surface, self.pose = surface, head_pose(whole_face_mm)
        self.face = self.pose(whole_face_mm)

    @cached_property
    def jaw_opening(self) -> float:
        """The angle in radians by which the jaw has swung down. Lips can part without it, so the chin must drop too."""
        model = face_model()
        expression = (model.expression_filter @ (self.face - model.template).ravel()).reshape(ibug.COUNT, 3)
        upper, lower = self.face[INNER_LIP_MIDDLES, 1]
        return max(min(upper - lower - CLOSED_LIPS_MM, -expression[CHIN, 1]), 0) / HINGE_TO_CHIN_MM

    @cached_property
    def noise_mm(self) -> float:
        """The scanner's noise, measured on the smoother cheek in steps that are wider than a depth camera's pixels."""
        views = (
            self.view(CHEEK * [side, 1, 1], from_side(np.radians(30), side), CHEEK_CAMERA).heights for side in (-1, 1)
        )
        least = min((roughness(view) for view in views if np.isfinite(view).mean() > 0.8), default=0.0)
        return max(least - FACETS_MM, 0.0)

    def view(self, centre: np.ndarray, axes: np.ndarray, camera: Camera) -> "View":
        """Looks at the surface round `centre`. The rows of `axes` are the view's right, its up and the way out."""
        pose = self.pose.then(Similarity(axes, 1.0, -axes @ centre))
        corners = self.surface.corners_near(pose.inverse().translation, 0.7 * camera.span / pose.scale)
        nearby = Mesh(corners, np.arange(len(corners), dtype=np.int32).reshape(-1, 3))
        return View(pose, render(nearby, pose, camera).depth[::-1].astype(float))


@dataclass(frozen=True)
class View:
    pose: Similarity  # from the scan
    heights: np.ndarray  # (up, right) towards the viewer; NaN where there is no surface

    def on_scan(self, right: float, up: float, height: float) -> np.ndarray:
        return self.pose.inverse()(np.array([right, up, height]))


def from_below(angle: float) -> np.ndarray:
    """The axes of a view from `angle` radians below the front."""
    return np.array([[1, 0, 0], [0, np.cos(angle), np.sin(angle)], [0, -np.sin(angle), np.cos(angle)]])


def from_side(angle: float, side: float) -> np.ndarray:
    """The axes of a view from `angle` radians round the head's left (`side` 1) or right (-1).

    The right side is seen in a mirror, so that on both the view's right leads away from the midline.
    """
    return np.array([[side * np.cos(angle), 0, -np.sin(angle)], [0, 1, 0], [side * np.sin(angle), 0, np.cos(angle)]])
