"""Point clouds as text, with a point on each line: XYZ, XYZN, XYZRGB, ASC and PTS."""

import re
from pathlib import Path

import numpy as np

from ...errors import ScanError
from .colours import from_intensity, full_range
from .limits import check_size
from .numbers import read_rows
from .parts import Part

# Three numbers start the first point's line. Whatever comes before it is a title, a count or the columns' names.
FIRST_POINT = re.compile(
    rb'(?:\A|(?<=[\r\n]))[ \t"]*(?:(?:[-+]?[.\d][-+.\deE]*+|-?nan)(?:[ \t,;"]++|(?=[\r\n]))){3}', re.I
)
MAX_HEADER_BYTES = 10_000
COLOUR_NAMES = ("r g b", "red green blue", "rf gf bf")
TO_SPACES = bytes.maketrans(b',;"', b"   ")
DECIMAL_COMMAS = bytes.maketrans(b',;"', b".  ")


def read_xyz(path: Path) -> list[Part]:
    data = path.read_bytes().removeprefix(b"\xef\xbb\xbf")
    check_size(data.count(b"\n"))
    first = FIRST_POINT.search(data, 0, MAX_HEADER_BYTES)
    if not first:
        raise ScanError("no line at its start holds a point's x, y and z")
    header, body = data[: first.start()], data[first.start() :]
    table = read_rows(header + body.translate(DECIMAL_COMMAS if _has_decimal_commas(body) else TO_SPACES), len(header))
    names = re.findall(r"[a-z_]+", "".join(header.decode(errors="replace").lower().strip().splitlines()[-1:]))
    if len(names) == table.shape[1] and {"x", "y", "z"} <= set(names):
        return [_named(dict(zip(names, table.T, strict=True)))]
    if table.shape[1] > 3 and (np.diff(table[:, 0]) == 1).all():  # the first column numbers the points
        table = table[:, 1:]
    return [Part(table[:, :3], colours=None if path.suffix.lower() == ".xyzn" else _colours(table[:, 3:]))]


def _has_decimal_commas(body: bytes) -> bool:
    """Commas that part the columns leave a line no other gap between two digits."""
    return b"." not in body and re.search(rb'\d(?:[ \t;]+|"[ \t;,]+")[-+\d]', body[:1000]) is not None


def _named(columns: dict[str, np.ndarray]) -> Part:
    points = np.column_stack([columns[name] for name in "xyz"])
    for names in map(str.split, COLOUR_NAMES):
        if columns.keys() >= set(names):
            return Part(points, colours=full_range(np.column_stack([columns[name] for name in names])))
    return Part(points, colours=from_intensity(columns["intensity"]) if "intensity" in columns else None)


def _colours(columns: np.ndarray) -> np.ndarray | None:
    """The colours among the unnamed columns after x, y and z, which may also hold normals and one other value."""
    sample = columns[:: len(columns) // 1000 + 1]
    sample = sample[np.isfinite(sample).all(1)]
    others = list(range(columns.shape[1]))
    for start in (0, len(others) - 3, 1) if len(others) >= 3 else ():
        lengths = np.linalg.norm(sample[:, start : start + 3], axis=1)
        if start + 3 <= len(others) and np.mean((abs(lengths - 1) < 0.02) | (lengths == 0)) > 0.99:
            del others[start : start + 3]
            break
    if len(others) < 3:
        return None
    # Of four columns the odd one is an intensity in front, unless the last never changes, as opacity doesn't.
    if len(others) == 4 and np.ptp(sample[:, others[-1]]) > 0:
        del others[0]
    colours = columns[:, others[:3]]
    return full_range(np.where(np.isfinite(colours), colours, 0)) if sample[:, others[:3]].min() >= 0 else None
