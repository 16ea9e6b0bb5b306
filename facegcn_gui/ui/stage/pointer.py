"""What the mouse does in the viewport."""

import sys
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QMouseEvent, QWheelEvent

from ...core.geometry.render import cast_ray
from ...core.project.records import DETECTED
from ...core.workflows.layers import SHOW_MOTION
from ...core.workflows.scene import Scene
from ..state.background import TaskKind, Tasks
from ..state.editor import Editor
from ..state.session import Session
from ..widgets import plain_tip
from .overlay import Overlay
from .viewport import Viewport

CLICK_PIXELS = 4  # a hand moves a little while clicking
PICK_PIXELS = 8


@dataclass(frozen=True)
class Tool:
    """Asks for clicks on the surface, one for each prompt, and hands them over in millimetres."""

    prompts: tuple[str, ...]
    finish: Callable[[np.ndarray], None]
    cancelled: Callable[[], None] = lambda: None


@dataclass
class _Press:
    start: np.ndarray
    last: np.ndarray
    pans: bool
    landmark: int | None
    grip: np.ndarray  # from the pointer to the landmark, so that it doesn't jump when picked up
    moved: bool = False


class Pointer(QObject):
    changed = Signal()  # the tool, or the clicks that it has collected

    def __init__(self, session: Session, editor: Editor, overlay: Overlay) -> None:
        super().__init__(overlay)
        self._session, self._editor = session, editor
        self._main = self._overlay = overlay  # `_overlay` is the one that the mouse was last in.
        self._press: _Press | None = None
        self.tool: Tool | None = None
        self.attach(overlay)
        self.changed.connect(self._show_prompt)
        session.display.changed.connect(self._show_prompt)

    @property
    def _viewport(self) -> Viewport:
        return self._overlay.viewport

    @property
    def _is_flat(self) -> bool:
        return bool(self._session.display.scene and self._session.display.scene.unwrapped)

    @property
    def prompt(self) -> str:
        """What the user is being asked to do, if anything."""
        session, scene = self._session, self._session.display.scene
        if scene and scene.unwrapped:
            return "Scrub: the texture should stay put. U goes back to the face, where points can be placed."
        if self.tool:
            return f"{self.tool.prompts[len(self._main.clicks)]} Esc cancels."
        if session.selection.dragged is not None:
            return "Release to put the point here. Esc cancels."
        if session.selection.point and self._editor.correction and self._editor.correction.locked:
            return f"'{session.selection.point.title}' is locked on this frame. L unlocks it."
        if len(session.selection.indices) > 1:
            return f"{len(session.selection.indices)} landmarks are selected: measure between them, or Esc to deselect."
        if session.selection.point and self._editor.can_move:
            return f"Click the surface to put '{session.selection.point.title}' there, or drag it. Esc deselects."
        return _notice(scene, session.tasks) if scene and scene.surface else ""

    @property
    def hint(self) -> str:
        """What a click will do now."""
        if not self._main.isVisibleTo(self._main.window()):
            return ""
        return self.prompt or "Click a landmark to select it. Drag to orbit, right-drag to pan, scroll to zoom."

    def attach(self, overlay: Overlay) -> None:
        """Take the mouse in this overlay too."""
        overlay.clicks = self._main.clicks
        overlay.setMouseTracking(True)
        overlay.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        overlay.installEventFilter(self)
        self.changed.connect(overlay.update)

    def is_in(self, viewport: Viewport) -> bool:
        """Whether a mouse button is being held in that viewport."""
        return self._press is not None and self._viewport is viewport

    def use(self, tool: Tool | None) -> None:
        self.tool = tool
        self._main.clicks.clear()
        self.changed.emit()

    def escape(self) -> None:
        """Cancel the drag if there is one, otherwise the tool, and otherwise the selection."""
        if self._press:
            self._press = None
            self._session.selection.dragged = None
        elif self.tool:
            self.cancel_tool()
        else:
            self._session.selection.select(None)

    def cancel_tool(self) -> None:
        if tool := self.tool:
            self.use(None)
            tool.cancelled()

    def nudge(self, right_mm: float, up_mm: float) -> None:
        """Move the selected point a little way across the screen."""
        session, view = self._session, self._main.viewport.view
        scene = session.display.scene
        assert scene and session.selection.index is not None
        start = (
            scene.places[session.selection.index] if session.display.held_place is None else session.display.held_place
        )
        if scene.surface and not scene.unwrapped and np.isfinite(start[0]):
            target = start + right_mm * view.rotation[0] + up_mm * view.rotation[1]
            self._editor.place(scene.surface.closest(target[None])[0][0], advance=False)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QMouseEvent | QWheelEvent) and isinstance(watched, Overlay):
            self._overlay = watched
        try:
            return self._handle(event)
        except Exception:  # one that escapes from an event filter corrupts PySide's reference counts
            sys.excepthook(*sys.exc_info())
            return True

    def _show_prompt(self) -> None:
        self._main.prompt = self.prompt

    def _handle(self, event: QEvent) -> bool:
        if isinstance(event, QWheelEvent):
            self._viewport.scroll_zoom(event)
        elif isinstance(event, QMouseEvent):
            pixel = np.array(event.position().toTuple())
            if event.type() == QEvent.Type.MouseMove:
                self._move(pixel)
            elif event.type() == QEvent.Type.MouseButtonRelease:
                self._release()
            else:
                shifted = bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
                adds = bool(event.modifiers() & Qt.KeyboardModifier.ControlModifier)
                self._push(pixel, event.button() != Qt.MouseButton.LeftButton or shifted, adds)
        else:
            return False
        event.accept()
        return True

    def _push(self, pixel: np.ndarray, pans: bool, adds: bool) -> None:
        if self._press:  # a second button gives the drag up
            self.escape()
            return
        landmark = None if pans or self.tool else self._landmark_at(pixel)
        grip = np.zeros(2) if landmark is None else self._overlay.visible_landmarks()[landmark] - pixel
        self._press = _Press(pixel, pixel, pans or adds, landmark, grip)
        if landmark is not None:
            self._session.display.hold_still()
            self._session.selection.select(landmark, add=adds)

    def _move(self, pixel: np.ndarray) -> None:
        press, view = self._press, self._viewport.view
        if press is None:
            scene, over = self._session.display.scene, None if self.tool else self._landmark_at(pixel)
            name = scene.landmarks.names[over].replace("_", " ") if scene and over is not None else ""
            self._overlay.setToolTip(name and plain_tip(name))
            idle = (
                Qt.CursorShape.CrossCursor if self.tool or self._session.selection.point else Qt.CursorShape.ArrowCursor
            )
            self._overlay.setCursor(idle if over is None else Qt.CursorShape.PointingHandCursor)
            return
        press.moved |= bool(np.linalg.norm(pixel - press.start) > CLICK_PIXELS)
        if not press.moved:
            return
        if press.landmark is None or press.pans or self._is_flat or not self._editor.can_move:
            pans = press.pans or self._is_flat
            self._viewport.steer(view.panned(pixel - press.last) if pans else view.orbited(pixel - press.last))
        elif (place := self.surface_at(pixel + press.grip)) is not None:
            self._session.selection.dragged = place
        press.last = pixel

    def _release(self) -> None:
        press, self._press = self._press, None
        if self._session.selection.dragged is not None:
            self._editor.place(self._session.selection.dragged)
        elif press and not (press.moved or press.pans or press.landmark is not None):
            self._click(self.surface_at(press.start))

    def _click(self, place: np.ndarray | None) -> None:
        tool, clicks = self.tool, self._overlay.clicks
        if place is None:
            self._session.selection.select(self._session.selection.index if tool else None)
        elif tool is None:
            if len(self._session.selection.indices) == 1:
                self._editor.place(place)
        elif len(clicks) + 1 < len(tool.prompts):
            clicks.append(place)
            self.changed.emit()
        else:
            places = np.array([*clicks, place])
            self.use(None)
            tool.finish(places)

    def _landmark_at(self, pixel: np.ndarray) -> int | None:
        distances = {index: np.linalg.norm(at - pixel) for index, at in self._overlay.visible_landmarks().items()}
        nearest = min(distances, key=lambda index: float(distances[index]), default=None)
        return nearest if nearest is not None and distances[nearest] <= PICK_PIXELS else None

    def surface_at(self, pixel: np.ndarray) -> np.ndarray | None:
        scene, view = self._session.display.scene, self._viewport.view
        if scene is None or scene.surface is None or scene.unwrapped:
            return None
        return cast_ray(scene.surface.mesh, view.unproject(pixel), view.rotation)


def _notice(scene: Scene, tasks: Tasks) -> str:
    """Why something that the user expects to see isn't there."""
    request, frame = scene.request, scene.request.annotations
    if frame.is_empty and frame.failure:
        return "No face was found on this scan. Choose Landmarks > Start from three clicks."
    if frame.is_empty:
        return "Looking for the face…" if tasks.has(TaskKind.DETECTION) and frame.landmark_set == DETECTED else ""
    if request.wants_skin and not request.is_tracked:
        return "Tracking the skin…" if frame.skin_source else "The skin can't be followed without the face's landmarks."
    if request.layers & SHOW_MOTION and len(request.sequence.frames) == 1:
        return "A single scan has no motion to show."
    return ""
