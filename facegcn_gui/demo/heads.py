"""A morphable model of a head, with modes for identity and for facial actions."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import scipy

from ..core.shipped import shipped_arrays

SKIN, EYE, TEETH, TONGUE = range(4)
FEATURE_SPREAD = 0.22  # of MakeHuman's sliders, which run from -1 to 1


@dataclass(frozen=True)
class HeadModel:
    """A head's average shape and its modes, in millimetres, facing +z with +y up."""

    mean: np.ndarray  # (vertices, 3)
    identity: np.ndarray  # (modes, vertices, 3), each one standard deviation
    actions: np.ndarray  # (actions, vertices, 3), each at full strength
    action_names: list[str]  # such as jawOpen and mouthSmileLeft
    triangles: np.ndarray
    part: np.ndarray  # (vertices,) SKIN, EYE, TEETH or TONGUE
    ibug68: np.ndarray  # vertex numbers

    def person(self, rng: np.random.Generator) -> np.ndarray:
        """The vertices (vertices, 3) of a random neutral head."""
        return self.mean + np.tensordot(rng.normal(size=len(self.identity)).astype(np.float32), self.identity, 1)

    def strengths(self, actions: dict[str, float]) -> np.ndarray:
        """Turns strengths by name into an array (actions,). A name without a side stands for both sides."""
        sideless = (name.removesuffix("Left").removesuffix("Right") for name in self.action_names)
        return np.array([actions.get(name, 0) for name in sideless], np.float32)

    def movement(self, strengths: np.ndarray) -> np.ndarray:
        active = strengths.nonzero()[0]
        return np.tensordot(strengths[active].astype(np.float32), self.actions[active], 1)


@cache
def makehuman() -> HeadModel:
    baked = shipped_arrays("head.npz")
    subdivision = scipy.sparse.csr_array(
        (baked["subdivision_weights"], baked["subdivision_columns"], baked["subdivision_rows"])
    )

    def subdivided(shapes: np.ndarray) -> np.ndarray:
        return np.stack([subdivision @ shape for shape in shapes.astype(np.float32)])

    young, old, child = baked["builds"].astype(np.float32).reshape(3, 6, -1, 3)
    ages = np.stack([0.4 * old.mean(0), 0.15 * child.mean(0)])
    return HeadModel(
        subdivision @ baked["mean"],
        subdivided(np.concatenate([young / np.sqrt(6), ages, FEATURE_SPREAD * baked["features"]])),
        subdivided(baked["actions"]),
        baked["action_names"].tolist(),
        baked["triangles"],
        baked["part"],
        baked["ibug68"],
    )
