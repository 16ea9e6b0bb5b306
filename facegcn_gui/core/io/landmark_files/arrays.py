"""NumPy's .npy and .npz. A pickle is never loaded."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tokenize import TokenError

import numpy as np

from .specimen import Specimen, checked_points

MAX_UNPACKED_MB = 2000


def read_npy(path: Path) -> list[Specimen]:
    with _refusing_damage():
        array = np.lib.format.open_memmap(path, "r")  # Mapping fails at once if the header overstates the size.
    return [Specimen(points) for points in _frames(array)]


def write_npy(path: Path, specimens: list[Specimen]) -> None:
    [specimen] = specimens
    with path.open("wb") as file:
        np.save(file, specimen.points)


@contextmanager
def opened_npz(path: Path) -> Iterator[dict[str, np.ndarray]]:
    """Gives the arrays by name, and reads each when it is asked for. Raises ValueError if the file is damaged."""
    with _refusing_damage():
        with zipfile.ZipFile(path) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > MAX_UNPACKED_MB * 1e6:
                raise ValueError(f"it unpacks to more than {MAX_UNPACKED_MB} MB")
        with np.load(path, allow_pickle=False) as arrays:
            yield arrays


def read_npz(path: Path) -> list[Specimen]:
    with opened_npz(path) as arrays:
        frames, names = _frames(arrays["points"]), tuple(map(str, arrays.get("names", ())))
        labels = [*map(str, arrays.get("labels", [""] * len(frames)))]
    if len(names) not in (0, frames.shape[1]) or len(labels) != len(frames):
        raise ValueError("it doesn't have a name for each point and a label for each frame")
    return [Specimen(points, names, label) for points, label in zip(frames, labels, strict=True)]


def write_npz(path: Path, specimens: list[Specimen]) -> None:
    labels, points = [one.label for one in specimens], [one.points for one in specimens]
    with path.open("wb") as file:
        np.savez(file, points=points, names=specimens[0].names, labels=labels)


def _frames(array: np.ndarray) -> np.ndarray:
    """Returns (frames, points, 3)."""
    if array.dtype.kind not in "fiu":
        raise ValueError(f"it holds {array.dtype}, not numbers")
    if array.ndim not in (2, 3) or array.shape[-1] != 3:
        raise ValueError(f"its shape is {array.shape}, not (points, 3) or (frames, points, 3)")
    return checked_points(np.array(array, float, ndmin=3))


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, TokenError, EOFError, MemoryError, RuntimeError) as error:
        raise ValueError(f"not a NumPy file that can be read ({error})") from error
