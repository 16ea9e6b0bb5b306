"""One of the compared faces: its viewport, what is added to its picture, and a slider through its frames."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QSlider, QVBoxLayout, QWidget

from ...core.colour_scale import ColourMap, coloured_by_sign
from ...core.difference.faces import Face
from ...core.geometry.alignment import Similarity
from ...core.workflows.layers import Layer
from ..stage.canvas import Canvas
from ..stage.drawable import Drawable, drawable, drawable_mesh
from ..stage.overlay import Overlay
from ..stage.picture import Picture
from ..stage.pointer import Pointer
from ..stage.view import View
from ..stage.viewport import Viewport
from ..state.editor import Editor
from ..state.session import Session
from ..widgets import plain_label, plain_tip, styled
from .pane_session import PaneSession

STRIP_HEIGHT = 8


@dataclass(frozen=True)
class Pane:
    """What one view shows. It is made off the window's thread, and all of it is in the face's own axes."""

    face: Face
    pose: Similarity  # from there to the head frame that the compared faces share
    caption: str
    colour_map: ColourMap | None = None
    draw: Callable[[Canvas], None] = lambda _: None
    other: Drawable | None = None  # another face, which is laid over this one or flickers with it
    flickers: bool = False
    has_layers: bool = True

    def __post_init__(self) -> None:
        drawable(self.face.surface)

    def with_other(self, other: "Pane", *, flickers: bool) -> "Pane":
        mesh = other.face.mesh_in(other.pose.then(self.pose.inverse()))
        return replace(self, other=drawable_mesh(mesh), flickers=flickers)


class FaceView(QWidget):
    def __init__(self, session: Session, main_editor: Editor) -> None:
        super().__init__()
        self.session, self.viewport = PaneSession(session), Viewport(session.options)
        self.overlay, editor = Overlay(self.session, self.viewport, has_close_ups=False), Editor(self.session)
        self.pointer = Pointer(self.session, editor, self.overlay)
        self.pane: Pane | None = None
        self._shows_other = False
        self.caption, self.strip = styled(plain_label(), wordWrap=False), _Strip()
        self.slider = styled(QSlider(Qt.Orientation.Horizontal), pageStep=1, toolTip="Choose the frame")
        self.caption.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(2)
        for widget in (self.caption, self.viewport, self.strip, self.slider):
            layout.addWidget(widget, stretch=widget is self.viewport)
        self.overlay.amend = self._amended
        editor.reach = main_editor.reach
        main_editor.changed.connect(lambda: editor.choose_reach(main_editor.reach))

    @property
    def shared_view(self) -> View:
        """The camera in the head frame that the compared faces share."""
        return _moved(self.viewport.view, self.pane.pose) if self.pane else self.viewport.view

    def follow(self, shared_view: View) -> None:
        self.viewport.follow(_moved(shared_view, self.pane.pose.inverse()) if self.pane else shared_view)

    def show_pane(self, pane: Pane | None) -> None:
        self.pane, self._shows_other = pane, False
        styled(self.caption, text=pane.caption if pane else "", toolTip=plain_tip(pane.caption) if pane else "")
        frame = pane.face.frame if pane and pane.has_layers else None
        self.session.playback.hold(frame.frame if frame else None)
        self.overlay.refresh()

    def set_frames(self, count: int, position: int) -> None:
        self.slider.blockSignals(True)
        styled(self.slider, maximum=max(count - 1, 0), value=position, enabled=count > 1)
        self.slider.blockSignals(False)

    def flip(self) -> None:
        self._shows_other = not self._shows_other
        self.overlay.refresh()

    def stop(self) -> None:
        self.session.close()
        self.viewport.close()

    def _amended(self, picture: Picture) -> Picture:
        """Adds the pane's own marks to the scene's picture, or to the bare face until that scene is ready."""
        pane, scene = self.pane, self.session.display.scene
        if pane is None:
            return Picture()
        bare = Picture(caption=pane.caption, coloured=Layer.TEXTURE in self.session.options.layers)
        if pane.flickers and self._shows_other:
            return replace(bare, mesh=pane.other)
        if pane.flickers or not (
            scene and pane.face.frame and scene.request.annotations.frame == pane.face.frame.frame
        ):
            picture = replace(bare, mesh=drawable(pane.face.surface))

        def draw(canvas: Canvas) -> None:
            picture.draw(canvas)
            pane.draw(canvas)

        return replace(
            picture,
            colour_map=pane.colour_map or picture.colour_map,
            draw=draw,
            caption=pane.caption,
            ghost=None if pane.flickers else pane.other,
        )


def _moved(view: View, pose: Similarity) -> View:
    return replace(view, rotation=view.rotation @ pose.rotation.T, centre=pose(view.centre))


class _Strip(QWidget):
    """A strip above the slider, coloured by each frame's share of the margin."""

    def __init__(self) -> None:
        super().__init__()
        self.amounts = np.empty(0)
        self.setFixedHeight(STRIP_HEIGHT)

    def paintEvent(self, _: QPaintEvent) -> None:
        with QPainter(self) as painter:
            for at, colour in enumerate(coloured_by_sign(self.amounts) if len(self.amounts) else ()):
                width = self.width() / len(self.amounts)
                painter.fillRect(QRectF(at * width, 0, width - 1, STRIP_HEIGHT), QColor(*colour))
