"""Fit the template's model to a scan's front view, quickly enough for every frame that is matched."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import scipy
from scipy.linalg import cho_factor, cho_solve

from ..geometry.alignment import UNMOVED, Similarity, similarity_jacobian
from ..geometry.anchors import Anchors
from ..geometry.mesh import Mesh
from ..geometry.render import Camera, rasterise
from ..landmarks import ibug
from ..landmarks.face_model import face_model, head_pose
from ..landmarks.template import template, template_model
from .relief import COLUMNS, ROWS, noise_mm, relief

GRID = Camera(pixels=64, span=192.0)  # The skin's points lie 3 mm apart, as seen from the front.
INSIDE_JAW, FOREHEAD_MM, FROM_OPENINGS_MM = 0.9, 27.0, 2.5  # They keep clear of hair, the neck, eyes and teeth.
TOLERANCES_MM = (3.0, 1.5, 1.0, 1.0)  # in each round, a misfit this large counts half
SURFACE_MM = 0.7  # the error assumed of each place on the surface
LANDMARK_MM = np.where(np.isin(range(ibug.COUNT), ibug.JAW), 8.0, 2.0)
LANDMARK_MM[ibug.BROWS] = 4.0  # they follow the hair, which the model lacks
MAX_DISTANCE_MM = 5.0  # from the model; beyond it, what the scan has there isn't skin
MIN_FACING = 0.25  # the least that a normal must face the front


@dataclass(frozen=True)
class GridModel:
    """Points over the face in the head frame; after them come the 68 landmarks."""

    mean: np.ndarray  # (points, 3)
    identity: np.ndarray  # (points, 3, modes), each one standard deviation
    expression: np.ndarray


@dataclass(frozen=True)
class GridFit:
    """What a scan shows at each of the model's skin points. Arrays are NaN where it doesn't show that skin."""

    shape_mm: np.ndarray  # (points, 3): the offsets from the average face, with the expression taken away
    colour: np.ndarray  # (points, 3) RGB
    normals: np.ndarray  # (points, 3)
    likeliest_mm: np.ndarray  # as `shape_mm`, with the model's guess in place of NaN
    offsets_mm: np.ndarray  # as `shape_mm`, with the expression left in
    noise_mm: float


@cache
def grid_model() -> GridModel:
    """The template's model at a grid of places on the face."""
    model, triangles, inside = template_model(), template().triangles, _on_face()
    _, hit, weights = rasterise(template().vertices.astype(float), triangles, GRID)
    anchors = Anchors(triangles[hit[inside]], weights[inside])
    mean, modes = (np.concatenate([anchors(one), one[-ibug.COUNT :]], dtype="f4") for one in (model.mean, model.modes))
    return GridModel(mean, modes[..., model.identity], modes[..., model.expression])


def _on_face() -> np.ndarray:
    """Which of the grid's places are compared. The mask is symmetric."""
    marks = face_model().template[:, :2]
    places = GRID.from_pixels(np.indices((GRID.pixels, GRID.pixels)).T)
    outline = np.vstack([INSIDE_JAW * marks[ibug.JAW], marks[ibug.BROWS] + [0, FOREHEAD_MM]])
    inside = scipy.spatial.Delaunay(outline).find_simplex(places) >= 0
    for opening in (marks[ibug.RIGHT_EYE], marks[ibug.LEFT_EYE], marks[ibug.INNER_LIPS]):
        radii = np.ptp(opening, axis=0) / 2 + FROM_OPENINGS_MM
        inside &= (((places - opening.mean(0)) / radii) ** 2).sum(2) > 1
    return inside & inside[:, ::-1]


@cache
def _modes() -> np.ndarray:
    """The model's basis (points, 3, modes): identity, expression, then a small turn, shift and growth."""
    model = grid_model()
    return np.concatenate([model.identity, model.expression, similarity_jacobian(model.mean)], axis=2, dtype="f4")


def fit_grid(mesh: Mesh, landmarks: np.ndarray) -> GridFit:
    """Fits the skin model to a scan with all 68 `landmarks`. The face's size is taken away with its pose."""
    model, modes, pose = grid_model(), _modes(), head_pose(landmarks)
    seen, landmarks, skin = relief(mesh, pose), pose(landmarks), slice(-ibug.COUNT)
    free = modes.shape[2] - 7
    prior = np.diag([1.0] * free + [1e-3] * 7)
    # The landmarks alone go first: the surface would hold a shut model mouth against an open one's teeth.
    slopes = (modes[-ibug.COUNT :, :, :free] / LANDMARK_MM[:, None, None]).reshape(-1, free).astype("f4")
    wanted = ((landmarks - model.mean[-ibug.COUNT :]) / LANDMARK_MM[:, None]).ravel()
    amounts = cho_solve(cho_factor(slopes.T @ slopes + np.eye(free)), wanted @ slopes).astype("f4")
    placing = UNMOVED

    def misfits() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The model face, its distance to the scan along the scan's normals, and those normals."""
        face = model.mean + (modes.reshape(-1, free + 7)[:, :free] @ amounts).reshape(-1, 3)
        found, normals = seen.surface_at(placing(face[skin]))
        normals = np.where(normals[:, 2:] > MIN_FACING, normals @ placing.rotation, np.nan)
        return face, ((placing.inverse()(found) - face[skin]) * normals).sum(1), normals

    for tolerance in TOLERANCES_MM:
        face, apart, normals = misfits()
        off = placing.inverse()(landmarks) - face[-ibug.COUNT :]
        weights = np.nan_to_num(1 / SURFACE_MM / np.sqrt(1 + (apart / tolerance) ** 2))
        landmark_weights = 1 / np.sqrt(LANDMARK_MM**2 + (off**2).sum(1) / 4)
        pulls = np.nan_to_num(normals * weights[:, None]).astype("f4")
        by_landmarks = modes[-ibug.COUNT :] * landmark_weights[:, None, None].astype("f4")
        slopes = np.concatenate([(pulls[:, None] @ modes[skin])[:, 0], by_landmarks.reshape(-1, free + 7)])
        wanted = np.concatenate([np.nan_to_num(apart) * weights, (off * landmark_weights[:, None]).ravel()], dtype="f4")
        step = cho_solve(cho_factor(slopes.T @ slopes + prior), wanted @ slopes - np.pad(amounts, (0, 7)))
        amounts += step[:free]
        placing = Similarity(
            scipy.spatial.transform.Rotation.from_rotvec(step[-7:-4]).as_matrix(), 1 + step[-1], step[-4:-1]
        ).then(placing)

    face, apart, normals = misfits()
    shown = np.where(abs(apart) < MAX_DISTANCE_MM, 1, np.nan)[:, None]
    modelled = model.identity[skin] @ amounts[: model.identity.shape[2]]
    shape = (modelled + apart[:, None] * normals) * shown
    colour = seen.colour_at(placing(face[skin])) * shown
    offsets = (face[skin] - model.mean[skin] + apart[:, None] * normals) * shown
    likeliest = np.where(np.isnan(shape), modelled, shape)
    return GridFit(shape, colour, normals * shown, likeliest, offsets, noise_mm(seen.maps[0, ROWS, COLUMNS]))
