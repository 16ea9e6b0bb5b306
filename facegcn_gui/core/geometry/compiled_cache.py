"""The disk cache of compiled functions.

Numba's own cache has two faults. It fails on import where no folder is writable. And it watches only a function's own
file, though the machine code also holds the functions that it calls and the constants that it reads from other files.
"""

import hashlib
import inspect
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import numpy as np
from numba.core import caching
from numba.extending import is_jitted

PYTHON_TAG = f"py{sys.version_info.major}{sys.version_info.minor}"


class CompiledCache(caching.NullCache):
    """One function's cache, in numba's usual folders. If none is writable, each run compiles the function in memory."""

    def __init__(self, dispatcher: Any) -> None:
        self._dispatcher = dispatcher
        # The file is read on import, since it may be updated before the function's first call.
        self.source = Path(inspect.getfile(getattr(dispatcher, "py_func", dispatcher))).read_bytes()

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        with suppress(OSError):
            return self._on_disk.load_overload(sig, target_context) if self._on_disk else None
        return None

    def save_overload(self, sig: Any, cres: Any) -> None:
        if not self._on_disk:
            return
        with suppress(OSError):  # a full disk only costs another compilation
            self._on_disk.save_overload(sig, cres)
            for file in Path(self._on_disk.cache_path).glob(f"{self._name}-*.{PYTHON_TAG}.*nb[ic]"):
                if not file.name.startswith(self._file_stem):
                    file.unlink()

    @property
    def _name(self) -> str:
        function = self._dispatcher.py_func
        return f"{Path(inspect.getfile(function)).stem}.{function.__name__}"

    @cached_property
    def _file_stem(self) -> str:
        """It holds a digest of all that goes into the machine code, so out-of-date files are never looked at."""
        digest = hashlib.sha256(b"".join(_ingredients(self._dispatcher, set()))).hexdigest()
        return f"{self._name}-{digest[:16]}.{PYTHON_TAG}"

    @cached_property
    def _on_disk(self) -> caching.FunctionCache | None:
        file_stem = self._file_stem

        class Naming(caching.CompileResultCacheImpl):
            def get_filename_base(self, fullname: str, abiflags: str) -> str:
                return file_stem

        class Cache(caching.FunctionCache):
            _impl_class = Naming

        try:
            return Cache(self._dispatcher.py_func)
        except RuntimeError:  # numba found no folder that it can write to
            return None


def _ingredients(value: Any, seen: set[int]) -> Iterator[bytes]:
    """A constant's value, or a compiled function's file and options with the ingredients of all that it refers to."""
    if isinstance(value, np.ndarray):
        yield repr((value.dtype, value.shape)).encode() + value.tobytes()
    elif isinstance(value, int | float | str | bytes | tuple | np.generic):
        yield f"{value!r},".encode()
    elif is_jitted(value) and id(value) not in seen:
        seen.add(id(value))
        cache = vars(value)["_cache"]
        yield cache.source if isinstance(cache, CompiledCache) else value.py_func.__code__.co_code
        yield repr(sorted(value.targetoptions.items())).encode()
        names, scope = sorted(_names_in(value.py_func.__code__)), value.py_func.__globals__
        modules = [vars(scope[name]) for name in names if isinstance(scope.get(name), ModuleType)]
        for namespace in (scope, *modules):
            for name in names:
                yield from _ingredients(namespace.get(name), seen)


def _names_in(code: CodeType) -> set[str]:
    """The global names and attributes that a function uses, its inner functions included."""
    return set(code.co_names).union(*(_names_in(one) for one in code.co_consts if isinstance(one, CodeType)))
