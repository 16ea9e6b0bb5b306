"""The template as it lies on one frame."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..geometry.mesh import Mesh
from ..geometry.surface import Surface
from . import ibug
from .face_model import completed, rigid_head_pose
from .template import template, template_model, vertices_from_landmarks

ESTIMATED_MM = 1.2  # how well the 68 alone follow the skin between them
HIDDEN_MM = 3.0  # the error expected of skin that the scan doesn't show


@dataclass(frozen=True)
class Skin:
    """Each vertex is the same piece of skin throughout a sequence, and the same part of the anatomy on everyone."""

    vertices: np.ndarray  # (vertices, 3) in millimetres, in the scan's axes
    shown: np.ndarray  # (vertices,) bool. Where the scan lacks the skin or something hides it, the vertex is a guess
    error_mm: np.ndarray  # (vertices,) how far each is expected to have slipped from its own piece of skin
    landmarks: np.ndarray  # (68, 3) where the skin has carried the 68

    @property
    def triangles(self) -> np.ndarray:
        return template().triangles

    @cached_property
    def surface(self) -> Surface:
        return Surface(Mesh(self.vertices, self.triangles))

    @cached_property
    def points(self) -> np.ndarray:
        """The vertices and then the 68."""
        return np.concatenate([self.vertices, self.landmarks])

    @cached_property
    def point_errors_mm(self) -> np.ndarray:
        return np.concatenate([self.error_mm, template().landmarks(self.error_mm)])

    @cached_property
    def turn(self) -> np.ndarray:
        """The rotation from the scan's axes to the head's."""
        return rigid_head_pose(self.landmarks).rotation

    def pulled(self, landmarks: np.ndarray, surface: Surface | None = None) -> "Skin":
        """The skin drawn along with those of `landmarks` (68, 3) that aren't NaN, and kept on `surface` if given."""
        if not (pulls := np.nan_to_num(landmarks - self.landmarks)).any():
            return self
        moves = template_model().influence[: -ibug.COUNT] @ pulls
        vertices = self.vertices + moves
        if surface is not None:
            moved = self.shown & (np.linalg.norm(moves, axis=1) > 0.05)
            vertices[moved] = surface.closest(vertices[moved], nearby=2)[0]
        return replace(self, vertices=vertices, landmarks=self.landmarks + pulls)


def estimated_skin(core_mm: np.ndarray) -> Skin:
    """The skin as the 68 alone suggest it, without a look at the scan. Some of them may be NaN."""
    vertices = vertices_from_landmarks(whole := completed(core_mm))
    return Skin(vertices, np.zeros(len(vertices), bool), np.full(len(vertices), ESTIMATED_MM), whole)
