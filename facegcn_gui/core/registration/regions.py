"""The template's regions with their two sides together, and the area that each vertex stands for."""

from functools import cache

import numpy as np

from ..geometry.normals import triangle_normals
from ..landmarks.template import template

PARTS = ("forehead", "eye", "nose", "cheek", "mouth", "chin", "jaw")
REGIONS = ("face", *PARTS)  # The face is all its parts, which leaves out the temples, the ears and the throat.


def region_mask(*names: str) -> np.ndarray:
    """The vertices (vertices,) of these regions, on both sides."""
    wanted = {*names, *(PARTS if "face" in names else ())}
    regions = template().regions.items()
    return np.any([mask for name, mask in regions if name.removesuffix("_left").removesuffix("_right") in wanted], 0)


@cache
def vertex_areas() -> np.ndarray:
    """In square millimetres on the template, whose vertices lie closer together round the eyes and lips."""
    vertices, triangles = template().vertices, template().triangles
    thirds = np.linalg.norm(triangle_normals(vertices[triangles]), axis=1) / 6
    return np.bincount(triangles.ravel(), thirds.repeat(3), len(vertices))
