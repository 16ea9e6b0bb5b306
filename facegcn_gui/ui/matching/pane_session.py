"""The state behind one pane of a comparison, so that it draws every layer and takes corrections as a scan does."""

from PySide6.QtCore import QObject

from ...core.project.records import Frame
from ..state.display import Display
from ..state.document import Document
from ..state.part import Batch
from ..state.playback import Playback
from ..state.selection import Selection
from ..state.session import Session


class PanePlayback(Playback):
    """It stays on the frame that it is given, wherever the window goes, and may have none."""

    def __init__(self, batch: Batch, document: Document) -> None:
        super().__init__(batch, document)
        document.opened.disconnect(self.show)
        document.frame_wanted.disconnect(self.show_frame)

    def hold(self, frame: Frame | None) -> None:
        frames = [one.frame for one in self.frames]
        if frame is None:
            self.sequence = self.annotated = None
            self.sequence_removed.emit()
        elif frame not in frames:
            self.show_frame(frame.id)
        elif frames.index(frame) != self.position:
            self.seek(frames.index(frame))

    def _reload(self) -> None:
        if self.sequence:
            super()._reload()


class PaneSession(Session):
    """It shares the window's project and options, and has a frame, a selection and a scene of its own."""

    playback: PanePlayback

    def __init__(self, window: Session) -> None:
        QObject.__init__(self, window)
        self.batch, self.tasks, self.errors = window.batch, window.tasks, window.errors
        self.document, self.options = window.document, window.options
        self.playback = PanePlayback(self.batch, self.document)
        self.selection = Selection(self.batch, self.document, self.playback)
        self.display = Display(self.batch, self.document, self.playback, self.selection, self.options, self.errors)

    def close(self) -> None:
        self.display.loader.close()
