"""A project: which scans it covers, what was detected on them, and what people corrected."""

import json
import os
from collections import defaultdict
from collections.abc import Iterable
from contextlib import closing
from copy import copy
from itertools import count
from pathlib import Path
from sqlite3 import Row
from typing import Any, Self

import numpy as np

from ..errors import ProjectError
from ..io.atomic import replacing
from ..io.layouts import Recording
from ..io.scans.formats import READERS
from ..io.units import MM_PER_UNIT
from ..landmarks import ibug
from ..landmarks.motion import RIGID_POINTS
from ..landmarks.points import Correction, Findings, State
from ..landmarks.schemes import BUILT_IN, Point, Scheme, built_in_scheme, read_scheme
from .database import SUFFIX, Database
from .history import History
from .records import ASSUMED_FPS, DETECTED, Frame, Outcome, Sequence, Tally
from .sets import LandmarkSets
from .tables import FRAME_TABLES

CUSTOM = "custom"


class Project:
    """One `.facegcn` file. It refers to its scans and never writes to them. Coordinates are the scans' own."""

    def __init__(self, path: str | Path, *, create: bool = False) -> None:
        if create and Path(path).suffix.lower() in READERS:
            raise ProjectError(f"{path}: that is a name for a scan; end a project's in {SUFFIX}")
        self.database = Database(Path(path), create=create)
        self.path = Path(path).resolve()
        self.history, self.sets = History(self.database), LandmarkSets(self.database)
        self.memory: dict[tuple, Any] = {}  # what has been worked out while it is open
        self.landmark_set = DETECTED
        self.automatic = False  # hides what people did; see `untouched`

    def using(self, landmark_set: str) -> "Project":
        """The same open project, reading and correcting another landmark set."""
        if landmark_set != DETECTED:
            self.sets.scheme(landmark_set)  # raises if there is none
        view = copy(self)
        view.landmark_set = landmark_set
        return view

    def untouched(self) -> "Project":
        """The same open project as it would be had nobody corrected anything but its labels."""
        view = copy(self)
        view.automatic = True
        return view

    def scratch(self, sequence: Sequence) -> "Project":
        """A copy in memory that holds one sequence, to see what an edit would do. Close it afterwards."""
        view = copy(self)
        view.database = Database(self.path, create=True, in_memory=True)
        view.memory = {}
        view.history, view.sets = History(view.database), LandmarkSets(view.database)
        own = f"WHERE frame_id IN (SELECT id FROM frames WHERE sequence_id = {sequence.id})"
        wanted = {"sequences": f"WHERE id = {sequence.id}", "frames": f"WHERE sequence_id = {sequence.id}"}
        for table, condition in (
            wanted | {"landmark_sets": "", "custom_points": ""} | dict.fromkeys(FRAME_TABLES, own)
        ).items():
            for row in self.database.rows(f"SELECT * FROM {table} {condition}"):
                view.database.insert(table, dict(row))
        return view

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.database.close()

    def add(self, recordings: Iterable[Recording]) -> list[Sequence]:
        """Take in the sequences and frames that are new. Returns each recording's sequence."""
        run, ids = self.database.rows, []
        with self.database.transaction():
            for recording in recordings:
                source = self.stored(recording.source)
                known = run("SELECT id FROM sequences WHERE source = ?", [source]) or run(
                    "INSERT INTO sequences (source, subject, session, name) VALUES (?, ?, ?, ?) RETURNING id",
                    [
                        source,
                        recording.subject,
                        recording.session,
                        self.free_name(recording.subject, recording.session, recording.name),
                    ],
                )
                ids.append(known[0]["id"])
                for number, path in recording.frames.items():
                    values = [ids[-1], number, (Path(source).parent / path.name).as_posix()]
                    run("INSERT OR IGNORE INTO frames (sequence_id, number, path) VALUES (?, ?, ?)", values)
        return [self.sequence(id) for id in ids]

    def free_name(self, subject: str, session: str, wanted: str) -> str:
        query = "SELECT name FROM sequences WHERE subject = ? AND session = ?"
        taken = {row["name"] for row in self.database.rows(query, [subject, session])}
        names = (f"{wanted} ({nth})" if nth > 1 else wanted for nth in count(1))
        return next(name for name in names if name not in taken)

    def sequence_for(self, recording: Recording) -> Sequence | None:
        rows = self.database.rows("SELECT * FROM sequences WHERE source = ?", [self.stored(recording.source)])
        return _sequence(rows[0], self.automatic) if rows else None

    def holds(self, recording: Recording) -> bool:
        return self.sequence_for(recording) is not None

    def has(self, sequence: Sequence) -> bool:
        return bool(self.database.rows("SELECT 1 FROM sequences WHERE id = ?", [sequence.id]))

    def sequences(self) -> list[Sequence]:
        return [_sequence(row, self.automatic) for row in self.database.rows("SELECT * FROM sequences ORDER BY id")]

    def sequence(self, which: int | str) -> Sequence:
        """By its id, or as SUBJECT/SEQUENCE or SUBJECT/SESSION/SEQUENCE."""
        if isinstance(which, int):
            for row in self.database.rows("SELECT * FROM sequences WHERE id = ?", [which]):
                return _sequence(row, self.automatic)
        found = [one for one in self.sequences() if which in (one.label, f"{one.subject}/{one.name}")]
        found = [one for one in found if one.label == which] or found
        if len(found) > 1:
            raise ProjectError(f"{self.path}: '{which}' is in several sessions; name one, as in '{found[0].label}'")
        if not found:
            raise ProjectError(f"{self.path}: there is no sequence '{which}'")
        return found[0]

    def named(self, names: Iterable[str]) -> list[Sequence]:
        """Each name is a subject or a sequence's label."""
        everything = self.sequences()
        return [
            one for name in names for one in [own for own in everything if own.subject == name] or [self.sequence(name)]
        ]

    def frames(self, sequence: Sequence) -> list[Frame]:
        rows = self.database.rows("SELECT * FROM frames WHERE sequence_id = ? ORDER BY number", [sequence.id])
        return [
            Frame(row["id"], sequence.id, row["number"], self._absolute(row["path"]), self.landmark_set) for row in rows
        ]

    def has_frame(self, frame_id: int) -> bool:
        return bool(self.database.rows("SELECT 1 FROM frames WHERE id = ?", [frame_id]))

    def sequence_of(self, frame_id: int) -> Sequence:
        for [id] in self.database.rows("SELECT sequence_id FROM frames WHERE id = ?", [frame_id]):
            return self.sequence(id)
        raise ProjectError(f"{self.path}: that frame is no longer in the project")

    def tallies(self, ids: Iterable[int] | None = None) -> dict[int, Tally]:
        """How far detection has come, by sequence id."""
        rows = self.database.rows(
            "SELECT sequence_id, count(*), count(frame_id) - count(failure), count(failure) FROM frames"
            " LEFT JOIN detections INDEXED BY detection_outcomes ON frame_id = id"
            " WHERE sequence_id IN (SELECT value FROM json_each(?)) GROUP BY sequence_id",
            [json.dumps([one.id for one in self.sequences()] if ids is None else list(ids))],
        )
        return {row[0]: Tally(*row[1:]) for row in rows}

    def outcomes(self, sequence: Sequence) -> dict[int, Outcome]:
        """By frame id, for the frames that detection has seen."""
        query = "SELECT detections.* FROM detections JOIN frames ON frame_id = id WHERE sequence_id = ?"
        return {row["frame_id"]: _outcome(row) for row in self.database.rows(query, [sequence.id])}

    def record(self, frame: Frame, outcome: Outcome, unit: tuple[str, float] | None = None) -> None:
        """Keep a detection, and the unit that it implies if the sequence has none. Corrections are left alone."""
        with self.database.transaction():
            self.database.insert("detections", {"frame_id": frame.id, **outcome_columns(outcome)}, "REPLACE")
            if unit:
                self.note_unit(frame, unit)

    def note_unit(self, frame: Frame, unit: tuple[str, float]) -> None:
        query = "UPDATE sequences SET found_unit = ?, found_mm_per_unit = ? WHERE id = ? AND found_unit IS NULL"
        self.database.rows(query, [*unit, frame.sequence_id])

    def attempts(self) -> dict[int, Outcome]:
        """As `outcomes`, for the whole project and without the points."""
        rows = self.database.rows("SELECT frame_id, scan_stamp, failure FROM detections")
        return {row["frame_id"]: Outcome(row["scan_stamp"], failure=row["failure"]) for row in rows}

    def corrections(self, sequence: Sequence) -> dict[tuple[int, str], Correction]:
        """By frame id and point key."""
        query = "SELECT corrections.* FROM corrections JOIN frames ON frame_id = id WHERE sequence_id = ?"
        rows = self.database.rows(f"{query} AND landmark_set = ?", [sequence.id, self.landmark_set])
        return {} if self.automatic else {(row["frame_id"], row["point"]): _correction(row) for row in rows}

    def left_out(self, sequence: Sequence) -> dict[int, str]:
        """By frame id: why matchers don't see it."""
        query = "SELECT frame_id, reason FROM left_out JOIN frames ON frame_id = id WHERE sequence_id = ?"
        return {} if self.automatic else {row[0]: row[1] for row in self.database.rows(query, [sequence.id])}

    def sharing_scans(self, paths: Iterable[Path]) -> set[int]:
        """The ids of the sequences that have any of these files."""
        query = "SELECT DISTINCT sequence_id FROM frames WHERE path IN (SELECT value FROM json_each(?))"
        return {row[0] for row in self.database.rows(query, [json.dumps([self.stored(path) for path in paths])])}

    def accepted(self, sequence: Sequence) -> dict[int, frozenset[str]]:
        """By frame id: the keys of the points that someone has looked at and left."""
        keys = defaultdict[int, frozenset[str]](frozenset)
        query = "SELECT frame_id, point FROM accepted JOIN frames ON frame_id = id WHERE sequence_id = ?"
        for frame_id, key in self.database.rows(f"{query} AND landmark_set = ?", [sequence.id, self.landmark_set]):
            keys[frame_id] |= {key}
        return keys

    def audit_clicks(self) -> dict[int, np.ndarray]:
        """By frame id: (68, 3), NaN where no blind click was made."""
        clicks = defaultdict[int, np.ndarray](lambda: np.full((ibug.COUNT, 3), np.nan))
        for frame_id, index, *place in self.database.rows("SELECT frame_id, ibug, x, y, z FROM audit_clicks"):
            clicks[frame_id][index] = place
        return clicks

    def rigid_points(self) -> tuple[int, ...]:
        """The iBUG points that head motion is measured by."""
        rows = self.database.rows("SELECT json FROM settings WHERE name = 'rigid_points'")
        return tuple(json.loads(rows[0][0])) if rows else RIGID_POINTS

    def known_points(self) -> dict[str, Point]:
        """Every built-in and custom point, and those of the set in use, by key."""
        built_in = (point for name in reversed(BUILT_IN) for point in built_in_scheme(name).points)
        return {point.key: point for point in (*self.custom_points(), *built_in, *self.scheme().points)}

    def custom_points(self) -> tuple[Point, ...]:
        rows = self.database.rows("SELECT fields FROM custom_points ORDER BY position")
        return tuple(Point.from_json(json.loads(row["fields"])) for row in rows)

    def scheme(self, name: str | Path | None = None) -> Scheme:
        """A built-in scheme, this project's own points as 'custom', a scheme file, or by default the set's own."""
        if name is None:
            return built_in_scheme("ibug68") if self.landmark_set == DETECTED else self.sets.scheme(self.landmark_set)
        if name in BUILT_IN:
            return built_in_scheme(name)
        if name == CUSTOM:
            if not self.custom_points():
                raise ProjectError(f"{self.path}: it has no custom landmarks")
            return Scheme(CUSTOM, self.custom_points())
        if Path(name).suffix.lower() != ".json":
            raise ProjectError(f"there is no scheme '{name}': use {', '.join(BUILT_IN)}, {CUSTOM} or a .json file")
        return read_scheme(Path(name))

    def save_as(self, path: str | Path) -> None:
        """Write a copy that finds the same scans from its own folder."""
        path = Path(path).resolve()
        if path == self.path:
            return
        with replacing(path) as temporary:
            self.database.copy_to(temporary)
            with closing(Project(temporary)) as saved, saved.database.transaction():
                for table, column in (("sequences", "source"), ("frames", "path")):
                    for id, stored in saved.database.rows(f"SELECT id, {column} FROM {table}"):
                        moved = saved.stored(self._absolute(stored))
                        saved.database.rows(f"UPDATE {table} SET {column} = ? WHERE id = ?", [moved, id])

    def stored(self, path: Path) -> str:
        """A path as the project file holds it."""
        same_drive = path.anchor == self.path.anchor
        return Path(os.path.relpath(path, self.path.parent) if same_drive else path).as_posix()

    def _absolute(self, stored: str) -> Path:
        return Path(os.path.normpath(self.path.parent / stored))


