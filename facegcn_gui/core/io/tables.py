"""Tables as CSV or .xlsx: written as spreadsheets need them, and read as spreadsheets give them back."""

import csv
import io
import math
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from ..errors import FaceGCNError
from .atomic import replacing
from .workbooks import read_workbook, write_workbook

TABLE_SUFFIXES = (".csv", ".xlsx")
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "'")
SEPARATORS = ",;\t"
NO_VALUE = ("", "nan", "na", "n/a", "#n/a", "null", "none")
MAX_COORDINATE = 1e15
MAX_TITLE_ROWS = 20
MAX_FILE_MB = 2000


@dataclass(frozen=True)
class Table:
    """Iterating gives each row's line number, and its cells by lower-case column name. It can be done once."""

    header: tuple[str, ...]  # as the file spells it
    rows: Iterator[tuple[int, dict[str, str]]]

    def __iter__(self) -> Iterator[tuple[int, dict[str, str]]]:
        return self.rows

    @property
    def spelling(self) -> dict[str, str]:
        """The file's own spelling of each lower-case column name."""
        return {name.lower(): name for name in self.header if name}


def write_table(path: Path, header: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    """Writes an Excel workbook if the name ends in .xlsx, and CSV in UTF-8 otherwise."""
    with replacing(path) as temporary:
        if _is_workbook(path):
            write_workbook(temporary, chain([header], rows))
            return
        with temporary.open("w", encoding="utf-8", errors="replace", newline="") as file:
            csv.writer(file).writerows(map(_cell, row) for row in chain([header], rows))


def read_table(path: Path, required: Collection[str] | Callable[[list[str]], bool], wanted: str = "") -> Table:
    """Reads a CSV or .xlsx table whose header has the `required` columns, which are given in lower case.

    `required` may instead be a test of the names, which `wanted` then puts into words.

    Raises FaceGCNError, on the call or while iterating, with the file's name and the cause.
    """
    with explained(path):
        table = find_table(table_text(path, lambda text: bool(find_table(text, required))), required)
        if table is None:
            raise ValueError(
                f"no header row with {wanted if callable(required) else 'the columns ' + ', '.join(required)}"
            )

    def rows() -> Iterator[tuple[int, dict[str, str]]]:
        with explained(path):
            yield from table

    return Table(table.header, rows())


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turns the errors of reading a text file into one line for the user."""
    try:
        yield
    except OSError as error:
        raise FaceGCNError(f"{path}: {error.strerror or error}") from error
    except UnicodeError as error:
        raise FaceGCNError(f"{path}: not text in UTF-8; from a spreadsheet, save it as 'CSV UTF-8'") from error
    except (ValueError, csv.Error) as error:
        raise FaceGCNError(f"{path}: {' '.join(str(error).split())}") from error


def table_text(path: Path, is_wanted: Callable[[str], bool]) -> str:
    """Returns a file's text. For a workbook it is the one sheet that `is_wanted`, as CSV with the same line numbers."""
    if path.stat().st_size > MAX_FILE_MB * 1e6:
        raise ValueError(f"it is larger than the limit of {MAX_FILE_MB} MB")
    if not _is_workbook(path):
        text = path.read_bytes().decode("utf-8-sig")
        if "\0" in text:
            raise UnicodeError
        return text
    sheets = {title: _as_csv(rows) for title, rows in read_workbook(path).items() if any(map(any, rows))}
    wanted = [title for title, text in sheets.items() if is_wanted(text)]
    if len(wanted) > 1:
        raise ValueError(f"the sheets '{wanted[0]}' and '{wanted[1]}' both hold a table; keep one in a workbook")
    return sheets[wanted[0]] if wanted else next(iter(sheets.values()), "")


def find_table(text: str, required: Collection[str] | Callable[[list[str]], bool]) -> Table | None:
    """Finds the header that has the `required` columns, or whose lower-case names pass that test.

    Title rows and blank rows are passed over. The rows raise ValueError where they don't fit the header.
    """
    for separator in SEPARATORS:
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
        lines = ((reader.line_num, [_unguarded(cell.strip()) for cell in cells]) for cells in reader)
        with suppress(csv.Error):  # With the wrong separator, a long row is one huge cell.
            for _, header in islice(lines, MAX_TITLE_ROWS):
                names = [cell.lower() for cell in header]
                if required(names) if callable(required) else set(required) <= set(names):
                    return Table(tuple(header), _rows(lines, names, () if callable(required) else required))
    return None


def _rows(
    lines: Iterator[tuple[int, list[str]]], header: list[str], required: Collection[str]
) -> Iterator[tuple[int, dict[str, str]]]:
    if repeated := [name for name, count in Counter(header).items() if name and count > 1]:
        raise ValueError(f"there are two columns called '{repeated[0]}'")
    for line, cells in lines:
        if any(cells[len(header) :]):
            raise ValueError(f"line {line} has more cells than the header")
        if any(cells) and [cell.lower() for cell in cells] != header:
            row = dict(zip(header, cells, strict=False))
            if absent := [name for name in required if name not in row]:
                raise ValueError(f"line {line} has no '{absent[0]}'")
            yield line, row


def _is_workbook(path: Path) -> bool:
    return path.suffix.lower() == ".xlsx"


def _as_csv(rows: list[list[str]]) -> str:
    text, width = io.StringIO(), max(map(len, rows))
    writer = csv.writer(text)
    for row in rows:
        cells = [f"'{cell}" if cell.startswith("'") else " ".join(cell.splitlines()) for cell in row]
        writer.writerow(cells + [""] * (width - len(cells)) if cells else [])
    return text.getvalue()


def _cell(value: object) -> object:
    if isinstance(value, str):
        return f"'{value}" if value.startswith(FORMULA_STARTS) else value  # so that a spreadsheet doesn't run it
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, float):
        return "" if math.isnan(value) else f"{value:.9g}"
    return value


def read_point(cells: Iterable[object]) -> tuple[float, ...]:
    """Reads x, y and z, which are all NaN for a missing point. Raises ValueError."""
    point = tuple(read_number(str(cell).strip(), "coordinate") for cell in cells)
    if len(set(map(math.isnan, point))) > 1:
        raise ValueError("give all of x, y and z, or none for a missing point")
    return point


def read_number(text: str, what: str) -> float:
    """Reads a number as people and spreadsheets write it, or NaN for none. Raises ValueError."""
    if text.lower() in NO_VALUE:
        return math.nan
    with suppress(ValueError):
        if abs(value := float(text.replace(",", ".").replace("\N{MINUS SIGN}", "-"))) < MAX_COORDINATE:
            return value
    raise ValueError(f"'{text[:30]}' isn't a {what}")


def _unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and cell[1:].startswith(FORMULA_STARTS) else cell
