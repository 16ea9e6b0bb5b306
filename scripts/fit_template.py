"""Rebuild resources/template.npz and template_model.npz: mesh the template, lay it on both head models, and fit its
statistics on faces that they generate.

python scripts/fit_template.py ICT_MODEL.npz
"""

import argparse
from pathlib import Path

import numpy as np
import scipy
from generated.heads import extreme_expression, head_models, random_expression, soft_tissue
from template_mesh import mesh_template

from facegcn_gui.core.geometry.alignment import fit_similarity, similarity_jacobian
from facegcn_gui.core.geometry.anchors import anchors_on
from facegcn_gui.core.geometry.mesh import Mesh
from facegcn_gui.core.geometry.surface import Surface
from facegcn_gui.core.landmarks import ibug
from facegcn_gui.core.landmarks.face_model import face_model
from facegcn_gui.core.landmarks.template import model_from_arrays, template
from facegcn_gui.core.registration.register import register
from facegcn_gui.core.registration.solvers import stiffness_matrix
from facegcn_gui.demo.heads import SKIN

RESOURCES = Path(__file__).parent.parent / "resources"
ICT_SKIN_VERTICES = 11248
OPEN, RESTING = {"jawOpen": 0.25}, {"jawOpen": 0.03}  # Parted lips can't be mistaken for each other.
FACES, MAKEHUMAN_SHARE = 1500, 0.25
IDENTITY_MODES, EXPRESSION_MODES = 100, 56
INFLUENCE_REACH_MM = 30.0
# Each vertex is in the region of the nearest of these places on the left of the average face.
SIDED_REGIONS = {
    "temple": [(68, 45, -35), (66, 68, -42), (74, 42, -70)],
    "eye": [(23, 30, 5), (33, 38, 8), (33, 26, 5), (45, 31, -3)],
    "cheek": [(27, 8, 10), (42, 8, 5), (33, -14, 12), (55, -10, -8), (44, -36, 0), (63, 12, -20), (69, -5, -48)],
    "jaw": [(46, -64, -20), (60, -48, -48), (36, -68, -3)],
    "ear": [(78, 5, -90), (74, -18, -82), (78, 22, -92)],
}
MIDDLE_REGIONS = {
    "forehead": [(0, 52, 17), (18, 58, 15), (40, 58, 6), (0, 90, 5), (30, 90, -5), (48, 85, -20)],
    "nose": [(0, 28, 19), (4, 14, 26), (0, -2, 40), (12, -5, 25), (0, -12, 32)],
    "mouth": [(0, -25, 26), (14, -28, 22), (23, -40, 13), (0, -50, 24), (14, -48, 19)],
    "chin": [(0, -70, 18), (18, -70, 12)],
    "under_chin": [(0, -90, -12), (25, -85, -25), (48, -70, -55)],
}


def posed(head, actions):
    return head.mean + head.movement(head.strengths(actions))


def on_flat(flat, triangles, places):
    return anchors_on(Surface(Mesh(np.pad(flat, [(0, 0), (0, 1)]), triangles)), np.pad(places, [(0, 0), (0, 1)]))


def generated_faces(head, anchors, count, rng):
    """Returns resting faces and expressions' movements (count, points, 3), both in the head frame."""

    def sampled(shapes):
        shapes = np.moveaxis(shapes, -2, 0)
        return np.moveaxis(np.concatenate([anchors(shapes), shapes[head.ibug68]]), 0, -2).astype("f4")

    resting, identity, actions = sampled(posed(head, RESTING)), sampled(head.identity), sampled(head.actions)
    tissues = sampled(np.array([soft_tissue(head, rng) for _ in range(40)]))
    identity = np.concatenate([identity, (tissues - tissues.mean(0)) / np.sqrt(len(tissues))])
    people = resting + np.tensordot(rng.normal(size=(count, len(identity))).astype("f4"), identity, 1)
    strengths = [(extreme_expression if rng.random() < 0.15 else random_expression)(head, rng) for _ in range(count)]
    strengths = np.array(strengths, "f4") + rng.normal(0, 0.08, (count, len(actions))).astype("f4")
    average = face_model().template
    pose = fit_similarity(resting[-ibug.COUNT :], average, ibug.STEADINESS)
    people = [fit_similarity(one[-ibug.COUNT :], average, ibug.STEADINESS)(one).astype("f4") for one in people]
    return np.array(people), np.tensordot(strengths, actions @ (pose.scale * pose.rotation.T).astype("f4"), 1)


def principal_modes(offsets, mirror, weights, count):
    """Returns the largest modes (points, 3, count) of offsets and their mirror images. Each is even or odd."""
    found = []
    for sign in (1, -1):
        part = (offsets + sign * offsets[:, mirror] * np.float32([-1, 1, 1])) / 2
        weighted = (part * weights[:, None]).reshape(len(part), -1)
        variances, mixtures = np.linalg.eigh(weighted @ weighted.T)
        modes = np.tensordot(mixtures[:, -count:].T, part, 1) / np.sqrt(len(part))
        found += zip(variances[-count:], modes, strict=True)
    return np.stack([mode for _, mode in sorted(found, key=lambda pair: -pair[0])[:count]], 2)


