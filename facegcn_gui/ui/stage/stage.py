"""The scan's viewport, and the profile that can stand beside it, kept in step with the session."""

from dataclasses import replace

import numpy as np
from PySide6.QtWidgets import QHBoxLayout, QWidget

from ...core.geometry.alignment import looking_from
from ...core.landmarks.face_model import has_shape
from ...core.landmarks.schemes import Point
from ...core.project.records import Frame
from ...core.registration.unwrapping import FLAT_SIDE
from ...core.workflows.layers import Layer
from ...core.workflows.scene import Scene
from ..state.editor import Editor
from ..state.session import Session
from ..widgets import styled
from .overlay import Overlay
from .picture import Picture
from .pointer import Pointer
from .scene_picture import UP, face_pose, following_head, profile_rotation, turned
from .view import View
from .viewport import Viewport, visible_viewports

FACE_SPAN_MM = 250.0
KEY_TURN_PIXELS = 40  # as far as a drag of this length
POINT_SPAN_MM = 120.0
BEHIND_FACE = np.array([0.0, 0.0, -110.0])  # a point is seen well from the opposite side to this
PIVOT = np.array([0.0, 0.0, -25.0])  # in the head frame: behind the nose, so that the head turns in place


class Stage(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self.viewport = session, Viewport(session.options)
        self.profile: Viewport | None = None  # It is made when it is first wanted.
        self.overlay = Overlay(session, self.viewport)
        self.editor = Editor(session)
        self.pointer = Pointer(session, self.editor, self.overlay)
        self._previous: Scene | None = None
        self._visit_target: tuple[Frame, Point | None] | None = None  # where to turn, once that frame is on screen
        self._framed: tuple[int, float, bool] | None = (
            None  # the sequence, scale and flatness that the camera was set for
        )
        self._awaits_face = False  # the camera is only a guess, and the user hasn't moved it
        self._profiled: int | None = None  # the landmark that the profile was last turned to
        self._row = styled(QHBoxLayout(self), spacing=2)
        self._row.setContentsMargins(0, 0, 0, 0)
        self._row.addWidget(self.viewport, stretch=1)
        self.viewport.view_changed.connect(self._follow_camera)
        session.display.scene_changed.connect(self._show_scene)
        session.display.changed.connect(self._show_profile)

    def stop(self) -> None:
        for viewport in filter(None, (self.viewport, self.profile)):
            viewport.close()

    @property
    def _on_view(self) -> Overlay:
        """The first view that can be seen. On a comparison's tab it is one of its faces, which the others follow."""
        overlays = (one.overlay for one in visible_viewports(self.window()))
        return next((one for one in overlays if isinstance(one, Overlay)), self.overlay)

    def face_front(self, yaw_degrees: float = 0, pitch_degrees: float = 0) -> None:
        self._frame(self._on_view, turned(yaw_degrees, pitch_degrees))

    def turn(self, right: int, up: int) -> None:
        viewport = self._on_view.viewport
        viewport.steer(viewport.view.orbited(KEY_TURN_PIXELS * np.array([right, -up])))

    def zoom(self, factor: float) -> None:
        viewport = self._on_view.viewport
        viewport.steer(viewport.view.zoomed(factor, np.array(viewport.view.size) / 2))

    def visit(self, frame: Frame, point: Point | None, *, select: bool = True) -> None:
        """Go to a frame, select the point and turn the camera to it."""
        session, self._visit_target = self._session, (frame, point)
        if point and point.ibug is not None and point.key not in session.document.scheme.index_of_key:
            session.document.choose_scheme("ibug68")
        session.playback.show_frame(frame.id)
        session.selection.select(session.document.scheme.index_of_key.get(point.key) if point and select else None)

    def _frame(self, overlay: Overlay, turn: np.ndarray) -> None:
        """Frame the face, or the whole scan while no face is known."""
        scene, mesh = overlay.display.scene, overlay.display.drawable
        if scene is None or mesh is None:
            return
        if scene.unwrapped:
            overlay.viewport.look(View(span_mm=0.8 * FLAT_SIDE))
        elif pose := face_pose(scene):
            overlay.viewport.look(View(turn @ pose.rotation, pose.inverse()(PIVOT), FACE_SPAN_MM / pose.scale))
        else:
            overlay.viewport.look(View(turn, mesh.centre, 1.6 * mesh.radius or 1.0))
            self._awaits_face = overlay is self.overlay

    def _show_scene(self) -> None:
        scene, previous = self._session.display.scene, self._previous
        self._previous = scene
        if self._session.playback.in_motion:
            for viewport in filter(None, (self.viewport, self.profile)):
                viewport.mark_moving()
        if scene is None:
            self._framed = None
            self.pointer.cancel_tool()
            self.overlay.refresh()
            return
        frame = scene.request.annotations.frame
        if previous and (before := previous.request.annotations.frame) != frame:
            self.overlay.clicks.clear()
            if before.path == frame.path:  # The scan has changed, and the face may be somewhere else.
                self._framed = None
        if scene.surface is None:
            return
        subject = frame.sequence_id, scene.mm_per_unit, scene.unwrapped is not None
        if subject != self._framed or (
            self._awaits_face and has_shape(scene.core) and not self._session.selection.point
        ):
            self._framed = subject
            self._frame(self.overlay, turned(0))
        elif scene.unwrapped:
            self._visit_target = None
        elif (
            previous
            and Layer.STILL_HEAD in scene.request.layers
            and previous.request.position != scene.request.position
        ):
            self.viewport.look(following_head(self.viewport.view, scene, previous.request.position))
        if self._visit_target and self._visit_target[0] == frame:
            self._turn_to(scene, self._visit_target[1])
            self._visit_target = None

    def _show_profile(self) -> None:
        session, scene = self._session, self._session.display.scene
        is_wanted = session.options.profile and not (scene and scene.unwrapped)
        if is_wanted and self.profile is None:
            self.profile = Viewport(session.options)
            self.pointer.attach(overlay := Overlay(session, self.profile, has_close_ups=False))
            overlay.amend = Picture.without_legends
            overlay.refresh()
            self._row.addWidget(self.profile, stretch=1)
        if self.profile:
            appears = is_wanted and not self.profile.isVisibleTo(self)
            self.profile.setVisible(is_wanted)
            if appears or (session.selection.index != self._profiled and not self.pointer.is_in(self.profile)):
                self._aim_profile()
            self._profiled = session.selection.index

    def _follow_camera(self) -> None:
        self._awaits_face = False
        self._aim_profile()

    def _aim_profile(self) -> None:
        """The profile has the front view's scale and height, so that a point is level with itself in the two."""
        scene, front, index = self._session.display.scene, self.viewport.view, self._session.selection.index
        if self.profile is None or scene is None or not self._session.options.profile:
            return
        place = scene.places[index] if index in range(len(scene.places)) else None
        rotation, centre = profile_rotation(scene, place, front), front.centre
        if place is not None and abs(aside := (place - centre) @ rotation[0]) > front.span_mm / 3:
            centre = centre + aside * rotation[0]
        if self.viewport.is_moving:
            self.profile.mark_moving()
        self.profile.follow(replace(front, rotation=rotation, centre=centre))

    def _turn_to(self, scene: Scene, point: Point | None) -> None:
        index, pose = scene.request.scheme.index_of_key.get(point.key) if point else None, face_pose(scene)
        if index is not None and pose and not scene.unwrapped and np.isfinite(place := scene.places[index]).all():
            turn = looking_from((pose(place) - BEHIND_FACE) * [1, 0.6, 1], UP)
            self.viewport.look(View(turn @ pose.rotation, place, POINT_SPAN_MM / pose.scale))
