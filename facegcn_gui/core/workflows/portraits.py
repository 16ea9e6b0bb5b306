"""Pictures of a frame's face, drawn without a display."""

import numpy as np
from PIL import Image, ImageDraw

from ..detection.pose_search import WIDE_CAMERA, wide_poses
from ..geometry.alignment import Similarity
from ..geometry.render import Camera, render
from ..landmarks.face_model import has_shape, head_pose
from ..landmarks.schemes import built_in_scheme
from ..project.frame_annotations import FrameAnnotations
from ..project.placement import place_frame
from ..project.scan_loading import load_scan
from ..project.skins import Tracking

PORTRAIT_SPAN_MM = 230.0
DOT = "#56b4e9"


def portrait_pose(frame: FrameAnnotations) -> Similarity:
    """From the scan's millimetres to a view of its face, which must have been found."""
    return head_pose(frame.core_points() * (frame.mm_per_unit or 1))


def portrait(
    frame: FrameAnnotations, pixels: int, *, with_landmarks: bool = False, pose: Similarity | None = None
) -> Image.Image:
    """Draw a frame from `pose`, else from the front if its face has been found, else as a whole. Raises `ScanError`."""
    placed = place_frame(frame, built_in_scheme("ibug68"), load_scan(frame), Tracking.NEVER)
    mesh, points, camera = placed.scan.require_surface().mesh, placed.core, Camera(2 * pixels, PORTRAIT_SPAN_MM)
    if pose is None and has_shape(points):
        pose = head_pose(points)
    elif pose is None:
        pose, camera = next(wide_poses(mesh)), Camera(2 * pixels, WIDE_CAMERA.span)
    picture = Image.fromarray(render(mesh, pose, camera).picture())
    if with_landmarks:
        for x, y in camera.to_pixels(pose(points[np.isfinite(points[:, 0])])):
            ImageDraw.Draw(picture).circle((x, y), pixels / 100, DOT, "black")
    return picture.reduce(2)
