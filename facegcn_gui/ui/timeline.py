"""Scrub and play."""

import time

from PySide6.QtCore import QPointF, QRectF, Qt, QTimer
from PySide6.QtGui import QAction, QColor, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QHBoxLayout, QLabel, QToolButton, QWidget

from ..core.landmarks.marks import State
from .markers import SKY, VERMILION, draw_marker
from .session import Session

MARGIN = 10


class Track(QWidget):
    """One cell for each frame: filled once it is detected, and marked where it failed or was corrected."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.setMinimumHeight(40)
        self.setAccessibleName("Timeline")
        session.changed.connect(self.update)

    def x_of(self, position: float) -> float:
        return MARGIN + (position + 0.5) * (self.width() - 2 * MARGIN) / max(len(self._session.frames), 1)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._session.set(playing=False)
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        share = (event.position().x() - MARGIN) / (self.width() - 2 * MARGIN)
        self._session.seek(int(share * len(self._session.frames)))

    def paintEvent(self, _: QPaintEvent) -> None:
        middle = self.height() / 2
        with QPainter(self) as painter:
            painter.fillRect(QRectF(MARGIN, middle - 3, self.width() - 2 * MARGIN, 6), self.palette().mid())
            for position, frame in enumerate(self._session.frames):
                if frame.outcome:
                    cell = QRectF(
                        QPointF(self.x_of(position - 0.5), middle - 3), QPointF(self.x_of(position + 0.5), middle + 3)
                    )
                    painter.fillRect(cell, QColor(VERMILION if frame.outcome.failure else SKY))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            x = self.x_of(self._session.position)
            painter.setPen(QPen(self.palette().text(), 2))
            painter.drawLine(QPointF(x, 4), QPointF(x, self.height() - 4))
            for position, frame in enumerate(self._session.frames):
                if frame.corrections:
                    draw_marker(painter, State.CORRECTED, self.x_of(position), middle)


class Timeline(QWidget):
    def __init__(self, session: Session, play: QAction) -> None:
        super().__init__()
        self._session, self.track, self._counter = session, Track(session), QLabel()
        self._clock, self._origin = QTimer(self, interval=10, timerType=Qt.TimerType.PreciseTimer), (0.0, 0)
        button = QToolButton(focusPolicy=Qt.FocusPolicy.NoFocus)
        button.setDefaultAction(play)
        button.setMinimumWidth(56)
        self._counter.setMinimumWidth(self.fontMetrics().horizontalAdvance("Frame 0000 (000 of 000)"))
        layout = QHBoxLayout(self)
        layout.setContentsMargins(6, 2, 6, 2)
        layout.addWidget(button)
        layout.addWidget(self._counter)
        layout.addWidget(self.track, stretch=1)
        self._clock.timeout.connect(self._tick)
        session.changed.connect(self._refresh)

    def _refresh(self) -> None:
        session, frame = self._session, self._session.frame
        self._counter.setText(
            f"Frame {frame.frame.number} ({session.position + 1} of {len(session.frames)})" if frame else ""
        )
        if not session.playing:
            self._clock.stop()
        elif not self._clock.isActive():
            self._origin = time.monotonic(), session.position
            self._clock.start()

    def _tick(self) -> None:
        """The position follows the clock, so frames that can't be drawn in time are dropped."""
        session, (started, first) = self._session, self._origin
        if session.sequence:
            position = (first + int((time.monotonic() - started) * session.sequence.fps)) % len(session.frames)
            if position != session.position:
                session.seek(position)
