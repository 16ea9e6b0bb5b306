"""Face-GCN's node features (section 3.2): the shape and colour of the points nearest each landmark.

Both kinds are (nodes, 200, 6) float16: xyz in millimetres and RGB from 0 to 255, nearest first. Positions are in the
head frame, so that how someone sat doesn't identify them. RGB is NaN without colour.
"""

import math
from itertools import product

import numpy as np
import scipy

from ...geometry.geodesics import Geodesic
from ...geometry.render import Camera, Rendering, render
from ...geometry.surface import Surface
from ...landmarks import ibug
from ...landmarks.augmentation import PAIRS, skin_paths, straight_nodes
from ...landmarks.face_model import rigid_head_pose

PATCH_POINTS = 200
CAMERA = Camera(pixels=230, span=230.0)  # a point to the square millimetre, about as in BU-4DFE
BEYOND_JAW_MM = 2.0
ABSENT_MM = 5.0
PATCH_RADIUS_MM = 8
DEEPEST_MM = 40.0  # what lies further behind a node is seen through a hole; less would take the steep jaw for one
MAX_HOLE = 0.2  # of a patch's disc
MAX_DISTANCE_MM = 1000.0  # of a scan that is nowhere near its landmarks, so that it fits in float16


def own_patches(surface: Surface, points_mm: np.ndarray) -> np.ndarray:
    """Patches of the scan's own vertices, as in the paper."""
    nearest = surface.nearest_vertices(_nodes(points_mm, skin_paths(surface, points_mm)), PATCH_POINTS)
    colours = surface.mesh.vertex_colours()
    shape = rigid_head_pose(points_mm)(surface.mesh.vertices[nearest])
    colour = np.full(shape.shape, np.nan) if colours is None else colours[nearest]
    return np.concatenate([shape.clip(-MAX_DISTANCE_MM, MAX_DISTANCE_MM), colour], axis=2).astype(np.float16)


def resampled_patches(surface: Surface, points_mm: np.ndarray) -> np.ndarray:
    """Patches of the face alone, resampled to one density for all scans.

    A node is NaN at a hole, or if its geodesic is flagged, since its patch would slide further than people differ.
    """
    pose, paths = rigid_head_pose(points_mm), skin_paths(surface, points_mm)
    view, nodes = render(surface.mesh, pose, CAMERA), pose(_nodes(points_mm, paths))
    rows, columns = np.isfinite(view.depth).nonzero()
    shape = np.column_stack([CAMERA.from_pixels(np.column_stack([columns, rows])), view.depth[rows, columns]])
    colour = np.full(shape.shape, np.nan) if view.colour is None else view.colour[rows, columns]
    points = np.hstack([shape, colour])[_within_jaw(shape, nodes[ibug.JAW])]
    tree = scipy.spatial.KDTree(points[:, :3], balanced_tree=False, compact_nodes=False)
    apart, nearest = tree.query(nodes, PATCH_POINTS)
    patches = np.vstack([points, np.full(6, np.nan)])[nearest]  # too few points give the last row
    missing = apart[:, 0] > ABSENT_MM
    lost_ends = missing[PAIRS] & ~np.isin(PAIRS, ibug.JAW)  # a scan that stops short of the jaw keeps its cheeks
    missing[ibug.COUNT :] |= lost_ends.any(1) | [bool(path.flag) for path in paths]
    return np.where((missing | _at_hole(view, nodes))[:, None, None], np.nan, patches).astype(np.float16)


def _nodes(points_mm: np.ndarray, paths: list[Geodesic]) -> np.ndarray:
    nodes = np.vstack([points_mm, *(path.midpoint for path in paths)])
    return np.where(np.isnan(nodes), straight_nodes(points_mm), nodes)


def _at_hole(view: Rendering, nodes: np.ndarray) -> np.ndarray:
    """For each node, whether much of the face round it is absent from the view."""
    steps = range(-PATCH_RADIUS_MM, PATCH_RADIUS_MM + 1, 2)
    disc = [step for step in product(steps, steps) if math.hypot(*step) <= PATCH_RADIUS_MM]
    places = (nodes[:, None, :2] + disc).reshape(-1, 2)
    seen = view.lift(places)[:, 2] > nodes[:, 2].repeat(len(disc)) - DEEPEST_MM
    on_face = _within_jaw(places, nodes[ibug.JAW])
    holes, whole = (chosen.reshape(len(nodes), -1).sum(1) for chosen in (on_face & ~seen, on_face))
    return holes > MAX_HOLE * whole


def _within_jaw(places: np.ndarray, jaw: np.ndarray) -> np.ndarray:
    """Which places lie inside the jaw line as seen from the front. This leaves out the neck and the ears."""
    offsets, outline = (points[:, :2] - jaw[[0, -1], :2].mean(0) for points in (places, jaw))
    angles, outline_angles = (np.arctan2(points[:, 0], -points[:, 1]) for points in (offsets, outline))
    order = outline_angles.argsort()
    reach = np.interp(angles, outline_angles[order], np.hypot(*outline.T)[order])
    return np.hypot(*offsets.T) < reach + BEYOND_JAW_MM
