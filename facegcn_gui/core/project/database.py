"""The SQLite file behind a project: its format version and its transactions."""

import sqlite3
import threading
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, Literal

from ..errors import ProjectError
from .tables import FORMATS, FRAME_TABLES

SUFFIX = ".facegcn"
APPLICATION_ID = int.from_bytes(b"FGCN")
FORMAT_VERSION = len(FORMATS)
CAUSES = {
    "SQLITE_NOTADB": "not a FaceGCN Studio project",
    "SQLITE_FULL": "the disk is full, so the last change wasn't made; everything before it is safe",
    "SQLITE_READONLY": "it is read-only; save the project elsewhere to edit it",
    "SQLITE_BUSY": "another program is writing to it; try again in a moment",
}


class Database:
    """Safe to use from several threads. It keeps the rollback journal, because WAL is unsafe on network drives."""

    def __init__(self, path: Path, *, create: bool, in_memory: bool = False) -> None:
        self.path, self._lock, self._writes = path, threading.RLock(), Counter[int | None]()
        if not create and not path.is_file():
            raise ProjectError(f"{path}: no such project")
        with self._explained():
            path.parent.mkdir(parents=True, exist_ok=True)
            self._connection = _connect(":memory:" if in_memory else path)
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
        with self._explained():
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
        with self._lock, self._explained():
            return self._connection.execute(statement, values).fetchall()

    def insert(
        self, table: str, row: dict[str, Any], on_clash: Literal["ABORT", "IGNORE", "REPLACE"] = "ABORT"
    ) -> None:
        marks = ", ".join("?" * len(row))
        self.rows(f"INSERT OR {on_clash} INTO {table} ({', '.join(row)}) VALUES ({marks})", list(row.values()))

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """One that is opened inside another is part of it."""
        with self._lock, self._explained():
            if self._connection.in_transaction:
                yield
                return
            with self._connection:
                self._connection.execute("BEGIN IMMEDIATE")
                yield

    def copy_to(self, path: Path) -> None:
        with self._lock, self._explained(), closing(sqlite3.connect(path)) as copy:
            self._connection.backup(copy)

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            raise ProjectError(f"{self.path}: {CAUSES.get(getattr(error, 'sqlite_errorname', ''), error)}") from error


def _connect(path: Path | str) -> sqlite3.Connection:
    connection = sqlite3.connect(path, timeout=10, isolation_level=None, check_same_thread=False)
    connection.row_factory = sqlite3.Row
    return connection
