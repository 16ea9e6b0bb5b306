"""Reversible edits. Each is one transaction, so there is no Save."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from .database import Database


@dataclass(frozen=True)
class Change:
    """Set some columns of one row, adding the row if need be; `values` of None removes it."""

    table: str
    key: dict[str, Any]
    values: dict[str, Any] | None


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
            self.done.append(self._write(edit))
            self.undone.clear()

    def undo(self) -> Edit | None:
        return self._move(self.done, self.undone)

    def redo(self) -> Edit | None:
        return self._move(self.undone, self.done)

    def _move(self, source: list[Edit], target: list[Edit]) -> Edit | None:
        if not source:
            return None
        target.append(self._write(source[-1]))
        return source.pop()

    def _write(self, edit: Edit) -> Edit:
        """Returns the edit's opposite."""
        with self._database.transaction():
            return replace(edit, changes=[self._write_row(change) for change in edit.changes][::-1])

    def _write_row(self, change: Change) -> Change:
        run, table, key = self._database.rows, change.table, list(change.key.values())
        where = " AND ".join(f"{column} = ?" for column in change.key)
        before = next(map(dict, run(f"SELECT * FROM {table} WHERE {where}", key)), None)
        if change.values is None:
            run(f"DELETE FROM {table} WHERE {where}", key)
        elif before is None:
            row = change.key | change.values
            run(f"INSERT INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})", list(row.values()))
        else:
            settings = ", ".join(f"{column} = ?" for column in change.values)
            run(f"UPDATE {table} SET {settings} WHERE {where}", [*change.values.values(), *key])
            before = {column: before[column] for column in change.values}
        return replace(change, values=before)
