"""Refit resources/face_model.npz on the faces that training_faces.py wrote.

Only the anchors to MediaPipe's mesh are refitted unless `--all` is given. Users' schemes and trained models depend on
the rest.

python scripts/fit_face_model.py ICT_MODEL.npz FACES_FOLDER
"""

import argparse
from pathlib import Path

import numpy as np
from generated.heads import head_models, random_expression, template
from scipy.spatial import KDTree
from training_faces import load_faces

from facegcn_gui.core.detection.close_ups import FACE_CAMERA
from facegcn_gui.core.detection.face_mesh import dense_points
from facegcn_gui.core.geometry.alignment import fit_similarity
from facegcn_gui.core.geometry.render import Rendering
from facegcn_gui.core.landmarks import ibug
from facegcn_gui.core.landmarks.face_model import DENSE_COUNT
from facegcn_gui.core.shipped import shipped_arrays

OUT = Path(__file__).parent.parent / "resources/face_model.npz"
ANCHOR_FACES, SHAPES = 1200, 1500
BUMP_MM, BUMP_REACH_MM = 2.2, 12.0
EXPRESSION_MODES = 48
FREEDOM_MM = 0.5  # every point may differ by this much from any face that the models can make


def with_mirror_images(shapes):
    return np.concatenate([shapes, shapes[:, ibug.MIRROR] * [-1, 1, 1]])


def covariance(shapes):
    return np.cov(shapes.reshape(len(shapes), -1).T)


def affine_weights(sources, target, ridge):
    """Weights summing to 1 that best make `target` (samples, axes) from `sources` (samples, points, axes)."""
    offsets = (sources - target[:, None]).transpose(0, 2, 1).reshape(-1, sources.shape[1])
    weights = np.linalg.solve(offsets.T @ offsets / len(offsets) + np.diag(ridge), np.ones(len(ridge)))
    return weights / weights.sum()


def fit_anchors(faces, coloured):
    depth, colour, truth = faces
    views = [Rendering(FACE_CAMERA, depth[face], colour[face] if coloured else None) for face in range(ANCHOR_FACES)]
    found = [dense_points(view.halved().picture()) for view in views]
    seen = [face for face, points in enumerate(found) if points is not None]
    dense, truth = np.array([found[face] for face in seen]), truth[seen]
    # Only near neighbours, so that a point follows its own feature and not the models' proportions.
    nearest = KDTree(dense.mean(0)).query(truth.mean(0)[:, :2], 8)[1]
    anchors = np.zeros((ibug.COUNT, DENSE_COUNT))
    for point, neighbours in enumerate(nearest):
        anchors[point, neighbours] = affine_weights(dense[:, neighbours], truth[:, point, :2], np.full(8, 0.3))
    errors = np.array([views[face].lift(anchors @ found[face]) for face in seen]) - truth
    variance = (1.5 * np.nanpercentile(abs(errors), 68, axis=0)) ** 2  # neighbours err together, so count each less
    print(
        f"colour {coloured}: {len(seen)} faces found; flat error {np.linalg.norm(errors[..., :2], axis=2).mean():.2f}"
    )
    return anchors, (variance + variance[ibug.MIRROR]) / 2


def local_freedom(face):
    """The covariance of smooth bumps. Without it, a face that no model can make would be drawn towards one that is."""
    distances = np.linalg.norm(face[:, None] - face, axis=2)
    return np.kron(BUMP_MM**2 * np.exp(-(distances**2) / (2 * BUMP_REACH_MM**2)), np.eye(3))


def fit_expression(ict_path, rng):
    average, people, movements = template(ict_path), [], []
    for number in range(SHAPES):
        model = head_models(ict_path)[number % 4 == 3]
        neutral = model.person(rng)[model.ibug68]
        pair = (neutral, neutral + model.movement(random_expression(model, rng))[model.ibug68])
        neutral, moved = (fit_similarity(marks, average, ibug.STEADINESS)(marks) for marks in pair)
        people.append(neutral - average)
        movements.append(moved - neutral)
    person, movement = (with_mirror_images(np.array(shapes)).reshape(2 * SHAPES, -1) for shapes in (people, movements))
    expression = movement.T @ movement / len(movement)
    variances, modes = np.linalg.eigh(expression)
    return {
        "expression_modes": (modes * np.sqrt(variances.clip(0)))[:, -EXPRESSION_MODES:],
        "expression_filter": expression
        @ np.linalg.inv(expression + person.T @ person / len(person) + np.eye(len(modes))),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ict", type=Path)
    parser.add_argument("faces", type=Path)
    parser.add_argument("--all", action="store_true", help="refit the average face and the statistics too")
    args = parser.parse_args()
    faces, rng = [np.asarray(array) for array in load_faces(args.faces)], np.random.default_rng(0)
    anchors, anchor_variance = zip(*(fit_anchors(faces, coloured) for coloured in (False, True)), strict=True)
    arrays = shipped_arrays(OUT.name) | {"anchors": anchors, "anchor_variance": anchor_variance}
    if args.all:
        shapes = with_mirror_images(faces[2])
        arrays |= {
            "template": template(args.ict),
            "mean": shapes.mean(0),
            "covariance": covariance(shapes) + FREEDOM_MM**2 * np.eye(3 * ibug.COUNT) + local_freedom(shapes.mean(0)),
            **fit_expression(args.ict, rng),
        }
    np.savez_compressed(OUT, **{name: np.array(array, np.float32) for name, array in arrays.items()})


if __name__ == "__main__":
    main()
