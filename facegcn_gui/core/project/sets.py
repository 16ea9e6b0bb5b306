"""Landmark sets. Each has a name, a scheme, and points on frames, with people's corrections of them."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from sqlite3 import Row
from typing import Any

import numpy as np

from ..errors import ProjectError
from ..io.units import unit_from_face
from ..landmarks.face_model import has_shape, head_pose
from ..landmarks.points import Correction, Findings, State
from ..landmarks.schemes import BUILT_IN, Scheme, built_in_scheme, scheme_from_json
from .database import Database
from .history import Change
from .records import DETECTED, EARLIER, Failure, Frame, FramePoints, Producer, Provenance, Sequence

ACCEPTED_WITHIN_MM = 1.0  # a point that is replaced by one further away than this must be looked at again
AUDIT = "blind audit"  # Its clicks are kept as corrections under this name, which no set may have.
OF_SEQUENCE = "JOIN frames ON frame_id = id WHERE sequence_id = ? AND set_aside = 0"


class LandmarkSets:
    """Methods that take a sequence give their answers by frame id."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def names(self) -> list[str]:
        is_used = "name != ? OR EXISTS (SELECT 1 FROM points WHERE landmark_set = name)"
        query = f"SELECT name FROM landmark_sets WHERE {is_used} ORDER BY name != ?, rowid"
        return [row[0] for row in self._database.rows(query, [EARLIER, DETECTED])]

    def scheme(self, name: str) -> Scheme:
        rows = self._database.rows("SELECT scheme FROM landmark_sets WHERE name = ?", [name])
        if not rows:
            raise ProjectError(f"{self._database.path}: no landmark set '{name}'; it has {', '.join(self.names())}")
        return parsed_scheme(rows[0][0])

    def points(self, sequence: Sequence, name: str = DETECTED) -> dict[int, FramePoints]:
        query, count = f"SELECT points.* FROM points {OF_SEQUENCE} AND landmark_set = ?", len(self.scheme(name).points)
        return {row["frame_id"]: frame_points(row, count) for row in self._database.rows(query, [sequence.id, name])}

    def first_points(self, sequence: Sequence, name: str = DETECTED) -> FramePoints | None:
        """Those of the first frame that has any."""
        query = f"SELECT points.* FROM points {OF_SEQUENCE} AND landmark_set = ? ORDER BY number LIMIT 1"
        rows = self._database.rows(query, [sequence.id, name])
        return frame_points(rows[0], len(self.scheme(name).points)) if rows else None

    def provenances(self, sequence: Sequence, name: str = DETECTED) -> dict[int, Provenance]:
        """As `points`, without reading the points themselves."""
        query = f"SELECT frame_id, producer, version, points.content FROM points {OF_SEQUENCE} AND landmark_set = ?"
        return {row["frame_id"]: _provenance(row) for row in self._database.rows(query, [sequence.id, name])}

    def failures(self, sequence: Sequence) -> dict[int, Failure]:
        """The frames on which the last attempt at detection failed. Some may have points from an earlier one."""
        rows = self._database.rows(f"SELECT failures.* FROM failures {OF_SEQUENCE}", [sequence.id])
        return {row["frame_id"]: Failure(row["reason"], _provenance(row)) for row in rows}

    def corrections(self, sequence: Sequence, name: str = DETECTED) -> dict[tuple[int, str], Correction]:
        """By frame id and point key."""
        query = f"SELECT corrections.* FROM corrections {OF_SEQUENCE} AND landmark_set = ?"
        return {(row[0], row["point"]): _correction(row) for row in self._database.rows(query, [sequence.id, name])}

    def estimates(self, sequence: Sequence, name: str = DETECTED) -> dict[tuple[int, str], Correction]:
        """The points that were learnt or steadied, by frame id and point key."""
        query = f"SELECT frame_id, point, state, error_mm, x, y, z FROM estimates {OF_SEQUENCE} AND landmark_set = ?"
        return {
            (frame_id, key): Correction(np.array(place), "", State(state), error_mm)
            for frame_id, key, state, error_mm, *place in self._database.rows(query, [sequence.id, name])
        }

    def accepted(self, sequence: Sequence, name: str = DETECTED) -> dict[int, frozenset[str]]:
        """The keys of the points that someone has looked at and left."""
        keys = defaultdict[int, frozenset[str]](frozenset)
        query = f"SELECT frame_id, point FROM accepted {OF_SEQUENCE} AND landmark_set = ?"
        for frame_id, key in self._database.rows(query, [sequence.id, name]):
            keys[frame_id] |= {key}
        return keys

    def checked_counts(self, sequence_ids: Iterable[int], name: str, scheme: Scheme) -> dict[int, int]:
        """By sequence id: how many of the scheme's points, over all its frames, a person has placed or accepted."""
        wanted = "set_aside = 0 AND landmark_set = ?1 AND sequence_id IN (SELECT value FROM json_each(?2))"
        rows = self._database.rows(
            "SELECT sequence_id, count(*) FROM ("
            f" SELECT sequence_id, id, point FROM frames JOIN accepted ON frame_id = id WHERE {wanted} UNION"
            f" SELECT sequence_id, id, point FROM frames JOIN corrections ON frame_id = id WHERE {wanted}"
            " AND NOT exempt) WHERE point IN (SELECT value FROM json_each(?3)) GROUP BY sequence_id",
            [name, json.dumps([*sequence_ids]), json.dumps([*scheme.index_of_key])],
        )
        return defaultdict(int, map(tuple, rows))

    def audit_clicks(self) -> dict[int, dict[str, np.ndarray]]:
        """By frame id and then by point key, for the whole project. Earlier releases kept them in their own table."""
        clicks = defaultdict[int, dict[str, np.ndarray]](dict)
        query = "SELECT frame_id, 'ibug68:' || ibug, x, y, z FROM audit_clicks"
        query += " UNION ALL SELECT frame_id, point, x, y, z FROM corrections WHERE landmark_set = ?"
        for frame_id, key, *place in self._database.rows(query, [AUDIT]):
            clicks[frame_id][key] = np.array(place, float)
        return dict(clicks)

    def has_points(self, name: str) -> bool:
        """Whether anything was detected or imported into the set. A blind pass holds only what people placed."""
        return bool(self._database.rows("SELECT 1 FROM points WHERE landmark_set = ? LIMIT 1", [name]))

    def creating(self, name: str, scheme: Scheme) -> Change:
        """The change that makes a set, unless it is there and holds other points."""
        if not name.strip() or name in (DETECTED, EARLIER, AUDIT):
            raise ProjectError(f"a new set needs a name, and not '{DETECTED}', '{EARLIER}' or '{AUDIT}'")
        if self.has_points(name) and self.scheme(name).index_of != scheme.index_of:
            raise ProjectError(f"the set '{name}' holds other points; import these under another name")
        return Change("landmark_sets", {"name": name}, {"scheme": scheme.as_text()})

    def storing(self, frame: Frame, name: str, scheme: Scheme, new: FramePoints) -> Iterator[Change]:
        """The changes that give a frame these points. A point that moves is no longer counted as accepted."""
        key, columns = {"frame_id": frame.id, "landmark_set": name}, point_columns(new, scheme)
        query = "SELECT point, points FROM accepted JOIN points USING (frame_id, landmark_set)"
        for point, old in self._database.rows(f"{query} WHERE frame_id = ? AND landmark_set = ?", [*key.values()]):
            if (index := scheme.index_of_key.get(point)) is not None:
                before, after = (
                    np.frombuffer(old, "<f8").reshape(len(scheme.points), -1)[index, :3],
                    new.findings.points[index],
                )
                moved_mm = np.linalg.norm(after - before) * unit_from_face(columns["face_scale"] or 1)[1]
                if not (moved_mm <= ACCEPTED_WITHIN_MM or np.isnan([before, after]).all()):
                    yield Change("accepted", key | {"point": point}, None)
        yield Change("points", key, columns)
        if name == DETECTED:
            yield Change("failures", {"frame_id": frame.id}, None)

    def failing(self, frame: Frame, failure: Failure) -> Change:
        reason = failure.reason.encode(errors="replace").decode()
        return Change("failures", {"frame_id": frame.id}, {**vars(failure.provenance), "reason": reason})

    def restoring_detections(self, sequence: Sequence) -> list[Change]:
        """The changes that would put a sequence's detections back as they are now."""
        changes, in_set = [], f"AND landmark_set = '{DETECTED}'"
        for table, condition in (("points", in_set), ("accepted", in_set), ("failures", "")):
            query = f"SELECT {table}.* FROM {table} {OF_SEQUENCE} {condition}"
            changes += [Change.restoring(table, row) for row in self._database.rows(query, [sequence.id])]
        failed = self.failures(sequence).keys() - self.provenances(sequence).keys()
        changes += [Change("points", {"frame_id": id, "landmark_set": DETECTED}, None) for id in failed]
        sound = self.provenances(sequence).keys() - self.failures(sequence).keys()
        return changes + [Change("failures", {"frame_id": id}, None) for id in sound]


