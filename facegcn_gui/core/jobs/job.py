"""Progress and cancellation for long work."""

import math
import threading
import warnings
from collections.abc import Callable

from ..errors import CancelledError

MAX_WARNINGS = 10  # of one kind


class Job:
    """Pass one to a function as `job=` to follow it, or to cancel it from another thread.

    Parameters
    ----------
    on_progress
        Called with the name of the stage, the steps done and the steps in all.
    on_warning
        Called with one line for each thing that was skipped or assumed. By default each is a Python warning.
    """

    def __init__(
        self,
        on_progress: Callable[[str, int, int], None] | None = None,
        on_warning: Callable[[str], None] = warnings.warn,
    ) -> None:
        self.warn = on_warning
        self._on_progress, self._cancelled = on_progress, threading.Event()
        self.losses: dict[int, float] = {}  # by step, while a network trains

    def report(self, stage: str, done: int, total: int, loss: float = math.nan) -> None:
        self.check()
        if not math.isnan(loss):
            self.losses[done] = loss
        if self._on_progress:
            self._on_progress(stage, done, total)

    def warn_of(self, lines: list[str]) -> None:
        """Warn of the first few, and count the rest."""
        for line in lines[:MAX_WARNINGS]:
            self.warn(line)
        if len(lines) > MAX_WARNINGS:
            self.warn(f"and {len(lines) - MAX_WARNINGS:,} more like that")

    def quiet(self) -> "Job":
        """A job for one step of this one. It is cancelled with this job, and reports no progress."""
        step = Job(on_warning=self.warn)
        step._cancelled = self._cancelled
        return step

    def cancel(self) -> None:
        self._cancelled.set()

    def check(self) -> None:
        if self._cancelled.is_set():
            raise CancelledError("cancelled")
