"""The shown measurements over time, under the timeline and on its axis. Each quantity has its own lane."""

from itertools import pairwise

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from ...core.measuring.definitions import WORDS
from ...core.measuring.figure import COLOURS
from ...core.measuring.study import Result
from ...core.workflows.measuring import DEGREES, RATIO, Kind
from ..stage.markers import VERMILION
from ..state.session import Session
from .frame_axis import MARGIN, FrameAxis

ONE_LANE_HEIGHT, LANE_HEIGHT, PADDING = 100, 62, 8
TICKS_WIDTH, SWATCH_WIDTH, CROSS = 58, 14, 3
MIN_SPANS = {"mm": 2.0, DEGREES: 4.0, RATIO: 1.0}  # so that jitter isn't stretched into a movement
UNIT_SIGNS = {"mm": " mm", DEGREES: "\N{DEGREE SIGN}", RATIO: ""}
TIP = "<qt>Click or drag to go to a frame. A red cross marks a value that is flagged for review.</qt>"
Align = Qt.AlignmentFlag


class Plot(FrameAxis):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.setToolTip(TIP)
        self.setAccessibleName("Plot of the measurements")
        self.hide()
        session.measurements.changed.connect(self._refresh)

    def _refresh(self) -> None:
        lanes = len(self._axes())
        self.setFixedHeight(max(ONE_LANE_HEIGHT, LANE_HEIGHT * lanes))
        self.setVisible(bool(lanes) and not self._session.measurements.is_table_open)
        self.update()

    def _axes(self) -> list[str]:
        sequence = self._session.playback.sequence
        return list(dict.fromkeys(one.axis(sequence) for one in self._session.measurements.shown if sequence))

    def _backdrop_state(self) -> object:
        return self._session.measurements.shown, self._session.measurements.shown_results

    def _draw_backdrop(self, painter: QPainter) -> None:
        measurements, axes = self._session.measurements, self._axes()
        font = painter.font()
        font.setPointSizeF(0.88 * font.pointSizeF())
        painter.setFont(font)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        colours = {one.name: QColor(COLOURS[at % len(COLOURS)]) for at, one in enumerate(measurements.shown)}
        for at, axis in enumerate(axes):
            height, left = self.height() / len(axes), self.inset + MARGIN
            lane = QRectF(left, at * height + 2, self.width() - left - MARGIN, height - 4)
            painter.fillRect(lane, self.palette().base())
            if own := [one for one in measurements.shown_results if one.axis == axis]:
                self._lane(painter, lane, own, colours)
                self._legend(painter, lane, own, colours)
            else:
                self._note(painter, lane, "Measuring…")

    def _lane(self, painter: QPainter, lane: QRectF, results: list[Result], colours: dict[str, QColor]) -> None:
        values, unit = np.concatenate([one.values for one in results]), results[0].unit
        if np.isnan(values).all():
            self._note(painter, lane, "No values in this sequence")
            return
        low, high = 0 if unit == RATIO else np.nanmin(values), np.nanmax(values)
        high = max(high, low + MIN_SPANS.get(unit, 0.02 * abs(low) or 1))
        span = lane.bottom() - PADDING, lane.top() + PADDING
        for tick, y in zip((low, high), span, strict=True):
            painter.setPen(QPen(self.palette().mid(), 1, Qt.PenStyle.DotLine))
            painter.drawLine(QLineF(lane.left(), y, lane.right(), y))
            painter.setPen(QPen(self.palette().text(), 1))
            text = f"{tick:.1f}{UNIT_SIGNS[unit]}" if unit in UNIT_SIGNS else f"{tick:.3g}"
            painter.drawText(QRectF(0, y - 10, lane.left() - 4, 20), Align.AlignRight | Align.AlignVCenter, text)
        for one in results:
            points = [(self.x_of(at), y) for at, y in enumerate(np.interp(one.values, (low, high), span).tolist())]
            painter.setPen(QPen(colours[one.measurement.name], 2, c=Qt.PenCapStyle.RoundCap))
            painter.drawLines([QLineF(*a, *b) for a, b in pairwise(points) if np.isfinite(a[1] + b[1])])
            painter.setPen(QPen(QColor(VERMILION), 1.5))
            for x, y in (points[at] for at in np.flatnonzero(one.flagged & np.isfinite(one.values))):
                painter.drawLines([QLineF(x - CROSS, y - tilt, x + CROSS, y + tilt) for tilt in (-CROSS, CROSS)])

    def _legend(self, painter: QPainter, lane: QRectF, results: list[Result], colours: dict[str, QColor]) -> None:
        """It lies to the left of the lane. The Measure panel gives the colours of those that don't fit."""
        metrics, left = painter.fontMetrics(), SWATCH_WIDTH + 4
        room, width = int(lane.height() // metrics.height()), int(lane.left()) - TICKS_WIDTH - left
        listed = results if len(results) <= room else results[: room - 1]
        kinds = {one.measurement.kind for one in results} - {Kind.RATIO}
        ending = f": {WORDS[kinds.pop()]}" if len(kinds) == 1 else ""  # The points' names have more need of the room.
        texts = [one.measurement.title.removesuffix(ending) for one in listed]
        texts.append(f"and {len(results) - len(listed)} more")
        for row, text in enumerate(texts[: min(room, len(results))]):
            line = QRectF(left, lane.top() + row * metrics.height(), width, metrics.height())
            painter.setPen(QPen(self.palette().text(), 1))
            painter.drawText(line, Align.AlignVCenter, metrics.elidedText(text, Qt.TextElideMode.ElideMiddle, width))
            if row < len(listed):
                painter.setPen(QPen(colours[listed[row].measurement.name], 3))
                painter.drawLine(QPointF(2, line.center().y()), QPointF(SWATCH_WIDTH - 2, line.center().y()))

    def _note(self, painter: QPainter, lane: QRectF, text: str) -> None:
        painter.setPen(QPen(self.palette().placeholderText(), 1))
        painter.drawText(lane, Align.AlignCenter, text)
