"""Long-lived worker processes. They alone import torch and mediapipe, and they never write the project."""

import gc
import os
import signal
import sys
import tempfile
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future, wait
from contextlib import suppress
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, TypeVar

import loky
import numpy as np

from ..errors import CancelledError, FaceGCNError
from .job import Job
from .log import log_path
from .tuning import tune_memory

Task = TypeVar("Task")
Result = TypeVar("Result")

MAX_WORKERS = 8  # each holds about 600 MB
POLL_S, IDLE_S = 0.05, 600
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS"), "1")
WORKER_ENVIRONMENT = ONE_THREAD | {
    "OMP_WAIT_POLICY": "PASSIVE",  # training's threads, left to spin, run ten times slower on a busy machine
    "LOKY_MAX_MEMORY_LEAK_SIZE": "1e12",  # otherwise loading torch is taken for a leak, and the worker replaced
}
_pools: list[Any] = []  # at most one
_lock = threading.Lock()


@cache
def worker_count() -> int:
    return min(loky.cpu_count(), MAX_WORKERS)


def start_workers(module: str) -> None:
    """Starts the workers early, so that they import `module` while this process does other things."""
    for _ in range(worker_count()):
        _submit(_load, module)


def _load(module: str) -> None:
    import_module(module)


def stop_workers() -> None:
    """Ends the workers at once, whatever they are doing. They start again when needed."""
    with _lock:
        while _pools:
            _pools.pop().shutdown(kill_workers=True)


def in_parallel(
    function: Callable[[Task], Result], tasks: Iterable[Task], job: Job
) -> Iterator[tuple[Task, Result | FaceGCNError]]:
    """Yields each task with its result or its error, in order. Tasks are drawn just before they are needed."""
    waiting, running = iter(tasks), deque[tuple[Task, Future[Result]]]()
    try:
        while True:
            while len(running) < 2 * worker_count() and (task := next(waiting, None)) is not None:
                running.append((task, _submit(function, task)))
            if not running:
                return
            task, future = running.popleft()
            yield task, _outcome(function, task, future, job)
    finally:
        for _, future in running:
            future.cancel()


def each_in_parallel(
    function: Callable[[Task], Result], tasks: list[Task], job: Job, stage: str = ""
) -> Iterator[tuple[Task, Result]]:
    """As `in_parallel`, reporting progress and raising the first error."""
    for done, (task, result) in enumerate(in_parallel(function, tasks, job), 1):
        if isinstance(result, FaceGCNError):
            raise result
        yield task, result
        if stage:
            job.report(stage, done, len(tasks))


def all_in_parallel(function: Callable[[Task], Result], tasks: list[Task], job: Job, stage: str = "") -> list[Result]:
    return [result for _, result in each_in_parallel(function, tasks, job, stage)]


def in_worker(function: Callable[..., Result], *arguments: object, job: Job, stage: str = "") -> Result:
    """Calls `function` in a worker.

    With a `stage`, it gets one more argument: a callback for (done, total, loss) that raises once cancelled.
    """
    if not stage:
        return _result(_submit(function, *arguments), job.check)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        path = Path(folder, "progress")
        shared = np.memmap(path, float, "w+", shape=(4,))
        shared[2] = np.nan
        try:
            future = _submit(function, *arguments, _SharedProgress(path))
            return _result(future, lambda: job.report(stage, int(shared[0]), int(shared[1]), float(shared[2])))
        finally:
            shared[3] = True


class _SharedProgress:
    """Four numbers that both processes see: steps done, steps in all, the loss, and whether to stop."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def __call__(self, done: int, total: int, loss: float) -> None:
        try:
            shared = np.memmap(self.path, float, "r+")
        except FileNotFoundError:
            raise CancelledError("cancelled") from None
        shared[:3] = done, total, loss
        if shared[3]:
            raise CancelledError("cancelled")


class _CrashError(FaceGCNError):
    pass


def _outcome(function: Callable[[Task], Result], task: Task, future: Future[Result], job: Job) -> Result | FaceGCNError:
    try:
        try:
            return _result(future, job.check)
        except _CrashError:  # a crash takes its neighbours with it, so each gets another try
            return in_worker(function, task, job=job)
    except CancelledError:
        raise
    except FaceGCNError as error:
        return error


def _result(future: Future[Result], poll: Callable[[], None]) -> Result:
    poll()
    while not wait([future], POLL_S).done:
        poll()
    try:
        return future.result()
    except BrokenExecutor as error:
        raise _CrashError(f"a worker process crashed or ran out of memory; see {log_path()}") from error


def _submit(function: Callable[..., Result], *arguments: object) -> Future[Result]:
    """Submits a call to the pool, starting that if need be.

    loky's own reusable pool won't do: it belongs to one thread, and each of the window's jobs has a new thread.
    """
    with _lock:
        with suppress(IndexError, BrokenExecutor):
            return _pools[0].submit(_work, function, *arguments)
        setup = {"initializer": _start_worker, "initargs": (log_path(), os.getpid())}
        _pools[:] = [loky.ProcessPoolExecutor(worker_count(), timeout=IDLE_S, env=WORKER_ENVIRONMENT, **setup)]
        return _pools[0].submit(_work, function, *arguments)


def _work(function: Callable[..., Result], *arguments: object) -> Result:
    imported = len(sys.modules)
    result = function(*arguments)
    if len(sys.modules) > imported:  # otherwise each garbage collection would go through all of torch
        gc.freeze()
    return result


def _start_worker(log: Path, parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    if hasattr(os, "nice"):
        os.nice(5)  # the window comes first
    tune_memory()
    # MediaPipe's native code writes notes to standard error, and has no switch for them.
    try:
        log.parent.mkdir(parents=True, exist_ok=True)
        target = os.open(log, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
    except OSError:
        target = os.open(os.devnull, os.O_WRONLY)
    os.dup2(target, 1)
    os.dup2(target, 2)
    threading.Thread(target=_end_with_parent, args=(parent,), daemon=True).start()


def _end_with_parent(parent: int) -> None:
    while os.name == "nt" or os.getppid() == parent:  # on Windows a launcher may stand between; idle workers time out
        time.sleep(1)
    os._exit(1)
