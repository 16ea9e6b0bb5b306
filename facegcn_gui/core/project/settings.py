"""Choices that hold for a whole project: its own schemes, rigid points, and the rate and unit of new scans."""

import json
from pathlib import Path
from typing import Any

from ..errors import ProjectError
from ..landmarks.motion import RIGID_POINTS
from ..landmarks.schemes import BUILT_IN, Point, Scheme, built_in_scheme, read_scheme
from .database import Database
from .sets import parsed_scheme

CUSTOM = "custom"
OWN_SCHEME = "scheme:"  # With a scheme's name after it, this names the setting that holds the scheme.
CHOSEN_SCHEME = "chosen_scheme"  # the setting that names the scheme which the window showed last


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

    def schemes(self) -> dict[str, Scheme]:
        """The project's own schemes, by name. Earlier releases kept the points of 'custom' in a table of their own."""
        rows = self._database.rows("SELECT fields FROM custom_points ORDER BY position")
        earlier = {CUSTOM: Scheme(CUSTOM, tuple(Point.from_json(json.loads(row[0])) for row in rows))} if rows else {}
        rows = self._database.rows("SELECT json FROM settings WHERE name GLOB ? ORDER BY name", [f"{OWN_SCHEME}*"])
        return earlier | {scheme.name: scheme for scheme in (parsed_scheme(row[0]) for row in rows)}

    def custom_points(self) -> tuple[Point, ...]:
        """The points of the scheme 'custom', which takes in the imported corrections of unknown points."""
        return self.schemes().get(CUSTOM, Scheme(CUSTOM, ())).points

    def known_points(self) -> dict[str, Point]:
        """Every point of the built-in schemes and the project's own, by key."""
        schemes = (*self.schemes().values(), *map(built_in_scheme, reversed(BUILT_IN)))
        return {point.key: point for scheme in schemes for point in scheme.points}

    def scheme(self, name: str | Path) -> Scheme:
        """A built-in scheme, one of the project's own, or a scheme file."""
        if name in BUILT_IN:
            return built_in_scheme(name)
        own = self.schemes()
        if str(name) in own:
            return own[str(name)]
        if name == CUSTOM:
            raise ProjectError(f"{self._database.path}: it has no custom landmarks")
        if Path(name).suffix.lower() != ".json":
            raise ProjectError(f"there is no scheme '{name}': use {', '.join([*BUILT_IN, *own])} or a .json file")
        return read_scheme(Path(name))
