"""Works out the trails in the background while their layer is on, and again after each edit."""

from PySide6.QtCore import QObject

from ...core.jobs.job import Job
from ...core.workflows.layers import Layer
from ...core.workflows.trails import find_trails
from .background import Latest, WorkerErrors
from .document import Document
from .playback import Playback
from .tracking_queue import TrackingQueue
from .view_options import ViewOptions


class TrailFinder(QObject):
    def __init__(
        self,
        document: Document,
        playback: Playback,
        options: ViewOptions,
        tracking: TrackingQueue,
        errors: WorkerErrors,
    ) -> None:
        super().__init__(document)
        self._document, self._playback, self._options, self._tracking = document, playback, options, tracking
        self._asked: tuple[object, ...] = ()
        self._job, self._worker = Job(), Latest(lambda request: find_trails(*request), self, errors)
        self._worker.answered.connect(lambda trails: setattr(options, "trails", trails))
        for signal in (playback.changed, options.changed, tracking.progressed):
            signal.connect(self._follow)

    def close(self) -> None:
        self._job.cancel()
        self._worker.close()

    def _follow(self) -> None:
        sequence, scheme = self._playback.annotated, self._document.scheme
        if sequence is None or Layer.TRAILS not in self._options.layers:
            return
        if (asked := (sequence, scheme, self._tracking.frames_left == 0)) != self._asked:
            self._job.cancel()
            self._asked, self._job = asked, Job()
            self._worker.request((sequence, scheme, self._job))
