"""How long a stage of a job will still take, from its pace so far."""

import time

SETTLING_S = 1.5


class TimeLeft:
    def __init__(self) -> None:
        self._stage, self._started, self._first = ("", 0), 0.0, 0

    def words(self, stage: str, done: int, total: int) -> str:
        """A phrase such as ", 3 min left", or empty text until the pace is known.

        The wait for the first step is left out, since it includes start-up.
        """
        if (stage, total) != self._stage or not 0 < self._first <= done:
            self._stage, self._started, self._first = (stage, total), time.monotonic(), done
        elapsed = time.monotonic() - self._started
        if elapsed < SETTLING_S or done == self._first:
            return ""
        seconds = elapsed * (total - done) / (done - self._first)
        return f", {seconds / 60:.0f} min left" if seconds > 90 else f", {max(seconds, 1):.0f} s left"
