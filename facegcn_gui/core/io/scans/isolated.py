"""Run a library's reader in a process of its own, because native code crashes on some damaged files."""

import os
from collections.abc import Callable
from concurrent.futures import BrokenExecutor
from functools import cache
from typing import Any, TypeVar

import loky

from ...errors import ScanError

IDLE_S = 20
Result = TypeVar("Result")


def read_isolated(library: str, read: Callable[..., Result], *arguments: Any) -> Result:
    try:
        return _reader().submit(_plain_errors, read, *arguments).result()
    except BrokenExecutor:
        _reader.cache_clear()
        raise ValueError(f"{library}'s reader crashed on it") from None


@cache
def _reader() -> loky.ProcessPoolExecutor:
    return loky.ProcessPoolExecutor(1, timeout=IDLE_S, initializer=_keep_quiet)


def _keep_quiet() -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)


def _plain_errors(read: Callable[..., Result], *arguments: Any) -> Result:
    """Libraries' own exceptions can't always be sent between processes."""
    try:
        return read(*arguments)
    except (ScanError, OSError):
        raise
    except Exception as error:
        raise ValueError(str(error) or type(error).__name__) from None
