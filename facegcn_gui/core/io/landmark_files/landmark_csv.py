"""The landmark CSV: one row per landmark and frame."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ..tables import explained, read_point, read_table, write_table
from ..units import MM_PER_UNIT, UNKNOWN_UNIT

REQUIRED = ("subject", "sequence", "frame", "index", "x", "y", "z")

WHOLE = re.compile(r"(\d{1,9})([.,]0*)?", re.ASCII)


@dataclass(frozen=True)
class Row:
    subject: str
    session: str
    sequence: str
    frame: int
    time_s: float
    index: int
    name: str
    x: float
    y: float
    z: float
    unit: str
    state: str
    confidence: float
    author: str
    reviewed: bool


@dataclass(frozen=True)
class ReadRow:
    line: int
    sequence: str  # SUBJECT/SEQUENCE or SUBJECT/SESSION/SEQUENCE
    frame: int
    index: int
    place: tuple[float, ...]  # NaN for missing
    name: str
    unit: str
    state: str
    author: str


def write_landmarks(path: Path, rows: Iterable[Row]) -> None:
    write_table(path, Row.__dataclass_fields__, (vars(row).values() for row in rows))


def is_landmark_table(path: Path) -> bool:
    """As against a .csv of bare coordinates. Anything doubtful is a table, whose reader says what is wrong with it."""
    with suppress(OSError), path.open("rb") as file:
        return bool(re.search(rb"subject|sequence|frame|\0", file.read(4096), re.IGNORECASE))
    return True


def read_landmarks(path: Path) -> list[ReadRow]:
    with explained(path):
        return [_explained_row(line, cells) for line, cells in read_table(path, REQUIRED)]


def _explained_row(line: int, cells: dict[str, str]) -> ReadRow:
    try:
        return _row(line, cells)
    except ValueError as error:
        raise ValueError(f"line {line}: {error}") from error


def _row(line: int, cells: dict[str, str]) -> ReadRow:
    place = read_point(cells[axis] for axis in "xyz")
    unit, state = (cells.get(name, "").lower() for name in ("unit", "state"))
    if unit not in ("", UNKNOWN_UNIT, *MM_PER_UNIT):
        raise ValueError(f"'{unit}' isn't a unit: use {', '.join(MM_PER_UNIT)}")
    sequence = "/".join(filter(None, (cells["subject"], cells.get("session"), cells["sequence"])))
    frame, index = (_whole(name, cells[name]) for name in ("frame", "index"))
    return ReadRow(line, sequence, frame, index, place, cells.get("name", ""), unit, state, cells.get("author", ""))


def _whole(column: str, text: str) -> int:
    if match := WHOLE.fullmatch(text):
        return int(match[1])
    raise ValueError(f"{column} '{text}' isn't a whole number")
