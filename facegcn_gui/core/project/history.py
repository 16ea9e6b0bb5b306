"""Reversible edits. Each is one transaction, so there is no Save."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from sqlite3 import Row
from typing import Any

from .database import CAUSES, ConflictError, Database, matching, storable
from .records import DETECTED
from .tables import FRAME_TABLES

# The program fills these in by itself, so a change in them never stands in the way of an undo.
DERIVED_COLUMNS = ("face_scale", "confirmed", "stamp", "companions", "file_digest", "content")
DETECTION_TABLES = ("frames", "points", "failures", "surfaces")


@dataclass(frozen=True)
class Change:
    """Set some columns of one row, adding the row if need be; `values` of None removes it."""

    table: str
    key: dict[str, Any]
    values: dict[str, Any] | None
    reverts: "Change | None" = None  # what must still be in place for this change to make sense

    @classmethod
    def restoring(cls, table: str, row: Row | dict[str, Any]) -> "Change":
        """The change that writes this row of one of the frames' tables."""
        values = dict(row)
        return cls(table, {column: values.pop(column) for column in FRAME_TABLES[table]}, values)

    @property
    def withdraws_acceptance(self) -> bool:
        return self.table == "accepted" and self.values is None


@dataclass(frozen=True)
class Deferred:
    """Changes that are worked out inside the transaction that makes them, from the project as it is by then."""

    changes: Callable[[], Iterable[Change]]

    def __iter__(self) -> Iterator[Change]:
        return iter(self.changes())


@dataclass(frozen=True)
class Edit:
    title: str  # completes "Undo ..."
    changes: Iterable[Change]
    frame_id: int | None = None  # where to look to see it

    @property
    def clashes_with_detection(self) -> bool:
        """Whether a running detection could write over it, or to a frame that it takes away."""
        return any(change.table in DETECTION_TABLES for change in self.changes)


def joined(title: str, edits: Iterable[Edit], frame_id: int | None = None) -> Edit:
    return Edit(title, [change for edit in edits for change in edit.changes], frame_id)


class History:
    """Makes every change to a project, and keeps the user's own so that they can be undone."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self.done: list[Edit] = []  # each entry holds the changes that take it back
        self.undone: list[Edit] = []

    def apply(self, edit: Edit) -> None:
        if edit.changes and (opposites := self.write(edit.changes)):
            self.note(replace(edit, changes=opposites))

    def note(self, opposite: Edit) -> None:
        """Let a change that was made some other way be undone."""
        self.done.append(opposite)
        self.undone.clear()

    def together(self) -> AbstractContextManager[None]:
        """Whatever is written within this block is one transaction."""
        return self._database.transaction()

    def undo(self) -> Edit | None:
        return self._move(self.done, self.undone)

    def redo(self) -> Edit | None:
        return self._move(self.undone, self.done)

    def write(self, changes: Iterable[Change]) -> list[Change]:
        """Make changes in one transaction, without offering to undo them. Returns those that would."""
        opposites, rescaled = [], set[int]()
        with self._database.transaction():
            for change in _with_detections(changes):
                rescales = change.table in ("points", "frames")
                rescaled |= self.sequences_of([change]) if rescales else set()
                opposites.append(self._write_row(change))
                rescaled |= self.sequences_of([change]) if rescales else set()
            for id in rescaled:
                self._renew_face_scale(id)
        return [one for one in reversed(opposites) if one]

    def sequences_of(self, changes: Iterable[Change]) -> set[int]:
        """The ids of the sequences that these changes concern."""
        ids = set()
        for change in changes:
            if change.table == "sequences":
                ids.add(change.key["id"])
            elif frame_id := change.key.get("id" if change.table == "frames" else "frame_id"):
                ids |= {
                    row[0] for row in self._database.rows("SELECT sequence_id FROM frames WHERE id = ?", [frame_id])
                }
        return ids

    def _move(self, source: list[Edit], target: list[Edit]) -> Edit | None:
        if not source:
            return None
        try:
            target.append(replace(source[-1], changes=self.write(source[-1].changes)))
        except ConflictError:
            source.pop()  # it would block every edit before it
            raise
        return source.pop()

    def _write_row(self, change: Change) -> Change | None:
        """Returns its opposite; None if there was nothing to remove."""
        database, table, key = self._database, change.table, list(change.key.values())
        before = next(map(dict, database.rows(f"SELECT * FROM {table} WHERE {matching(change.key)}", key)), None)
        if change.reverts and not _holds(before, change.reverts):
            raise ConflictError(f"{database.path}: {CAUSES['SQLITE_CONSTRAINT']}")
        if change.values is None and before is None:
            return None
        if change.values is None:
            database.rows(f"DELETE FROM {table} WHERE {matching(change.key)}", key)
        elif before is None:
            database.insert(table, change.key | change.values)
        else:
            database.update(table, change.key, change.values)
            before = {column: before[column] for column in change.values}
        return Change(table, change.key, before, replace(change, reverts=None))

    def _renew_face_scale(self, sequence_id: int) -> None:
        """The median over its frames, so that it depends neither on their order nor on one odd file."""
        rows = self._database.rows(
            "SELECT face_scale, landmark_set FROM points JOIN frames ON frame_id = id"
            " WHERE sequence_id = ? AND set_aside = 0 AND face_scale ORDER BY face_scale",
            [sequence_id],
        )
        scales = [scale for scale, name in rows if name == DETECTED] or [scale for scale, _ in rows] or [None]
        self._database.update("sequences", {"id": sequence_id}, {"face_scale": scales[(len(scales) - 1) // 2]})


def _with_detections(changes: Iterable[Change]) -> Iterator[Change]:
    """A frame that goes takes its detection along, which may be newer than the edit."""
    for change in changes:
        if change.table == "frames" and change.values is None:
            key = {"frame_id": change.key["id"]}
            yield Change("points", key | {"landmark_set": DETECTED}, None)
            yield from (Change(table, key, None) for table in ("failures", "surfaces"))
        yield change


def _holds(row: dict[str, Any] | None, change: Change) -> bool:
    if row is None or change.values is None:
        return row is change.values
    values = {column: value for column, value in change.values.items() if column not in DERIVED_COLUMNS}
    return all(row[column] == storable(value) for column, value in values.items())
