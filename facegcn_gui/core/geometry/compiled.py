"""How inner loops are compiled: cached on disk, and without the GIL so that the window stays live."""

from typing import Any

from numba import njit

_OPTIONS: dict[str, Any] = {"cache": True, "nogil": True, "error_model": "numpy"}
_IN_PLACE: dict[str, Any] = {"_nrt": False, "forceinline": True}

compiled = njit(**_OPTIONS)
# For a function that makes no array. Counting references to those that it is given can take longer than its work.
compiled_in_place = njit(**_OPTIONS, **_IN_PLACE)
