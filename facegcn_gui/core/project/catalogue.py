"""Look up a project's sequences and frames."""

import json
import os
from collections.abc import Iterable
from contextlib import AbstractContextManager
from itertools import count
from pathlib import Path
from sqlite3 import Row

from ..errors import ProjectError
from .database import Database
from .records import DETECTED, Frame, Sequence, Tally
from .scan_version import ScanVersion

FRAMES_AT_ONCE = 200  # The window can't read the project while another thread's query runs.


class Catalogue:
    """Frames whose work has been set aside are left out, unless a method says otherwise."""

    def __init__(self, database: Database, folder: Path) -> None:
        self._database, self._folder = database, folder

    def sequences(self) -> list[Sequence]:
        return [_sequence(row) for row in self._database.remembered_rows("SELECT * FROM sequences ORDER BY id")]

    def sequence(self, which: int | str) -> Sequence:
        """By its id, or as SUBJECT/SEQUENCE or SUBJECT/SESSION/SEQUENCE."""
        if isinstance(which, int):
            for row in self._database.rows("SELECT * FROM sequences WHERE id = ?", [which]):
                return _sequence(row)
            raise ProjectError(f"{self._database.path}: that sequence is no longer in the project")
        found = [one for one in self.sequences() if which in (one.label, f"{one.subject}/{one.name}")]
        found = [one for one in found if one.label == which] or found
        if len(found) > 1:
            raise ProjectError(
                f"{self._database.path}: '{which}' is in several sessions; name one, as in '{found[0].label}'"
            )
        if not found:
            raise ProjectError(f"{self._database.path}: there is no sequence '{which}'")
        return found[0]

    def named(self, names: Iterable[str]) -> list[Sequence]:
        """Each name is a subject or a sequence's label."""
        everything = self.sequences()
        return [
            one for name in names for one in [own for own in everything if own.subject == name] or [self.sequence(name)]
        ]

    def has(self, sequence_id: int) -> bool:
        return bool(self._database.rows("SELECT 1 FROM sequences WHERE id = ?", [sequence_id]))

    def free_name(self, subject: str, session: str, wanted: str) -> str:
        """The wanted name, with a number after it if the session already has a sequence of that name."""
        query = "SELECT name FROM sequences WHERE subject = ? AND session = ?"
        taken = {row["name"] for row in self._database.rows(query, [subject, session])}
        names = (f"{wanted} ({nth})" if nth > 1 else wanted for nth in count(1))
        return next(name for name in names if name not in taken)

    def frames(self, sequence: Sequence | None = None, *, set_aside: bool = False) -> list[Frame]:
        """A sequence's frames in order, or the whole project's. With `set_aside`, only those that were set aside."""
        if sequence is not None:
            query = "SELECT * FROM frames WHERE sequence_id = ? AND set_aside = ? ORDER BY number, id"
            return [self._frame(row) for row in self._database.rows(query, [sequence.id, set_aside])]
        frames = list[Frame]()
        query = f"SELECT * FROM frames WHERE id > ? AND set_aside = ? ORDER BY id LIMIT {FRAMES_AT_ONCE}"
        while rows := self._database.rows(query, [frames[-1].id if frames else 0, set_aside]):
            frames += map(self._frame, rows)
        return sorted(frames, key=lambda frame: (frame.sequence_id, frame.number))

    def frame(self, id: int) -> Frame | None:
        rows = self._database.rows("SELECT * FROM frames WHERE id = ? AND NOT set_aside", [id])
        return self._frame(rows[0]) if rows else None

    def sequence_of(self, frame_id: int) -> Sequence | None:
        """None if the frame has left the project, or its scan has changed."""
        frame = self.frame(frame_id)
        return self.sequence(frame.sequence_id) if frame else None

    def frames_at(self, path: Path) -> list[Frame]:
        rows = self._database.rows("SELECT * FROM frames WHERE path = ? AND NOT set_aside", [self.stored(path)])
        return [self._frame(row) for row in rows]

    def sharing_files(self, frames: list[Frame]) -> set[int]:
        """The ids of the sequences that hold any of these frames' files, or an exact copy of one."""
        query = "SELECT sequence_id FROM frames WHERE (path = ? OR file_digest = ?) AND NOT set_aside"
        keys = ([self.stored(frame.path), frame.version.file_digest or None] for frame in frames)
        return {row[0] for key in keys for row in self._database.rows(query, key)}

    def left_out(self, sequence: Sequence) -> dict[int, str]:
        """By frame id: why the user hid it from matchers."""
        query = "SELECT id, reason FROM left_out JOIN frames ON frame_id = id WHERE sequence_id = ? AND NOT set_aside"
        return {row[0]: row[1] for row in self._database.rows(query, [sequence.id])}

    def tallies(self, ids: Iterable[int] | None = None, landmark_set: str = DETECTED) -> dict[int, Tally]:
        """By sequence id: how many frames have points, and how many failed without any."""
        rows = self._database.rows(
            "SELECT sequence_id, count(*), count(points.frame_id),"
            " sum(failures.frame_id IS NOT NULL AND points.frame_id IS NULL) FROM frames"
            " LEFT JOIN points ON points.frame_id = id AND landmark_set = ?"
            " LEFT JOIN failures ON failures.frame_id = id"
            " WHERE sequence_id IN (SELECT value FROM json_each(?)) AND set_aside = 0 GROUP BY sequence_id",
            [landmark_set, json.dumps([one.id for one in self.sequences()] if ids is None else list(ids))],
        )
        return {row[0]: Tally(*row[1:]) for row in rows}

    def revisions(self, sequence_ids: Iterable[int]) -> list[tuple[int, int]]:
        """For each, a value that changes with anything that is stored for it."""
        return self._database.revisions(sequence_ids)

    def unchanging(self) -> AbstractContextManager[None]:
        """Whatever is read within this block sees the project in one state."""
        return self._database.reading()

    def stored(self, path: Path) -> str:
        """A path as the project file holds it."""
        return stored_path(path, self._folder)

    def _frame(self, row: Row) -> Frame:
        path = Path(os.path.normpath(os.path.join(self._folder, os.fsdecode(row["path"]))))  # noqa: PTH118 - it is faster
        companions = tuple(os.fsdecode(row["companions"]).split("\n")) if row["companions"] else ()
        version = ScanVersion(row["stamp"], companions, row["file_digest"], row["content"])
        return Frame(row["id"], row["sequence_id"], row["number"], path, version)


def stored_path(path: Path, folder: Path) -> str:
    """Relative to the project's folder where that is possible, and with slashes."""
    return Path(os.path.relpath(path, folder) if path.anchor == folder.anchor else path).as_posix()


def _sequence(row: Row) -> Sequence:
    return Sequence(
        id=row["id"],
        subject=row["subject"],
        session=row["session"],
        name=row["name"],
        given_fps=row["fps"],
        given_unit=row["unit"],
        given_mm_per_unit=row["mm_per_unit"],
        face_scale=row["face_scale"],
        neutral_frame=row["neutral_frame"],
        apex_frame=row["apex_frame"],
        enrolled=bool(row["enrolled"]),
        mirrored=bool(row["mirrored"]),
        colour_ignored=bool(row["colour_ignored"]),
        ignored_parts=tuple(json.loads(row["ignored_parts"])),
        confirmed=bool(row["confirmed"]),
        attributes=json.loads(row["attributes"]),
    )
