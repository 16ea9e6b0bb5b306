"""The SQLite file behind a project: its tables, its format version and its transactions."""

import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from ..errors import ProjectError

SUFFIX = ".facegcn"
APPLICATION_ID = int.from_bytes(b"FGCN")
FORMAT_VERSION = 1
CAUSES = {
    "SQLITE_NOTADB": "not a FaceGCN Studio project",
    "SQLITE_FULL": "the disk is full, so the last change wasn't made; everything before it is safe",
    "SQLITE_READONLY": "it is read-only; save the project elsewhere to edit it",
    "SQLITE_BUSY": "another program is writing to it; try again in a moment",
}

# Coordinates are in each scan file's own units and axes. Paths are relative to the project file, with slashes.
TABLES = """
CREATE TABLE sequences (
    id INTEGER PRIMARY KEY AUTOINCREMENT, source TEXT NOT NULL UNIQUE,
    subject TEXT NOT NULL, session TEXT NOT NULL, name TEXT NOT NULL,
    fps REAL,  -- NULL until the user gives one
    unit TEXT,  -- NULL until the user gives one
    found_unit TEXT, found_mm_per_unit REAL,  -- from the size of the first face found
    neutral_frame INTEGER, apex_frame INTEGER,  -- frame numbers; NULL to estimate them
    UNIQUE (subject, session, name)
);
CREATE TABLE frames (
    id INTEGER PRIMARY KEY AUTOINCREMENT, sequence_id INTEGER NOT NULL REFERENCES sequences,
    number INTEGER NOT NULL, path TEXT NOT NULL,
    UNIQUE (sequence_id, number)
);
CREATE TABLE detections (
    frame_id INTEGER PRIMARY KEY REFERENCES frames,
    scan_stamp TEXT NOT NULL,  -- tells whether the file has changed since
    failure TEXT,  -- why there are no points
    -- 68 rows of little-endian float64: x, y, z (NaN if missing), expected error, disagreement, 1 if at a rim
    findings BLOB
);
CREATE INDEX detection_outcomes ON detections (frame_id, failure);
CREATE TABLE corrections (
    frame_id INTEGER NOT NULL REFERENCES frames, landmark_set TEXT NOT NULL, point TEXT NOT NULL,
    x REAL, y REAL, z REAL,  -- NULL marks the point as missing
    author TEXT NOT NULL,
    first_frame INTEGER NOT NULL, last_frame INTEGER NOT NULL,  -- the frame numbers that it may be carried to
    locked INTEGER NOT NULL,
    exempt INTEGER NOT NULL,  -- 1: no correction, but the detection is kept here whatever other frames say
    PRIMARY KEY (frame_id, landmark_set, point)
);
CREATE TABLE accepted (
    frame_id INTEGER NOT NULL REFERENCES frames, landmark_set TEXT NOT NULL, point TEXT NOT NULL, author TEXT NOT NULL,
    PRIMARY KEY (frame_id, landmark_set, point)
);
CREATE TABLE audit_clicks (
    frame_id INTEGER NOT NULL REFERENCES frames, ibug INTEGER NOT NULL, x REAL, y REAL, z REAL, author TEXT NOT NULL,
    PRIMARY KEY (frame_id, ibug)
);
CREATE TABLE landmark_sets (name TEXT PRIMARY KEY, scheme TEXT NOT NULL);  -- the imported ones
CREATE TABLE imported (
    frame_id INTEGER NOT NULL REFERENCES frames, landmark_set TEXT NOT NULL REFERENCES landmark_sets,
    points BLOB NOT NULL,  -- x, y, z of each of the scheme's points, as little-endian float64
    PRIMARY KEY (frame_id, landmark_set)
);
CREATE TABLE settings (name TEXT PRIMARY KEY, json TEXT NOT NULL);
CREATE TABLE custom_points (name TEXT PRIMARY KEY, position INTEGER NOT NULL, fields TEXT NOT NULL);
"""
# The tables with rows for frames, and their keys.
FRAME_TABLES = {
    "detections": ("frame_id",),
    "imported": ("frame_id", "landmark_set"),
    "corrections": ("frame_id", "landmark_set", "point"),
    "accepted": ("frame_id", "landmark_set", "point"),
    "audit_clicks": ("frame_id", "ibug"),
}


class Database:
    """Safe to use from several threads. It keeps the rollback journal, because WAL is unsafe on network drives."""

    def __init__(self, path: Path, *, create: bool) -> None:
        self.path, self._lock = path, threading.RLock()
        if not create and not path.is_file():
            raise ProjectError(f"{path}: no such project")
        with self._explained():
            path.parent.mkdir(parents=True, exist_ok=True)
            self._connection = sqlite3.connect(path, timeout=10, isolation_level=None, check_same_thread=False)
        self._connection.row_factory = sqlite3.Row
        try:
            self._prepare(create)
        except ProjectError:
            self.close()
            raise

    def _prepare(self, create: bool) -> None:
        application, version = (self.rows(f"PRAGMA {name}")[0][0] for name in ("application_id", "user_version"))
        if create and application == 0 and not self.rows("SELECT 1 FROM sqlite_master"):
            stamps = f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {FORMAT_VERSION};"
            with self._explained():
                self._connection.executescript(f"BEGIN IMMEDIATE; {TABLES} {stamps} COMMIT;")
        elif application != APPLICATION_ID:
            raise ProjectError(f"{self.path}: not a FaceGCN Studio project")
        elif version > FORMAT_VERSION:
            raise ProjectError(f"{self.path}: written by a newer FaceGCN Studio (format {version}); upgrade to open it")
        self.rows("PRAGMA foreign_keys = ON")
        self.rows("PRAGMA secure_delete = ON")  # what is removed mustn't linger in the file

    def rows(self, statement: str, values: Sequence[Any] = ()) -> list[sqlite3.Row]:
        with self._lock, self._explained():
            return self._connection.execute(statement, values).fetchall()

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
