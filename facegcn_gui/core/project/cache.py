"""Derived arrays, kept on disk under a digest of everything that they were made from. Safe to delete at any time."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path
from safetensors import SafetensorError
from safetensors.numpy import load, save

from ..errors import FaceGCNError
from ..io.atomic import replacing

LARGEST_CACHE_GB = 4
REVISION = 1  # raise it when the code changes what any cached array would hold


def cache_folder(project: Path) -> Path:
    """Each project has its own, so that what was derived from a person can be removed with them."""
    return user_cache_path("facegcn") / hashlib.sha256(bytes(project)).hexdigest()[:16]


def digest(*inputs: object) -> str:
    parts = (part.tobytes() if isinstance(part, np.ndarray) else part for part in (REVISION, *inputs))
    return hashlib.sha256(repr(tuple(parts)).encode()).hexdigest()[:40]


def recall(folder: Path, key: str) -> dict[str, np.ndarray] | None:
    try:
        arrays = load((folder / key).read_bytes())
        os.utime(folder / key)
    except (OSError, SafetensorError):
        return None
    return arrays


def remember(folder: Path, key: str, arrays: dict[str, np.ndarray]) -> None:
    with suppress(OSError, FaceGCNError):  # a full or read-only disk costs only time
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # these are biometric data too
        with replacing(folder / key) as temporary:
            temporary.write_bytes(as_bytes(arrays))


def as_bytes(arrays: dict[str, np.ndarray], metadata: dict[str, str] | None = None) -> bytes:
    # safetensors writes an array's memory as it lies, whatever its strides.
    return save({name: np.array(array, order="C") for name, array in arrays.items()}, metadata)


def trim(folder: Path, largest_bytes: float = LARGEST_CACHE_GB * 1e9) -> None:
    """Drop what was used longest ago, from this folder and those beside it."""
    with suppress(OSError):
        total = 0
        for path, status in sorted(
            ((path, path.stat()) for path in folder.parent.glob("*/*")), key=lambda x: -x[1].st_mtime
        ):
            total += status.st_size
            if total > largest_bytes:
                path.unlink()
