"""The timeline: a play button, and a track that shows each frame's state and can be scrubbed."""

from itertools import pairwise

import numpy as np
from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, Qt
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
        self._with_curve: SequenceAnnotations | None = None  # the latest whose motion is known
        self.worker = Latest(_with_motion, self, session.errors)
        self.setFixedHeight(HEIGHT)
        self.worker.answered.connect(self._take_curve)
        session.display.changed.connect(self._follow)
        queue.changed.connect(self.update)

    def _follow(self) -> None:
        if (annotated := self._session.playback.annotated) and annotated is not self._asked:
            self._asked = annotated
            self.worker.request(annotated)
        self.update()

    def _take_curve(self, annotated: SequenceAnnotations) -> None:
        self._with_curve = annotated
        self.update()

    def x_of(self, position: float) -> float:
        return MARGIN + (position + 0.5) * (self.width() - 2 * MARGIN) / max(len(self._session.playback.frames), 1)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._session.playback.playing = False
        self._loop_anchor = None
        self.mouseMoveEvent(event)
        if event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self._loop_anchor = self._session.playback.position

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        session, share = self._session, (event.position().x() - MARGIN) / (self.width() - 2 * MARGIN)
        playback, anchor = session.playback, self._loop_anchor
        with session.batch:
            playback.scrubbing = event.type() == QEvent.Type.MouseMove
            playback.seek(int(share * len(playback.frames)))
            if anchor is not None:
                playback.loop = min(anchor, playback.position), max(anchor, playback.position)

    def mouseReleaseEvent(self, _: QMouseEvent) -> None:
        self._session.playback.scrubbing = False

    def paintEvent(self, _: QPaintEvent) -> None:
        session = self._session
        flags = self._queue.flags(session.playback.sequence.id) if session.playback.sequence else []
        state = (
            session.playback.annotated,
            self._with_curve,
            session.playback.loop,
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
            painter.drawLine(QLineF(x := self.x_of(session.playback.position), 2, x, HEIGHT - 2))

    def _draw_backdrop(self) -> QPixmap:
        """Draws everything but the cursor. The picture is kept, because only the cursor moves during playback."""
        session, picture = self._session, QPixmap(self.size() * self.devicePixelRatio())
        picture.setDevicePixelRatio(self.devicePixelRatio())
        picture.fill(self.palette().window().color())
        with QPainter(picture) as painter:
            if session.playback.loop:
                painter.fillRect(self._cells(*session.playback.loop, 0, HEIGHT), QColor(86, 180, 233, 60))
            self._bars(painter)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if len(session.playback.frames) > 1:
                self._curve(painter)
            for position, frame in enumerate(session.playback.frames):
                if frame.is_keyframe:
                    draw_marker(painter, State.CORRECTED, self.x_of(position), BAR_TOP + 3)
        return picture

    def _cells(self, first: int, last: int, top: float, height: float) -> QRectF:
        return QRectF(QPointF(self.x_of(first - 0.5), top), QPointF(self.x_of(last + 0.5), top + height))

    def _bars(self, painter: QPainter) -> None:
        session = self._session
        flags = self._queue.flags(session.playback.sequence.id) if session.playback.sequence else []
        flagged = {frame.id for entry in flags for frame in entry.frames}
        painter.fillRect(self._cells(0, len(session.playback.frames) - 1, BAR_TOP, 6), self.palette().mid())
        for position, one in enumerate(session.playback.frames):
            if one.stored or one.failure:
                painter.fillRect(self._cells(position, position, BAR_TOP, 6), QColor(VERMILION if one.failure else SKY))
            if one.frame.id in flagged:
                painter.fillRect(self._cells(position, position, FLAG_TOP, 3), QColor(VERMILION))

    def _curve(self, painter: QPainter) -> None:
        annotated, shown = self._with_curve, self._session.playback.sequence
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
    annotated.motion  # noqa: B018  The value is cached, so the window's thread needn't work it out.
    return annotated


class Timeline(QWidget):
    def __init__(self, session: Session, queue: ReviewQueue, play: QAction) -> None:
        super().__init__()
        self._session, self.track, self._counter = session, Track(session, queue), QLabel()
        button = styled(QToolButton(), focusPolicy=Qt.FocusPolicy.NoFocus)
        button.setDefaultAction(play)
        button.setMinimumWidth(56)
        self._counter.setMinimumWidth(self.fontMetrics().horizontalAdvance("Frame 0000 (000 of 000)"))
        layout = QHBoxLayout(self)
        layout.setContentsMargins(6, 2, 6, 2)
        layout.addWidget(button)
        layout.addWidget(self._counter)
        layout.addWidget(self.track, stretch=1)
        session.display.changed.connect(self._refresh)

    def _refresh(self) -> None:
        session, frame = self._session, self._session.playback.frame
        self.setVisible(len(session.playback.frames) > 1)
        self._counter.setText(
            f"Frame {frame.frame.number} ({session.playback.position + 1} of {len(session.playback.frames)})"
            if frame
            else ""
        )
