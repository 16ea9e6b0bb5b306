"""Where a project keeps its measurements. `core/measuring/definitions.py` says what each entry holds."""

import json
from typing import Any

from .history import Change, Edit
from .project import Project

SETTING = "measurements"


def stored_measurements(project: Project) -> list[dict[str, Any]]:
    return project.settings.value(SETTING) or []


def store_measurements(project: Project, title: str, entries: list[dict[str, Any]]) -> Edit:
    """The edit that replaces the whole list. It changes nothing if the list is the same."""
    change = Change("settings", {"name": SETTING}, {"json": json.dumps(entries)} if entries else None)
    return Edit(title, [] if entries == stored_measurements(project) else [change])
