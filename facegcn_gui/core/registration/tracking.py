"""Follow the skin from a sequence's reference frame to any other, by its markings and its shape.

Each frame is matched with the reference itself, starting from its own 68 landmarks. So errors can't build up, a frame
that is lost or hidden costs the others nothing, and frames can be done in any order.
"""

from functools import cache

import numpy as np
import scipy

from ..geometry.alignment import Similarity, fit_similarity
from ..geometry.normals import vertex_normals
from ..geometry.surface import Surface
from ..landmarks import ibug
from ..landmarks.face_model import completed, head_pose
from ..landmarks.skin import HIDDEN_MM, Skin
from ..landmarks.template import LANDMARK_MM, template, template_model
from .constraints import Constraints, outlier_weights, to_landmarks, to_planes
from .markings import Markings
from .register import settle
from .solvers import ModeFit, Warp, stiffness_matrix
from .wrapped_view import WrappedView, outwards, wrapped, wrapped_view

JITTER_MM = LANDMARK_MM  # of the detector, from frame to frame
MIN_FACING, MAX_COVERED_MM = 0.3, 1.0  # Skin that the reference's view grazes, or that lies behind more, isn't used.
SURFACE_MM = 0.5
MODEL_TOLERANCES_MM, WARP_TOLERANCE_MM = (8.0, 4.0, 3.0), 4.0  # A misfit to the surface this large counts a quarter.
WARP_SPREAD_MM, WARP_REACH_MM = 2.5, 60.0
SEARCH_SPREAD_MM = 4.0
# A step is repeated, a few times at most, while it moves the skin further than these.
MAX_STEPS, SEARCHED_MM, HALF_SIZE_MM, FULL_SIZE_MM = 3, 1.5, 1.0, 0.5
MATCHED_MM = (0.4, 0.9), (0.24, 0.14)  # correlations, and the errors that come with them
UNMATCHED_BETWEEN, BY_SHAPE_MM, UNSEEN_MM = (0.05, 0.35), 0.3, 0.7


class Tracker:
    """Holds what is needed of the reference frame."""

    def __init__(self, surface: Surface, skin: Skin) -> None:
        self._pose = head_pose(skin.landmarks)
        self._points = self._pose(skin.points)
        view, places = wrapped_view(surface.mesh, self._pose), wrapped(self._points)
        facing = (vertex_normals(self._points, template().triangles) * outwards(self._points)).sum(1)
        in_view = abs(view.radius_at(places) - places[:, 2]) < MAX_COVERED_MM
        self._seen = np.pad(skin.shown, (0, ibug.COUNT)) & (facing > MIN_FACING) & in_view
        self._markings = (
            [Markings(image, self._points, self._seen) for image in view.markings] if self._seen.any() else []
        )

    def track(self, surface: Surface, core_mm: np.ndarray) -> Skin:
        """Returns the skin on another frame, whose 68 landmarks may include NaN."""
        scale, start = Similarity(np.eye(3), self._pose.scale, np.zeros(3)), self._points[-ibug.COUNT :]
        pose = scale.then(fit_similarity(scale(completed(core_mm)), start, ibug.STEADINESS, rigid=True))
        fit = _Fit(self._points.copy(), self._seen, wrapped_view(surface.mesh, pose), pose(core_mm))
        fit.by_model()
        correlation = fit.by_markings(*self._markings) if self._markings and fit.view.markings else fit.by_shape()
        error, points = self._expected_error(fit.points, correlation)[: -ibug.COUNT], pose.inverse()(fit.points)
        vertices, shown = settle(surface, points[: -ibug.COUNT])
        return Skin(vertices, shown, np.where(shown, error, HIDDEN_MM), points[-ibug.COUNT :])

    def _expected_error(self, points: np.ndarray, correlation: np.ndarray) -> np.ndarray:
        """Skin whose markings weren't matched is placed by its shape, and less well the further it has moved."""
        moved = np.linalg.norm(points - self._points, axis=1)
        by_shape = BY_SHAPE_MM * np.sqrt(0.5 + moved) + UNSEEN_MM * ~self._seen
        return np.interp(correlation, *MATCHED_MM) + np.interp(correlation, UNMATCHED_BETWEEN, [1, 0]) * by_shape


class _Fit:
    """The reference's points on their way to another frame, in the head frame."""

    def __init__(self, points: np.ndarray, seen: np.ndarray, view: WrappedView, landmarks: np.ndarray) -> None:
        self.points, self.view, self._seen, self._landmarks = points, view, seen, landmarks
        model = template_model()
        self._modes, self._warp = ModeFit(model, slice(model.expression.start, -1)), Warp(model, _stiffness())

    def by_model(self) -> None:
        """Fits an expression and a pose, first to the landmarks and then to the surface too."""
        samples = template_model().samples
        for _ in range(3):
            self.points += self._modes.step(to_landmarks(self.points[samples], self._landmarks, JITTER_MM))
        for tolerance in MODEL_TOLERANCES_MM:
            self.points += self._modes.step(self._geometry(tolerance).taking(samples))

    def by_shape(self) -> np.ndarray:
        """Returns the markings' correlation round each point, which is zero without colour."""
        self._warp_to(self._geometry())
        return np.zeros(len(self.points))

    def by_markings(self, full: Markings, half: Markings) -> np.ndarray:
        """Returns the markings' correlation round each point."""
        full_image, half_image = self.view.markings
        for number in range(MAX_STEPS):
            wanted = self._geometry() + half.search(half_image, self.points, SEARCH_SPREAD_MM)
            if number == 0:
                self.points += (step := self._modes.step(wanted.taking(template_model().samples)))
                wanted = wanted.after(step)
            if self._warp_to(wanted) < SEARCHED_MM:
                break
        for markings, image, settled_mm in ((half, half_image, HALF_SIZE_MM), (full, full_image, FULL_SIZE_MM)):
            for _ in range(MAX_STEPS):
                wanted, correlation = markings.refine(image, self.points, None)
                if self._warp_to(self._geometry() + wanted) < settled_mm:
                    break
        wanted, correlation = full.refine(full_image, self.points, correlation)
        self._warp_to(self._geometry() + wanted, alike=True)
        return correlation

    def _warp_to(self, wanted: Constraints, *, alike: bool = False) -> float:
        """Takes a step, and returns how far nearly all of the skin has moved at most."""
        self.points += (step := self._warp.step(wanted, alike=alike))
        return float(np.quantile(np.linalg.norm(step, axis=1) * self._seen, 0.98))

    def _geometry(self, tolerance_mm: float = WARP_TOLERANCE_MM) -> Constraints:
        """Asks the skin that the reference shows to lie on this frame's surface, and the 68 to be near its own."""
        normals, places = vertex_normals(self.points, template().triangles), wrapped(self.points)
        gaps, facing = self.view.radius_at(places) - places[:, 2], (normals * outwards(self.points)).sum(1)
        weights = (self._seen & (facing > MIN_FACING)) * outlier_weights(gaps, tolerance_mm) / SURFACE_MM**2
        return to_planes(normals, gaps * facing, weights) + to_landmarks(self.points, self._landmarks, JITTER_MM)


@cache
def _stiffness() -> "scipy.sparse.csr_array":
    return stiffness_matrix(template_model().nodes, WARP_SPREAD_MM, WARP_REACH_MM)
