"""Reversible edits. Each is one transaction, so there is no Save."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from ..errors import ProjectError
from .database import Database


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
    changes: Sequence[Change]
    frame_id: int | None = None  # where to look to see it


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
            return replace(edit, changes=[self._write_row(change) for change in edit.changes][::-1])

    def _write_row(self, change: Change) -> Change:
        run, table, key = self._database.rows, change.table, list(change.key.values())
        where = " AND ".join(f"{column} = ?" for column in change.key)
        before = next(map(dict, run(f"SELECT * FROM {table} WHERE {where}", key)), None)
        if change.reverts and not _holds(before, change.reverts):
            raise OvertakenError(f"{self._database.path}: that has since been changed elsewhere, so is left alone")
        if change.values is None:
            run(f"DELETE FROM {table} WHERE {where}", key)
        elif before is None:
            row = change.key | change.values
            run(f"INSERT INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})", list(row.values()))
        else:
            settings = ", ".join(f"{column} = ?" for column in change.values)
            run(f"UPDATE {table} SET {settings} WHERE {where}", [*change.values.values(), *key])
            before = {column: before[column] for column in change.values}
        return Change(table, change.key, before, replace(change, reverts=None))


def _holds(row: dict[str, Any] | None, change: Change) -> bool:
    if row is None or change.values is None:
        return row is change.values
    return all(row[column] == value for column, value in change.values.items())
