"""Rotation, scale and translation, and their fit between two sets of points."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Similarity:
    rotation: np.ndarray  # (3, 3)
    scale: float
    translation: np.ndarray  # (3,)

    def __call__(self, points: np.ndarray) -> np.ndarray:
        return points @ (self.scale * self.rotation.T) + self.translation

    def inverse(self) -> "Similarity":
        return Similarity(self.rotation.T, 1 / self.scale, -self.rotation.T @ self.translation / self.scale)

    def then(self, other: "Similarity") -> "Similarity":
        return Similarity(other.rotation @ self.rotation, other.scale * self.scale, other(self.translation))


UNMOVED = Similarity(np.eye(3), 1.0, np.zeros(3))


def fit_similarity(
    source: np.ndarray, target: np.ndarray, weights: np.ndarray | None = None, *, rigid: bool = False
) -> Similarity:
    """Least-squares map of `source` (points, 3) onto `target`, never a reflection. NaN points are left out."""
    known = np.isfinite(source + target).all(1)
    weights = (np.ones(len(source)) if weights is None else weights)[known]
    [rotation], [scale], [centre], [goal] = fit_similarities(source[known][None], target[known], weights[None])
    scale = 1.0 if rigid else float(scale)
    return Similarity(rotation, scale, goal - scale * rotation @ centre)


def fit_similarities(sources: np.ndarray, target: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, ...]:
    """Fits each of `sources` (sets, points, 3) to `target` by weighted least squares.

    Returns the rotations, the scales, the sources' centres, and where those centres go.
    """
    shares = weights / weights.sum(1, keepdims=True)
    centres, goals = np.einsum("sp,spc->sc", shares, sources), shares @ target
    sources = sources - centres[:, None]
    left, strengths, right = np.linalg.svd(target.T @ (sources * shares[..., None]))
    signs = np.ones_like(strengths)
    signs[:, 2] = np.sign(np.linalg.det(left @ right))
    scales = (strengths * signs).sum(1) / np.einsum("sp,spc,spc->s", shares, sources, sources)
    return left * signs[:, None] @ right, scales, centres, goals


def fit_similarities_robustly(
    sources: np.ndarray, target: np.ndarray, weights: np.ndarray, tolerance: float
) -> list[Similarity]:
    """Fits each of `sources` (sets, points, 3) to `target`, discounting points that stay over `tolerance` away."""
    known = np.isfinite(sources).all(2)
    sources, misfits = np.where(known[..., None], sources, 0), np.zeros(known.shape)
    for _ in range(5):
        rotations, scales, centres, goals = fit_similarities(
            sources, target, known * weights / (1 + misfits / tolerance**2)
        )
        moved = scales[:, None, None] * (sources - centres[:, None]) @ rotations.transpose(0, 2, 1) + goals[:, None]
        misfits = ((moved - target) ** 2).sum(2)
    return [
        Similarity(turn, scale, goal - scale * turn @ centre)
        for turn, scale, centre, goal in zip(rotations, scales.tolist(), centres, goals, strict=True)
    ]


def similarity_jacobian(points: np.ndarray) -> np.ndarray:
    """How the points move (points, 3, 7) per radian about each axis, per millimetre along each, and with scale."""
    shifts = [np.broadcast_to(axis, points.shape) for axis in np.eye(3)]
    return np.stack([*(np.cross(axis, points) for axis in np.eye(3)), *shifts, points], 2)


def looking_from(direction: np.ndarray, up: np.ndarray) -> np.ndarray:
    """The rotation that turns `direction` to +z, and `up` as near to +y as it can go."""
    forward = direction / np.linalg.norm(direction)
    right = np.cross(up, forward)
    right /= np.linalg.norm(right)
    return np.stack([right, np.cross(forward, right), forward])
