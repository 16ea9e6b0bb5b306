"""Choices that hold for a whole project: custom landmarks, rigid points, and the rate and unit of new scans."""

import json
from pathlib import Path
from typing import Any

from ..errors import ProjectError
from ..landmarks.motion import RIGID_POINTS
from ..landmarks.schemes import BUILT_IN, Point, Scheme, built_in_scheme, read_scheme
from .database import Database

CUSTOM = "custom"


class Settings:
    def __init__(self, database: Database) -> None:
        self._database = database

    def value(self, name: str) -> Any:
        """None if it hasn't been set."""
        rows = self._database.rows("SELECT json FROM settings WHERE name = ?", [name])
        return json.loads(rows[0][0]) if rows else None

    def rigid_points(self) -> tuple[int, ...]:
        """The iBUG points that head motion is measured by."""
        return tuple(self.value("rigid_points") or RIGID_POINTS)

    def custom_points(self) -> tuple[Point, ...]:
        rows = self._database.rows("SELECT fields FROM custom_points ORDER BY position")
        return tuple(Point.from_json(json.loads(row["fields"])) for row in rows)

    def known_points(self) -> dict[str, Point]:
        """Every built-in and custom point, by key."""
        built_in = (point for name in reversed(BUILT_IN) for point in built_in_scheme(name).points)
        return {point.key: point for point in (*self.custom_points(), *built_in)}

    def scheme(self, name: str | Path) -> Scheme:
        """A built-in scheme, this project's own points as 'custom', or a scheme file."""
        if name in BUILT_IN:
            return built_in_scheme(name)
        if name == CUSTOM:
            if not self.custom_points():
                raise ProjectError(f"{self._database.path}: it has no custom landmarks")
            return Scheme(CUSTOM, self.custom_points())
        if Path(name).suffix.lower() != ".json":
            raise ProjectError(f"there is no scheme '{name}': use {', '.join(BUILT_IN)}, {CUSTOM} or a .json file")
        return read_scheme(Path(name))
