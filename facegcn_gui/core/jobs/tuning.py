"""Settings of a whole process that suit this work: many small matrices, and large arrays that soon go."""

import gc
from contextlib import AbstractContextManager
from functools import cache

import numpy as np
from threadpoolctl import ThreadpoolController


def one_thread() -> AbstractContextManager[object]:
    """For this process's own matrices: they are small, and waking threads for them takes far longer."""
    return _libraries().limit(limits=1, user_api="blas")


@cache
def _libraries() -> ThreadpoolController:
    import scipy.linalg  # noqa: F401  it brings a BLAS of its own

    return ThreadpoolController()


def tidy_memory_seldom() -> None:
    # glibc keeps freed blocks up to the size of the largest that it has seen, and the system must clear any others.
    np.empty(30_000_000, np.uint8)
    gc.set_threshold(20_000)  # importing a large library makes no garbage, yet sets off many searches for it
