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

JITTER_MM = 0.7 * LANDMARK_MM  # of the detector, from frame to frame
MIN_FACING, MAX_COVERED_MM = 0.3, 1.0  # Skin that the reference's view grazes, or that lies behind more, isn't used.
SURFACE_MM = 0.5
MODEL_TOLERANCES_MM = (8.0, 4.0, 3.0)
SEARCH_SPREAD_MM = 4.0
REFINEMENTS = ((1, 1), (0, 2))  # the steps that are taken on the half-size image, and then on the full-size one
WARP_SPREAD_MM, WARP_REACH_MM = 2.0, 60.0
MATCHED_MM = (0.4, 0.9), (0.22, 0.12)  # correlations, and the errors that come with them
UNMATCHED_BETWEEN, BY_SHAPE_MM, UNSEEN_MM = (0.05, 0.35), 0.2, 0.7


class Tracker:
    """Holds what is needed of the reference frame."""

    def __init__(self, surface: Surface, skin: Skin) -> None:
        self._pose = head_pose(skin.landmarks)
        self._points = self._pose(np.concatenate([skin.vertices, skin.landmarks]))
        view, places = wrapped_view(surface.mesh, self._pose), wrapped(self._points)
        facing = (vertex_normals(self._points, template().triangles) * outwards(self._points)).sum(1)
        in_view = abs(view.radius_at(places) - places[:, 2]) < MAX_COVERED_MM
        self._seen = np.pad(skin.shown, (0, ibug.COUNT)) & (facing > MIN_FACING) & in_view
        self._markings = [Markings(image, self._points, self._seen) for image in view.markings]

    def track(self, surface: Surface, core_mm: np.ndarray) -> Skin:
        """Returns the skin on another frame, whose 68 landmarks may include NaN."""
        model, points, scale = (
            template_model(),
            self._points.copy(),
            Similarity(np.eye(3), self._pose.scale, np.zeros(3)),
        )
        pose = scale.then(fit_similarity(scale(completed(core_mm)), points[-ibug.COUNT :], ibug.STEADINESS, rigid=True))
        view, landmarks = wrapped_view(surface.mesh, pose), pose(core_mm)
        modes, warp = ModeFit(model, slice(model.expression.start, -1)), Warp(model, _stiffness())

        def geometry(tolerance_mm: float) -> Constraints:
            return self._shape(view, points, tolerance_mm) + to_landmarks(points, landmarks, JITTER_MM)

        for _ in range(3):
            points += modes.step(to_landmarks(points[model.samples], landmarks, JITTER_MM))
        for tolerance in MODEL_TOLERANCES_MM:
            points += modes.step(geometry(tolerance).taking(model.samples))
        correlation = np.zeros(len(points))
        if self._markings and view.markings:
            wanted = geometry(3.0) + self._markings[1].search(view.markings[1], points, SEARCH_SPREAD_MM)
            points += (step := modes.step(wanted.taking(model.samples)))
            points += warp.step(wanted.after(step))
            for size, steps in REFINEMENTS:
                trust = None
                for _ in range(steps):
                    wanted, correlation = self._markings[size].refine(view.markings[size], points, trust)
                    points += warp.step(geometry(1.5) + wanted, alike=trust is not None)
                    trust = correlation if trust is None else trust
        else:
            points += warp.step(geometry(3.0))

        error = self._expected_error(points, correlation)[: -ibug.COUNT]
        points = pose.inverse()(points)
        vertices, shown = settle(surface, points[: -ibug.COUNT])
        return Skin(vertices, shown, np.where(shown, error, HIDDEN_MM), points[-ibug.COUNT :])

    def _expected_error(self, points: np.ndarray, correlation: np.ndarray) -> np.ndarray:
        """Skin whose markings weren't matched is placed by its shape, and less well the further it has moved."""
        moved = np.linalg.norm(points - self._points, axis=1)
        by_shape = BY_SHAPE_MM * np.sqrt(0.5 + moved) + UNSEEN_MM * ~self._seen
        return np.interp(correlation, *MATCHED_MM) + np.interp(correlation, UNMATCHED_BETWEEN, [1, 0]) * by_shape

    def _shape(self, view: WrappedView, points: np.ndarray, tolerance_mm: float) -> Constraints:
        """Asks the skin that the reference shows to lie on this frame's surface."""
        normals, places = vertex_normals(points, template().triangles), wrapped(points)
        gaps, facing = view.radius_at(places) - places[:, 2], (normals * outwards(points)).sum(1)
        weights = (self._seen & (facing > MIN_FACING)) * outlier_weights(gaps, tolerance_mm) / SURFACE_MM**2
        return to_planes(normals, gaps * facing, weights)


@cache
def _stiffness() -> "scipy.sparse.csr_array":
    return stiffness_matrix(template_model().nodes, WARP_SPREAD_MM, WARP_REACH_MM)
