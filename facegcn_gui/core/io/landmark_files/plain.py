"""Formats that are little more than rows of numbers: bare coordinates, BU's .bnd and Bosphorus's .lm3."""

import re
from itertools import takewhile

from ..tables import NO_VALUE
from .specimen import Specimen, as_points, as_text, cells_of, content_lines, in_threes

STARTS_LIKE_A_NUMBER = re.compile(r"[-+.\d\N{MINUS SIGN}]")
SUMMARY = re.compile(r"(grand |sub-?)?totals?|sum|mean|average|avg|median|s\.?d\.?|st\.?dev|std|min|max|count|centroid")
MIN_VALUES_FOR_A_SPECIMEN = 9  # Six could be a point and its normal or colour.


def is_summary(name: str) -> bool:
    """Tells a spreadsheet's row of totals or means from a landmark or a specimen."""
    return bool(SUMMARY.fullmatch(name.lower().rstrip(": ")))


def summary_notes(names: list[str]) -> tuple[str, ...]:
    return tuple(f"the row '{name}' is a summary, not a landmark" for name in names if is_summary(name))


def read_bare(text: str) -> list[Specimen]:
    """Reads rows without a header: one for each point or one for each specimen, perhaps after a name or a number."""
    rows = [cells_of(line) for line in content_lines(text)]
    rows = [row for row in rows if [cell.lower() for cell in row[-3:]] != ["x", "y", "z"]]
    titles = list(takewhile(_is_title, rows))
    rows = rows[len(titles) :]
    while rows and all(len(row) > 3 and not row[-1] for row in rows):  # Every line ends with a separator.
        rows = [row[:-1] for row in rows]
    skipped = tuple(f"the line '{' '.join(row).strip()[:40]}' holds no coordinates" for row in titles)
    if re.search(r"^[,;]{2,3}\r?\n(?=.*\d)", text, re.MULTILINE):
        skipped += ("a row of empty cells was taken as a blank line; write NA in them if it is a missing point",)
    skipped += summary_notes([row[0] for row in rows])
    rows = [row for row in rows if not is_summary(row[0])]
    if rows and len(rows[0]) >= MIN_VALUES_FOR_A_SPECIMEN:
        return [_specimen_in_a_row(row, len(rows[0]), skipped) for row in rows]
    if rows and all(len(row) == 4 and (row[0].isdigit() or not STARTS_LIKE_A_NUMBER.match(row[0])) for row in rows):
        return [Specimen(as_points(row[1:] for row in rows), tuple(row[0] for row in rows), skipped=skipped)]
    return [Specimen(as_points(rows), skipped=skipped)]


def _is_title(row: list[str]) -> bool:
    """A title has no number in it, and isn't a missing point."""
    is_missing = len(row) >= 3 and all(cell.lower() in NO_VALUE or cell.startswith("#") for cell in row[-3:])
    return not any(map(STARTS_LIKE_A_NUMBER.match, row)) and not (is_missing and any(row[-3:]))


def _specimen_in_a_row(row: list[str], width: int, skipped: tuple[str, ...]) -> Specimen:
    if len(row) != width:
        raise ValueError(f"the row that starts '{row[0][:30]}' has {len(row)} values where the first has {width}")
    if width % 3 == 2:
        raise ValueError(f"its rows have {width} values, which isn't a label and then x, y and z for each point")
    return Specimen(as_points(in_threes(row[width % 3 :])), label=row[0] if width % 3 else "", skipped=skipped)


def write_bare(specimens: list[Specimen]) -> str:
    return "".join(f"{as_text(point)}\n" for point in specimens[0].points)


def read_bnd(text: str) -> list[Specimen]:
    """Passes over the vertex number that starts each row, as sources disagree on whether it counts from 0 or 1."""
    return [Specimen(as_points(cells_of(line)[1:] for line in content_lines(text)))]


def write_bnd(specimens: list[Specimen]) -> str:
    return "".join(f"0 {as_text(point)}\n" for point in specimens[0].points)


def read_lm3(text: str) -> list[Specimen]:
    """Any title and notes come first, then a line that starts with the count, then a label and a place by turns."""
    lines = content_lines(text)
    counts = [
        (number, int(found[1]), bool(found[2]))
        for number, line in enumerate(lines)
        if (found := re.match(r"(\d{1,9})\b(\s+landmarks)?", line, re.IGNORECASE))
    ]
    counts = [count for count in counts if count[2]][-1:] or counts[:1]
    if not counts or len(rest := lines[counts[0][0] + 1 :]) != 2 * counts[0][1]:
        raise ValueError("it doesn't have as many labelled points as its line 'N landmarks' says")
    return [Specimen(as_points(map(cells_of, rest[1::2])), tuple(rest[::2]))]
