"""The template: one symmetric mesh of the face that is laid on every scan, and how it varies between faces."""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from ..geometry.alignment import similarity_jacobian
from ..geometry.anchors import Anchors
from ..geometry.mesh import Mesh
from ..geometry.surface import Surface
from ..shipped import shipped_arrays
from . import ibug
from .face_model import in_head_frame

POSE_SPREAD = np.array([0.05, 0.05, 0.05, 3, 3, 3, 0.03])  # left by aligning the 68: radians, millimetres and size
# How far each of the 68 may be from the model's. Nothing marks the jaw's points, and the brows' follow the hair.
LANDMARK_MM = np.select([np.isin(range(ibug.COUNT), part) for part in (ibug.JAW, ibug.BROWS)], [5.0, 2.5], 1.0)


@dataclass(frozen=True)
class Template:
    """The average face in the head frame, in millimetres. It is open at the eyes and between the lips."""

    vertices: np.ndarray  # (vertices, 3)
    triangles: np.ndarray  # (triangles, 3)
    mirror: np.ndarray  # (vertices,) each one's counterpart on the other side
    uv: np.ndarray  # (vertices, 2) from 0 to 1, in a flat map that keeps angles
    regions: dict[str, np.ndarray]  # masks (vertices,) that cover it once, such as forehead and cheek_left
    landmarks: Anchors  # where the 68 are

    @cached_property
    def surface(self) -> Surface:
        return Surface(Mesh(self.vertices, self.triangles))


@dataclass(frozen=True)
class TemplateModel:
    """Its points are the template's vertices and then the 68. Each mode is one standard deviation."""

    mean: np.ndarray  # (points, 3)
    modes: np.ndarray  # (points, 3, modes): identity, then expression, then a small turn, shift and growth
    identity: slice  # of the modes
    influence: np.ndarray  # (points, 68): the share of each landmark's own movement that a point takes
    nodes: Mesh  # a coarser mesh, on which smooth movements are worked out
    on_nodes: Anchors  # where each point is on that
    samples: np.ndarray  # the numbers of a few points that stand for all, ending with the 68

    @property
    def expression(self) -> slice:
        return slice(self.identity.stop, -len(POSE_SPREAD))

    @cached_property
    def from_landmarks(self) -> np.ndarray:
        """The matrix (modes, 204) from the offsets of a face's 68 to the likeliest amount of each mode."""
        slopes = self.modes[-ibug.COUNT :].reshape(3 * ibug.COUNT, -1).astype(float)
        return np.linalg.solve(slopes @ slopes.T + np.diag(LANDMARK_MM.repeat(3) ** 2), slopes).T


@cache
def template() -> Template:
    stored = shipped_arrays("template.npz")
    regions = {name: stored["region"] == number for number, name in enumerate(stored["region_names"].tolist())}
    landmarks = Anchors(stored["landmark_corners"], stored["landmark_weights"])
    return Template(stored["vertices"], stored["triangles"], stored["mirror"], stored["uv"], regions, landmarks)


@cache
def template_model() -> TemplateModel:
    return model_from_arrays(shipped_arrays("template_model.npz"))


def model_from_arrays(stored: dict[str, np.ndarray]) -> TemplateModel:
    """Modes are stored as bytes, each mode with its own scale."""
    mean = stored["mean"]
    modes = np.concatenate([stored["modes"] * stored["scales"], similarity_jacobian(mean) * POSE_SPREAD], 2, dtype="f4")
    return TemplateModel(
        mean,
        modes,
        slice(0, int(stored["identity_modes"])),
        stored["influence"].astype("f4"),
        Mesh(stored["nodes"], stored["node_triangles"]),
        Anchors(stored["node_corners"], stored["node_weights"]),
        stored["samples"],
    )


def vertices_from_landmarks(faces: np.ndarray, vertices: slice | np.ndarray = slice(-ibug.COUNT)) -> np.ndarray:
    """Where whole faces (..., 68, 3), in any unit and pose, suggest that the template's vertices are: (..., n, 3).

    This is an estimate that needs no scan. A face with NaN gives NaN.
    """
    model, flat = template_model(), faces.reshape(-1, ibug.COUNT, 3)
    mean, known = model.mean[vertices], np.isfinite(flat).all((1, 2))
    result = np.full((len(flat), *mean.shape), np.nan)
    if known.any():
        aligned, turns = in_head_frame(flat[known])
        offsets = aligned - model.mean[-ibug.COUNT :]
        amounts = (offsets.reshape(len(offsets), -1) @ model.from_landmarks.T).astype("f4")
        left = (offsets - np.tensordot(amounts, model.modes[-ibug.COUNT :], (1, 2))) / np.maximum(
            LANDMARK_MM[:, None] - 1.5, 1
        )
        placed = mean + np.tensordot(amounts, model.modes[vertices], (1, 2)) + model.influence[vertices] @ left
        result[known] = flat[known, :1] + (placed - aligned[:, :1]) @ np.linalg.inv(turns).transpose(0, 2, 1)
    return result.reshape(*faces.shape[:-2], *mean.shape)
