"""Evaluations as records, and how much people have changed since they first saw a result."""

import json
from contextlib import suppress
from typing import Any

from ..errors import ReadOnlyError
from .cache import digest
from .database import Database
from .settings import Settings

FIRST_SEEN = "handwork_at_first_result"  # the name of a setting in stored projects
LABEL = "label"


class Results:
    def __init__(self, database: Database, settings: Settings) -> None:
        self._database, self._settings = database, settings

    def keep(self, record: dict[str, Any]) -> int:
        """Store an evaluation, and return its number."""
        return self._database.insert("evaluations", {"json": json.dumps(record)})

    def records(self) -> dict[int, dict[str, Any]]:
        """The stored evaluations, by number."""
        rows = self._database.rows("SELECT id, json FROM evaluations ORDER BY id")
        return {id: json.loads(text) for id, text in rows}

    def note_seen(self) -> None:
        """Remember how the project stood when its user first saw a match's result."""
        if self._settings.value(FIRST_SEEN) is None:
            with suppress(ReadOnlyError):  # nobody can edit a read-only project either
                self._database.insert(
                    "settings", {"name": FIRST_SEEN, "json": json.dumps(self._manual_edits())}, "IGNORE"
                )

    def count_edits(self) -> tuple[int, int]:
        """The points, frames and settings that people have changed: in all, and since the first result was seen."""
        now, then = self._manual_edits(), self._settings.value(FIRST_SEEN)
        made = {key for key in now if not key.startswith(LABEL)}
        if then is None:
            return len(made), 0
        compared = made | {key for key in then if not key.startswith(LABEL)} | (now.keys() & then.keys())
        return len(made), sum(now.get(key) != then.get(key) for key in compared)

    def edit_revision(self) -> str:
        """A digest that changes with every edit that a matcher would see."""
        return digest(self._manual_edits())[:12]

    def _manual_edits(self) -> dict[str, str]:
        """A short digest of each thing that a person has set and a matcher sees."""
        read, in_use = self._database.rows, "WHERE NOT (SELECT set_aside FROM frames WHERE id = frame_id)"
        values: dict[str, tuple] = {f"frame {row[0]}": () for row in read(f"SELECT frame_id FROM left_out {in_use}")}
        columns = "frame_id, landmark_set, point, x, y, z, first_frame, last_frame, exempt"
        for row in read(f"SELECT {columns} FROM corrections {in_use}"):
            values[f"point {digest(*row[:3])[:12]}"] = row[3:]
        for row in read("SELECT * FROM sequences"):
            values[f"{LABEL} {row['id']}"] = row["subject"], row["session"], row["name"]
            if row["unit"]:
                values[f"unit {row['id']}"] = row["unit"], row["mm_per_unit"]
            if row["neutral_frame"] is not None:
                values[f"neutral {row['id']}"] = (row["neutral_frame"],)
            if row["ignored_parts"] != "[]":
                values[f"parts {row['id']}"] = (row["ignored_parts"],)
            values |= {f"{flag} {row['id']}": () for flag in ("mirrored", "colour_ignored") if row[flag]}
        return {key: digest(*value)[:6] for key, value in values.items()}
