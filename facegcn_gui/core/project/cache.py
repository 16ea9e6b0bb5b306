"""Derived arrays, kept on disk under a digest of everything that they were made from. Safe to delete at any time."""

import hashlib
import os
from collections.abc import Container
from contextlib import suppress
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path
from safetensors import SafetensorError
from safetensors.numpy import load, save

from ..errors import FaceGCNError
from ..io.atomic import replacing

MAX_CACHE_GB = 4
REVISION = 7  # raise it when the code changes what any cached array would hold
SALT = 1  # never changed: saved models and projects hold digests


def cache_folder(project: Path) -> Path:
    """Each project has its own, so that what was derived from a person can be removed with them."""
    return user_cache_path("facegcn") / hashlib.sha256(bytes(project)).hexdigest()[:16]


def digest(*inputs: object) -> str:
    parts = (part.tobytes() if isinstance(part, np.ndarray) else part for part in (SALT, *inputs))
    return hashlib.sha256(repr(tuple(parts)).encode()).hexdigest()[:40]


def cache_key(*inputs: object) -> str:
    return digest(REVISION, *inputs)


def recall(folder: Path, key: str) -> dict[str, np.ndarray] | None:
    try:
        arrays = load((folder / key).read_bytes())
        os.utime(folder / key)
    except (OSError, SafetensorError):
        return None
    return arrays


def remember(folder: Path, key: str, arrays: dict[str, np.ndarray]) -> bool:
    """False if the disk is full or read-only."""
    with suppress(OSError, FaceGCNError):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # these are biometric data too
        with replacing(folder / key) as temporary:
            temporary.write_bytes(as_bytes(arrays))
        return True
    return False


def holds(folder: Path, key: str) -> bool:
    """Also counts as a use."""
    with suppress(OSError):
        os.utime(folder / key)
        return True
    return False


def as_bytes(arrays: dict[str, np.ndarray], metadata: dict[str, str] | None = None) -> bytes:
    # safetensors writes an array's memory as it lies, whatever its strides.
    return save({name: np.array(array, order="C") for name, array in arrays.items()}, metadata)


def trim(folder: Path, largest_bytes: float = MAX_CACHE_GB * 1e9, in_use: Container[str] = ()) -> None:
    """Drop what was used longest ago, from this folder and those beside it. The keys `in_use` stay whatever."""
    with suppress(OSError):
        files = [(file, file.stat()) for own in os.scandir(folder.parent) if own.is_dir() for file in os.scandir(own)]
        total = 0
        for file, status in sorted(files, key=lambda pair: -pair[1].st_mtime):
            total += status.st_size
            if total > largest_bytes and file.name not in in_use:
                Path(file).unlink()
