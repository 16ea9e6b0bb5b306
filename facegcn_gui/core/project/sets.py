"""Imported landmark sets, which lie beside the detected one and are corrected in the same way."""

import json
from functools import lru_cache

import numpy as np

from ..errors import ProjectError
from ..landmarks.schemes import Scheme, scheme_from_json
from .database import Database
from .history import Change
from .records import DETECTED, Frame, Sequence


class LandmarkSets:
    def __init__(self, database: Database) -> None:
        self._database = database

    def names(self) -> list[str]:
        return [DETECTED, *(row[0] for row in self._database.rows("SELECT name FROM landmark_sets ORDER BY rowid"))]

    def scheme(self, name: str) -> Scheme:
        rows = self._database.rows("SELECT scheme FROM landmark_sets WHERE name = ?", [name])
        if not rows:
            raise ProjectError(f"{self._database.path}: no landmark set '{name}'; it has {', '.join(self.names())}")
        return _parsed(rows[0][0])

    def points(self, name: str, sequence: Sequence) -> dict[int, np.ndarray]:
        """By frame id: (points, 3) in the order of the set's scheme."""
        query = (
            "SELECT id, points FROM imported JOIN frames ON frame_id = id WHERE landmark_set = ? AND sequence_id = ?"
        )
        return {
            id: np.frombuffer(blob, "<f8").reshape(-1, 3)
            for id, blob in self._database.rows(query, [name, sequence.id])
        }

    def storing(self, name: str, scheme: Scheme, points: dict[Frame, np.ndarray]) -> list[Change]:
        """The changes that put these frames' points into a set, which is made if it is new."""
        if not name.strip() or name == DETECTED:
            raise ProjectError(f"an imported set needs a name, and not '{DETECTED}'")
        if name in self.names() and self.scheme(name).index_of != scheme.index_of:
            raise ProjectError(f"the set '{name}' holds other points; import these under another name")
        changes = [Change("landmark_sets", {"name": name}, {"scheme": scheme.as_text()})]
        for frame, own in points.items():
            key = {"frame_id": frame.id, "landmark_set": name}
            changes.append(Change("imported", key, {"points": own.astype("<f8").tobytes()}))
        return changes


@lru_cache(8)
def _parsed(text: str) -> Scheme:
    return scheme_from_json(json.loads(text))
