"""The landmark CSV: one row per landmark and frame."""

import csv
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from .atomic import replacing

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "'")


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


def write_table(path: Path, header: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    with replacing(path) as temporary, temporary.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(map(_cell, header))
        writer.writerows(map(_cell, row) for row in rows)


def write_landmarks(path: Path, rows: Iterable[Row]) -> None:
    write_table(path, Row.__dataclass_fields__, (vars(row).values() for row in rows))


def _cell(value: object) -> object:
    if isinstance(value, str):
        return f"'{value}" if value.startswith(FORMULA_STARTS) else value  # so that a spreadsheet doesn't run it
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return "" if np.isnan(value) else f"{value:.9g}"
    return value
