"""Pictures of a frame's face, drawn without a display."""

import numpy as np
from PIL import Image, ImageDraw

from ..detection.pose_search import WIDE_CAMERA, wide_poses
from ..geometry.alignment import Similarity
from ..geometry.render import Camera, render
from ..io.scans.formats import read_scan
from ..landmarks.face_model import has_shape, head_pose
from ..project.annotations import FrameAnnotations

PORTRAIT_SPAN_MM = 230.0
DOT = "#56b4e9"


def portrait_pose(frame: FrameAnnotations) -> Similarity:
    """From the scan's own units to a view of its face, which must have been found."""
    return head_pose(frame.core_points())


def portrait(
    frame: FrameAnnotations, pixels: int, *, with_landmarks: bool = False, pose: Similarity | None = None
) -> Image.Image:
    """From `pose`; else from the front where the face has been found; else the whole scan."""
    mesh, points, camera = read_scan(frame.frame.path), frame.core_points(), Camera(2 * pixels, PORTRAIT_SPAN_MM)
    if pose is None and has_shape(points):
        pose = portrait_pose(frame)
    elif pose is None:
        pose, camera = next(wide_poses(mesh)), Camera(2 * pixels, WIDE_CAMERA.span)
    picture = Image.fromarray(render(mesh, pose, camera).picture())
    if with_landmarks:
        for x, y in camera.to_pixels(pose(points[np.isfinite(points[:, 0])])):
            ImageDraw.Draw(picture).circle((x, y), pixels / 100, DOT, "black")
    return picture.reduce(2)
