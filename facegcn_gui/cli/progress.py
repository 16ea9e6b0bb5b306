"""Progress on standard error: one line that updates on a terminal, and a few lines in a log."""

import sys
import time

from ..core.workflows.jobs import Job


class Progress:
    def __init__(self) -> None:
        self._live, self._printed = sys.stderr.isatty(), time.monotonic()

    def __enter__(self) -> Job:
        return Job(self._report)

    def __exit__(self, *_: object) -> None:
        if self._live:
            print("\r\033[K", end="", file=sys.stderr, flush=True)

    def _report(self, stage: str, done: int, total: int) -> None:
        waited = time.monotonic() - self._printed
        if total and (waited > 0.1 if self._live else done and waited > 5):
            line = f"{stage}: {done}/{total}"
            print(f"\r\033[K{line}" if self._live else f"{line}\n", end="", file=sys.stderr, flush=True)
            self._printed = time.monotonic()
