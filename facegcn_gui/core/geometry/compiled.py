"""Decorators that compile inner loops with numba. The loops release the GIL, so that the window stays live."""

from collections.abc import Callable
from typing import Any

from numba import njit

from .compiled_cache import CompiledCache


def _compiler(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    def decorate(function: Callable[..., Any]) -> Any:
        dispatcher: Any = njit(nogil=True, error_model="numpy", **options)(function)
        dispatcher._cache = CompiledCache(dispatcher)  # this is what `cache=True` does, with numba's own class
        return dispatcher

    return decorate


compiled = _compiler()
# For a function that makes no array. Counting references to the arrays that it is given can take longer than its work.
compiled_in_place = _compiler(_nrt=False, forceinline=True)
