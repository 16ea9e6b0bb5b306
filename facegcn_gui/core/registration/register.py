"""Lay the template on a scan: fit the model to its landmarks and surface, then warp to what is particular to it."""

from dataclasses import dataclass

import numpy as np

from ..geometry.alignment import Similarity
from ..geometry.normals import triangle_normals, vertex_normals
from ..geometry.surface import Surface
from ..landmarks import ibug
from ..landmarks.face_model import completed, head_pose
from ..landmarks.skin import HIDDEN_MM, Skin
from ..landmarks.template import LANDMARK_MM, TemplateModel, template, template_model
from .constraints import Constraints, outlier_weights, to_landmarks, to_planes
from .solvers import ModeFit, Warp, stiffness_matrix

MODEL_TOLERANCES_MM = (8.0, 5.0, 3.0, 2.0, 2.0)  # in each round, a misfit this large counts a quarter
MODEL_SURFACE_MM = 0.8  # how far the model is expected to be from each place on the surface
WARP_TOLERANCES_MM = (6.0, 3.0)
WARP_SURFACE_MM, WARP_SPREAD_MM, WARP_REACH_MM = 1.0, 2.0, 50.0
MAX_DISTANCE_MM = 3.0  # from the warped template; beyond it, what the scan has there isn't this skin
MAX_PAST_RIM_MM = 0.7


@dataclass(frozen=True)
class ModelFit:
    """The model's face that is most like a scan."""

    pose: Similarity  # from the scan to the head frame
    amounts: np.ndarray  # of each of the model's modes
    points: np.ndarray  # (points, 3) in the head frame


def fit_model(surface: Surface, core_mm: np.ndarray, model: TemplateModel | None = None) -> ModelFit:
    """`core_mm` is the scan's 68 landmarks, some of which may be NaN."""
    model = model or template_model()
    pose, fit = head_pose(whole := completed(core_mm)), ModeFit(model, slice(None))
    # The landmarks alone go first: the surface would hold a shut model mouth against an open one's teeth.
    fit.amounts = model.from_landmarks @ (pose(whole) - model.mean[-ibug.COUNT :]).ravel()
    points = model.mean + model.modes @ fit.amounts.astype("f4")
    for tolerance in MODEL_TOLERANCES_MM:
        sampled, normals = points[model.samples], vertex_normals(points, template().triangles)[model.samples]
        shape = _to_surface(surface, pose, sampled, normals, MODEL_SURFACE_MM, tolerance)
        points += fit.step(shape + to_landmarks(sampled, pose(core_mm), 1.5 * LANDMARK_MM))
    return ModelFit(pose, fit.amounts, points)


def register(surface: Surface, core_mm: np.ndarray, model: TemplateModel | None = None) -> Skin:
    """Returns the template laid on a scan with these 68 landmarks, some of which may be NaN."""
    model = model or template_model()
    fitted = fit_model(surface, core_mm, model)
    pose, points = fitted.pose, fitted.points
    warp = Warp(model, stiffness_matrix(model.nodes, WARP_SPREAD_MM, WARP_REACH_MM))
    for tolerance in WARP_TOLERANCES_MM:
        normals = vertex_normals(points, template().triangles)
        shape = _to_surface(surface, pose, points, normals, WARP_SURFACE_MM, tolerance)
        points = points + warp.step(shape + to_landmarks(points, pose(core_mm), LANDMARK_MM))
    points = pose.inverse()(points)
    vertices, shown = settle(surface, points[: -ibug.COUNT])
    landmarks = np.where(np.isnan(core_mm), points[-ibug.COUNT :], core_mm)
    return Skin(vertices, shown, np.where(shown, 0, HIDDEN_MM), landmarks)


def settle(surface: Surface, vertices: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Puts the vertices that are near the surface on it. Returns all the vertices, and which those were."""
    closest, triangles = surface.closest(vertices, nearby=2)
    limits = np.where(surface.is_at_rim(triangles), MAX_PAST_RIM_MM, MAX_DISTANCE_MM)
    shown = np.linalg.norm(closest - vertices, axis=1) < limits
    return np.where(shown[:, None], closest, vertices), shown


def _to_surface(
    surface: Surface, pose: Similarity, points: np.ndarray, normals: np.ndarray, error_mm: float, tolerance_mm: float
) -> Constraints:
    """Asks points in the head frame to move onto the closest surface, unless it ends there or faces another way."""
    closest, triangles = surface.closest(pose.inverse()(points), nearby=2)
    steps = pose(closest) - points
    facing = triangle_normals(surface.topology.vertices[surface.topology.triangles[triangles]]) @ pose.rotation.T
    agreement = (facing * normals).sum(1) ** 2 / ((facing**2).sum(1) + 1e-12)
    weights = agreement * outlier_weights(np.linalg.norm(steps, axis=1), tolerance_mm) * ~surface.is_at_rim(triangles)
    return to_planes(normals, (steps * normals).sum(1), weights / error_mm**2)
