"""Detects landmarks in the background, starting with the frame that is on screen."""

from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from ...core.jobs.job import Job
from ...core.project.history import Edit
from ...core.project.project import Project
from ...core.project.records import Frame, Producer
from ...core.project.scan_version import stamp_of
from ...core.workflows.detect import detect_frames, undoing_detection
from .background import Task, TaskKind, Tasks
from .document import Document
from .playback import Playback
from .report import ScanReport

CATCH_UP_MS = 300  # how long detections of frames that aren't on screen may wait to be read


class DetectionQueue(QObject):
    _detected = Signal(object)
    _noted = Signal(object, str)  # the project, and a line about it

    def __init__(self, document: Document, playback: Playback, tasks: Tasks, report: ScanReport) -> None:
        super().__init__(document)
        self._report, self._changes_seen = report, set[tuple[Frame, str]]()
        self._noted.connect(self._show_note)
        self._document, self._playback, self._tasks = document, playback, tasks
        self._paused = False
        self._catch_up = QTimer(self, singleShot=True, interval=CATCH_UP_MS)
        self._catch_up.timeout.connect(document.reload)
        self._detected.connect(self._show_detection)
        document.history_moving.connect(self._pause_for)
        document.closed.connect(self._changes_seen.clear)
        document.history_moved.connect(self._resume)

    def detect(self) -> None:
        """Detect the frames that still need it. This gives way to other tasks."""
        project = self._document.project
        assert project

        def work(job: Job) -> list[str]:
            on_note = partial(self._noted.emit, project)
            return detect_frames(project, job=job, wanted=self.wanted, on_frame=self.on_frame, on_note=on_note).warnings

        if not self._tasks.has_waiting(TaskKind.DETECTION):
            self._tasks.start(Task("Detecting", work, self._report.note, TaskKind.DETECTION))

    def look_for_change(self) -> None:
        """Start detecting if the files of the frame on screen have changed. Each change starts it only once."""
        frame = self._playback.frame and self._playback.frame.frame
        if frame and not frame.version.looks_unchanged(frame.path) and frame.path.exists():
            change = frame, stamp_of(frame.path, frame.version.companions)
            if change not in self._changes_seen:
                self._changes_seen.add(change)
                self.detect()

    def detect_again(self, *, on_photograph: bool = False) -> None:
        """Replace the detections of the current sequence. This can be undone."""
        document, frames = self._document, [one.frame for one in self._playback.frames]
        assert document.project and self._playback.sequence
        document.project.history.note(undoing_detection(document.project, self._playback.sequence))
        route = Producer.PHOTOGRAPH if on_photograph else Producer.DETECTOR
        detect = partial(detect_frames, document.project, frames, again=True, route=route)
        self._tasks.start(
            Task(
                "Detecting again",
                lambda job: job.warn_of(detect(job=job, wanted=self.wanted, on_frame=self.on_frame).warnings),
                lambda _: document.edited(None),
                TaskKind.REDETECTION,
            )
        )

    def wanted(self) -> list[Frame]:
        """The visible frame, then the rest of its sequence. The detection thread calls this."""
        frames, position = self._playback.frames, self._playback.position
        return [annotated.frame for annotated in frames[position:] + frames[:position]]

    def on_frame(self, frame: Frame) -> None:
        """The detection thread calls this for each frame that it has finished."""
        self._detected.emit(frame)

    def _show_detection(self, frame: Frame) -> None:
        document, playback = self._document, self._playback
        if document.project is None:
            return
        document.note_detected(frame)
        if playback.frame and playback.frame.frame.path == frame.path:
            document.reload()
        elif playback.sequence and frame.sequence_id == playback.sequence.id and not self._catch_up.isActive():
            self._catch_up.start()

    def _show_note(self, project: Project, line: str) -> None:
        if project is self._document.project:
            self._document.follow_grouping()
            self._report.note([line])

    def _pause_for(self, edit: Edit) -> None:
        """Stops tasks that could overwrite what an undo or redo puts back, or write to frames that it removes."""
        tasks = self._tasks
        may_write = (tasks.current and tasks.current.preemptible) or tasks.has(TaskKind.REDETECTION)
        if may_write and edit.clashes_with_detection:
            self._paused = tasks.has(TaskKind.DETECTION)
            tasks.stop()

    def _resume(self) -> None:
        if self._paused:
            self._paused = False
            self.detect()
