"""Look into a project of any format, without changing it, to see whether it holds some scans."""

import os
import sqlite3
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from .catalogue import stored_path
from .database import reading_as_it_is
from .removal import path_mark
from .scan_version import file_digest, size_and_date

MAX_COMPARED = 20  # by content, of the scans that a project may know under another path
FIRST_FORMAT_WITH_CONTENT = 3


@dataclass(frozen=True)
class Holdings:
    scans: int  # how many of those that were asked about; an estimate where they were recognised by content
    corrections: int  # in the whole project


class ScanFiles:
    """The scans that are asked about. What is learnt of them is kept from one project to the next."""

    def __init__(self, paths: Iterable[Path]) -> None:
        self.paths = list(paths)
        self.by_folder = defaultdict[Path, list[Path]](list)
        for path in self.paths:
            self.by_folder[path.parent].append(path)

    @cached_property
    def stamps(self) -> dict[Path, str]:
        return {path: size_and_date(path) for path in self.paths}

    def as_stored(self, project: Path) -> dict[str, Path]:
        """By the path that this project would hold for each."""
        stored: dict[str, Path] = {}
        for folder, paths in self.by_folder.items():
            prefix = f"{stored_path(folder, project.parent)}/".removeprefix("./")
            stored |= {prefix + path.name: path for path in paths}
        return stored


def holdings(project: Path, scans: ScanFiles, *, despite_lock: bool = False) -> Holdings:
    """The scans of people who were removed count too, as the project has a say about them."""
    with reading_as_it_is(project, despite_lock=despite_lock) as connection:
        [[format]] = connection.execute("PRAGMA user_version")
        known = {os.fsdecode(path) for [path] in connection.execute("SELECT path FROM frames")}
        removed = set()
        if format >= FIRST_FORMAT_WITH_CONTENT:
            removed = {mark for [mark] in connection.execute("SELECT digest FROM removed_scans")}
        others = [
            path
            for stored, path in scans.as_stored(project).items()
            if stored not in known and not (removed and path_mark(stored) in removed)
        ]
        moved = _count_moved(_Contents(connection, format), others, scans.stamps) if others else 0
        [[corrections]] = connection.execute("SELECT count(*) FROM corrections")
    return Holdings(len(scans.paths) - len(others) + moved, corrections)


def includes(project: Path, other: Path) -> bool:
    """Whether a project has every scan of another in its folder, and a correction wherever that one has."""
    queries = (
        "SELECT path FROM frames",
        "SELECT path, landmark_set, point FROM corrections JOIN frames ON frame_id = id",
    )
    with reading_as_it_is(project) as own, reading_as_it_is(other) as theirs:
        return all(set(own.execute(query)) >= set(theirs.execute(query)) for query in queries)


class _Contents:
    """What a project remembers of its scans' files."""

    def __init__(self, connection: sqlite3.Connection, format: int) -> None:
        query = "SELECT path, scan_stamp, '' FROM frames JOIN detections ON frame_id = id"
        if format >= FIRST_FORMAT_WITH_CONTENT:
            query = "SELECT path, stamp, file_digest FROM frames"
        self.stamps, self._digests, self._unread = set[str](), set[str](), set[tuple[str, str]]()
        for path, whole_stamp, digest in connection.execute(query):
            self.stamps.add(stamp := ":".join(whole_stamp.split(":")[:2]))
            if digest:
                self._digests.add(digest)
            else:
                self._unread.add((os.fsdecode(path).rpartition("/")[2], stamp))

    def knows(self, scan: Path, stamp: str) -> bool:
        """By its content or, where the project never read that, by its name, size and date."""
        return (scan.name, stamp) in self._unread or (bool(self._digests) and file_digest(scan) in self._digests)


def _count_moved(contents: _Contents, scans: list[Path], stamps: dict[Path, str]) -> int:
    """Renaming keeps a file's size and date, and copying keeps its size. A sample of each kind is compared."""
    sizes, count = {stamp.partition(":")[0] for stamp in contents.stamps if stamp}, 0
    alike = [scan for scan in scans if stamps[scan].partition(":")[0] in sizes]
    for same_date in (True, False):
        if likely := [scan for scan in alike if (stamps[scan] in contents.stamps) == same_date]:
            sample = likely[:: len(likely) // MAX_COMPARED + 1]
            count += round(len(likely) * sum(contents.knows(scan, stamps[scan]) for scan in sample) / len(sample))
    return count
