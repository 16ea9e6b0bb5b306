"""Look into a project of any format, without changing it, to see whether it holds some scans."""

import os
import sqlite3
from dataclasses import dataclass
from pathlib import Path

from .catalogue import stored_path
from .database import reading_as_it_is, storable
from .scan_version import file_digest, size_and_date

MAX_COMPARED = 20  # by content, in a project that knows none of the scans by its path
FIRST_FORMAT_WITH_CONTENT = 3


@dataclass(frozen=True)
class Holdings:
    scans: int  # how many of those that were asked about; an estimate where they were recognised by content
    corrections: int  # in the whole project


def holdings(project: Path, scans: list[Path]) -> Holdings:
    with reading_as_it_is(project) as connection:
        [[format]] = connection.execute("PRAGMA user_version")
        wanted = {storable(stored_path(scan, project.parent)) for scan in scans}
        held = len(wanted.intersection(path for [path] in connection.execute("SELECT path FROM frames")))
        if not held:  # they may have been moved, renamed or copied
            sample = scans[:: len(scans) // MAX_COMPARED + 1]
            held = round(len(scans) * sum(_knows(connection, format, scan) for scan in sample) / len(sample))
        [[corrections]] = connection.execute("SELECT count(*) FROM corrections")
    return Holdings(held, corrections)


def _knows(connection: sqlite3.Connection, format: int, scan: Path) -> bool:
    """By its content or, where the project never read that, by its name, size and date."""
    stamps = "SELECT path FROM frames JOIN detections ON frame_id = id WHERE scan_stamp = ?"
    if format >= FIRST_FORMAT_WITH_CONTENT:
        if connection.execute("SELECT 1 FROM frames WHERE file_digest = ?", [file_digest(scan) or None]).fetchone():
            return True
        stamps = "SELECT path FROM frames WHERE file_digest = '' AND stamp = ?"
    return any(
        Path(os.fsdecode(path)).name == scan.name for [path] in connection.execute(stamps, [size_and_date(scan)])
    )
