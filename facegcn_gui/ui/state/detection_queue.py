"""Detects landmarks in the background, starting with the frame that is on screen."""

from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from ...core.project.history import Edit
from ...core.project.records import Frame, Producer
from ...core.workflows.detect import detect_frames, undoing_detection
from .background import Task, TaskKind, Tasks
from .document import Document
from .playback import Playback

CATCH_UP_MS = 300  # how long detections of frames that aren't on screen may wait to be read


class DetectionQueue(QObject):
    _detected = Signal(object)

    def __init__(self, document: Document, playback: Playback, tasks: Tasks) -> None:
        super().__init__(document)
        self._document, self._playback, self._tasks = document, playback, tasks
        self._paused = False
        self._catch_up = QTimer(self, singleShot=True, interval=CATCH_UP_MS)
        self._catch_up.timeout.connect(document.reload)
        self._detected.connect(self._show_detection)
        document.history_moving.connect(self._pause_for)
        document.history_moved.connect(self._resume)

    def detect(self) -> None:
        """Detect the frames that still need it. This gives way to other tasks."""
        assert self._document.project
        detect = partial(detect_frames, self._document.project, wanted=self.wanted, on_frame=self.on_frame)
        self._tasks.start(Task("Detecting", lambda job: detect(job=job), kind=TaskKind.DETECTION))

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
