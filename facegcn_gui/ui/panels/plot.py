"""Measurements over time, under the timeline."""

import html
from typing import Any

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QVBoxLayout, QWidget

from ...core.jobs.job import Job
from ...core.project.annotations import SequenceAnnotations
from ...core.workflows.measuring import Measurement, Series, over_time
from ..stage.markers import GREEN, ORANGE, PINK, SKY, YELLOW
from ..stage.viewport import BACKGROUND
from ..state.background import Latest
from ..state.session import Session

HEIGHT = 150
COLOURS = (SKY, ORANGE, GREEN, PINK, YELLOW)
FLAGGED, FLAGGED_TITLE = "#ff4d4d", "its path can't be trusted"


class Plot(QWidget):
    changed = Signal()  # a series has been drawn

    def __init__(self, session: Session) -> None:
        super().__init__(visible=False)
        self._session, self._job = session, Job()
        self._asked: tuple[object, ...] = ()
        self.series: Series | None = None  # None while it is being worked out
        self.chart: Any = None
        self.worker = Latest(_measure, self, session.errors)
        self.setFixedHeight(HEIGHT)
        QVBoxLayout(self).setContentsMargins(0, 0, 0, 0)
        self.worker.answered.connect(self._draw)
        session.display.changed.connect(self._refresh)

    def stop(self) -> None:
        self._job.cancel()
        self.worker.close()

    def _refresh(self) -> None:
        session = self._session
        self.setVisible(bool(session.options.measurements) and len(session.playback.frames) > 1)
        if (asked := (session.playback.annotated, session.options.measurements)) != self._asked:
            self._job.cancel()
            self._asked, self._job, self.series = asked, Job(), None
            if session.playback.annotated and session.options.measurements:
                self._chart().clear()
                self.worker.request((*asked, self._job))
        if self.series and session.playback.frame:
            self._cursor.setValue(session.playback.frame.frame.number)

    def _chart(self) -> Any:
        if self.chart is None:
            import pyqtgraph  # It takes a third of a second to import, and most launches don't need it.

            self.chart = pyqtgraph.PlotWidget(background=BACKGROUND, enableMenu=False)
            self.chart.setMouseEnabled(False, False)
            self.chart.hideButtons()
            self.chart.addLegend(offset=(-5, 1), verSpacing=-8, labelTextColor="w")
            self.chart.scene().sigMouseClicked.connect(self._seek)
            self._cursor = pyqtgraph.InfiniteLine(pen="w")
            self.layout().addWidget(self.chart)  # type: ignore[union-attr]
        return self.chart

    def _draw(self, series: Series) -> None:
        if (series.annotated, series.measurements) != self._asked:
            return
        self.series, numbers = series, [one.frame.number for one in series.annotated.frames]
        for place, (title, values) in enumerate(zip(series.titles, series.values.T, strict=True)):
            name = html.escape(title)
            self.chart.plot(
                numbers, values, pen={"color": COLOURS[place % len(COLOURS)], "width": 2}, name=name, connect="finite"
            )
        rows, columns = np.nonzero((series.flags != "") & np.isfinite(series.values))
        if len(rows):
            marks = {"pen": None, "symbol": "x", "symbolBrush": FLAGGED, "symbolPen": None, "name": FLAGGED_TITLE}
            self.chart.plot(np.array(numbers)[rows], series.values[rows, columns], **marks)
        self.chart.addItem(self._cursor, ignoreBounds=True)
        self.changed.emit()

    def _seek(self, click: Any) -> None:
        number = self.chart.getViewBox().mapSceneToView(click.scenePos()).x()
        self._session.playback.stop_at(
            int(np.argmin([abs(one.frame.number - number) for one in self._session.playback.frames]))
        )


def _measure(request: tuple[SequenceAnnotations, tuple[Measurement, ...], Job]) -> Series:
    annotated, measurements, job = request
    return over_time(annotated, measurements, job)
