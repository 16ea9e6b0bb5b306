"""Two ways to meet constraints: by the model's modes, and by a smooth warp for whatever the model can't do."""

import numpy as np
import scipy

from ..geometry.compiled import compiled
from ..geometry.mesh import Mesh
from ..geometry.normals import triangle_normals
from ..landmarks.template import TemplateModel
from .constraints import Constraints


class ModeFit:
    """The amounts of some of the model's modes, which start at zero."""

    def __init__(self, model: TemplateModel, modes: slice) -> None:
        self._modes = np.ascontiguousarray(model.modes[..., modes])
        self._sampled = self._modes[model.samples]
        self.amounts = np.zeros(self._modes.shape[2])

    def step(self, at_samples: Constraints) -> np.ndarray:
        """Updates the amounts, and returns how that moves every point (points, 3)."""
        count = len(self.amounts)
        slopes = self._sampled.reshape(-1, count)
        normal = slopes.T @ (at_samples.precision.astype("f4") @ self._sampled).reshape(-1, count) + np.eye(count)
        step = np.linalg.solve(normal, at_samples.pull.astype("f4").ravel() @ slopes - self.amounts)
        self.amounts += step
        return (self._modes.reshape(-1, count) @ step.astype("f4")).reshape(-1, 3)


class Warp:
    """A movement that varies smoothly along the skin, and so not across the mouth or the eyes. It starts at zero."""

    def __init__(self, model: TemplateModel, stiffness: "scipy.sparse.csr_array") -> None:
        self._anchors, self._stiffness = model.on_nodes, stiffness
        self._at_nodes, self._factor = np.zeros(model.nodes.vertices.shape), np.empty(0)

    def step(self, constraints: Constraints, *, alike: bool = False) -> np.ndarray:
        """Updates the warp, and returns how that moves every point (points, 3).

        It is much quicker with `alike`, which says that the precisions have hardly changed since the last step.
        """
        corners, weights, stiffness = self._anchors.corners, self._anchors.weights, self._stiffness
        if not alike:
            band = _band(stiffness.indptr, stiffness.indices, stiffness.data, corners, weights, constraints.precision)
            self._factor = scipy.linalg.cholesky_banded(band.T, overwrite_ab=True, lower=True, check_finite=False)
        pull = self._anchors.gathered(constraints.pull, len(self._at_nodes)) - stiffness @ self._at_nodes
        step = scipy.linalg.cho_solve_banded(
            (self._factor, True), pull.ravel().astype("f4"), check_finite=False
        ).reshape(-1, 3)
        self._at_nodes += step
        return self._anchors(step)


def stiffness_matrix(nodes: Mesh, spread_mm: float, reach_mm: float) -> "scipy.sparse.csr_array":
    """The precision of a random field on the nodes, of about that size, whose values are alike within that reach.

    It is a Matérn field, as the solution of a differential equation on the mesh (Lindgren, Rue and Lindström, 2011).
    """
    corners, count = nodes.vertices[nodes.triangles], len(nodes.vertices)
    doubled = np.linalg.norm(triangle_normals(corners), axis=1)
    following, before = np.roll(corners, -1, 1) - corners, np.roll(corners, 1, 1) - corners
    cotangents = ((following * before).sum(2) / doubled[:, None]).clip(0.05, 3)
    opposite = np.roll(nodes.triangles, -1, 1).ravel(), np.roll(nodes.triangles, 1, 1).ravel()
    links = scipy.sparse.csr_array((cotangents.ravel() / 2, opposite), (count, count))
    areas, decay = np.bincount(nodes.triangles.ravel(), doubled.repeat(3) / 6), 8 / reach_mm**2
    operator = scipy.sparse.diags_array((links + links.T).sum(1) + decay * areas) - links - links.T
    return (operator @ scipy.sparse.diags_array(1 / areas) @ operator / (4 * np.pi * decay * spread_mm**2)).tocsr()


@compiled
def _band(
    starts: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    corners: np.ndarray,
    weights: np.ndarray,
    precision: np.ndarray,
) -> np.ndarray:
    """The system for the nodes' steps. Entry [i, k] is the one k below the diagonal in column i."""
    count, width = len(starts) - 1, 0
    for node in range(count):
        width = max(width, columns[starts[node] : starts[node + 1]].max() - node)
    band = np.zeros((3 * count, 3 * width + 3), np.float32)
    for node in range(count):
        for entry in range(starts[node], starts[node + 1]):
            if columns[entry] >= node:
                for axis in range(3):
                    band[3 * node + axis, 3 * (columns[entry] - node)] = values[entry]
    for point in range(len(corners)):
        for a in range(3):
            for b in range(3):
                first, second, share = (
                    3 * corners[point, a],
                    3 * corners[point, b],
                    weights[point, a] * weights[point, b],
                )
                for i in range(3):
                    for j in range(3):
                        if second + j >= first + i:
                            band[first + i, second + j - first - i] += share * precision[point, i, j]
    return band
