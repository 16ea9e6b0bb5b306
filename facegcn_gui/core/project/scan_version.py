"""Know a scan by its content, materials and images included. Sizes and dates only say when to look again."""

import hashlib
import os
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

ABSENT = "-"


@dataclass(frozen=True)
class ScanVersion:
    """What a scan's files held when they were last looked at. Until they have been read, only `stamp` is known."""

    stamp: str = ""  # the size and dates of each file
    companions: tuple[str, ...] = ()  # as `Mesh.companions`
    file_digest: str = ""  # of the scan's own file
    content: str = ""  # a digest of all its files, whatever they are called

    @property
    def size(self) -> int:
        """Of the scan's own file, in bytes; -1 if it isn't known."""
        size = self.stamp.partition(":")[0]
        return int(size) if size.isdigit() else -1

    def looks_unchanged(self, path: Path) -> bool:
        """Judges by sizes and dates alone, without opening a file."""
        if not self.content:
            return not self.stamp or self.stamp == size_and_date(path)
        return self.stamp == stamp_of(path, self.companions)


def scan_version(path: Path, companions: Iterable[str]) -> ScanVersion:
    """Reads the files as they are now."""
    companions = tuple(companions)
    stamps = {file: _stamp(file) for file in _files(path, companions)}
    digests = [_digest(file, stamp) for file, stamp in stamps.items()]
    content = hashlib.sha256("".join(digests).encode()).hexdigest()[:32] if digests[0] else ""
    return ScanVersion(" ".join(stamps[file] for file in _files(path, companions)), companions, digests[0], content)


def stamp_of(path: Path, companions: tuple[str, ...]) -> str:
    """The sizes and dates of a scan's files."""
    return " ".join(map(_stamp, _files(path, companions)))


def file_digest(path: Path) -> str:
    """Empty if the file can't be read."""
    return _digest(path, _stamp(path))


def file_size(path: Path) -> int:
    """In bytes; -1 if there is no such file."""
    return ScanVersion(_stamp(path)).size


def size_and_date(path: Path) -> str:
    """The stamp of a scan that hasn't been read yet; empty if there is no such file."""
    return _stamp(path).rpartition(":")[0]


def _files(path: Path, companions: tuple[str, ...]) -> list[Path | str]:
    folder = os.path.dirname(path)  # noqa: PTH120 - a large project has many, and Path objects are slow to make
    return [path, *(f"{folder}{os.sep}{name}" for name in companions)]


def _stamp(path: Path | str) -> str:
    """The time of the last change of status gives away a file that was replaced by one of the same size and date."""
    try:
        status = os.stat(path)  # noqa: PTH116
    except (OSError, ValueError):
        return ABSENT
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


def _digest(path: Path | str, stamp: str) -> str:
    try:
        return "" if stamp == ABSENT else _read_digest(str(path), stamp)
    except OSError:
        return ""


@lru_cache(2**17)
def _read_digest(path: str, _stamp: str) -> str:
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]
