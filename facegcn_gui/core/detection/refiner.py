"""Small networks that say where in a close-up its landmark is, and how sure they are in each direction.

The fine refiner is the more exact on a sharp scan. The wide one sees more of the face in larger pixels, which suits
a coarse or smooth scan, and it also says whether the landmark is in the picture at all.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from safetensors.numpy import load

from ..geometry.render import Rendering
from ..shipped import shipped_bytes
from .close_ups import AXES, KIND, close_ups
from .refiner_network import Network

WEIGHTS = {"fine": "refiner.safetensors", "wide": "wide_refiner.safetensors"}


@cache
def _trained(name: str) -> Network:
    return Network(load(shipped_bytes(WEIGHTS[name])))


@dataclass(frozen=True)
class Answers:
    points: np.ndarray  # (points, 3) in the head frame
    covariances: np.ndarray  # (points, 3, 3)
    log_odds: np.ndarray  # (points,) that the landmark was in its close-up


def refine(name: str, view: Rendering, points: np.ndarray, chosen: np.ndarray, *, flipped: bool = False) -> Answers:
    """Ask the "fine" or the "wide" refiner about the `chosen` of `points` (68, 3) in the head frame.

    `flipped` shows it mirror images, which makes sense only for points on the midline.
    """
    points, axes = points[chosen], AXES[name][chosen] * [-1 if flipped else 1, 1, 1]
    offsets, whitening, log_odds = _trained(name)(close_ups(view, points, axes), KIND[chosen])
    spread = axes @ np.linalg.inv(whitening)
    # Training makes the whitened error's length average 3, which is a variance of 4 along each axis.
    return Answers(points + (axes @ offsets[..., None])[..., 0], 4 * spread @ spread.transpose(0, 2, 1), log_odds)
