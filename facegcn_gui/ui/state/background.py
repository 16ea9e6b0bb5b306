"""Slow work off the window's thread: `Latest` for what a widget shows, and `Tasks` for jobs with progress."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import partial
from time import monotonic
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

from ...core.errors import CancelledError
from ...core.jobs.job import Job
from ...core.jobs.log import explained

REPEAT_AFTER_S = 60  # A worker's error is shown again only after this long without it.


class WorkerErrors(QObject):
    """Passes the errors of `Latest` workers on to the user, without repeating one that keeps happening."""

    reported = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.generation = 0
        self._last_seen: dict[str, float] = {}

    def report(self, error: BaseException, context: str = "") -> None:
        message = f"{context}: {explained(error)}" if context else explained(error)
        last, self._last_seen[message] = self._last_seen.get(message), monotonic()
        if last is None or monotonic() - last > REPEAT_AFTER_S:
            self.reported.emit(message)

    def ignore_earlier_requests(self) -> None:
        """Call this when a project or a sequence goes away, because work on it may then fail harmlessly."""
        self.generation += 1
        self._last_seen.clear()


class Latest(QObject):
    """Answers requests one at a time, and skips those that a newer one has overtaken. Failures go to `errors`."""

    answered = Signal(object)
    _finished = Signal(int, object)

    def __init__(self, answer: Callable[[Any], Any], parent: QObject, errors: WorkerErrors) -> None:
        super().__init__(parent)
        self._answer, self._errors, self._thread = answer, errors, ThreadPoolExecutor(1)
        self._waiting: tuple[int, Any] | None = None  # a request, after the errors' generation when it was made
        self.busy = self._closed = False
        self._finished.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def request(self, request: Any) -> None:
        self._waiting = self._errors.generation, request
        self._submit()

    def close(self) -> None:
        self._closed = True
        self._thread.shutdown()

    def _submit(self) -> None:
        if self._waiting and not self.busy and not self._closed:
            (generation, request), self._waiting, self.busy = self._waiting, None, True
            self._thread.submit(self._answer, request).add_done_callback(partial(self._finished.emit, generation))

    def _deliver(self, generation: int, future: Future[Any]) -> None:
        self.busy = False
        if self._closed:
            return
        self._submit()
        if (error := future.exception()) is None:
            self.answered.emit(future.result())
        elif generation == self._errors.generation and not isinstance(error, CancelledError):
            self._errors.report(error)


class TaskKind(Enum):
    FOREGROUND = auto()  # The user asked for it, and is waiting.
    REDETECTION = auto()  # The user asked for detections to be replaced, and is waiting.
    DETECTION = auto()  # It detects the frames that have no landmarks yet.
    BACKGROUND = auto()  # Nobody asked for it.


@dataclass(eq=False)
class Task:
    title: str  # only for the status bar
    work: Callable[[Job], Any]
    then: Callable[[Any], None] = lambda _: None
    kind: TaskKind = TaskKind.FOREGROUND
    warnings: list[str] = field(default_factory=list)

    @property
    def preemptible(self) -> bool:
        """Whether it gives way to other tasks and starts again after them. Its work must be able to resume."""
        return self.kind in (TaskKind.DETECTION, TaskKind.BACKGROUND)


class Tasks(QObject):
    """Runs jobs one after another, with progress and cancellation."""

    changed = Signal()
    progressed = Signal(str, int, int)
    failed = Signal(str)
    warned = Signal(str)  # all of a task's warnings, one on each line, once it has ended
    noted = Signal(object)  # the same as a list, for a task that nobody is waiting for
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

    def has(self, kind: TaskKind) -> bool:
        """Whether a task of that kind is running or waiting."""
        return any(task.kind is kind for task in self.pending)

    def has_waiting(self, kind: TaskKind) -> bool:
        return any(task.kind is kind for task in self._queue)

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
        """Cancel a task and discard its result, even if it has just finished."""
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
            self.current = self._queue.pop(0)
            self.job = Job(self.progressed.emit, on_warning=self.current.warnings.append)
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
        if task.warnings and task.preemptible:
            self.noted.emit(list(dict.fromkeys(task.warnings)))
        elif task.warnings:
            self.warned.emit("\n".join(dict.fromkeys(task.warnings)))
        if not isinstance(outcome, Exception):
            task.then(outcome)
        elif not isinstance(outcome, CancelledError):
            self.failed.emit(explained(outcome))
