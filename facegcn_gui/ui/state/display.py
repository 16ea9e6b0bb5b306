"""The scene that is on screen. It follows the other parts of the state as fast as frames can be read."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QObject, Signal

from ...core.landmarks.points import Correction
from ...core.workflows.layers import Layer
from ...core.workflows.scene import Scene, SceneRequest
from ..stage.drawable import Drawable
from .background import WorkerErrors
from .document import Document
from .part import Batch
from .playback import Playback
from .scenes import Scenes
from .selection import Selection
from .view_options import ViewOptions


class Display(QObject):
    changed = Signal()  # once for each change to any part of the state, so most widgets follow only this
    scene_changed = Signal()
    scene_shown = Signal()  # after the widgets have taken up a new scene

    def __init__(
        self,
        batch: Batch,
        document: Document,
        playback: Playback,
        selection: Selection,
        options: ViewOptions,
        errors: WorkerErrors,
        *,
        can_unwrap: bool = False,
    ) -> None:
        super().__init__(batch)
        self._batch, self._document, self._playback = batch, document, playback
        self._selection, self._options = selection, options
        self._left_out = frozenset(() if can_unwrap else [Layer.UNWRAPPED])
        self.scene: Scene | None = None
        self.drawable: Drawable | None = None
        self.loader = Scenes(self, errors)
        self.loader.answered.connect(self._show)
        batch.ended.connect(self.refresh)
        playback.sequence_removed.connect(self._clear)

    @property
    def held_place(self) -> np.ndarray | None:
        """Where the user is holding or has put the selected point. It can be drawn before the next scene is ready."""
        frame, point, scene, dragged = self._playback.frame, self._selection.point, self.scene, self._selection.dragged
        if dragged is None and frame and point and scene and scene.request.annotations.frame == frame.frame:
            placed = frame.is_placed(point.key) and np.isfinite(frame.corrections[point.key].place[0])
            return frame.corrections[point.key].place * scene.mm_per_unit if placed else None
        return dragged

    def hold_still(self) -> None:
        """Stop on the frame that is on screen, which may lag behind the one asked for."""
        playback, shown = self._playback, self.scene.request.annotations.frame if self.scene else None
        position = next((at for at, one in enumerate(playback.frames) if one.frame == shown), playback.position)
        with self._batch:
            playback.playing, playback.position = False, position

    def refresh(self) -> None:
        """Ask for the scene again, if anything that it is made from has changed."""
        shown = self.scene
        if request := self._request():
            self.loader.request(request, in_motion=self._playback.in_motion)
        if self.scene is shown:  # Otherwise the scene was ready at once, and `_show` has announced the change.
            self.changed.emit()

    def _request(self) -> SceneRequest | None:
        playback, selection, options = self._playback, self._selection, self._options
        frame = playback.frame
        if frame is None or playback.annotated is None:
            return None
        if selection.dragged is not None and selection.point and self.scene:
            held = {selection.point.key: Correction(selection.dragged / self.scene.mm_per_unit)}
            frame = replace(frame, corrections=frame.corrections | held)
        return SceneRequest(
            playback.annotated,
            playback.position,
            frame,
            self._document.scheme,
            options.layers - self._left_out,
            options.patch_points,
            selection.index,
            options.measurements,
        )

    def _show(self, scene: Scene, mesh: Drawable | None) -> None:
        request, frames = scene.request, self._playback.frames
        is_current = request.position < len(frames) and frames[request.position].frame == request.annotations.frame
        if is_current and request.scheme is self._document.scheme:
            self.scene, self.drawable = scene, mesh
            self.scene_changed.emit()
            self.changed.emit()
            index = self._selection.index
            if index is not None and index >= len(scene.places) and not self.loader.busy:
                self._selection.clear()  # It was an augmented point, and those are no longer shown.
            self.scene_shown.emit()

    def _clear(self) -> None:
        self.scene = self.drawable = None
        self.loader.forget()
        self.scene_changed.emit()
