"""Mesh the template: cut a face out of a symmetric head, flatten it, and mesh it afresh at a chosen spacing."""

import numpy as np
import pyvista
import scipy
from matplotlib.path import Path as Outline
from matplotlib.tri import Triangulation

from facegcn_gui.core.geometry.alignment import Similarity, looking_from
from facegcn_gui.core.geometry.mesh import Mesh, used_vertices
from facegcn_gui.core.geometry.render import Camera, render
from facegcn_gui.core.geometry.topology import connect, rim_edges
from facegcn_gui.core.landmarks import ibug

# The template's edge as seen from the side, as z and y: over the hairline, behind the ear and under the chin.
EDGE = [(15, 126), (-45, 101), (-82, 66), (-108, 42), (-118, 8), (-108, -26), (-84, -48), (-64, -76), (-20, -116)]
MIN_OPEN_SHARE = 0.12  # Skin that is seen from fewer directions, as inside a nostril, is bridged over.
MIDDLE_MM = 1e-3


def cut_face(head, marks):
    """Returns the skin between the template's edge and the rims of the eyes and lips. `marks` are vertex numbers."""
    topology = connect(head.vertices, head.triangles)
    edges = head.triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)
    graph = scipy.sparse.csr_array((np.linalg.norm(np.subtract(*head.vertices[edges.T]), axis=1), edges.T))
    inside = scipy.sparse.csgraph.dijkstra(graph, False, np.unique(rim_edges(topology)), min_only=True)
    rims = marks[[*ibug.EYES, *ibug.INNER_LIPS]]
    nearness = 1 / (scipy.spatial.distance.cdist(head.vertices, head.vertices[rims]) + 0.1) ** 3
    beyond_rims = inside - nearness @ inside[rims] / nearness.sum(1) + 0.3

    edge = scipy.interpolate.make_interp_spline(range(len(EDGE)), EDGE)(np.linspace(0, len(EDGE) - 1, 2000))
    side = head.vertices[:, [2, 1]]
    within = np.where(Outline([*edge, (99, -116), (99, 126)]).contains_points(side), 1, -1)
    depth = np.minimum(beyond_rims, within * scipy.spatial.KDTree(edge).query(side)[0])
    mesh = pyvista.PolyData.from_regular_faces(head.vertices.astype(float), head.triangles)
    mesh["depth"] = depth
    face = mesh.clip_scalar(scalars="depth", invert=False).extract_largest().clean(tolerance=0.02).triangulate()
    return np.array(face.points), face.regular_faces.astype(np.int32)


def flatten(vertices, triangles):
    """Returns a least-squares conformal map (vertices, 2) in which the midline is upright."""
    corners = vertices[triangles]
    first, second = corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]
    length, area = np.linalg.norm(first, axis=1), np.linalg.norm(np.cross(first, second), axis=1)
    flat = np.column_stack([0 * length, length, ((first * second).sum(1) + 1j * area) / length])
    weights = (np.roll(flat, 1, 1) - np.roll(flat, -1, 1)) / np.sqrt(area + 1e-6)[:, None]
    system = scipy.sparse.csc_array((weights.ravel(), (np.arange(len(triangles)).repeat(3), triangles.ravel())))
    midline = np.flatnonzero(abs(vertices[:, 0]) < MIDDLE_MM)
    pins = midline[[vertices[midline, 1].argmin(), vertices[midline, 1].argmax()]]
    free, places = np.setdiff1d(np.arange(len(vertices)), pins), 1j * vertices[:, 1]
    rest = system[:, free]
    places[free] = scipy.sparse.linalg.spsolve(rest.conj().T @ rest, -rest.conj().T @ (system[:, pins] @ places[pins]))
    return np.column_stack([places.real, places.imag])


