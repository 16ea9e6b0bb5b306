"""The distances and contours of Han, Yap and Palmer (sections 4.1 and 4.2), and their 13 ratios."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ..geometry.geodesics import Geodesic
from ..geometry.surface import Surface
from ..landmarks.augmentation import skin_paths
from ..shipped import shipped_json

# In each list the first entry is the length that the others are divided by.
DEFINITIONS = shipped_json("descriptors.json")
RATIO_NAMES = [f"{one['name']} / {unit['name']}" for unit, *others in DEFINITIONS.values() for one in others]


@dataclass(frozen=True)
class Measure:
    name: str
    title: str
    value_mm: float  # the mean over its lines, which are both sides' where there are two; NaN if it can't be measured
    paths: list[Geodesic]


def distances(points_mm: np.ndarray) -> list[Measure]:
    """N1, then A to G."""
    measures = []
    for definition in DEFINITIONS["distances"]:
        paths = [Geodesic(points_mm[line]) for line in definition["lines"] if np.isfinite(points_mm[line]).all()]
        value = float(np.mean([path.length_mm for path in paths])) if paths else np.nan
        measures.append(Measure(definition["name"], definition["title"], value, paths))
    return measures


def contours(surface: Surface, points_mm: np.ndarray) -> list[Measure]:
    """N2, then the brows, eyes, nose and mouth, along the surface."""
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


def ratios(surface: Surface, points_mm: np.ndarray) -> np.ndarray:
    """(13,): A to G over N1, and the six contours over N2."""
    groups = (distances(points_mm), contours(surface, points_mm))
    return np.array([measure.value_mm / unit.value_mm for unit, *measures in groups for measure in measures])
