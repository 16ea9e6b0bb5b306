"""Which skin a scan shows, where it ends, and from which side it was scanned."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import scipy

from ..geometry.mesh import Mesh
from ..geometry.normals import triangle_normals
from ..landmarks import ibug
from ..landmarks.face_model import face_model, head_pose
from ..matching.extraction import FeatureRequest, load_face
from ..matching.features.regions import REGIONS
from ..matching.features.signature import skin_regions
from ..matching.sampling import SampledSequence
from ..registration.grid_fit import grid_model

FACING = 0.55  # Skin whose normal has less of a forward part than this comes and goes with the pose.
CORE_MM = 5.5  # A scanner's shadows beside the nose are too thin to have a core of this radius.
JOINED_MM = 9.0  # Missing points this close together belong to one gap.
FOLD_MM, FOREHEAD_MM = 10.0, 10.0
EDGE_MM, OPENING_MM = 10.0, 12.0
CROP_SHAPE = 3.0  # A gap's length along the face's outline, squared, over its area. A half disc has 2.5.
MAX_BACK_SHARE = 0.03  # of a scan's area that faces away from a scanner with a single viewpoint
MAX_TRIANGLES = 3000


@dataclass(frozen=True)
class Gap:
    """A patch of skin that a scan lacks or has covered."""

    points: np.ndarray  # (skin points,) a mask
    core_count: int  # how many of them are well inside it
    is_crop: bool  # It runs along the outline of the face, as when a scan stops short.


def skin_places() -> np.ndarray:
    """The points (skin points, 3) of the average face at which matchers look at the skin."""
    return grid_model().mean[: -ibug.COUNT]


def gaps(appearance: np.ndarray, references: np.ndarray) -> list[Gap]:
    """The gaps in one frame's `appearance` (skin points, 4), where most `references` (frames, ...) show skin."""
    unseen = np.isnan(appearance[:, 0])
    lost = unseen & ((references[..., 0] > FACING).mean(0) > 0.7) & ~_often_unseen()
    core = lost & (~unseen @ _within(CORE_MM) == 0)
    if not core.any():
        return []
    groups = np.full(len(unseen), -1)
    groups[unseen] = scipy.sparse.csgraph.connected_components(_within(JOINED_MM)[unseen][:, unseen])[1]
    found = []
    for members in (groups == group for group in np.unique(groups[core])):
        along_mm = 2 * np.pi * np.hypot(*_outline()[:, :2].T).mean() * members[_outline_points()].mean()
        is_crop = along_mm**2 > CROP_SHAPE * _areas_mm2()[members].sum()
        found.append(Gap(members & lost, int((members & core).sum()), bool(is_crop)))
    return found


def area_mm2(points: np.ndarray) -> np.ndarray:
    """The area that masks (..., skin points) cover."""
    return points @ _areas_mm2()


def main_regions(shares: np.ndarray) -> list[int]:
    """The numbers of the regions that hold most of some skin, given each skin point's share (skin points,) in it."""
    by_region = np.bincount(skin_regions(), shares * _areas_mm2(), len(REGIONS))
    return [int(at) for at in np.argsort(-by_region)[:3] if by_region[at] > by_region.max() / 2]


def at_the_edge(sampled: SampledSequence, places: np.ndarray) -> np.ndarray:
    """For places (places, 3) on the average face, whether the calmest frame's scan ends near or before them."""
    surface, points = load_face(_calmest_frame(sampled))
    pose = head_pose(points)
    rim = pose(surface.mended.vertices[surface.on_large_rim])
    openings = pose(points)[np.concatenate([ibug.RIGHT_EYE, ibug.LEFT_EYE, ibug.NOSE, ibug.INNER_LIPS]), :2]
    rim = rim[scipy.spatial.KDTree(openings).query(rim[:, :2])[0] > OPENING_MM]
    # The places move with the nearest landmark, so that they follow this face's shape and expression.
    nearest = scipy.spatial.KDTree(face_model().template).query(places)[1]
    places = places + (pose(points) - face_model().template)[nearest]
    on_scan = pose(surface.closest(pose.inverse()(places))[0])
    return scipy.spatial.KDTree(rim).query(on_scan)[0] < EDGE_MM


def scanner_direction(sampled: SampledSequence) -> np.ndarray | None:
    """The direction in the head frame from which the calmest frame was scanned; None if it was from all round."""
    surface, points = load_face(_calmest_frame(sampled))
    normals, areas = _normals_and_areas(surface.mesh)
    normals = normals @ head_pose(points).rotation.T
    normals *= np.sign(areas @ normals[:, 2])  # Files wind their triangles either way.
    yaws, pitches = np.radians(np.mgrid[-70:71:2.5, -50:51:2.5].reshape(2, -1))
    directions = np.stack([np.sin(yaws) * np.cos(pitches), np.sin(pitches), np.cos(yaws) * np.cos(pitches)])
    # A scanner sees no skin that faces away from it, and little that it only grazes.
    best = directions[:, (areas @ np.maximum(0.1 - normals @ directions, 0) ** 2).argmin()]
    return best if areas @ (normals @ best < 0) < MAX_BACK_SHARE * areas.sum() else None


def _calmest_frame(sampled: SampledSequence) -> FeatureRequest:
    return FeatureRequest(sampled.taking("neutral").frames[0], (), sampled.sequence.mirrored)


def _normals_and_areas(mesh: Mesh) -> tuple[np.ndarray, np.ndarray]:
    products = triangle_normals(mesh.vertices[mesh.triangles[:: -(-len(mesh.triangles) // MAX_TRIANGLES)]])
    lengths = np.linalg.norm(products, axis=1) + 1e-12
    return products / lengths[:, None], lengths


@cache
def _often_unseen() -> np.ndarray:
    """A mask of the lips, the lids' folds that a frown hangs over, and the forehead that hair may cover."""
    marks = face_model().template
    folds = 0.65 * marks[[36, 37, 38, 39, 42, 43, 44, 45]] + 0.35 * marks[[18, 19, 20, 21, 22, 23, 24, 25]]
    high = skin_places()[:, 1] > marks[ibug.BROWS, 1].max() + FOREHEAD_MM
    lips = [REGIONS.index("upper lip"), REGIONS.index("lower lip")]
    return np.isin(skin_regions(), lips) | (scipy.spatial.KDTree(folds).query(skin_places())[0] < FOLD_MM) | high


@cache
def _within(radius_mm: float) -> "scipy.sparse.csr_array":
    """Which skin points are that close to one another."""
    tree = scipy.spatial.KDTree(skin_places())
    return scipy.sparse.csr_array(tree.sparse_distance_matrix(tree, radius_mm, output_type="coo_matrix"))


@cache
def _areas_mm2() -> np.ndarray:
    """The area of skin that each point stands for."""
    return np.pi * JOINED_MM**2 / np.diff(_within(JOINED_MM).indptr)


@cache
def _outline_points() -> np.ndarray:
    """The outermost skin point in each of 60 directions, as seen from the front."""
    x, y, _ = skin_places().T
    sectors = (np.arctan2(y, x) / (2 * np.pi) * 60 % 60).astype(int)
    return np.array([np.where(sectors == sector, np.hypot(x, y), 0).argmax() for sector in range(60)])


def _outline() -> np.ndarray:
    return skin_places()[_outline_points()]
