"""The parts of one window's state, put together. Each part knows only those that are made before it."""

from PySide6.QtCore import QObject

from ...core.project.project import Project
from .background import Tasks, WorkerErrors
from .detection_queue import DetectionQueue
from .display import Display
from .document import Document
from .measurements import Measurements
from .opener import Opener
from .part import Batch
from .playback import Playback
from .report import ScanReport
from .selection import Selection
from .tracking_queue import TrackingQueue
from .trail_finder import TrailFinder
from .view_options import ViewOptions


class Session(QObject):
    def __init__(self) -> None:
        super().__init__()
        self.batch, self.tasks, self.errors = Batch(self), Tasks(self), WorkerErrors(self)
        self.document = Document(self.batch, self.tasks)
        self.playback = Playback(self.batch, self.document)
        self.selection = Selection(self.batch, self.document, self.playback)
        self.options = ViewOptions(self.batch)
        self.display = Display(
            self.batch, self.document, self.playback, self.selection, self.options, self.errors, can_unwrap=True
        )
        self.measurements = Measurements(self.document, self.playback, self.options, self.tasks, self.errors)
        self.tracking = TrackingQueue(self.document, self.playback, self.display, self.tasks, self.errors)
        self.trail_finder = TrailFinder(self.document, self.playback, self.options, self.tracking, self.errors)
        self.report = ScanReport(self.document, self.tasks)
        self.intake = DetectionQueue(self.document, self.playback, self.tasks, self.report)
        self.opener = Opener(self.document, self.playback, self.display, self.tasks, self.intake, self.report)
        self.display.scene_shown.connect(self.intake.look_for_change)
        for signal in (self.document.cleared, self.playback.sequence_removed):
            signal.connect(self.errors.ignore_earlier_requests)

    @property
    def project(self) -> Project | None:
        return self.document.project

    def close(self) -> None:
        self.trail_finder.close()
        self.tracking.close()
        self.measurements.close()
        self.display.loader.close()
        self.document.close()
