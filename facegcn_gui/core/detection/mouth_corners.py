"""Check by the surface that the mouth ends at its detected corners.

Corners that were placed inside a smile still make a plausible face, so only the scan can give them away: beside a true
corner there is cheek, and beside a false one the groove between the lips goes on.
"""

import numpy as np

from ..geometry.alignment import Similarity
from ..geometry.mesh import Mesh
from ..geometry.render import Camera, Rendering, moved, rasterise
from ..landmarks import ibug

CAMERA = Camera(pixels=110, span=110.0)  # centred between the corners, at a millimetre a pixel
BEYOND_MM = np.array([2, 3, 4])  # The surface is cut from top to bottom at these distances outside a corner.
SEARCH_MM = 4  # The groove's floor may be this far above or below the corner.
HALF_WIDTH_MM = 6  # from the groove's floor to the lips on either side
MAX_DEPTH_MM = 10.0  # A hole between the lips counts as this deep.


def grooves_beyond_corners_mm(mesh: Mesh, points: np.ndarray, pose: Similarity) -> tuple[float, float]:
    """The depth of the groove just outside the right and the left corner; 0 where there is none to be seen.

    `points` (68, 3) are in the mesh's units, and `pose` leads to the head frame.
    """
    corners = pose(points[ibug.MOUTH_CORNERS])
    if np.isnan(corners).all():
        return 0.0, 0.0
    centre = np.array([0, np.nanmean(corners[:, 1]), 0])
    vertices = moved(mesh.vertices, pose.then(Similarity(np.eye(3), 1.0, -centre)))
    view = Rendering(CAMERA, rasterise(vertices, mesh.triangles, CAMERA)[0], None)
    return _groove_mm(view, corners[0] - centre, -1), _groove_mm(view, corners[1] - centre, 1)


def _groove_mm(view: Rendering, corner: np.ndarray, side: int) -> float:
    if np.isnan(corner).any():
        return 0.0
    reach = SEARCH_MM + HALF_WIDTH_MM
    places = np.stack(np.meshgrid(side * BEYOND_MM, np.arange(-reach, reach + 1)), axis=2) + corner[:2]
    depths = view.lift(places.reshape(-1, 2))[:, 2].reshape(places.shape[:2])
    lips = (depths[: -2 * HALF_WIDTH_MM] + depths[2 * HALF_WIDTH_MM :]) / 2
    grooves = np.fmin(lips - depths[HALF_WIDTH_MM:-HALF_WIDTH_MM], MAX_DEPTH_MM)
    return float(np.median(np.where(np.isnan(lips), 0, grooves).max(0).clip(0)))
