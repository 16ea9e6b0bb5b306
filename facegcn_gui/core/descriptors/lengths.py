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
from ..shipped import shipped_json

# In each list the first entry is the length that the others are divided by.
DEFINITIONS = shipped_json("descriptors.json")
PAPER_LINES = shipped_json("paper_descriptors.json")  # the same on BU-3DFE's 83 points, with the nose tip as the 84th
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


def distances(points_mm: np.ndarray) -> list[Measure]:
    """Measures the paper's straight distances: N1, then A to G."""
    measures = []
    for definition in DEFINITIONS["distances"]:
        paths = [Geodesic(points_mm[line]) for line in definition["lines"] if np.isfinite(points_mm[line]).all()]
        value = float(np.mean([path.length_mm for path in paths])) if paths else np.nan
        measures.append(Measure(definition["name"], definition["title"], value, paths))
    return measures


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


def ratios(surface: Surface, points_mm: np.ndarray, *, chords: bool = False) -> np.ndarray:
    """The paper's 13 ratios: A to G over N1, and the six contours over N2."""
    if chords:
        lines = [one["lines"] for one in DEFINITIONS["distances"]], [one["lines"][0] for one in DEFINITIONS["contours"]]
        return _chord_ratios(surface, points_mm, *lines)
    groups = (distances(points_mm), contours(surface, points_mm))
    return np.array([measure.value_mm / unit.value_mm for unit, *measures in groups for measure in measures])


def paper_ratios(surface: Surface, points_mm: np.ndarray) -> np.ndarray:
    """The ratios by chords, from the 68 points followed by BU-3DFE's 83. The nose tip is found on the surface."""
    core, vertices = points_mm[: ibug.COUNT], surface.mesh.vertices
    near = vertices[np.linalg.norm(vertices - core[ibug.NOSE_TIP], axis=1) < NOSE_TIP_WITHIN_MM]
    heights = rigid_head_pose(core)(near)[:, 2]
    tip = near[heights > heights.max() - 1].mean(0) if len(near) else core[ibug.NOSE_TIP]
    return _chord_ratios(surface, np.vstack([points_mm[ibug.COUNT :], tip]), *PAPER_LINES.values())


def _chord_ratios(surface: Surface, points_mm: np.ndarray, pairs: list, chains: list) -> np.ndarray:
    """Equation 3 sums straight steps between a contour's points. N2 still follows the surface."""
    n1, *lengths = (np.mean([math.dist(*points_mm[pair]) for pair in sides]) for sides in pairs)
    n2 = sum(path.length_mm for path in geodesics(surface, points_mm[chains[0]], np.array([[0, 1], [1, 2]])))
    return np.array([*np.divide(lengths, n1), *(Geodesic(points_mm[chain]).length_mm / n2 for chain in chains[1:])])