def outcome_columns(outcome: Outcome) -> dict[str, object]:
    found, blob = outcome.findings, None
    if found:
        columns = [found.points, found.expected_error_mm, found.disagreement_mm, found.at_rim]
        blob = np.column_stack(columns).astype("<f8").tobytes()
    return {"scan_stamp": outcome.scan_stamp, "failure": outcome.failure, "findings": blob}


def _outcome(row: Row) -> Outcome:
    if row["findings"] is None:
        return Outcome(row["scan_stamp"], failure=row["failure"])
    table = np.frombuffer(row["findings"], "<f8").reshape(ibug.COUNT, -1)
    return Outcome(row["scan_stamp"], Findings(table[:, :3], table[:, 3], table[:, 4], table[:, 5] > 0))


def _correction(row: Row) -> Correction:
    place = np.array([row[axis] for axis in "xyz"], float)
    state = State.DETECTED if row["exempt"] else State.CORRECTED
    return Correction(
        place, row["author"], state, reach=(row["first_frame"], row["last_frame"]), locked=bool(row["locked"])
    )


def _sequence(row: Row, automatic: bool) -> Sequence:
    given = defaultdict(lambda: None, {} if automatic else dict(row))
    return Sequence(
        id=row["id"],
        subject=row["subject"],
        session=row["session"],
        name=row["name"],
        fps=row["fps"] or ASSUMED_FPS,
        fps_assumed=row["fps"] is None,
        unit=given["unit"] or row["found_unit"] or "",
        mm_per_unit=given["mm_per_unit"] or MM_PER_UNIT.get(given["unit"] or "", row["found_mm_per_unit"]),
        unit_assumed=given["unit"] is None,
        neutral_frame=given["neutral_frame"],
        apex_frame=given["apex_frame"],
        enrolled=bool(row["enrolled"]),
        mirrored=bool(given["mirrored"]),
        colour_ignored=bool(given["colour_ignored"]),
    )
