"""Line-based formats: TPS, BU's .bnd, Bosphorus's .lm3 and bare coordinates."""

import re

import numpy as np

from ..tables import find_table
from .specimen import Specimen, as_points, as_text

NAME_COLUMNS = ("name", "label", "landmark", "index", "id")
NUMBER = re.compile(r"[-+.\d]")


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip(" \t,;") and not line.lstrip().startswith("#")]


def _cells(line: str) -> list[str]:
    """Commas part the cells unless semicolons or blanks do; then they are decimal."""
    if ";" in line or ("," in line and not re.search(r"\d\s+[-+.\d]", line)):
        return [cell.strip(' \t"') for cell in line.split(";" if ";" in line else ",")]
    return line.split()


def read_xyz(text: str) -> list[Specimen]:
    """A table with x, y and z among its columns; or bare rows of them, perhaps each after a name or a number."""
    if (table := find_table(text, ("x", "y", "z"))) is not None:
        named = [cells for _, cells in table]
        column = next((name for name in NAME_COLUMNS if named and name in named[0]), None)
        names = tuple(cells.get(column, "") for cells in named) if column else ()
        return [Specimen(as_points([cells[axis] for axis in "xyz"] for cells in named), names)]
    rows = [_cells(line) for line in _lines(text) if line.lower().split()[-3:] != ["x", "y", "z"]]
    if rows and all(len(row) == 4 and (row[0].isdigit() or not NUMBER.match(row[0])) for row in rows):
        return [Specimen(as_points(row[1:] for row in rows), tuple(row[0] for row in rows))]
    return [Specimen(as_points(rows))]


def write_xyz(specimens: list[Specimen]) -> str:
    return "".join(f"{as_text(point)}\n" for point in specimens[0].points)


def read_bnd(text: str) -> list[Specimen]:
    """The vertex number that starts each row is passed over, as its base is uncertain."""
    return [Specimen(as_points(_cells(line)[1:] for line in _lines(text)))]


def write_bnd(specimens: list[Specimen]) -> str:
    return "".join(f"0 {as_text(point)}\n" for point in specimens[0].points)


def read_lm3(text: str) -> list[Specimen]:
    first, *lines = _lines(text) or [""]
    if not re.match(rf"{len(lines) // 2}\b", first) or len(lines) % 2:
        raise ValueError("it doesn't have as many labelled points as its first line says")
    return [Specimen(as_points(map(_cells, lines[1::2])), tuple(lines[::2]))]


def read_tps(text: str) -> list[Specimen]:
    blocks = re.split(r"^(?=lm3?\s*=)", "\n".join(_lines(text)), flags=re.IGNORECASE | re.MULTILINE)[1:]
    if not blocks:
        raise ValueError("it has no LM3= line")
    return [_tps_specimen(block.splitlines()) for block in blocks]


def _tps_specimen(lines: list[str]) -> Specimen:
    count, *name = lines[0].split("=", 1)[1].split(maxsplit=1)
    rows = [line for line in lines[1 : int(count) + 1] if "=" not in line]
    if len(rows) != int(count):
        raise ValueError(f"a specimen has {len(rows)} points where it announces {count}")
    fields = {key.strip().upper(): value.strip() for key, _, value in (line.partition("=") for line in lines[1:])}
    points = as_points(map(_cells, rows)) * float(fields.get("SCALE", "1").replace(",", "."))
    labels = (fields.get("ID", ""), fields.get("IMAGE", ""), *name)
    return Specimen(points, label=next((one for one in labels if one and not one.isdigit()), labels[0]))


def write_tps(specimens: list[Specimen]) -> str:
    lines = []
    for specimen in specimens:
        rows = ("NA NA NA" if np.isnan(point[0]) else as_text(point) for point in specimen.points)
        lines += [f"LM3={len(specimen.points)}", *rows, f"ID={' '.join(specimen.label.splitlines())}"]
    return "\n".join(lines) + "\n"