def statistics(people, movements, mirror):
    mirror = np.concatenate([mirror, len(mirror) + ibug.MIRROR])
    mean = (people.mean(0) + people.mean(0)[mirror] * [-1, 1, 1]) / 2
    # The ears and the scalp vary most, but scans show the face.
    weights = np.interp(scipy.spatial.KDTree(mean[-51:]).query(mean)[0], [30, 70], [1, 0.3]).astype("f4")
    # What a change of pose or size can do is taken out of identity, so that a fit has one answer.
    poses, offsets = similarity_jacobian(mean).reshape(-1, 7), (people - mean).reshape(len(people), -1)
    offsets -= (offsets * weights.repeat(3)) @ np.linalg.pinv(poses * weights.repeat(3)[:, None]).T @ poses.T
    identity = principal_modes(offsets.reshape(people.shape).astype("f4"), mirror, weights, IDENTITY_MODES)
    modes = np.concatenate([identity, principal_modes(movements, mirror, weights, EXPRESSION_MODES)], 2)
    scales = abs(modes).max((0, 1)) / 127
    stored = np.rint(modes / scales).astype("i1")
    return {"mean": mean, "modes": stored, "scales": scales.astype("f4"), "identity_modes": IDENTITY_MODES}


def node_arrays(nodes, node_flat, node_triangles, flat):
    """The coarse mesh, ordered so that its systems are narrow bands, and how the points at `flat` hang on it."""
    stiffness = stiffness_matrix(Mesh(nodes, node_triangles), 1, INFLUENCE_REACH_MM)
    orders = [np.argsort(node_flat @ [np.cos(angle), np.sin(angle)]) for angle in np.linspace(0, np.pi, 12)]
    orders.append(scipy.sparse.csgraph.reverse_cuthill_mckee(stiffness, symmetric_mode=True))
    order = min(orders, key=lambda one: abs(np.subtract(*np.argsort(one)[np.array(stiffness.nonzero())])).max())
    nodes, node_flat, node_triangles = nodes[order], node_flat[order], np.argsort(order)[node_triangles].astype("i4")
    anchors = on_flat(node_flat, node_triangles, flat)
    covariance = anchors(anchors(np.linalg.inv(stiffness.toarray()[np.ix_(order, order)]))[-ibug.COUNT :].T)
    influence = covariance @ np.linalg.inv(covariance[-ibug.COUNT :] + 0.01 * np.eye(ibug.COUNT))
    samples = np.unique(scipy.spatial.KDTree(flat[: -ibug.COUNT]).query(node_flat)[1])
    return {
        "nodes": nodes,
        "node_triangles": node_triangles,
        "node_corners": anchors.corners,
        "node_weights": anchors.weights,
        "influence": influence.round(3).astype("f2"),
        "samples": np.concatenate([samples, np.arange(len(flat))[-ibug.COUNT :]]),
    }


def regions(vertices):
    seeds = [(name, place) for name, places in (MIDDLE_REGIONS | SIDED_REGIONS).items() for place in places]
    nearest = scipy.spatial.KDTree([place for _, place in seeds]).query(np.c_[abs(vertices[:, 0]), vertices[:, 1:]])[1]
    names = np.array([name for name, _ in seeds])[nearest]
    sides = np.where(np.isin(names, list(SIDED_REGIONS)), np.where(vertices[:, 0] > 0, "_left", "_right"), "")
    region_names, region = np.unique(np.char.add(names, sides), return_inverse=True)
    return {"region_names": region_names, "region": region.astype("u1")}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ict", type=Path)
    (ict, makehuman), rng = head_models(parser.parse_args().ict), np.random.default_rng(0)
    head = Mesh(posed(ict, OPEN)[:ICT_SKIN_VERTICES], ict.triangles[(ict.triangles < ICT_SKIN_VERTICES).all(1)])
    (vertices, flat, triangles, mirror), (*nodes, _) = mesh_template(head, ict.ibug68)
    landmarks = anchors_on(Surface(Mesh(vertices, triangles)), head.vertices[ict.ibug68])
    fixed = node_arrays(*nodes, np.vstack([flat, landmarks(flat)]))

    def save(people, movements):
        arrays = fixed | statistics(people, movements, mirror)
        mean = arrays["mean"][: len(vertices)].round(3)
        np.savez_compressed(RESOURCES / "template_model.npz", **arrays)
        np.savez_compressed(
            RESOURCES / "template.npz",
            vertices=mean,
            triangles=triangles,
            mirror=mirror,
            uv=((flat - (flat.min(0) + flat.max(0)) / 2) / np.ptp(flat, axis=0).max() + 0.5).astype("f4"),
            landmark_corners=landmarks.corners,
            landmark_weights=landmarks.weights,
            **regions(mean),
        )
        template.cache_clear()
        return model_from_arrays(arrays)

    # A first model, of ICT-FaceKit alone, lays the template on MakeHuman.
    from_ict = generated_faces(ict, anchors_on(Surface(head), vertices), FACES, rng)
    opened = posed(makehuman, OPEN)
    other = Surface(Mesh(opened, makehuman.triangles[makehuman.part[makehuman.triangles[:, 0]] == SKIN]))
    laid = register(other, opened[makehuman.ibug68], save(*(one[:400] for one in from_ict))).vertices
    count = round(FACES * MAKEHUMAN_SHARE / (1 - MAKEHUMAN_SHARE))
    from_makehuman = generated_faces(makehuman, anchors_on(other, laid), count, rng)
    save(*map(np.concatenate, zip(from_ict, from_makehuman, strict=True)))


if __name__ == "__main__":
    main()
