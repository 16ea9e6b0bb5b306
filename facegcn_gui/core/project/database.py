"""The SQLite file behind a project: its format version and its transactions."""

import os
import re
import sqlite3
import threading
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path
from typing import Any, Literal

from ..errors import BusyError, ProjectError, ReadOnlyError
from .tables import FORMATS, FRAME_TABLES

SUFFIX = ".facegcn"
APPLICATION_ID = int.from_bytes(b"FGCN")
FORMAT_VERSION = len(FORMATS)
CAUSES = {
    "SQLITE_NOTADB": "not a FaceGCN Studio project",
    "SQLITE_FULL": "the disk is full, so the last change wasn't made; everything before it is safe",
    "SQLITE_READONLY": "it is read-only; save the project elsewhere to edit it",
    "SQLITE_BUSY": "another program is writing to it; try again in a moment",
    "SQLITE_CONSTRAINT": "that has since been changed elsewhere, so is left alone",
}


class ConflictError(ProjectError):
    """Another window, a detection or a changed scan has altered what an edit or an undo applies to."""


class Database:
    """Safe to use from several threads. It keeps the rollback journal, because WAL is unsafe on network drives.

    With `in_memory` it starts as a copy of the file, or empty if there is none, and the file is never written.
    """

    def __init__(self, path: Path, *, create: bool, in_memory: bool = False) -> None:
        self.path, self._lock, self._writes = path, threading.RLock(), Counter[int | None]()
        self._remembered: dict[str, tuple[tuple[int, int], list[sqlite3.Row]]] = {}
        if not create and not path.is_file():
            raise ProjectError(f"{path}: no such project")
        with _explained(path):
            if not in_memory:
                path.parent.mkdir(parents=True, exist_ok=True)
            self._connection = _connect(":memory:" if in_memory else path)
            if in_memory and path.is_file():
                with closing(_connect(path)) as file:
                    file.backup(self._connection)
        try:
            self._prepare(create)
        except ProjectError:
            self.close()
            raise

    def _prepare(self, create: bool) -> None:
        application, version = (self.rows(f"PRAGMA {name}")[0][0] for name in ("application_id", "user_version"))
        is_new = create and application == 0 and not self.rows("SELECT 1 FROM sqlite_master")
        if application != APPLICATION_ID and not is_new:
            raise ProjectError(f"{self.path}: not a FaceGCN Studio project")
        if version > FORMAT_VERSION:
            raise ProjectError(f"{self.path}: written by a newer FaceGCN Studio (format {version}); upgrade to open it")
        with _explained(self.path):
            writable = version == FORMAT_VERSION or self._upgrade(version)
            self._count_writes()
        self.rows(f"PRAGMA query_only = {not writable}")
        self.rows("PRAGMA foreign_keys = ON")
        self.rows("PRAGMA secure_delete = ON")  # what is removed mustn't linger in the file

    def _upgrade(self, version: int) -> bool:
        """A read-only file is upgraded in memory, and then this is False."""
        stamps = f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {FORMAT_VERSION};"
        script = f"BEGIN IMMEDIATE; {''.join(FORMATS[version:])} {stamps} COMMIT;"
        try:
            self._connection.executescript(script)
        except sqlite3.OperationalError as error:
            self._connection.rollback()
            if self.rows("PRAGMA user_version")[0][0] == FORMAT_VERSION:  # another program got there first
                return True
            if not version or not error.sqlite_errorname.startswith(("SQLITE_READONLY", "SQLITE_CANTOPEN")):
                raise
            with closing(self._connection) as file:
                self._connection = _connect(":memory:")
                file.backup(self._connection)
            self._connection.executescript(script)
            return False
        return True

    def _count_writes(self) -> None:
        self._connection.create_function("written", 1, lambda id: self._writes.update([id]))
        owners = dict.fromkeys(FRAME_TABLES, "(SELECT sequence_id FROM frames WHERE id = ROW.frame_id)")
        for table, owner in (owners | {"frames": "ROW.sequence_id", "sequences": "ROW.id"}).items():
            for action, row in (("INSERT", "NEW"), ("UPDATE", "NEW"), ("DELETE", "OLD")):
                body = f"SELECT written({owner.replace('ROW', row)});"
                self.rows(f"CREATE TEMP TRIGGER {table}_{action} AFTER {action} ON main.{table} BEGIN {body} END")

    def revisions(self, sequence_ids: Iterable[int]) -> list[tuple[int, int]]:
        """For each, a value that changes with anything stored for it, and whenever another program writes."""
        elsewhere = self.rows("PRAGMA data_version")[0][0]
        return [(elsewhere, self._writes[id]) for id in sequence_ids]

    def rows(self, statement: str, values: Sequence[Any] = ()) -> list[sqlite3.Row]:
        with self._lock, _explained(self.path):
            return self._connection.execute(statement, [*map(storable, values)]).fetchall()

    def remembered_rows(self, statement: str) -> list[sqlite3.Row]:
        """As `rows`, but read again only after a write. SQLite yields to busy threads at every row, which is slow."""
        with self._lock:
            revision = self.rows("PRAGMA data_version")[0][0], self._connection.total_changes
            if self._connection.in_transaction:  # What it shows now may yet be rolled back.
                return self.rows(statement)
            if statement not in self._remembered or self._remembered[statement][0] != revision:
                self._remembered[statement] = revision, self.rows(statement)
            return self._remembered[statement][1]

    def insert(self, table: str, row: dict[str, Any], on_clash: Literal["ABORT", "IGNORE", "REPLACE"] = "ABORT") -> int:
        """Returns the new row's id."""
        statement = f"INSERT OR {on_clash} INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"
        with self._lock, _explained(self.path):
            return self._connection.execute(statement, [*map(storable, row.values())]).lastrowid or 0

    def update(self, table: str, key: dict[str, Any], values: dict[str, Any]) -> None:
        settings = ", ".join(f"{column} = ?" for column in values)
        self.rows(f"UPDATE {table} SET {settings} WHERE {matching(key)}", [*values.values(), *key.values()])

    def transaction(self) -> AbstractContextManager[None]:
        """Its writes are all made or none is. One that is opened inside another is part of it."""
        return self._begun("IMMEDIATE")

    def reading(self) -> AbstractContextManager[None]:
        """Its reads all see the project in one state."""
        return self._begun("DEFERRED")

    @contextmanager
    def _begun(self, kind: str) -> Iterator[None]:
        with self._lock, _explained(self.path):
            if self._connection.in_transaction:
                yield
                return
            with self._connection:
                self._connection.execute(f"BEGIN {kind}")
                yield

    def copy_to(self, path: Path) -> None:
        with self._lock, _explained(self.path), closing(sqlite3.connect(path)) as copy:
            self._connection.backup(copy)

    def close(self) -> None:
        with self._lock:
            self._connection.close()


