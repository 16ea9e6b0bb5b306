"""Pictures of a face from the front, for figures and reports. They need no display."""

import numpy as np

from ..colour_scale import ColourMap, Limits
from ..geometry.alignment import UNMOVED
from ..geometry.mesh import Mesh
from ..geometry.render import Camera, rasterise, render

CAMERA = Camera(pixels=800, span=230.0)
MAP_OPACITY, HIDDEN_MM = 0.8, 5.0


def face_picture(mesh: Mesh, colour_map: ColourMap | None = None, limits: Limits | None = None) -> np.ndarray:
    """Returns (pixels, pixels, 4) uint8 with a clear background. The mesh and its map are in the head frame."""
    view = render(mesh, UNMOVED, CAMERA)
    picture = np.dstack([view.picture(), np.isfinite(view.depth) * np.uint8(255)])
    if colour_map:
        depth, triangles, weights = rasterise(colour_map.vertices, colour_map.triangles, CAMERA)
        seen = abs(view.depth - depth) < HIDDEN_MM
        corners = colour_map.triangles[triangles[seen]]
        values, coverage = ((one[corners] * weights[seen]).sum(1) for one in colour_map.feathered)
        steps = colour_map.shares(values, limits or colour_map.limits) * (len(colour_map.colours) - 1)
        opacity = MAP_OPACITY * np.clip(4 * coverage[:, None] - 1.5, 0, 1)
        picture[seen, :3] = opacity * colour_map.colours[steps.astype(int)] + (1 - opacity) * picture[seen, :3]
    return picture
