"""Pictures of a frame's face, drawn without a display."""

import numpy as np
from PIL import Image, ImageDraw

from ..geometry.render import Camera, render
from ..landmarks.face_model import has_shape, head_pose
from ..landmarks.pose_search import WIDE_CAMERA, wide_poses
from ..project.annotations import FrameAnnotations

PORTRAIT_SPAN_MM = 230.0
DOT = "#56b4e9"


def portrait(frame: FrameAnnotations, pixels: int, *, with_landmarks: bool = False) -> Image.Image:
    """From the front where the face has been found, else the whole scan."""
    surface, mm_per_unit = frame.load()
    points = frame.core().points * mm_per_unit
    if has_shape(points):
        pose, camera = head_pose(points), Camera(2 * pixels, PORTRAIT_SPAN_MM)
    else:
        pose, camera = next(wide_poses(surface.mesh)), Camera(2 * pixels, WIDE_CAMERA.span)
    picture = Image.fromarray(render(surface.mesh, pose, camera).picture())
    if with_landmarks:
        for x, y in camera.to_pixels(pose(points[np.isfinite(points[:, 0])])):
            ImageDraw.Draw(picture).circle((x, y), pixels / 100, DOT, "black")
    return picture.reduce(2)
