"""What the timeline's track and the plot share: frames along the width, a cursor, and scrubbing with the mouse."""

from PySide6.QtCore import QEvent, QLineF, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPen, QPixmap
from PySide6.QtWidgets import QWidget

from ..state.session import Session

MARGIN = 10


class FrameAxis(QWidget):
    """A subclass draws the backdrop. That is kept as a picture, because only the cursor moves during playback."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.inset = 0  # the width to the left of the axis
        self._loop_anchor: int | None = None
        self._backdrop: tuple[object, QPixmap] = None, QPixmap()
        session.display.changed.connect(self.update)

    def x_of(self, position: float) -> float:
        return self.inset + MARGIN + (position + 0.5) * self._length() / max(len(self._session.playback.frames), 1)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._session.playback.playing = False
        self._loop_anchor = None
        self.mouseMoveEvent(event)
        if event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self._loop_anchor = self._session.playback.position

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        session, share = self._session, (event.position().x() - self.inset - MARGIN) / self._length()
        playback, anchor = session.playback, self._loop_anchor
        with session.batch:
            playback.scrubbing = event.type() == QEvent.Type.MouseMove
            playback.seek(int(share * len(playback.frames)))
            if anchor is not None:
                playback.loop = min(anchor, playback.position), max(anchor, playback.position)

    def mouseReleaseEvent(self, _: QMouseEvent) -> None:
        self._session.playback.scrubbing = False

    def paintEvent(self, _: QPaintEvent) -> None:
        state = self._backdrop_state(), self.size(), self.devicePixelRatio(), self.palette().cacheKey()
        if state != self._backdrop[0]:
            picture = QPixmap(self.size() * self.devicePixelRatio())
            picture.setDevicePixelRatio(self.devicePixelRatio())
            picture.fill(self.palette().window().color())
            with QPainter(picture) as painter:
                painter.setFont(self.font())
                self._draw_backdrop(painter)
            self._backdrop = state, picture
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._backdrop[1])
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(self.palette().text(), 2))
            painter.drawLine(QLineF(x := self.x_of(self._session.playback.position), 0, x, self.height()))

    def _length(self) -> int:
        return max(self.width() - self.inset - 2 * MARGIN, 1)

    def _backdrop_state(self) -> object:
        """The backdrop is drawn again when this changes."""
        raise NotImplementedError

    def _draw_backdrop(self, painter: QPainter) -> None:
        raise NotImplementedError
