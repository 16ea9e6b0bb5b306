"""Scrub and play."""

from itertools import pairwise
from time import monotonic

import numpy as np
from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, Qt, QTimer
from PySide6.QtGui import QAction, QColor, QMouseEvent, QPainter, QPaintEvent, QPen, QPixmap
from PySide6.QtWidgets import QHBoxLayout, QLabel, QToolButton, QWidget

from ...core.landmarks.points import State
from ...core.project.annotations import SequenceAnnotations
from ..stage.markers import SKY, VERMILION, draw_marker
from ..state.background import Latest
from ..state.review_queue import ReviewQueue
from ..state.session import Session
from ..widgets import styled

MARGIN, HEIGHT = 10, 60
CURVE_TOP, CURVE_BOTTOM, BAR_TOP, FLAG_TOP = 6, 38, 42, 51
MIN_PEAK_MM = 2.0  # so that a still face's jitter isn't drawn as an expression
LEGEND = (
    "Curve: strength of expression. Blue: detected. Red bar: failed. Red mark beneath: flagged for review. "
    "Square: corrected. Shift-drag to loop a range."
)


class Track(QWidget):
    def __init__(self, session: Session, queue: ReviewQueue) -> None:
        super().__init__(toolTip=f"<qt>{LEGEND}</qt>", accessibleName="Timeline")
        self._session, self._queue = session, queue
        self._loop_anchor: int | None = None
        self._backdrop: tuple[object, QPixmap] = None, QPixmap()
        self._asked: SequenceAnnotations | None = None
        self._curved: SequenceAnnotations | None = None  # the latest whose motion is known
        self.worker = Latest(_with_motion, self)
        self.setFixedHeight(HEIGHT)
        self.worker.answered.connect(self._take_curve)
        session.changed.connect(self._follow)
        queue.changed.connect(self.update)

    def _follow(self) -> None:
        if (annotated := self._session.annotated) and annotated is not self._asked:
            self._asked = annotated
            self.worker.request(annotated)
        self.update()

    def _take_curve(self, annotated: SequenceAnnotations) -> None:
        self._curved = annotated
        self.update()

    def x_of(self, position: float) -> float:
        return MARGIN + (position + 0.5) * (self.width() - 2 * MARGIN) / max(len(self._session.frames), 1)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._session.set(playing=False)
        self._loop_anchor = None
        self.mouseMoveEvent(event)
        if event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self._loop_anchor = self._session.position

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        session, share = self._session, (event.position().x() - MARGIN) / (self.width() - 2 * MARGIN)
        session.scrubbing = event.type() == QEvent.Type.MouseMove
        session.seek(int(share * len(session.frames)))
        if self._loop_anchor is not None:
            session.set(loop=tuple(sorted((self._loop_anchor, session.position))))

    def mouseReleaseEvent(self, _: QMouseEvent) -> None:
        self._session.set(scrubbing=False)

    def paintEvent(self, _: QPaintEvent) -> None:
        session = self._session
        flags = self._queue.flags(session.sequence.id) if session.sequence else []
        state = (
            session.annotated,
            self._curved,
            session.loop,
            self.size(),
            self.devicePixelRatio(),
            self.palette().cacheKey(),
            [one.frames for one in flags],
        )
        if state != self._backdrop[0]:
            self._backdrop = state, self._draw_backdrop()
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._backdrop[1])
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(self.palette().text(), 2))
            painter.drawLine(QLineF(x := self.x_of(session.position), 2, x, HEIGHT - 2))

    def _draw_backdrop(self) -> QPixmap:
        """All but the cursor, which is all that moves during playback."""
        session, picture = self._session, QPixmap(self.size() * self.devicePixelRatio())
        picture.setDevicePixelRatio(self.devicePixelRatio())
        picture.fill(self.palette().window().color())
        with QPainter(picture) as painter:
            if session.loop:
                painter.fillRect(self._cells(*session.loop, 0, HEIGHT), QColor(86, 180, 233, 60))
            self._bars(painter)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if len(session.frames) > 1:
                self._curve(painter)
            for position, frame in enumerate(session.frames):
                if frame.is_keyframe:
                    draw_marker(painter, State.CORRECTED, self.x_of(position), BAR_TOP + 3)
        return picture

    def _cells(self, first: int, last: int, top: float, height: float) -> QRectF:
        return QRectF(QPointF(self.x_of(first - 0.5), top), QPointF(self.x_of(last + 0.5), top + height))

    def _bars(self, painter: QPainter) -> None:
        session = self._session
        flags = self._queue.flags(session.sequence.id) if session.sequence else []
        flagged = {frame.id for entry in flags for frame in entry.frames}
        painter.fillRect(self._cells(0, len(session.frames) - 1, BAR_TOP, 6), self.palette().mid())
        for position, one in enumerate(session.frames):
            if one.outcome:
                painter.fillRect(
                    self._cells(position, position, BAR_TOP, 6), QColor(VERMILION if one.outcome.failure else SKY)
                )
            if one.frame.id in flagged:
                painter.fillRect(self._cells(position, position, FLAG_TOP, 3), QColor(VERMILION))

    def _curve(self, painter: QPainter) -> None:
        annotated, shown = self._curved, self._session.sequence
        if not (annotated and annotated.findings and shown and annotated.sequence.id == shown.id):
            return
        motion = annotated.motion
        shares = motion.intensity_mm / max(np.nanmax(motion.intensity_mm), MIN_PEAK_MM)
        points = [(self.x_of(place), y) for place, y in enumerate(CURVE_BOTTOM - shares * (CURVE_BOTTOM - CURVE_TOP))]
        painter.setPen(QPen(self.palette().highlight(), 1.5))
        painter.drawLines([QLineF(*a, *b) for a, b in pairwise(points) if np.isfinite(a[1] + b[1])])
        painter.setPen(QPen(self.palette().text(), 1))
        for name, position, baseline in (
            ("neutral", motion.neutral, CURVE_TOP + 12),
            ("apex", motion.apex, CURVE_BOTTOM - 3),
        ):
            x, width = self.x_of(position), self.fontMetrics().horizontalAdvance(name)
            painter.drawLine(QPointF(x, CURVE_TOP), QPointF(x, CURVE_BOTTOM))
            painter.drawText(QPointF(x + 4 if x + width + 4 < self.width() else x - width - 4, baseline), name)