def open_share(points, head):
    """Returns the share of all directions from which each point can be seen."""
    directions, seen = np.random.default_rng(0).normal(size=(120, 3)), []
    for direction in directions:
        pose = Similarity(looking_from(direction, np.array([0.0, 1, 0])), 1.0, np.zeros(3))
        seen.append(~(render(head, pose, Camera(640, 400)).lift(pose(points))[:, 2] - pose(points)[:, 2] > 1))
    return np.mean(seen, 0)


def remesh(vertices, triangles, flat, spacing_mm, head):
    """Returns new vertices, their places in the flat map, triangles, and each vertex's mirror image.

    `spacing_mm` is a function of places on the head.
    """
    finder, both = Triangulation(*flat.T, triangles).get_trifinder(), np.hstack([vertices, flat])
    edges = np.unique(np.sort(triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)), axis=0)
    rim = rim_edges(connect(vertices, triangles))
    midline = edges[(abs(vertices[edges, 0]) < MIDDLE_MM).all(1)]
    shares = np.random.default_rng(0).dirichlet(np.ones(3), (len(triangles), 12))
    candidates = [
        both[np.intersect1d(rim, midline)],
        *(np.linspace(*both[lines.T], 9).reshape(-1, 5) for lines in (midline, rim)),
        (shares @ both[triangles]).reshape(-1, 5),
    ]
    candidates[3] = candidates[3][open_share(candidates[3][:, :3], head) > MIN_OPEN_SHARE]
    half = np.empty((0, 5))
    for group in candidates:
        half = _spread(half, group[group[:, 0] > -MIDDLE_MM], spacing_mm, forced=not len(half))

    on_side = half[:, 0] > MIDDLE_MM
    half[~on_side, 0] = half[~on_side, 3] = 0
    halves = scipy.spatial.Delaunay(half[:, 3:]).simplices
    probes = (0.5 * half[halves, 3:].mean(1, keepdims=True) + 0.5 * half[halves, 3:]).transpose(2, 0, 1)
    halves = halves[((finder(*probes) >= 0).sum(1) >= 2) & on_side[halves].any(1)]
    mirror = np.where(on_side, len(half) + np.cumsum(on_side) - 1, np.arange(len(half)))
    whole = np.vstack([half, half[on_side] * [-1, 1, 1, -1, 1]])
    used, renumbered = used_vertices(len(whole), np.vstack([halves, mirror[halves[:, ::-1]]]))
    mirror = np.searchsorted(used, np.concatenate([mirror, np.flatnonzero(on_side)])[used])
    return whole[used, :3], whole[used, 3:], renumbered, mirror


def _spread(chosen, candidates, spacing_mm, forced):
    """Adds the candidate that is furthest from all chosen points, until none is further than the spacing."""
    if forced:
        return candidates
    places, spacing = candidates[:, :3].astype("f4"), spacing_mm(candidates[:, :3])
    gaps, tree, added = scipy.spatial.KDTree(chosen[:, :3]).query(places)[0] / spacing, scipy.spatial.KDTree(places), []
    while gaps[far := gaps.argmax()] > 1:
        added.append(far)
        near = np.array(tree.query_ball_point(places[far], gaps[far] * spacing.max()))
        gaps[near] = np.minimum(gaps[near], np.linalg.norm(places[near] - places[far], axis=1) / spacing[near])
    return np.vstack([chosen, candidates[added]])


def mesh_template(head, marks):
    """Returns the template and its coarser mesh of nodes, each as `remesh` does. `head` has its lips parted."""
    vertices, triangles = cut_face(Mesh(head.vertices, head.triangles), marks)
    flat = flatten(vertices, triangles)
    features = scipy.spatial.KDTree(head.vertices[marks[27:]])

    def spacing_mm(places):
        return np.interp(features.query(places)[0], [3, 12, 45, 70], [1.5, 2.1, 2.9, 3.5])

    def node_spacing_mm(places):
        return np.interp(features.query(places)[0], [3, 12, 45, 70], [3.8, 5.2, 7.5, 12])

    return [remesh(vertices, triangles, flat, spacing, head) for spacing in (spacing_mm, node_spacing_mm)]
