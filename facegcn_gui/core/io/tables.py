"""CSV as spreadsheets need it, and as they give it back."""

import csv
import io
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

import numpy as np

from ..errors import FaceGCNError
from .atomic import replacing

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "'")
SEPARATORS = ",;\t"
MOST_TITLE_ROWS = 20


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
        return "" if np.isnan(value) else f"{value:.9g}"
    return value


def read_table(path: Path, required: Collection[str]) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row's line number, and its cells by lower-case column name. Title rows and blank rows are passed over."""
    try:
        text = path.read_bytes().decode("utf-8-sig")
        for separator in SEPARATORS:
            reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
            for cells in reader:
                header = [cell.strip().lower() for cell in cells]
                if set(required) <= set(header):
                    yield from _rows(path, reader, header)
                    return
                if reader.line_num > MOST_TITLE_ROWS:
                    break
    except OSError as error:
        raise FaceGCNError(f"{path}: {error.strerror}") from error
    except (UnicodeError, csv.Error) as error:
        raise FaceGCNError(f"{path}: not a CSV file in UTF-8; save it as 'CSV UTF-8'") from error
    raise FaceGCNError(f"{path}: no header row with the columns {', '.join(required)}")


def _rows(path: Path, reader: "csv.Reader", header: list[str]) -> Iterator[tuple[int, dict[str, str]]]:  # type: ignore[name-defined]
    if repeated := [name for name in header if name and header.count(name) > 1]:
        raise FaceGCNError(f"{path}: there are two columns called '{repeated[0]}'")
    for cells in reader:
        cells = [cell.strip() for cell in cells]
        if any(cells[len(header) :]):
            raise FaceGCNError(f"{path}: line {reader.line_num} has more cells than the header")
        if any(cells) and [cell.lower() for cell in cells] != header:
            yield reader.line_num, dict(zip(header, map(_unguarded, cells), strict=False))


def _unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and cell[1:].startswith(FORMULA_STARTS) else cell
