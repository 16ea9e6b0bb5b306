"""Tables with a header and a row for each specimen, as MorphoJ and geomorph use."""

import math
import re
from collections import defaultdict
from pathlib import Path

from ..tables import find_table, write_table
from .plain import is_summary, summary_notes
from .specimen import Specimen, as_points, in_threes

# The axis comes last, as in nose_x, 1.X and noseX, or first, as in x1 and x_nose.
COORDINATE_COLUMNS = (
    re.compile(r"(?P<name>.+?)[ ._-]*(?P<axis>[xyz])(?:[ _]*\(\w+\))?", re.IGNORECASE),
    re.compile(r"(?P<axis>[xyz])[ ._-]*(?P<name>.+)", re.IGNORECASE),
)
RUNNING_COLUMN = re.compile(r"(?:rawcoord|coord|v)\d+", re.IGNORECASE)  # as MorphoJ and R number them
LABEL_COLUMNS = ("id", "specimen", "scan", "file", "filename", "label", "name", "individual")
FRAME_COLUMNS = ("subject", "session", "sequence", "frame")


def read_specimen_table(text: str) -> list[Specimen] | None:
    """Returns None unless the header has x, y and z columns for named or numbered points."""
    table = find_table(text, lambda header: bool(point_columns(header)))
    if table is None:
        return None
    points = point_columns(list(table.header))
    columns = [column.lower() for three in points.values() for column in three]
    taken = set(columns)
    others = [name.lower() for name in table.header if name.lower() not in taken]
    framed = [name for name in FRAME_COLUMNS if name in others]
    labels = [name for name in LABEL_COLUMNS if name in others][:1]
    labels = framed if "sequence" in framed else labels or framed or others[:1]
    rows = [(line, "/".join(filter(None, map(cells.get, labels))), cells) for line, cells in table]
    skipped, specimens = summary_notes([label for _, label, _ in rows]), []
    for line, label, cells in rows:
        try:
            if not is_summary(label):
                places = as_points(in_threes([cells[column] for column in columns]))
                specimens.append(Specimen(places, tuple(points), label, skipped=skipped))
        except KeyError as error:
            raise ValueError(f"line {line} has fewer cells than the header") from error
        except ValueError as error:
            raise ValueError(f"line {line}: {error}") from error
    if not specimens:
        raise ValueError("it holds no points")
    return specimens


def point_columns(header: list[str]) -> dict[str, list[str]]:
    """Returns each point's name with its x, y and z columns. It is empty if the header has no such columns."""
    readings = []
    for pattern in COORDINATE_COLUMNS:
        axes = defaultdict[str, dict[str, str]](dict)
        for column in header:
            if len(column) < 200 and (found := pattern.fullmatch(column)):
                axes[found["name"]][found["axis"].lower()] = column
        readings.append(axes)
    axes = max(readings, key=lambda reading: sum(len(own) == 3 for own in reading.values()))
    if whole := {name: [own[axis] for axis in "xyz"] for name, own in axes.items() if len(own) == 3}:
        if partial := [name for name, own in axes.items() if len(own) == 2]:
            raise ValueError(f"'{partial[0]}' lacks a column for one of x, y and z")
        return whole
    if sum(set(own) == {"x", "y"} for reading in readings for own in reading.values()) > 2:
        raise ValueError("its points are 2D")
    running = [column for column in header if RUNNING_COLUMN.fullmatch(column)]
    return {} if len(running) % 3 else {str(number): three for number, three in enumerate(in_threes(running), 1)}


def write_specimen_table(path: Path, specimens: list[Specimen]) -> None:
    """Writes a label and then only coordinates, since MorphoJ takes every later column for one."""
    header = ["id", *(f"{name}_{axis}" for name in specimens[0].names for axis in "xyz")]
    rows = (
        [specimen.label, *("NA" if math.isnan(value) else value for value in specimen.points.ravel().tolist())]
        for specimen in specimens
    )
    write_table(path, header, rows)
