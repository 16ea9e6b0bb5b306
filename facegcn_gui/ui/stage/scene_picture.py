"""The picture of a scene, and the cameras from which a face is looked at."""

from dataclasses import replace
from functools import partial

import numpy as np

from ...core.geometry.alignment import Similarity, looking_from
from ...core.landmarks.face_model import completed, has_shape, head_pose
from ...core.workflows.layers import Layer
from ...core.workflows.measuring import as_length
from ...core.workflows.scene import Scene
from ..state.view_options import Look
from .drawable import Drawable
from .layers import Selected, draw_layers
from .picture import Picture
from .view import View

UP = np.array([0, 1, 0])
MIDLINE_MM = 4.0  # Points this near the midline are all seen from one side, so the profile stays put between them.


def scene_picture(scene: Scene, mesh: Drawable | None, look: Look, selected: Selected) -> Picture:
    if scene.surface is None:
        return Picture()
    frame = scene.request.annotations
    per_mm, unit = as_length(1.0, frame, scene.mm_per_unit)
    label, is_still = scene.request.sequence.sequence.label, len(scene.request.sequence.frames) == 1
    return Picture(
        mesh,
        scene.skin_layers.colour_map,
        partial(draw_layers, scene=scene, look=look, selected=selected),
        label if is_still else f"{label}, frame {frame.frame.number}",
        coloured=Layer.TEXTURE in look.layers or scene.unwrapped is not None,
        unit=None if scene.unwrapped else (unit, 1 / per_mm),
    )


def face_pose(scene: Scene) -> Similarity | None:
    """From the scan's millimetres to the head frame, or None while no face is known."""
    return head_pose(completed(scene.core)) if has_shape(scene.core) else None


def turned(yaw_degrees: float, pitch_degrees: float = 0) -> np.ndarray:
    """The rotation of a camera in the head frame. A positive yaw looks from the subject's right."""
    yaw, pitch = np.radians([yaw_degrees, pitch_degrees])
    return looking_from(np.array([-np.sin(yaw), np.tan(pitch), np.cos(yaw)]), UP)


def profile_rotation(scene: Scene, place: np.ndarray | None, front: View) -> np.ndarray:
    """The camera's rotation for a profile, from the side of the face that the place is on."""
    pose = face_pose(scene)
    if pose is None:
        return turned(90) @ front.rotation
    return turned(-90 if place is not None and pose(place)[0] > MIDLINE_MM else 90) @ pose.rotation


def following_head(view: View, scene: Scene, before: int) -> View:
    """The view, moved as the head has moved since the frame at position `before`."""
    sequence, position = scene.request.sequence, scene.request.position
    if before == position or before >= len(sequence.frames):
        return view
    move = sequence.motion.to_neutral[before].then(sequence.motion.to_neutral[position].inverse())
    return replace(view, rotation=view.rotation @ move.rotation.T, centre=move(view.centre))
