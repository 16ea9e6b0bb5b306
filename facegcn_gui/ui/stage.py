"""The viewport with its overlay and mouse, kept in step with the session."""

import numpy as np
from scipy.spatial.transform import Rotation

from ..core.landmarks.face_model import completed, has_shape, head_pose
from ..core.workflows.scene import Layer
from .drawable import drawable
from .overlay import Overlay
from .pointer import Pointer
from .session import Session
from .view import View
from .viewport import Viewport

FACE_SPAN_MM = 250.0
PIVOT = np.array([0.0, 0.0, -25.0])  # in the head frame: behind the nose, so that the head turns in place


class Stage:
    def __init__(self, session: Session) -> None:
        self._session, self.viewport = session, Viewport()
        self.overlay = Overlay(session, self.viewport)
        self.pointer = Pointer(session, self.viewport, self.overlay)
        self._framed: tuple[int, float] | None = None  # the sequence and scale that the camera was set for
        self._awaits_face = False  # the camera is only a guess, and the user hasn't moved it
        self.viewport.view_changed.connect(lambda: setattr(self, "_awaits_face", False))
        session.scene_changed.connect(self._show)

    def face_front(self, yaw_degrees: float = 0) -> None:
        """Frame the face, or the whole scan while no face is known."""
        scene = self._session.scene
        if scene is None or scene.surface is None:
            return
        turn = Rotation.from_euler("y", yaw_degrees, degrees=True).as_matrix()
        if has_shape(scene.core):
            pose = head_pose(completed(scene.core))
            self.viewport.look(View(turn @ pose.rotation, pose.inverse()(PIVOT), FACE_SPAN_MM / pose.scale))
        else:
            mesh = drawable(scene.surface)
            self.viewport.look(View(turn, mesh.centre, 1.6 * mesh.radius or 1.0))
            self._awaits_face = True

    def _show(self) -> None:
        scene = self._session.scene
        if scene is None or scene.surface is None:
            self.viewport.show_mesh(None, coloured=True)
            if scene is None:
                self._framed = None
                self.pointer.use(None)
            return
        self.viewport.show_mesh(drawable(scene.surface), Layer.TEXTURE in scene.request.layers)
        subject = scene.request.annotations.frame.sequence_id, scene.mm_per_unit
        if subject != self._framed or (self._awaits_face and has_shape(scene.core) and not self._session.point):
            self._framed = subject
            self.pointer.use(None)
            self.face_front()
