"""The distances and contours of Han, Yap and Palmer (sections 4.1 and 4.2), and their 13 ratios."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ..geometry.geodesics import Geodesic, geodesics
from ..geometry.surface import Surface
from ..landmarks import ibug
from ..landmarks.augmentation import skin_paths
from ..landmarks.face_model import rigid_head_pose
from ..landmarks.placing import automatic_points
from ..landmarks.schemes import Scheme, built_in_scheme
from ..shipped import shipped_json

# In each list the first entry is the length that the others are divided by.
DEFINITIONS = shipped_json("descriptors.json")
PAPER_LINES = shipped_json("paper_descriptors.json")  # the same on BU-3DFE's 83 points, with the nose tip as the 84th
ON_SURFACE = tuple(one["name"] for one in DEFINITIONS["distances"] if "on_surface" in one)
VARY_WITH_EXPRESSION = ("E", "F", "G", "right eye", "left eye", "mouth")
NOSE_TIP_WITHIN_MM = 20.0


@dataclass(frozen=True)
class Descriptor:
    name: str
    landmarks: tuple[int, ...]  # those of the 68 that it is measured on or near
    varies: bool = False
    meaning: str = ""


RATIOS = tuple(
    Descriptor(
        f"{one['name']} / {unit['name']}",
        tuple(np.unique(one["lines"]).tolist()),
        one["name"] in VARY_WITH_EXPRESSION,
        one["title"],
    )
    for unit, *others in DEFINITIONS.values()
    for one in others
)


@dataclass(frozen=True)
class Measure:
    name: str
    title: str
    value_mm: float  # the mean over its lines, which are both sides' where there are two; NaN if it can't be measured
    paths: list[Geodesic]


def distances(surface: Surface | None, points_mm: np.ndarray, *, nostril_width: bool = False) -> list[Measure]:
    """Measures the paper's straight distances: N1, then A to G.

    The nose's width is between the edges of its wings, so it is NaN without the `surface`. With `nostril_width` it is
    between points 31 and 35, under the nostrils.
    """
    measures = []
    for definition in DEFINITIONS["distances"]:
        lines = [points_mm[line] for line in definition["lines"]]
        if "on_surface" in definition and not nostril_width:
            lines = [] if surface is None else [_farkas_points(surface, points_mm, definition["on_surface"])]
        paths = [Geodesic(line) for line in lines if np.isfinite(line).all()]
        value = float(np.mean([path.length_mm for path in paths])) if paths else np.nan
        measures.append(Measure(definition["name"], definition["title"], value, paths))
    return measures


def _farkas_points(surface: Surface, points_mm: np.ndarray, names: list[str]) -> np.ndarray:
    farkas = built_in_scheme("farkas")
    wanted = Scheme("", tuple(farkas.points[farkas.index_of[name]] for name in names))
    return automatic_points(wanted, points_mm, np.ones(ibug.COUNT), surface)[0]


def contours(surface: Surface, points_mm: np.ndarray) -> list[Measure]:
    """Measures the paper's contours along the surface: N2, then the brows, eyes, nose and mouth."""
    steps = [list(pairwise(definition["lines"][0])) for definition in DEFINITIONS["contours"]]
    found = iter(skin_paths(surface, points_mm, np.concatenate(steps)))
    measures = []
    for definition, pairs in zip(DEFINITIONS["contours"], steps, strict=True):
        paths = [next(found) for _ in pairs]
        # A detour measures the hole and not the face, so the straight line stands in for it.
        lengths = [
            math.dist(points_mm[a], points_mm[b]) if path.flag else path.length_mm
            for path, (a, b) in zip(paths, pairs, strict=True)
        ]
        measures.append(Measure(definition["name"], definition["title"], sum(lengths), paths))
    return measures


def outer_eye_width(points_mm: np.ndarray) -> float:
    """The distance between the outer eye corners, which the paper calls N1."""
    return math.dist(*points_mm[DEFINITIONS["distances"][0]["lines"][0]])


def ratios(surface: Surface, points_mm: np.ndarray, *, chords: bool = False, nostril_width: bool = False) -> np.ndarray:
    """The paper's 13 ratios: A to G over N1, and the six contours over N2."""
    straight = [measure.value_mm for measure in distances(surface, points_mm, nostril_width=nostril_width)]
    if chords:
        return _as_ratios(straight, _chords(surface, points_mm, [one["lines"][0] for one in DEFINITIONS["contours"]]))
    return _as_ratios(straight, [measure.value_mm for measure in contours(surface, points_mm)])


def paper_ratios(surface: Surface, points_mm: np.ndarray) -> np.ndarray:
    """The ratios by chords, from the 68 points followed by BU-3DFE's 83. The nose tip is found on the surface."""
    core, vertices = points_mm[: ibug.COUNT], surface.mesh.vertices
    near = vertices[np.linalg.norm(vertices - core[ibug.NOSE_TIP], axis=1) < NOSE_TIP_WITHIN_MM]
    heights = rigid_head_pose(core)(near)[:, 2]
    tip = near[heights > heights.max() - 1].mean(0) if len(near) else core[ibug.NOSE_TIP]
    points = np.vstack([points_mm[ibug.COUNT :], tip])
    straight = [float(np.mean([math.dist(*points[pair]) for pair in sides])) for sides in PAPER_LINES["distances"]]
    return _as_ratios(straight, _chords(surface, points, PAPER_LINES["contours"]))


def _chords(surface: Surface, points_mm: np.ndarray, chains: list) -> list[float]:
    """Equation 3 sums straight steps between a contour's points. N2 still follows the surface."""
    n2 = sum(path.length_mm for path in geodesics(surface, points_mm[chains[0]], np.array([[0, 1], [1, 2]])))
    return [n2, *(Geodesic(points_mm[chain]).length_mm for chain in chains[1:])]


def _as_ratios(*groups: list[float]) -> np.ndarray:
    return np.concatenate([np.divide(lengths, unit) for unit, *lengths in groups])
