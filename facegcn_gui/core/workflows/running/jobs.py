"""Progress and cancellation for long work."""

import math
import threading
from collections.abc import Callable

from ...errors import CancelledError


class Job:
    """Pass one to a workflow to follow it, or to cancel it from another thread."""

    def __init__(self, on_progress: Callable[[str, int, int], None] | None = None) -> None:
        self._on_progress, self._cancelled = on_progress, threading.Event()
        self.losses: dict[int, float] = {}  # by step, while a network trains

    def report(self, stage: str, done: int, total: int, loss: float = math.nan) -> None:
        self.check()
        if not math.isnan(loss):
            self.losses[done] = loss
        if self._on_progress:
            self._on_progress(stage, done, total)

    def quiet(self) -> "Job":
        """For a step of this job: it is cancelled with it, and keeps its progress to itself."""
        step = Job()
        step._cancelled = self._cancelled
        return step

    def cancel(self) -> None:
        self._cancelled.set()

    def check(self) -> None:
        if self._cancelled.is_set():
            raise CancelledError("cancelled")
