"""Look for another face in a scan, once one has been found. Places are in the first face's head frame."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from ..geometry.alignment import Similarity
from ..geometry.cropping import with_triangles
from ..geometry.mesh import Mesh
from ..geometry.normals import triangle_normals
from ..geometry.render import moved
from .first_guess import Guess, first_guess
from .pose_search import poses_in_view, sampled_corners, wide_poses

HEAD_CENTRE, HEAD_RADII = np.array([0.0, 10.0, -60.0]), np.array([110.0, 160.0, 150.0])
HAIR_ROOM = 1.25  # times those radii
NECK_BOX = np.array([(-110.0, -220.0, -220.0), (110.0, 0.0, 0.0)])
SHOULDERS_Y = -70.0  # Surface below this may be the first face's own body.
AREA_SAMPLES = 2000  # triangles
MIN_AREA_MM2 = 6000.0  # An infant's face has more than this.
SIZE_RATIOS = (0.4, 2.5)  # of the second face to the first
FILL = 0.8  # of each picture
SIDES_AND_BACK = np.array([(1.0, 0, 0), (-1.0, 0, 0), (0, 0, -1.0)])
MAX_GUESSES = 6
CLEARLY_FULLER = 1.5
READING_ORDER = np.array([1.0, -0.5, 0.0])  # to the viewer's right, and down


def other_guesses(mesh: Mesh, pose: Similarity) -> Iterator[tuple[Mesh, Guess]]:
    """Yield each place outside the head at `pose` that looks like a face, with the scan less that head.

    A scan of one head has too little surface outside it to be searched, and a bust gets one quick look.
    """
    centres, areas = _sampled_areas(mesh, pose)
    on_neck = ((centres > NECK_BOX[0]) & (centres < NECK_BOX[1])).all(1)
    if areas[_outside_head(centres) & ~on_neck].sum() < MIN_AREA_MM2:
        return
    beside = areas[_outside_head(centres, HAIR_ROOM) & (centres[:, 1] > SHOULDERS_Y)].sum() >= MIN_AREA_MM2
    vertices = moved(mesh.vertices, pose)
    rest = with_triangles(mesh, _outside_head(vertices).take(mesh.triangles[:, 0]))
    if not len(rest.triangles):
        return
    for rough in islice(_rough_poses(replace(rest, vertices=vertices.astype(np.float32)), beside), MAX_GUESSES):
        is_plausible = SIZE_RATIOS[0] < 1 / rough.scale < SIZE_RATIOS[1]
        if is_plausible and (guess := first_guess(rest, pose.then(rough))):
            yield rest, guess


def comes_first(mesh: Mesh, pose: Similarity, other: Similarity) -> bool:
    """Choose between two faces by a rule that doesn't depend on which was found first, or on the scan's axes.

    The one with clearly more of its head in the scan comes first. Otherwise it is the left or the upper one.
    """
    own_area, other_area = (
        areas[~_outside_head(centres)].sum() for centres, areas in (_sampled_areas(mesh, one) for one in (pose, other))
    )
    if max(own_area, other_area) > CLEARLY_FULLER * min(own_area, other_area):
        return bool(own_area > other_area)
    way_to_other = other.inverse().then(pose).translation - pose.inverse().then(other).translation
    return bool(way_to_other @ READING_ORDER > 0)


def _rough_poses(rest: Mesh, beside: bool) -> Iterator[Similarity]:
    """Look from where the first face is seen. If there is surface beside the head, look harder and from other sides."""
    views = wide_poses(rest, fill=FILL)
    front = next(views)
    yield from poses_in_view(rest, front, large=True, turns=4 if beside else 1)
    if beside:
        yield from poses_in_view(rest, front, turns=1)
        yield from poses_in_view(rest, next(views), large=True)  # This is the way that most of the rest faces.
        for view in wide_poses(rest, fill=FILL, directions=SIDES_AND_BACK):
            yield from poses_in_view(rest, view, large=True, turns=1)


def _sampled_areas(mesh: Mesh, pose: Similarity) -> tuple[np.ndarray, np.ndarray]:
    """Return a corner of each of some triangles, and the area of the scan that each stands for."""
    corners = sampled_corners(mesh, AREA_SAMPLES)
    normals = triangle_normals(corners)
    return pose(corners[:, 0]), np.linalg.norm(normals, axis=1) / 2 * pose.scale**2 * len(mesh.triangles) / len(corners)


def _outside_head(places: np.ndarray, room: float = 1.0) -> np.ndarray:
    offsets = (places - HEAD_CENTRE) / HEAD_RADII
    return np.einsum("pc,pc->p", offsets, offsets) > room**2
