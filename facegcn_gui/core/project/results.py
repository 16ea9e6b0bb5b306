"""Evaluations as records, and how much people have changed since they first saw a result."""

import json
from contextlib import suppress
from typing import Any

from ..errors import ProjectError
from .cache import digest
from .project import Project

FIRST_SEEN = "handwork_at_first_result"
LABEL = "label"


def keep_evaluation(project: Project, record: dict[str, Any]) -> int | None:
    """Its number; None if the project can't be written."""
    with suppress(ProjectError):
        [[number]] = project.database.rows(
            "INSERT INTO evaluations (json) VALUES (?) RETURNING id", [json.dumps(record)]
        )
        return number
    return None


def kept_evaluations(project: Project) -> dict[int, dict[str, Any]]:
    return {id: json.loads(text) for id, text in project.database.rows("SELECT id, json FROM evaluations ORDER BY id")}


def note_result_seen(project: Project) -> None:
    if _first_seen(project) is None:
        with suppress(ProjectError):  # nobody can edit a read-only project either
            values = [FIRST_SEEN, json.dumps(_manual_edits(project))]
            project.database.rows("INSERT OR IGNORE INTO settings VALUES (?, ?)", values)


def count_edits(project: Project) -> tuple[int, int]:
    """The points, frames and settings that people have changed: in all, and since the first result was seen."""
    now, then = _manual_edits(project), _first_seen(project)
    made = {key for key in now if not key.startswith(LABEL)}
    if then is None:
        return len(made), 0
    compared = made | {key for key in then if not key.startswith(LABEL)} | (now.keys() & then.keys())
    return len(made), sum(now.get(key) != then.get(key) for key in compared)


def manual_edit_revision(project: Project) -> str:
    """Changes with every edit that a matcher would see."""
    return digest(_manual_edits(project))[:12]


def _first_seen(project: Project) -> dict[str, str] | None:
    rows = project.database.rows("SELECT json FROM settings WHERE name = ?", [FIRST_SEEN])
    return json.loads(rows[0][0]) if rows else None


def _manual_edits(project: Project) -> dict[str, str]:
    """A short digest of each thing that a person has set and a matcher sees."""
    read = project.database.rows
    values: dict[str, tuple] = {f"frame {row[0]}": () for row in read("SELECT frame_id FROM left_out")}
    for row in read("SELECT frame_id, landmark_set, point, x, y, z, first_frame, last_frame, exempt FROM corrections"):
        values[f"point {digest(*row[:3])[:12]}"] = row[3:]
    for row in read("SELECT * FROM sequences"):
        values[f"{LABEL} {row['id']}"] = row["subject"], row["session"], row["name"]
        if row["unit"]:
            values[f"unit {row['id']}"] = row["unit"], row["mm_per_unit"]
        if row["neutral_frame"] is not None:
            values[f"neutral {row['id']}"] = (row["neutral_frame"],)
        values |= {f"{flag} {row['id']}": () for flag in ("mirrored", "colour_ignored") if row[flag]}
    return {key: digest(*value)[:6] for key, value in values.items()}
