"""How another scan of the same person would differ at Face-GCN's nodes, so that one scan each is enough to train on."""

from functools import cache

import numpy as np

from ...geometry.alignment import similarity_jacobian
from ...landmarks import ibug
from ...landmarks.augmentation import average_nodes, straight_nodes
from ...landmarks.face_model import face_model

MAX_EXPRESSION = 1.6  # in the face model's standard deviations
POSE_ERROR = np.array([0.03, 0.03, 0.03, 1.8, 1.8, 1.8])  # of the head frame: turns in radians, then shifts in mm
SLIDE_MM, NOISE_MM = 1.5, 0.5  # a landmark's error along the skin, and in any direction
JAW_FACTOR = 3.0  # Nothing on the skin marks the jaw's points, so their errors are this much larger.
ALONG_SKIN = 0.35  # what a node's place along the skin counts for, against its height above it
SIDE_LIGHT, PATCH_LIGHT = 0.002, 0.04  # changes of brightness: per millimetre across the face, and from node to node
CROP_MM = (20.0, 110.0)  # A straight cut this far from the middle stands for a cropped edge or a turned head.
HOLE_SHARE = 0.06


def skin_normals(offset_products: np.ndarray) -> np.ndarray:
    """Each node's normal (nodes, 3), from the summed outer products of its patches' points about their means."""
    return np.linalg.eigh(offset_products)[1][..., 0]


def node_scaling(normals: np.ndarray) -> np.ndarray:
    """Matrices (nodes, 3, 3) that shrink a node's offset in the directions in which a landmark is least sure."""
    across = normals[:, :, None] * normals[:, None]
    return (across + ALONG_SKIN * (np.eye(3) - across)) / _error_factors()[: len(normals), None]


def random_moves(normals: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """How far each node moves (nodes, 3) with a random expression, head frame and errors of its landmark."""
    expression, pose = (modes[: len(normals)] for modes in _modes())
    slides, noise = rng.normal(size=(2, *normals.shape)) * _error_factors()[: len(normals)]
    slides -= normals * (slides * normals).sum(1, keepdims=True)
    moves = expression @ rng.normal(0, rng.uniform(0, MAX_EXPRESSION), expression.shape[2])
    return moves + pose @ rng.normal(0, POSE_ERROR) + SLIDE_MM * slides + NOISE_MM * noise


def random_shading(nodes: int, rng: np.random.Generator) -> np.ndarray:
    """A gain (nodes,) for each node's colour."""
    return (1 + _places()[:nodes] @ rng.normal(0, SIDE_LIGHT, 2)) * rng.normal(1, PATCH_LIGHT, nodes)


def random_gaps(nodes: int, rng: np.random.Generator) -> np.ndarray:
    """Which nodes (nodes,) a scan lacks."""
    angle = rng.uniform(0, 2 * np.pi)
    cut_off = _places()[:nodes] @ [np.cos(angle), np.sin(angle)] > rng.uniform(*CROP_MM)
    return cut_off | (rng.random(nodes) < HOLE_SHARE)


@cache
def _places() -> np.ndarray:
    return average_nodes()[:, :2]


@cache
def _modes() -> tuple[np.ndarray, np.ndarray]:
    expression = straight_nodes(face_model().expression_modes.reshape(ibug.COUNT, 3, -1))
    return expression, similarity_jacobian(average_nodes())[..., :6]


@cache
def _error_factors() -> np.ndarray:
    return np.where(np.isin(range(len(_places())), ibug.JAW), JAW_FACTOR, 1)[:, None]
