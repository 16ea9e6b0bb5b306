"""Reversible edits. Each is one transaction, so there is no Save."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from ..errors import ProjectError
from .database import Database

FOUND_COLUMNS = ("found_unit", "found_mm_per_unit")  # detection fills them in, and they are nobody's work


class OvertakenError(ProjectError):
    """Another window, or another detection, has changed what an undo would put back."""


@dataclass(frozen=True)
class Change:
    """Set some columns of one row, adding the row if need be; `values` of None removes it."""

    table: str
    key: dict[str, Any]
    values: dict[str, Any] | None
    reverts: "Change | None" = None  # what must still be in place for this change to make sense


@dataclass(frozen=True)
class Edit:
    title: str  # completes "Undo ..."
    changes: Iterable[Change]
    frame_id: int | None = None  # where to look to see it


def joined(title: str, edits: Iterable[Edit], frame_id: int | None = None) -> Edit:
    return Edit(title, [change for edit in edits for change in edit.changes], frame_id)


class History:
    def __init__(self, database: Database) -> None:
        self._database = database
        self.done: list[Edit] = []  # each entry holds the changes that take it back
        self.undone: list[Edit] = []

    def apply(self, edit: Edit) -> None:
        if edit.changes:
            self.note(self._write(edit))

    def note(self, opposite: Edit) -> None:
        """Let a change that was made some other way be undone."""
        self.done.append(opposite)
        self.undone.clear()

    def undo(self) -> Edit | None:
        return self._move(self.done, self.undone)

    def redo(self) -> Edit | None:
        return self._move(self.undone, self.done)

    def _move(self, source: list[Edit], target: list[Edit]) -> Edit | None:
        if not source:
            return None
        try:
            target.append(self._write(source[-1]))
        except OvertakenError:
            source.pop()  # it would block every edit before it
            raise
        return source.pop()

    def _write(self, edit: Edit) -> Edit:
        """Returns the edit's opposite."""
        with self._database.transaction():
            opposites = [self._write_row(change) for change in _with_detections(edit.changes)]
        return replace(edit, changes=[one for one in reversed(opposites) if one])

    def _write_row(self, change: Change) -> Change | None:
        """Returns its opposite; None if there was nothing to remove."""
        run, table, key = self._database.rows, change.table, list(change.key.values())
        where = " AND ".join(f"{column} = ?" for column in change.key)
        before = next(map(dict, run(f"SELECT * FROM {table} WHERE {where}", key)), None)
        if change.reverts and not _holds(before, change.reverts):
            raise OvertakenError(f"{self._database.path}: that has since been changed elsewhere, so is left alone")
        if change.values is None and before is None:
            return None
        if change.values is None:
            run(f"DELETE FROM {table} WHERE {where}", key)
        elif before is None:
            self._database.insert(table, change.key | change.values)
        else:
            settings = ", ".join(f"{column} = ?" for column in change.values)
            run(f"UPDATE {table} SET {settings} WHERE {where}", [*change.values.values(), *key])
            before = {column: before[column] for column in change.values}
        return Change(table, change.key, before, replace(change, reverts=None))


def _with_detections(changes: Iterable[Change]) -> Iterator[Change]:
    """A frame that goes takes its detection along, which may be newer than the edit."""
    for change in changes:
        if change.table == "frames" and change.values is None:
            yield Change("detections", {"frame_id": change.key["id"]}, None)
        yield change


def _holds(row: dict[str, Any] | None, change: Change) -> bool:
    if row is None or change.values is None:
        return row is change.values
    return all(row[column] == value for column, value in change.values.items() if column not in FOUND_COLUMNS)
