"""The viewport with its overlay and mouse, kept in step with the session."""

from dataclasses import replace

import numpy as np

from ...core.geometry.alignment import looking_from
from ...core.landmarks.face_model import completed, has_shape, head_pose
from ...core.landmarks.schemes import Point
from ...core.project.records import Frame
from ...core.workflows.scene import Layer, Scene
from ..state.editor import Editor
from ..state.session import Session
from .drawable import drawable
from .overlay import Overlay
from .pointer import Pointer
from .view import View
from .viewport import Viewport

FACE_SPAN_MM = 250.0
KEY_TURN_PIXELS = 40  # as far as a drag of this length
POINT_SPAN_MM = 120.0
BEHIND_FACE = np.array([0.0, 0.0, -110.0])  # a point is seen well from the opposite side to this
PIVOT = np.array([0.0, 0.0, -25.0])  # in the head frame: behind the nose, so that the head turns in place


class Stage:
    def __init__(self, session: Session) -> None:
        self._session, self.viewport = session, Viewport()
        self.overlay = Overlay(session, self.viewport)
        self.editor = Editor(session)
        self.pointer = Pointer(session, self.editor, self.viewport, self.overlay)
        self._previous: Scene | None = None
        self._visit_target: tuple[Frame, int | None] | None = None  # where to turn, once that frame is on screen
        self._framed: tuple[int, float] | None = None  # the sequence and scale that the camera was set for
        self._awaits_face = False  # the camera is only a guess, and the user hasn't moved it
        self.viewport.view_changed.connect(lambda: setattr(self, "_awaits_face", False))
        session.display.scene_changed.connect(self._show)

    def face_front(self, yaw_degrees: float = 0, pitch_degrees: float = 0) -> None:
        """Frame the face, or the whole scan while no face is known."""
        scene = self._session.display.scene
        if scene is None or scene.surface is None:
            return
        yaw, pitch = np.radians([yaw_degrees, pitch_degrees])
        turn = looking_from(np.array([-np.sin(yaw), np.tan(pitch), np.cos(yaw)]), np.array([0, 1, 0]))
        if has_shape(scene.core):
            pose = head_pose(completed(scene.core))
            self.viewport.look(View(turn @ pose.rotation, pose.inverse()(PIVOT), FACE_SPAN_MM / pose.scale))
        else:
            mesh = drawable(scene.surface)
            self.viewport.look(View(turn, mesh.centre, 1.6 * mesh.radius or 1.0))
            self._awaits_face = True

    def turn(self, right: int, up: int) -> None:
        self.viewport.steer(self.viewport.view.orbited(KEY_TURN_PIXELS * np.array([right, -up])))

    def zoom(self, factor: float) -> None:
        view = self.viewport.view
        self.viewport.steer(view.zoomed(factor, np.array(view.size) / 2))

    def visit(self, frame: Frame, point: Point | None) -> None:
        """Go to a frame, select the point and turn the camera to it."""
        session, self._visit_target = self._session, (frame, point.ibug if point else None)
        if point and point.ibug is not None and point not in session.document.scheme.points:
            session.document.choose_scheme("ibug68")
        session.playback.show_frame(frame.id)
        session.selection.select(session.document.scheme.index_of.get(point.name) if point else None)

    def _show(self) -> None:
        scene, previous = self._session.display.scene, self._previous
        self._previous = scene
        coloured = scene is not None and (Layer.TEXTURE in scene.request.layers or scene.deformation_mm is not None)
        if self._session.playback.playing or self._session.playback.scrubbing:
            self.viewport.mark_moving()
        self.viewport.show_mesh(self._session.display.drawable, coloured)
        if scene is None:
            self._framed = None
            self.pointer.cancel_tool()
            return
        frame = scene.request.annotations.frame
        if previous and (before := previous.request.annotations.frame) != frame:
            self.overlay.clicks.clear()
            if before.path == frame.path:  # The scan has changed, and the face may be somewhere else.
                self._framed = None
        if scene.surface is None:
            return
        subject = frame.sequence_id, scene.mm_per_unit
        if subject != self._framed or (
            self._awaits_face and has_shape(scene.core) and not self._session.selection.point
        ):
            self._framed = subject
            self.face_front()
        elif previous and Layer.STILL_HEAD in scene.request.layers:
            self._follow_head(scene, previous.request.position)
        if self._visit_target and self._visit_target[0] == frame:
            self._turn_to(scene, self._visit_target[1])
            self._visit_target = None

    def _follow_head(self, scene: Scene, before: int) -> None:
        """Moves the camera with the head, so that the scan and its landmarks keep their own coordinates."""
        sequence, view = scene.request.sequence, self.viewport.view
        if before != scene.request.position and before < len(sequence.frames):
            move = sequence.motion.to_neutral[before].then(sequence.motion.to_neutral[scene.request.position].inverse())
            self.viewport.look(replace(view, rotation=view.rotation @ move.rotation.T, centre=move(view.centre)))

    def _turn_to(self, scene: Scene, index: int | None) -> None:
        if index is not None and has_shape(scene.core):
            whole = completed(scene.core)
            pose = head_pose(whole)
            turn = looking_from((pose(whole[index]) - BEHIND_FACE) * [1, 0.6, 1], np.array([0, 1, 0]))
            self.viewport.look(View(turn @ pose.rotation, whole[index], POINT_SPAN_MM / pose.scale))
