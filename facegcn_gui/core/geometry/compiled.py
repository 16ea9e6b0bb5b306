"""The one way that inner loops are compiled: cached on disk, and without the GIL so that the window stays live."""

from numba import njit

compiled = njit(cache=True, nogil=True, error_model="numpy")
