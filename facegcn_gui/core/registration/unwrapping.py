"""Lay a scan flat by its skin, so that each piece of skin has the same place on every frame."""

from dataclasses import replace

import numpy as np

from ..geometry.anchors import anchors_on
from ..geometry.mesh import Mesh
from ..landmarks.skin import Skin
from ..landmarks.template import template

FLAT_SIDE = 300.0  # The flat map is a square of this size, centred on the origin. It keeps angles, but not lengths.
ON_SKIN_MM = 3.0
DEPTH_PER_MM = 0.01  # Whatever is further from the skin, such as a tooth behind a lip, goes just behind what is on it.


def flat_vertices() -> np.ndarray:
    """The template's vertices (vertices, 3) in the flat map."""
    return np.column_stack([FLAT_SIDE * (template().uv - 0.5), np.zeros(len(template().uv))])


def unwrapped_places(places: np.ndarray, skin: Skin) -> np.ndarray:
    """Where places (places, 3) are in the flat map. Those that are NaN or off the skin become NaN."""
    low, high = skin.vertices.min(0) - ON_SKIN_MM, skin.vertices.max(0) + ON_SKIN_MM
    near = ((places > low) & (places < high)).all(1)
    anchors, flat = anchors_on(skin.surface, places[near]), np.full((len(places), 3), np.nan)
    apart_mm = np.linalg.norm(anchors(skin.vertices) - places[near], axis=1, keepdims=True)
    flat[near] = np.where(apart_mm < ON_SKIN_MM, anchors(flat_vertices()) - apart_mm * [0, 0, DEPTH_PER_MM], np.nan)
    return flat


def unwrapped_mesh(mesh: Mesh, skin: Skin) -> Mesh:
    """The part of a scan that its skin covers, laid flat with its own colours."""
    flat = unwrapped_places(mesh.vertices, skin)
    kept = np.isfinite(flat[:, 0])[mesh.triangles].all(1)
    texture = mesh.texture and replace(mesh.texture, triangles=mesh.texture.triangles[kept])
    return Mesh(np.nan_to_num(flat).astype(np.float32), mesh.triangles[kept], mesh.colours, texture)