def matching(key: dict[str, Any]) -> str:
    """The condition that picks the rows with these values."""
    return " AND ".join(f"{column} = ?" for column in key)


@contextmanager
def reading_as_it_is(path: Path, *, despite_lock: bool = False) -> Iterator[sqlite3.Connection]:
    """A connection that only reads, to a project in any format. It neither upgrades the file nor waits long for it.

    With `despite_lock` it may see another program's unfinished write, so what it reads is only a hint.
    """
    name = f"{path.absolute().as_uri()}?immutable=1" if despite_lock else path
    with _explained(path), closing(sqlite3.connect(name, timeout=1, uri=despite_lock)) as connection:
        connection.execute("PRAGMA query_only = ON")
        yield connection


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, OSError) as error:
        name = getattr(error, "sqlite_errorname", "")
        code = name if name.endswith("TRIGGER") else "_".join(name.split("_")[:2])  # a trigger gives its own words
        kinds = {"SQLITE_READONLY": ReadOnlyError, "SQLITE_BUSY": BusyError, "SQLITE_CONSTRAINT": ConflictError}
        raise kinds.get(code, ProjectError)(f"{path}: {CAUSES.get(code, error)}") from error


def storable(value: object) -> object:
    """A file name that isn't valid text is stored as its bytes, which `os.fsdecode` turns back."""
    if isinstance(value, str) and not value.isascii() and re.search("[\udc80-\udcff]", value):
        return os.fsencode(value)
    return value


def _connect(path: Path | str) -> sqlite3.Connection:
    connection = sqlite3.connect(path, timeout=10, isolation_level=None, check_same_thread=False)
    connection.row_factory = sqlite3.Row
    return connection
