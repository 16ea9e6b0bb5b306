"""Excel workbooks (.xlsx), as rows of plain values."""

import datetime
import math
import re
import warnings
import zipfile
from collections.abc import Iterable
from pathlib import Path

MAX_ROWS, MAX_COLUMNS = 1_048_576, 16_384  # Excel's own limits
MAX_CELLS = 30_000_000
MAX_UNPACKED_MB = 2000
NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def write_workbook(path: Path, rows: Iterable[Iterable[object]]) -> None:
    """Writes one sheet. Text is stored as text, so a name that starts with '=' is never run as a formula."""
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet()

    def cell(value: object) -> object:
        if isinstance(value, str):
            text = WriteOnlyCell(sheet, NOT_IN_XML.sub("\N{REPLACEMENT CHARACTER}", value))
            text.data_type = "s"
            return text if value else None
        return None if isinstance(value, float) and not math.isfinite(value) else value

    try:
        for number, row in enumerate(rows, 1):
            cells = [cell(value) for value in row]
            if number > MAX_ROWS or len(cells) > MAX_COLUMNS:
                raise OSError(f"a sheet holds {MAX_ROWS:,} rows and {MAX_COLUMNS:,} columns at most; use .csv")
            sheet.append(cells)
    finally:
        workbook.save(path)  # Saving is also what deletes openpyxl's scratch file.


def read_workbook(path: Path) -> dict[str, list[list[str]]]:
    """Returns the visible sheets by title, each as rows of text. A formula gives its last computed value."""
    from openpyxl import load_workbook

    with path.open("rb") as file, warnings.catch_warnings(action="ignore"):  # openpyxl warns of styles that it drops
        try:
            if sum(entry.file_size for entry in zipfile.ZipFile(file).infolist()) > MAX_UNPACKED_MB * 1e6:
                raise ValueError(f"it unpacks to more than {MAX_UNPACKED_MB} MB")
            workbook = load_workbook(file, read_only=True, data_only=True)
            sheets, cells = dict[str, list[list[str]]](), 0
            for sheet in workbook.worksheets:
                if sheet.sheet_state == "visible":
                    sheet.reset_dimensions()  # Some programs state the sheet's size wrongly.
                    sheets[sheet.title] = []
                    for row in sheet.values:
                        sheets[sheet.title].append([_as_text(value) for value in row])
                        if (cells := cells + len(row) + 1) > MAX_CELLS:
                            raise ValueError(f"it has more than {MAX_CELLS:,} cells")
        except Exception as error:  # A damaged workbook raises whatever openpyxl happens to meet.
            cause = " ".join(str(error).split())[:100]
            raise ValueError(f"not an Excel workbook that can be read ({cause})") from error
    return sheets


def _as_text(value: object) -> str:
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else str(value)