def _with_motion(annotated: SequenceAnnotations) -> SequenceAnnotations:
    annotated.motion  # noqa: B018  it is kept, so the window's thread needn't work it out
    return annotated


class Timeline(QWidget):
    def __init__(self, session: Session, queue: ReviewQueue, play: QAction) -> None:
        super().__init__()
        self._session, self.track, self._counter = session, Track(session, queue), QLabel()
        self._clock, self._origin = QTimer(self, interval=10, timerType=Qt.TimerType.PreciseTimer), (0.0, 0)
        button = styled(QToolButton(), focusPolicy=Qt.FocusPolicy.NoFocus)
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
        self.setVisible(len(session.frames) > 1)
        self._counter.setText(
            f"Frame {frame.frame.number} ({session.position + 1} of {len(session.frames)})" if frame else ""
        )
        if not session.playing:
            self._clock.stop()
        elif not self._clock.isActive():
            self._origin = monotonic(), session.position
            self._clock.start()

    def _tick(self) -> None:
        """The position follows the clock, so frames that can't be drawn in time are dropped."""
        session, (started, start) = self._session, self._origin
        if session.sequence:
            first, last = session.loop or (0, len(session.frames) - 1)
            position = first + (start - first + int((monotonic() - started) * session.sequence.fps)) % (
                last - first + 1
            )
            if position != session.position:
                session.seek(position)
