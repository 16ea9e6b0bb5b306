"""Face-GCN's extra landmarks (section 3.1), midway along geodesics between pairs of the 68, and its graph."""

from dataclasses import replace
from functools import cache
from itertools import pairwise

import numpy as np
import scipy

from ..geometry.geodesics import Geodesic, geodesics
from ..geometry.surface import Surface
from ..shipped import shipped_json
from . import ibug
from .face_model import completed, face_model, has_shape, rigid_head_pose
from .points import Landmarks, State, automatic
from .schemes import built_in_scheme

_POINTS = shipped_json("augmentation.json")["points"]
NAMES = tuple(point["name"] for point in _POINTS)
PAIRS = np.array([point["between"] for point in _POINTS])
NODE_COUNT = ibug.COUNT + len(PAIRS)
NEAREST_NEIGHBOURS = 3
INSIDE_LIPS_MM = 1.5
FLAGGED_ERROR_MM = 8.0


def skin_paths(surface: Surface, points_mm: np.ndarray, pairs: np.ndarray = PAIRS) -> list[Geodesic]:
    """Geodesics between pairs of the 68 points, flagged also where they dip into the open mouth."""
    if not has_shape(points_mm):
        return geodesics(surface, points_mm, pairs)
    whole = completed(points_mm)
    # Scans often stop short of the jaw line, which mustn't leave a whole cheek bare. The estimates are rounded
    # so that a correction elsewhere seldom moves them, and their paths needn't be found again.
    beyond_scan = np.isnan(points_mm[:, 0]) & np.isin(range(ibug.COUNT), ibug.JAW)
    paths = geodesics(surface, np.where(beyond_scan[:, None], whole.round(), points_mm), pairs)
    paths = [
        replace(path, flag=path.flag or "starts at the scan's edge, as its jaw point is missing") if short else path
        for path, short in zip(paths, beyond_scan[pairs].any(1), strict=True)
    ]
    pose = rigid_head_pose(whole)
    lips = pose(whole)
    upper, lower = lips[60:65], lips[[60, 67, 66, 65, 64]]

    x, y, _ = pose(np.concatenate([path.points for path in paths])).T
    inside = y < np.interp(x, upper[:, 0], upper[:, 1]) - INSIDE_LIPS_MM
    inside &= y > np.interp(x, lower[:, 0], lower[:, 1]) + INSIDE_LIPS_MM
    entering = set(np.repeat(range(len(paths)), [len(path.points) for path in paths])[inside].tolist())
    return [replace(path, flag="enters the mouth") if at in entering else path for at, path in enumerate(paths)]


def augmented_landmarks(paths: list[Geodesic] | None) -> Landmarks:
    """The midpoints of `skin_paths`, or all missing for None. A flagged path's midpoint gets a low confidence."""
    paths = paths or [Geodesic(np.empty((0, 3)))] * len(PAIRS)
    errors = np.array([FLAGGED_ERROR_MM if path.flag else np.nan for path in paths])
    return automatic(NAMES, np.array([path.midpoint for path in paths]), errors, State.AUGMENTED)


@cache
def node_names() -> tuple[str, ...]:
    return (*built_in_scheme("ibug68").index_of, *NAMES)


def straight_nodes(points: np.ndarray) -> np.ndarray:
    """The graph's nodes (nodes, 3), with each augmented point midway along the straight line between its ends."""
    return np.concatenate([points, points[PAIRS].mean(1)])


def average_nodes() -> np.ndarray:
    """The graph's nodes on the average face, in the head frame."""
    return straight_nodes(face_model().template)


@cache
def graph_edges() -> np.ndarray:
    """The graph's edges (edges, 2). They follow the outlines, and join each new point to its ends and neighbours."""
    nodes = average_nodes()
    neighbours = scipy.spatial.KDTree(nodes).query(nodes[ibug.COUNT :], 1 + NEAREST_NEIGHBOURS)[1][:, 1:]
    edges = [edge for outline in ibug.OUTLINES for edge in pairwise(outline)]
    edges += [(48, 60), (51, 62), (54, 64), (57, 66)]
    edges += [
        (ibug.COUNT + new, other) for new, others in enumerate(np.hstack([PAIRS, neighbours])) for other in others
    ]
    return np.unique(np.sort(edges, axis=1), axis=0)
