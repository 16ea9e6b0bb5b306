"""Up to three aligned faces with linked cameras. It is the view of both a failed match and a before-and-after."""

from functools import partial

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtGui import QAction, QHideEvent
from PySide6.QtWidgets import QWidget

from ..stage.view import View
from ..state.editor import Editor
from ..state.session import Session
from ..widgets import row_of
from .face_view import FaceView, Pane

FLICKER_MS = 450
FRONT = View(centre=np.array([0.0, -10.0, -25.0]), span_mm=200.0)


class FaceRow(QWidget):
    def __init__(self, session: Session, editor: Editor, actions: dict[str, QAction]) -> None:
        super().__init__()
        self.views = [FaceView(session, editor) for _ in range(3)]
        self._view, self._flicker = FRONT, QTimer(self, interval=FLICKER_MS)
        self.setLayout(row_of(*self.views))
        for view in self.views:
            view.viewport.view_changed.connect(partial(self._link, view))
            self._flicker.timeout.connect(view.flip)
        actions["escape"].triggered.connect(self.escape)

    def show_panes(self, panes: list[Pane]) -> None:
        for at, view in enumerate(self.views):
            view.setVisible(at < len(panes) or not panes)
            view.show_pane(panes[at] if at < len(panes) else None)
            view.follow(self._view)
        if any(pane.flickers for pane in panes):
            self._flicker.start()
        else:
            self._flicker.stop()

    def escape(self) -> None:
        for view in self.views:
            view.pointer.escape()

    def stop(self) -> None:
        self._flicker.stop()
        for view in self.views:
            view.stop()

    def hideEvent(self, _: QHideEvent) -> None:
        for view in self.views:
            view.session.selection.clear()

    def _link(self, moved: FaceView) -> None:
        self._view = moved.shared_view
        for view in self.views:
            if view is not moved:
                if moved.viewport.is_moving:
                    view.viewport.mark_moving()
                view.follow(self._view)
