"""The project's own landmark table, as CSV or .xlsx: one row for each landmark and frame."""

import math
from dataclasses import dataclass
from pathlib import Path

from ..tables import TABLE_SUFFIXES, explained, find_table, read_point, read_table, table_text
from ..units import MM_PER_UNIT, UNKNOWN_UNIT
from .specimen import MISSING, MISSING_CODES, whole_number
from .specimen_tables import point_columns

# Programs read these by position, so new columns go at the end.
COLUMNS = (
    *("subject", "session", "sequence", "frame", "time_s", "index", "name", "x", "y", "z", "unit"),
    *("state", "confidence", "author", "reviewed"),
    *("reach_first", "reach_last", "locked", "reset", "accepted", "exported_x", "exported_y", "exported_z"),
    *("landmark_set", "still_head"),
)
REQUIRED = ("subject", "sequence", "frame", "index", "x", "y", "z")
FIRST_FRAME, LAST_FRAME = "start", "end"  # a reach that is open at that end
# Spreadsheets save true and false in their own language.
YES = ("true", "yes", "1", "wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar")
NO = ("", "false", "no", "0", "falsch", "faux", "falso", "onwaar")


@dataclass(frozen=True, slots=True)
class Marks:
    """What a row says of a point besides where it is. Only this table has any of it."""

    state: str = ""
    author: str = ""
    reviewed: bool | None = None
    reach: tuple[int | None, int | None] | None = None  # given only where a person placed the point; None is open
    locked: bool = False
    reset: bool = False
    accepted: bool | None = None  # None in tables from release 0.2
    landmark_set: str = ""


@dataclass(frozen=True, slots=True)
class Row:
    line: int
    sequence: tuple[str, str, str]  # subject, session and name
    frame: int
    index: int
    name: str
    place: tuple[float, ...]  # NaN for missing
    exported: tuple[float, ...] | None  # the place as it was written, before anyone edited the table
    unit: str
    marks: Marks


def is_landmark_table(path: Path) -> bool:
    """Tells it from other tables of coordinates. A doubtful one counts, so that its reader can say what it lacks."""
    if path.suffix.lower() not in (*TABLE_SUFFIXES, ".tsv", ".txt"):
        return False
    with explained(path):
        return _has_header(table_text(path, _has_header))


def _has_header(text: str) -> bool:
    def fits(header: list[str]) -> bool:
        return bool({"sequence", "frame"} & set(header)) and ("x" in header or not point_columns(header))

    return find_table(text[:1_000_000], fits) is not None


def read_landmarks(path: Path) -> list[Row]:
    with explained(path):
        table = read_table(path, REQUIRED)
        spaced = {name: name.replace(" ", "_") for name in table.spelling if " " in name}  # as in 'Reach first'
        return [
            _explained_row(line, {new: cells.get(old, "") for old, new in spaced.items()} | cells)
            for line, cells in table
        ]


def _explained_row(line: int, cells: dict[str, str]) -> Row:
    try:
        return _row(line, cells)
    except ValueError as error:
        raise ValueError(f"line {line}: {error}") from error


def _row(line: int, cells: dict[str, str]) -> Row:
    if _is_true(cells, "still_head"):
        raise ValueError("it was exported with the head held still, so its points are no longer on their scans")
    place, unit = read_point(cells[axis] for axis in "xyz"), cells.get("unit", "").lower()
    if unit not in ("", UNKNOWN_UNIT, *MM_PER_UNIT):
        raise ValueError(f"'{unit}' isn't a unit: use {', '.join(MM_PER_UNIT)}")
    exported = read_point(cells.get(f"exported_{axis}", "") for axis in "xyz") if "exported_x" in cells else None
    if exported and math.isnan(exported[0]) and cells.get("state", "").lower() != "missing":
        exported = None  # Someone added the row.
    return Row(
        line,
        (cells["subject"], cells.get("session", ""), cells["sequence"]),
        whole_number(cells["frame"], "frame"),
        whole_number(cells["index"], "index"),
        cells.get("name", ""),
        MISSING if place[0] == place[1] == place[2] and place[0] in MISSING_CODES else place,
        exported,
        unit,
        _marks(cells),
    )


def _marks(cells: dict[str, str]) -> Marks:
    first, last = (cells.get(name, "").lower() for name in ("reach_first", "reach_last"))
    reach = (
        None if first in ("", FIRST_FRAME) else whole_number(first, "reach_first"),
        None if last in ("", LAST_FRAME) else whole_number(last, "reach_last"),
    )
    return Marks(
        cells.get("state", "").lower(),
        cells.get("author", ""),
        cells["reviewed"].lower() in YES if "reviewed" in cells else None,
        reach if first or last else None,
        _is_true(cells, "locked"),
        _is_true(cells, "reset"),
        _is_true(cells, "accepted") if "accepted" in cells else None,
        cells.get("landmark_set", ""),
    )


def _is_true(cells: dict[str, str], column: str) -> bool:
    text = cells.get(column, "").lower()
    if text not in YES and text not in NO:
        raise ValueError(f"{column} '{text[:30]}' is neither true nor false")
    return text in YES
