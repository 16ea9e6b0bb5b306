"""What a project remembers of each scan, and how the work on one is carried over or set aside when it changes."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from ..geometry.alignment import Similarity
from ..io.units import MM_PER_UNIT
from ..landmarks import ibug
from .catalogue import Catalogue
from .database import Database
from .history import Change
from .records import DETECTED, Frame, KnownSurface, Producer, Sequence, sizes_differ
from .scan_version import ScanVersion
from .sets import frame_points, parsed_scheme, point_columns
from .tables import FRAME_TABLES, FRAMES_WITH_WORK

SAME_UNIT = 0.2  # as the logarithm of a ratio


class ScanRecords:
    def __init__(self, database: Database, catalogue: Catalogue) -> None:
        self._database, self._catalogue = database, catalogue

    def surfaces(self, sequence_id: int) -> dict[int, KnownSurface]:
        """By frame id, for every frame of a sequence, those that were set aside included."""
        rows = self._database.rows(
            "SELECT id, fingerprint, face, second_face, face_scale, points, right_groove, left_groove FROM frames"
            " LEFT JOIN surfaces ON surfaces.frame_id = id"
            " LEFT JOIN points ON points.frame_id = id AND landmark_set = ?"
            " WHERE sequence_id = ?",
            [DETECTED, sequence_id],
        )
        return {
            id: KnownSurface(
                fingerprint and np.frombuffer(fingerprint, "<f4").reshape(-1, 3),
                points and np.frombuffer(points, "<f8").reshape(ibug.COUNT, -1)[:, :3],
                face_scale,
                face and np.frombuffer(face, "<f2"),
                bool(second_face),
                (right_groove or 0.0, left_groove or 0.0),
            )
            for id, fingerprint, face, second_face, face_scale, points, right_groove, left_groove in rows
        }

    def frames_with_work(self) -> set[int]:
        """The ids of the frames that hold something which a person made."""
        return {row[0] for row in self._database.rows(FRAMES_WITH_WORK)}

    def is_from_clicks(self, frame: Frame) -> bool:
        query = "SELECT 1 FROM points WHERE frame_id = ? AND producer = ?"
        return bool(self._database.rows(query, [frame.id, Producer.THREE_CLICKS]))

    def holds_work(self, frame: Frame) -> bool:
        return bool(self._database.rows(f"SELECT 1 FROM ({FRAMES_WITH_WORK}) WHERE frame_id = ?", [frame.id]))

    def noting_version(self, frame: Frame, version: ScanVersion) -> Change:
        return Change("frames", {"id": frame.id}, {**vars(version), "companions": "\n".join(version.companions)})

    def noting_surface(self, frame: Frame, surface: KnownSurface) -> Change:
        assert surface.fingerprint is not None
        values = {
            "fingerprint": surface.fingerprint.astype("<f4").tobytes(),
            "face": None if surface.face is None else surface.face.astype("<f2").tobytes(),
            "second_face": surface.second_face,
            "right_groove": surface.grooves_mm[0],
            "left_groove": surface.grooves_mm[1],
        }
        return Change("surfaces", {"frame_id": frame.id}, values)

    def successor(self, frame: Frame) -> Frame:
        """Add an empty frame in this one's place.

        A scan that has changed gets a new id, so that no edit or undo that was meant for the old one can reach it.
        """
        row = {"sequence_id": frame.sequence_id, "number": frame.number, "path": self._catalogue.stored(frame.path)}
        return replace(frame, id=self._database.insert("frames", row), version=ScanVersion())

    def retiring(self, frame: Frame) -> list[Change]:
        """The changes that set a frame's work aside, or remove the frame if it holds none."""
        if self.holds_work(frame):
            return [Change("frames", {"id": frame.id}, {"set_aside": True})]
        return list(self.deleting(frame))

    def deleting(self, frame: Frame) -> Iterator[Change]:
        for table, row in self._rows(frame):
            yield replace(Change.restoring(table, row), values=None)
        yield Change("frames", {"id": frame.id}, None)

    def carrying(self, source: Frame, target: Frame, move: Similarity) -> Iterator[Change]:
        """The changes that move all that one frame holds to another, whose surface `move` leads to."""
        for table, row in self._rows(source):
            if table != "surfaces":
                yield Change.restoring(table, self._moved(table, row, move) | {"frame_id": target.id})
        yield from self.deleting(source)

    def restoring(self, source: Frame, target: Frame, move: Callable[[np.ndarray], np.ndarray]) -> Iterator[Change]:
        """The changes that bring set-aside work to a frame with another surface. What that frame has already stays.

        Acceptances are not brought, as they were of points that are no longer there.
        """
        taken = [(table, Change.restoring(table, row).key) for table, row in self._rows(target)]
        for table, row in self._rows(source):
            if table in ("corrections", "audit_clicks", "left_out", "points"):
                change = Change.restoring(table, self._moved(table, row, move) | {"frame_id": target.id})
                if (table, change.key) not in taken:
                    yield change
        yield from self.deleting(source)

    def following_unit(self, before: Sequence) -> list[Change]:
        """If a sequence's files are now at another scale, the changes that convert the unit which the user gave.

        Where it converts to no usual unit it is dropped, and the unit is worked out from the face again.
        """
        now = self._catalogue.sequence(before.id)
        if now.unit_assumed or not sizes_differ(before.face_scale, now.face_scale):
            return []
        assert now.mm_per_unit and now.face_scale and before.face_scale
        scale = now.mm_per_unit * now.face_scale / before.face_scale
        unit = next((name for name, mm in MM_PER_UNIT.items() if abs(np.log(scale / mm)) < SAME_UNIT), None)
        return [Change("sequences", {"id": now.id}, {"unit": unit, "mm_per_unit": None})]

    def _rows(self, frame: Frame) -> list[tuple[str, dict[str, Any]]]:
        read = self._database.rows
        return [
            (table, dict(row))
            for table in FRAME_TABLES
            for row in read(f"SELECT * FROM {table} WHERE frame_id = ?", [frame.id])
        ]

    def _moved(self, table: str, row: dict[str, Any], move: Callable[[np.ndarray], np.ndarray]) -> dict[str, Any]:
        if table == "points":
            [[text]] = self._database.rows("SELECT scheme FROM landmark_sets WHERE name = ?", [row["landmark_set"]])
            scheme = parsed_scheme(text)
            old = frame_points(row, len(scheme.points))
            new = replace(old, findings=replace(old.findings, points=move(old.findings.points)))
            return row | point_columns(new, scheme)
        if row.get("x") is None:
            return row
        return row | dict(zip("xyz", move(np.array([[row[axis] for axis in "xyz"]]))[0].tolist(), strict=True))
