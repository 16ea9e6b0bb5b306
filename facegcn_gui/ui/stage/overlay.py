"""Shows the session's scene in a viewport, with the aids that figures leave out: prompts, close-ups and clicks."""

from collections.abc import Callable

import numpy as np
from PySide6.QtGui import QColor, QPainter, QPaintEvent

from ...core.landmarks.points import State
from ...core.workflows.layers import Layer
from ..state.session import Session
from .canvas import Canvas
from .captions import CENTRED, draw_heading
from .close_ups import draw_close_ups
from .layers import Selected, visible_landmarks
from .markers import draw_marker
from .picture import Picture
from .scene_picture import scene_picture
from .viewport import PictureOverlay, Viewport

PROMPT = QColor(24, 92, 140, 235)


class Overlay(PictureOverlay):
    def __init__(self, session: Session, viewport: Viewport, *, has_close_ups: bool = True) -> None:
        super().__init__(viewport)
        self._session, self.viewport, self._has_close_ups = session, viewport, has_close_ups
        self.clicks: list[np.ndarray] = []  # surface points that a tool has collected
        self.display, self.prompt = session.display, ""
        self.amend: Callable[[Picture], Picture] = lambda picture: picture  # for views that add to the scene's picture
        viewport.cover_with(self)
        session.display.changed.connect(self.refresh)

    def refresh(self) -> None:
        session, scene = self._session, self._session.display.scene
        picture = (
            scene_picture(scene, session.display.drawable, session.options.look, selected(session))
            if scene
            else Picture()
        )
        if session.options.blind:
            picture = Picture(picture.mesh, coloured=picture.coloured)
        self.viewport.show_picture(self.amend(picture))

    def visible_landmarks(self) -> dict[int, np.ndarray]:
        """The pixel of each landmark that can be seen, and so picked."""
        session, scene, depths = self._session, self._session.display.scene, self.viewport.depths
        if scene is None or scene.surface is None or session.options.blind:
            return {}
        own = selected(session)
        return visible_landmarks(depths, depths.view.project(own.places(scene)), scene, session.options.look, own)

    def paintEvent(self, _: QPaintEvent) -> None:
        scene = self._session.display.scene
        with QPainter(self) as painter:
            canvas = self.viewport.paint_picture(painter)
            if scene and scene.problem and not scene.surface:
                painter.setPen(QColor("white"))
                text = f"This frame can't be shown.\n{scene.problem}"
                painter.drawText(self.rect().adjusted(30, 0, -30, 0), CENTRED, text)
            elif not self._session.options.blind:
                self._draw_close_ups(canvas)
            for click in self.clicks:
                draw_marker(painter, State.CORRECTED, *canvas.project(click)[:2])
            if self.prompt:
                draw_heading(canvas, self.prompt, PROMPT)

    def _draw_close_ups(self, canvas: Canvas) -> None:
        scene, options, index = self._session.display.scene, self._session.options, self._session.selection.index
        wanted = self._has_close_ups and Layer.CLOSE_UP in options.layers and not self._session.playback.in_motion
        if wanted and scene and scene.surface and not scene.unwrapped and index in range(len(scene.places)):
            place = selected(self._session).places(scene)[index]
            if np.isfinite(place[0]):
                draw_close_ups(canvas, scene, place, with_profile=not options.profile)


def selected(session: Session) -> Selected:
    return Selected(session.selection.indices, session.display.held_place, session.selection.hidden)
