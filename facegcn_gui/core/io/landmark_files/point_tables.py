"""Tables with a header and a row for each point, 3D Slicer's control-point table among them."""

import re
from collections import defaultdict
from pathlib import Path

import numpy as np

from ..tables import find_table, write_table
from .plain import is_summary, summary_notes
from .specimen import MISSING, Specimen, as_points

SPACE_OF_AXES = {"xyz": "", "lps": "LPS", "ras": "RAS"}
AXIS = re.compile(r"([xyzlpsra])(?:[ _]*[(\[]?(?:mm|cm|m|in)[)\]]?)?")  # The surface check finds a wrong unit.
NAME_COLUMNS = ("name", "label", "landmark", "landmark name", "landmark_name", "point", "lm", "index", "id", "")
SPECIMEN_COLUMNS = ("specimen", "scan", "file", "filename", "individual", "subject", "id")


def read_point_table(text: str) -> list[Specimen] | None:
    """Returns None unless the header has x, y and z, or Slicer's l, p, s or r, a, s."""
    table = find_table(text, lambda header: bool(axis_columns(header)))
    if table is None:
        return None
    header = [name.lower() for name in table.header]
    axes, rows = axis_columns(header), [cells for _, cells in table]
    names = next((column for column in NAME_COLUMNS if column in header and any(row.get(column) for row in rows)), None)
    skipped = summary_notes([row.get(header[0], "") for row in rows] if names is None else _column(rows, names))
    rows = [row for row in rows if not any(is_summary(row.get(column, "")) for column in (header[0], names or ""))]
    owners = next((column for column in SPECIMEN_COLUMNS if column in header and column != names), None)
    if owners == "id" and len(set(_column(rows, owners))) == len(rows):
        owners = None  # It numbers the points.
    by_owner, owner = defaultdict[str, list[dict[str, str]]](list), ""
    for row in rows:
        owner = (owners and row.get(owners)) or owner  # People often name a specimen on its first row only.
        by_owner[owner].append(row)
    return [_specimen(own, axes, names, label, skipped) for label, own in (by_owner or {"": []}).items()]


def axis_columns(header: list[str]) -> dict[str, str]:
    """Returns the three columns that hold coordinates, by their axes' letters. It is empty if there are none."""
    columns = {found[1]: name for name in reversed(header) if (found := AXIS.fullmatch(name))}
    return next(({axis: columns[axis] for axis in axes} for axes in SPACE_OF_AXES if set(axes) <= set(columns)), {})


def _specimen(
    rows: list[dict[str, str]], axes: dict[str, str], names: str | None, label: str, skipped: tuple[str, ...]
) -> Specimen:
    if short := [number for number, row in enumerate(rows, 1) if not set(axes.values()) <= set(row)]:
        raise ValueError(f"point {short[0]} has fewer cells than the header")
    undefined = ("0", "false")
    places = (MISSING if row.get("defined", "").lower() in undefined else map(row.get, axes.values()) for row in rows)
    indices = _column(rows, "index") if names != "index" else []
    return Specimen(
        as_points(places),
        () if names is None else tuple(_column(rows, names)),
        label,
        SPACE_OF_AXES["".join(axes)],
        tuple(map(int, indices)) if all(re.fullmatch(r"\d{1,9}", index, re.ASCII) for index in indices) else (),
        skipped,
    )


def _column(rows: list[dict[str, str]], name: str) -> list[str]:
    return [row.get(name, "") for row in rows]


def write_slicer_table(path: Path, specimens: list[Specimen]) -> None:
    [specimen] = specimens
    header = ["label", *specimen.space.lower(), "defined", "selected", "visible", "locked", "description"]
    rows = (
        [name, *np.nan_to_num(point).tolist(), int(np.isfinite(point[0])), 1, 1, 0, ""]
        for name, point in zip(specimen.names, specimen.points, strict=True)
    )
    write_table(path, header, rows)
