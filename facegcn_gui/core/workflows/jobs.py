"""Progress and cancellation for long work."""

import threading
from collections.abc import Callable

from ..errors import CancelledError


class Job:
    """Pass one to a workflow to follow it, or to cancel it from another thread."""

    def __init__(self, on_progress: Callable[[str, int, int], None] | None = None) -> None:
        self._on_progress, self._cancelled = on_progress, threading.Event()

    def report(self, stage: str, done: int, total: int) -> None:
        self.check()
        if self._on_progress:
            self._on_progress(stage, done, total)

    def cancel(self) -> None:
        self._cancelled.set()

    def check(self) -> None:
        if self._cancelled.is_set():
            raise CancelledError("cancelled")
