"""What a landmark file says about one frame, and the helpers that every format shares."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from urllib.parse import quote

import numpy as np

from ..tables import MAX_COORDINATE, read_point

MISSING = (np.nan,) * 3
MISSING_CODES = (-1, -99, 999, -999, 9999, -9999, 99999, -99999, 999999, -999999)
BETWEEN_SPACES = np.array([-1, -1, 1])  # from LPS to RAS, and back
SPREADSHEET_ERROR = re.compile(r"#(N/A|[A-Z/0]{3,5}[!?])")  # It starts like a comment, but stands for a value.
BREAKS_A_LABEL = re.compile(r"""[\s'"%\[\]]|^#""")


@dataclass(frozen=True)
class Specimen:
    points: np.ndarray  # (points, 3); NaN where missing
    names: tuple[str, ...] = ()  # empty where the file has none
    label: str = ""  # which frame it is, where the file says: SUBJECT/SEQUENCE/FRAME or a scan's name
    space: str = ""  # LPS or RAS, in 3D Slicer's files
    indices: tuple[int, ...] = ()  # each point's place in its scheme, where the file has both names and indices
    skipped: tuple[str, ...] = ()  # parts of the file that aren't landmarks, in words for the user


def as_points(rows: Iterable[Iterable[object]]) -> np.ndarray:
    """Returns (points, 3). Raises ValueError, in words for the user, unless each row is three numbers or missing."""
    points = []
    for number, row in enumerate(map(list, rows), 1):
        if len(row) != 3:
            raise ValueError("its points are 2D" if len(row) == 2 else f"point {number} has {len(row)} values, not 3")
        try:
            points.append(read_point(row))
        except ValueError as error:
            raise ValueError(f"point {number}: {error}") from error
    return checked_points(np.array(points))


def checked_points(points: np.ndarray) -> np.ndarray:
    """Returns a copy of `points` (..., 3) in which missing-value codes are NaN. Raises ValueError."""
    if not points.size:
        raise ValueError("it holds no points")
    absent = np.isnan(points)
    if (absent.any(-1) != absent.all(-1)).any():
        raise ValueError("give all of x, y and z, or none for a missing point")
    if (np.abs(points) >= MAX_COORDINATE).any():
        raise ValueError("a coordinate is infinite or huge")
    return np.where(is_missing_code(points)[..., None], np.nan, points)


def is_missing_code(points: np.ndarray) -> np.ndarray:
    """Tells which `points` (..., 3) have the same code, such as 9999 or -1, for all of x, y and z."""
    return np.isin(points[..., 0], MISSING_CODES) & (points == points[..., :1]).all(-1)


def in_threes(values: list[str]) -> list[list[str]]:
    return [values[start : start + 3] for start in range(0, len(values), 3)]


def content_lines(text: str, comment: str | tuple[str, ...] = "#") -> list[str]:
    """Returns the lines that are neither blank nor comments."""
    lines = (line.strip() for line in text.splitlines())
    return [
        line
        for line in lines
        if line.strip(" \t,;") and (not line.startswith(comment) or SPREADSHEET_ERROR.match(line))
    ]


def cells_of(line: str) -> list[str]:
    """Splits a line at its commas, unless semicolons, tabs or spaces part its numbers. Commas are then decimal."""
    if ";" in line or ("," in line and not re.search(r"\d\s+[-+.\d\N{MINUS SIGN}]", line)):
        return [cell.strip(' \t"') for cell in line.split(";" if ";" in line else ",")]
    cells = [cell.strip(' "') for cell in line.split("\t") if cell.strip()]
    return cells if len(cells) > 3 else [cell.strip('"') for cell in line.split()]


def whole_number(text: str, what: str) -> int:
    if match := re.fullmatch(r"(\d{1,9})([.,]0*)?", text, re.ASCII):
        return int(match[1])
    raise ValueError(f"{what} '{text[:30]}' isn't a whole number")


def as_text(point: np.ndarray, missing: str = "nan") -> str:
    return " ".join(missing if np.isnan(value) else f"{value:.9g}" for value in point)


def as_word(label: str) -> str:
    """Percent-encodes what would end a label, or start a comment, in a format that has no quoting."""
    return BREAKS_A_LABEL.sub(lambda found: quote(found[0]), label) or "unnamed"
