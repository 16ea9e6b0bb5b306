"""Progress on standard error: one line that updates on a terminal, and a few lines in a log."""

import sys
import time

from ..core.jobs.job import Job
from ..core.jobs.time_left import TimeLeft
from .printing import warn


class Progress:
    def __init__(self) -> None:
        self._live, self._printed = sys.stderr.isatty(), time.monotonic()
        self._time_left, self._warnings = TimeLeft(), list[str]()

    def __enter__(self) -> Job:
        return Job(self._report, self._warnings.append)

    def __exit__(self, *_: object) -> None:
        if self._live:
            print("\r\033[K", end="", file=sys.stderr, flush=True)
        warn(self._warnings)

    def _report(self, stage: str, done: int, total: int) -> None:
        left, waited = self._time_left.words(stage, done, total), time.monotonic() - self._printed
        if total and (waited > 0.1 if self._live else done and waited > 5):
            line = f"{stage}: {done}/{total}{left}"
            print(f"\r\033[K{line}" if self._live else f"{line}\n", end="", file=sys.stderr, flush=True)
            self._printed = time.monotonic()
