"""The landmark CSV: one row per landmark and frame."""

import math
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ..errors import FaceGCNError
from .tables import read_table, write_table
from .units import MM_PER_UNIT, UNKNOWN_UNIT

REQUIRED = ("subject", "sequence", "frame", "index", "x", "y", "z")
NO_VALUE = ("", "nan", "na", "n/a", "#n/a", "null", "none")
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


def read_landmarks(path: Path) -> Iterator[ReadRow]:
    for line, cells in read_table(path, REQUIRED):
        try:
            yield _row(line, cells)
        except ValueError as error:
            raise FaceGCNError(f"{path}: line {line}: {error}") from error


def _row(line: int, cells: dict[str, str]) -> ReadRow:
    if absent := [name for name in REQUIRED if name not in cells]:
        raise ValueError(f"it has no '{absent[0]}'")
    place = tuple(_coordinate(axis, cells[axis]) for axis in "xyz")
    if len(set(map(math.isnan, place))) > 1:
        raise ValueError("give all of x, y and z, or none for a missing point")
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


def _coordinate(axis: str, text: str) -> float:
    if text.lower() in NO_VALUE:
        return math.nan
    with suppress(ValueError):
        if math.isfinite(value := float(text.replace(",", ".").replace("\N{MINUS SIGN}", "-"))):
            return value
    raise ValueError(f"{axis} '{text}' isn't a number")