@lru_cache(32)
def parsed_scheme(text: str) -> Scheme:
    """A set's scheme is stored as a built-in name or as the text of a scheme file."""
    return built_in_scheme(text) if text in BUILT_IN else scheme_from_json(json.loads(text))


def point_columns(stored: FramePoints, scheme: Scheme) -> dict[str, Any]:
    found, core = stored.findings, scheme.core_of(stored.findings.points)
    columns: list[np.ndarray] = [found.points]
    if stored.provenance.producer != Producer.IMPORT:
        columns += [found.expected_error_mm, found.disagreement_mm, found.at_rim]
    return {
        **vars(stored.provenance),
        "face_scale": float(f"{head_pose(core).scale:.3g}") if has_shape(core) else None,
        "points": np.column_stack(columns).astype("<f8").tobytes(),
    }


def frame_points(row: Row | dict[str, Any], count: int) -> FramePoints:
    table = np.frombuffer(row["points"], "<f8").reshape(count, -1)
    if table.shape[1] == 3:
        return FramePoints(Findings.of_points(table), _provenance(row))
    return FramePoints(Findings(table[:, :3], table[:, 3], table[:, 4], table[:, 5] > 0), _provenance(row))


def _provenance(row: Row | dict[str, Any]) -> Provenance:
    return Provenance(Producer(row["producer"]), row["version"], row["content"])


def _correction(row: Row) -> Correction:
    place = np.array([row[axis] for axis in "xyz"], float)
    state = State.DETECTED if row["exempt"] else State.CORRECTED
    return Correction(
        place, row["author"], state, reach=(row["first_frame"], row["last_frame"]), locked=bool(row["locked"])
    )
