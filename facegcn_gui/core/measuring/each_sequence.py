"""Work through a study's sequences, several at a time."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from ..jobs.job import Job
from ..jobs.workers import worker_count

Task = TypeVar("Task")
Result = TypeVar("Result")


def each_sequence(work: Callable[[Task], Result], tasks: list[Task], job: Job, stage: str) -> Iterator[Result]:
    """Yields the results in order. Its threads keep all the workers busy even where each sequence is one scan."""
    pool = ThreadPoolExecutor(worker_count())
    try:
        if tasks:
            job.report(stage, 0, len(tasks))
        for done, result in enumerate(pool.map(work, tasks), 1):
            job.report(stage, done, len(tasks))
            yield result
    except KeyboardInterrupt:
        job.cancel()
        raise
    finally:
        pool.shutdown(cancel_futures=True)
