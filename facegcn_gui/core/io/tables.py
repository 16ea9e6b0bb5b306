"""CSV as spreadsheets need it, and as they give it back."""

import csv
import io
import math
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from .atomic import replacing

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "'")
SEPARATORS = ",;\t"
NO_VALUE = ("", "nan", "na", "n/a", "#n/a", "null", "none")
MAX_COORDINATE = 1e15
MAX_TITLE_ROWS = 20


def write_table(path: Path, header: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    with replacing(path) as temporary, temporary.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(map(_cell, header))
        writer.writerows(map(_cell, row) for row in rows)


def _cell(value: object) -> object:
    if isinstance(value, str):
        return f"'{value}" if value.startswith(FORMULA_STARTS) else value  # so that a spreadsheet doesn't run it
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return "" if math.isnan(value) else f"{value:.9g}"
    return value


def table_rows(text: str, required: Collection[str]) -> Iterator[tuple[int, dict[str, str]]] | None:
    """Each row's line number, and its cells by lower-case column name; None if no header has the `required` columns.

    Title rows and blank rows are passed over. The rows raise ValueError where they don't fit the header.
    """
    for separator in SEPARATORS:
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
        lines = ((reader.line_num, [cell.strip() for cell in cells]) for cells in reader)
        for _, cells in islice(lines, MAX_TITLE_ROWS):
            header = [cell.lower() for cell in cells]
            if set(required) <= set(header):
                return _rows(lines, header, required)
    return None


def _rows(
    lines: Iterator[tuple[int, list[str]]], header: list[str], required: Collection[str]
) -> Iterator[tuple[int, dict[str, str]]]:
    if repeated := [name for name in header if name and header.count(name) > 1]:
        raise ValueError(f"there are two columns called '{repeated[0]}'")
    for line, cells in lines:
        if any(cells[len(header) :]):
            raise ValueError(f"line {line} has more cells than the header")
        if any(cells) and [cell.lower() for cell in cells] != header:
            row = dict(zip(header, map(_unguarded, cells), strict=False))
            if absent := [name for name in required if name not in row]:
                raise ValueError(f"line {line} has no '{absent[0]}'")
            yield line, row


def read_point(cells: Iterable[object]) -> tuple[float, ...]:
    """Numbers as people and spreadsheets write them; all NaN for a missing point. Raises ValueError."""
    point = tuple(_number(str(cell).strip()) for cell in cells)
    if len(set(map(math.isnan, point))) > 1:
        raise ValueError("give all of x, y and z, or none for a missing point")
    return point


def _number(text: str) -> float:
    if text.lower() in NO_VALUE:
        return math.nan
    with suppress(ValueError):
        if abs(value := float(text.replace(",", ".").replace("\N{MINUS SIGN}", "-"))) < MAX_COORDINATE:
            return value
    raise ValueError(f"'{text[:30]}' isn't a coordinate")


def _unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and cell[1:].startswith(FORMULA_STARTS) else cell
