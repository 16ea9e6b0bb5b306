"""The two ways that slow work stays off the window's thread."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

from ...core.errors import CancelledError
from ...core.jobs.job import Job
from ...core.jobs.log import explained


class Latest(QObject):
    """Answers requests one at a time, passing over those that a newer one has overtaken."""

    answered = Signal(object)
    failed = Signal(str)
    _finished = Signal(object)

    def __init__(self, answer: Callable[[Any], Any], parent: QObject) -> None:
        super().__init__(parent)
        self._answer, self._thread = answer, ThreadPoolExecutor(1)
        self._waiting: Any = None
        self.busy = self._closed = False
        self._finished.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def request(self, request: Any) -> None:
        self._waiting = request
        if not self.busy and not self._closed:
            self.busy, self._waiting = True, None
            self._thread.submit(self._answer, request).add_done_callback(self._finished.emit)

    def close(self) -> None:
        self._closed = True
        self._thread.shutdown()

    def _deliver(self, future: Any) -> None:
        self.busy = False
        if self._closed:
            return
        if self._waiting is not None:
            self.request(self._waiting)
        if future.exception():
            self.failed.emit(explained(future.exception()))
        else:
            self.answered.emit(future.result())


@dataclass(eq=False)
class Task:
    title: str
    work: Callable[[Job], Any]
    then: Callable[[Any], None]
    preemptible: bool = False  # gives way to other tasks and starts again after them, so it must be able to resume


class Tasks(QObject):
    """Runs jobs one after another, with progress and cancellation."""

    changed = Signal()
    progressed = Signal(str, int, int)
    failed = Signal(str)
    _finished = Signal(object, object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.current: Task | None = None
        self._queue: list[Task] = []
        self._dropped: Task | None = None
        self.job, self._thread = Job(), threading.Thread()
        self._finished.connect(self._finish, Qt.ConnectionType.QueuedConnection)

    @property
    def pending(self) -> list[Task]:
        return [self.current, *self._queue] if self.current else []

    def start(self, task: Task) -> None:
        self._queue.append(task)
        if (
            self.current
            and self.current.preemptible
            and not task.preemptible
            and self.current not in (*self._queue, self._dropped)
        ):
            self._queue.append(self.current)
            self.job.cancel()
        self._queue.sort(key=lambda waiting: waiting.preemptible)
        self._next()

    def cancel(self) -> None:
        """Stop the job that the user sees, and the ones they asked for after it."""
        asked_for = any(not task.preemptible for task in self.pending)
        self._queue = [task for task in self._queue if task.preemptible and asked_for]
        self.job.cancel()

    def drop(self, task: Task | None) -> None:
        """Nothing more is heard of it, even if it has just finished."""
        self._queue = [waiting for waiting in self._queue if waiting is not task]
        if task and task is self.current:
            self._dropped = task
            self.job.cancel()

    def stop(self) -> None:
        """Drop everything, and wait until nothing is using the project."""
        self._queue, self.current = [], None
        self.job.cancel()
        if self._thread.is_alive():
            self._thread.join()

    def _next(self) -> None:
        if self.current is None and self._queue:
            self.current, self.job = self._queue.pop(0), Job(self.progressed.emit)
            self._thread = threading.Thread(target=self._run, args=(self.current, self.job))
            self.progressed.emit(self.current.title, 0, 0)
            self._thread.start()
        self.changed.emit()

    def _run(self, task: Task, job: Job) -> None:
        try:
            outcome = task.work(job)
        except Exception as error:  # shown to the user by `_finish`
            outcome = error
        self._finished.emit(task, outcome)

    def _finish(self, task: Task, outcome: Any) -> None:
        if task is not self.current:
            return
        self._thread.join()
        self.current = None
        self._next()
        if task is self._dropped:
            return
        if not isinstance(outcome, Exception):
            task.then(outcome)
        elif not isinstance(outcome, CancelledError):
            self.failed.emit(explained(outcome))
