"""Meshes whose right answers are known."""

import csv
from pathlib import Path

import numpy as np

from facegcn_gui.core.geometry.mesh import Mesh
from facegcn_gui.demo.cohort import SyntheticSequence, perform
from facegcn_gui.demo.heads import makehuman


def sheet(side=40, height=lambda x, y: 0 * x, hole=lambda x, y: np.zeros(x.shape, bool)):
    """A grid of one millimetre squares, centred on the origin."""
    x, y = (axis.ravel() - side / 2 for axis in np.meshgrid(range(side + 1), range(side + 1)))
    corner = (np.arange(side)[:, None] * (side + 1) + np.arange(side)).reshape(-1, 1)
    triangles = np.concatenate([corner + np.array([0, 1, side + 1]), corner + np.array([1, side + 2, side + 1])])
    kept = ~hole(x[triangles].mean(1), y[triangles].mean(1))
    return Mesh(np.column_stack([x, y, height(x, y)]).astype(np.float32), triangles[kept].astype(np.int32))


def head(person=5, expression="Neutral"):
    """A synthetic head at the peak of an expression, and its true 68 points."""
    frames, skin = perform(SyntheticSequence(Path(), person, expression, 2))
    return Mesh(frames[1], makehuman().triangles, texture=skin), frames[1][makehuman().ibug68].astype(float)


def write_obj(mesh, path):
    lines = [f"v {x} {y} {z}" for x, y, z in mesh.vertices] + [f"f {a} {b} {c}" for a, b, c in mesh.triangles + 1]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(lines))
    return path


def read_rows(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def apart(a, b):
    return np.linalg.norm(np.subtract(a, b), axis=-1)
