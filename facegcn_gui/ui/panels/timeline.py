"""The timeline: a play button, a track that shows each frame's state, and the plot of measurements."""

from itertools import pairwise

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QAction, QColor, QPainter, QPen
from PySide6.QtWidgets import QHBoxLayout, QLabel, QToolButton, QVBoxLayout, QWidget

from ...core.landmarks.points import State
from ...core.project.annotations import SequenceAnnotations
from ..stage.markers import SKY, VERMILION, draw_marker
from ..state.background import Latest
from ..state.review_queue import ReviewQueue
from ..state.session import Session
from ..widgets import styled
from .frame_axis import FrameAxis
from .plot import Plot

HEIGHT, MIN_CONTROLS_WIDTH = 60, 240
CURVE_TOP, CURVE_BOTTOM, BAR_TOP, FLAG_TOP = 6, 38, 42, 51
MIN_PEAK_MM = 2.0  # so that a still face's jitter isn't drawn as an expression
LEGEND = (
    "Curve: strength of expression. Blue: detected. Red bar: failed. Red mark beneath: flagged for review. "
    "Square: corrected. Shift-drag to loop a range."
)


class Track(FrameAxis):
    def __init__(self, session: Session, queue: ReviewQueue) -> None:
        super().__init__(session)
        self.setToolTip(f"<qt>{LEGEND}</qt>")
        self.setAccessibleName("Timeline")
        self._queue = queue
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

    def _take_curve(self, annotated: SequenceAnnotations) -> None:
        self._with_curve = annotated
        self.update()

    def _backdrop_state(self) -> object:
        playback = self._session.playback
        flags = self._queue.flags(playback.sequence.id) if playback.sequence else []
        return playback.annotated, self._with_curve, playback.loop, [one.frames for one in flags]

    def _draw_backdrop(self, painter: QPainter) -> None:
        playback = self._session.playback
        if playback.loop:
            painter.fillRect(self._cells(*playback.loop, 0, HEIGHT), QColor(86, 180, 233, 60))
        self._bars(painter)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if len(playback.frames) > 1:
            self._curve(painter)
        for position, frame in enumerate(playback.frames):
            if frame.is_keyframe:
                draw_marker(painter, State.CORRECTED, self.x_of(position), BAR_TOP + 3)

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
            is_crossed = any(x < self.x_of(other) < x + width + 8 for other in (motion.neutral, motion.apex))
            goes_left = x + width + 4 >= self.width() or (is_crossed and x > width + 4)
            painter.drawText(QPointF(x - width - 4 if goes_left else x + 4, baseline), name)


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
        self.plot, controls = Plot(session), QWidget()
        counter_width = self.fontMetrics().horizontalAdvance("Frame 0000, at 000.00 s")
        self.plot.inset = max(MIN_CONTROLS_WIDTH, counter_width + 70)
        controls.setFixedWidth(self.plot.inset)
        beside = QHBoxLayout(controls)
        beside.setContentsMargins(0, 0, 0, 0)
        beside.addWidget(button)
        beside.addWidget(self._counter, stretch=1)
        top = styled(QHBoxLayout(), spacing=0)
        top.addWidget(controls)
        top.addWidget(self.track, stretch=1)
        layout = styled(QVBoxLayout(self), spacing=0)
        layout.setContentsMargins(6, 2, 6, 2)
        layout.addLayout(top)
        layout.addWidget(self.plot)
        session.display.changed.connect(self._refresh)

    def _refresh(self) -> None:
        playback = self._session.playback
        self.setVisible(len(playback.frames) > 1)
        if playback.frame and playback.sequence:
            number, first = playback.frame.frame.number, playback.frames[0].frame.number
            self._counter.setText(f"Frame {number}, at {(number - first) / playback.sequence.fps:.2f} s")
