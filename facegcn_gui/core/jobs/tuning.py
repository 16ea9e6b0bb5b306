"""Process-wide settings that suit this work, which has many small matrices and short-lived large arrays."""

import gc
from contextlib import AbstractContextManager
from functools import cache

import numpy as np
from threadpoolctl import ThreadpoolController


def one_thread() -> AbstractContextManager[object]:
    """Limits BLAS to one thread in this process. Its matrices are small, and waking threads takes far longer."""
    return _libraries().limit(limits=1, user_api="blas")


@cache
def _libraries() -> ThreadpoolController:
    import scipy.linalg  # noqa: F401  it brings a BLAS of its own

    return ThreadpoolController()


def tune_memory() -> None:
    # glibc keeps freed blocks up to the size of the largest that it has seen, and the system must clear any others.
    """Makes the allocator keep large freed blocks, and the garbage collector run less often."""
    np.empty(30_000_000, np.uint8)
    gc.set_threshold(20_000)  # importing a large library makes no garbage, yet sets off many searches for it
