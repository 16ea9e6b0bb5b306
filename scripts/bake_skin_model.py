"""Rebuild resources/skin_model.npz: ICT-FaceKit's face, thinned to the points that a scanner sees from the front.

python scripts/bake_skin_model.py ICT_MODEL.npz
"""

import argparse
from pathlib import Path

import numpy as np
from generated.heads import head_models, random_expression
from matplotlib.path import Path as Outline
from scipy.spatial import KDTree

from facegcn_gui.core.detection.close_ups import FACE_CAMERA
from facegcn_gui.core.geometry.alignment import UNMOVED, similarity_jacobian
from facegcn_gui.core.geometry.mesh import Mesh
from facegcn_gui.core.geometry.render import render
from facegcn_gui.core.landmarks import ibug
from facegcn_gui.demo.heads import SKIN

OUT = Path(__file__).parent.parent / "resources/skin_model.npz"
SPACING_MM, FOREHEAD_MM = 3.0, 30.0
INSIDE_JAW_MM, FROM_OPENINGS_MM = 5.0, 2.5
EXPRESSION_MODES = 44


def skin_vertices(ict):
    """Evenly spread between the jaw and the forehead, clear of the eyes' and the mouth's openings."""
    marks, flat = ict.mean[ict.ibug68, :2], ict.mean[:, :2]
    view = render(Mesh(ict.mean, ict.triangles), UNMOVED, FACE_CAMERA)
    usable = (ict.part == SKIN) & (view.lift(ict.mean)[:, 2] - ict.mean[:, 2] < 1.5)

    def near(line, distance):
        return KDTree(np.linspace(line[:-1], line[1:], 20).reshape(-1, 2)).query(flat)[0] < distance

    usable &= Outline(
        np.vstack([marks[ibug.JAW], marks[ibug.BROWS][::-1] + np.array([0, FOREHEAD_MM])])
    ).contains_points(flat)
    usable &= ~near(marks[ibug.JAW], INSIDE_JAW_MM)
    for opening in (ibug.RIGHT_EYE, ibug.LEFT_EYE, ibug.INNER_LIPS):
        usable &= ~Outline(marks[opening]).contains_points(flat) & ~near(
            marks[[*opening, opening[0]]], FROM_OPENINGS_MM
        )
    chosen, tree = [], KDTree(ict.mean)
    for vertex in np.flatnonzero(usable):
        if usable[vertex]:
            chosen.append(vertex)
            usable[tree.query_ball_point(ict.mean[vertex], SPACING_MM)] = False
    return chosen


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ict", type=Path)
    ict, rng = head_models(parser.parse_args().ict)[0], np.random.default_rng(0)
    kept = [*skin_vertices(ict), *ict.ibug68]
    mean = ict.mean[kept]
    # What a change of pose or size can do is taken out of identity, so that a fit has one answer.
    identity, poses = ict.identity[:, kept].reshape(len(ict.identity), -1).T, similarity_jacobian(mean).reshape(-1, 7)
    identity = identity - poses @ np.linalg.lstsq(poses, identity, rcond=None)[0]
    strengths = np.array([random_expression(ict, rng) for _ in range(5000)])
    spread = np.linalg.cholesky(strengths.T @ strengths / len(strengths) + 0.01 * np.eye(len(ict.actions)))
    ways, sizes, _ = np.linalg.svd(ict.actions[:, kept].reshape(len(spread), -1).T @ spread, full_matrices=False)
    modes = {"identity": identity, "expression": (ways * sizes)[:, :EXPRESSION_MODES]}
    np.savez_compressed(
        OUT, mean=mean, **{name: one.reshape(len(kept), 3, -1).astype("f2") for name, one in modes.items()}
    )


if __name__ == "__main__":
    main()
