"""The text formats of geometric morphometrics: TPS, NTS, Morphologika and IDAV Landmark's .pts."""

import re
from urllib.parse import unquote

import numpy as np

from ..tables import read_number
from .specimen import Specimen, as_points, as_text, as_word, cells_of, content_lines, in_threes, whole_number

IDAV_MISSING = "9999"
# A rectangular matrix; its rows and columns, each perhaps with a letter for where the labels are; missing values.
NTS_HEADER = re.compile(r"1\s+(\d{1,9})([LBE]?)\s+(\d{1,9})(L?)\s+(?:0|1\s+(\S+))(?:\s+DIM\s*=\s*(\d))?")
MORPHOLOGIKA_SECTION = re.compile(r"^\[\s*(\w+)\s*\][ \t,;]*$", re.MULTILINE)


def read_tps(text: str) -> list[Specimen]:
    blocks = re.split(r"^(?=lm3?\s*=)", "\n".join(content_lines(text)), flags=re.IGNORECASE | re.MULTILINE)[1:]
    if not blocks:
        raise ValueError("it has no LM3= line")
    return [_tps_specimen(block.splitlines()) for block in blocks]


def _tps_specimen(lines: list[str]) -> Specimen:
    stated, *name = lines[0].partition("=")[2].split(maxsplit=1) or [""]
    count = whole_number(stated, "the number of points")
    rows = lines[1 : next((number for number, line in enumerate(lines) if number and "=" in line), None)]
    if len(rows) != count:
        raise ValueError(f"a specimen has {len(rows)} points where it announces {count}")
    fields = {key.strip().upper(): value.strip() for key, _, value in (line.partition("=") for line in lines[1:])}
    scale = read_number(fields.get("SCALE", ""), "scale")
    if scale <= 0:
        raise ValueError(f"its SCALE is {scale:g}, and must be above 0")
    labels = (fields.get("ID", ""), fields.get("IMAGE", ""), *name)
    return Specimen(
        as_points(map(cells_of, rows)) * (1 if np.isnan(scale) else scale),
        label=next((one for one in labels if one and not one.isdigit()), labels[0]),
        skipped=("its curves and outlines aren't read",) if "POINTS" in fields else (),
    )


def write_tps(specimens: list[Specimen]) -> str:
    lines = []
    for specimen in specimens:
        rows = (as_text(point, "NA") for point in specimen.points)
        lines += [f"LM3={len(specimen.points)}", *rows, f"ID={' '.join(specimen.label.splitlines())}"]
    return "\n".join(lines) + "\n"


def read_nts(text: str) -> list[Specimen]:
    """Reads a matrix with a row for each specimen or, where it has three columns, a row for each point."""
    first, *lines = content_lines(text, ("'", '"', "#")) or [""]
    header = NTS_HEADER.fullmatch(first.upper())
    if not header:
        raise ValueError(f"'{first[:40]}' isn't an NTS header, such as '1 20L 36 0 Dim=3'")
    rows, row_labels, columns, column_labels = int(header[1]), header[2], int(header[3]), header[4]
    if header[6] not in (None, "3") or columns % 3 or not columns:
        raise ValueError("its points are 2D" if header[6] == "2" else "its columns aren't x, y and z for each point")
    words = [word for line in lines for word in line.split()]
    listed, width = rows if row_labels == "L" else 0, columns + (row_labels in ("B", "E"))
    expected = rows * width + (columns if column_labels else 0)
    if len(words) != listed + expected and sum(len(line.split()) for line in lines[listed:]) == expected:
        words = lines[:listed] + words[len(words) - expected :]  # Each label has its own line, and some hold spaces.
    if len(words) != listed + expected or not rows:
        raise ValueError(f"it has {len(words)} labels and values where its header announces {listed + expected}")
    labels, values = words[:listed], words[len(words) - rows * width :]
    if width > columns:
        where = slice(0 if row_labels == "B" else columns, None, width)
        labels = values[where]
        del values[where]
    points = as_points(in_threes(values))
    points[(points == read_number(header[5] or "", "missing-value code")).any(1)] = np.nan
    # Labels with a slash name frames, so they come from a scheme of one point.
    if columns == 3 and rows > 1 and not any("/" in label for label in labels):
        return [Specimen(points, tuple(labels))]
    return _labelled(points, [*map(unquote, labels)] or [""] * rows)


def write_nts(specimens: list[Specimen]) -> str:
    missing = f"1 {IDAV_MISSING}" if any(np.isnan(one.points).any() for one in specimens) else "0"
    lines = [f"1 {len(specimens)}L {specimens[0].points.size} {missing} Dim=3", ""]
    lines += [as_word(specimen.label) for specimen in specimens]
    for specimen in specimens:
        lines += ["", *(as_text(point, IDAV_MISSING) for point in specimen.points)]
    return "\n".join(lines) + "\n"


def is_morphologika(text: str) -> bool:
    return bool(re.search(r"^[ \t]*\[\s*(individuals|rawpoints)\s*\]", text, re.IGNORECASE | re.MULTILINE))


def read_morphologika(text: str) -> list[Specimen]:
    parts = MORPHOLOGIKA_SECTION.split("\n".join(content_lines(text, ("'", "#"))))
    sections = {name.lower(): content_lines(body) for name, body in zip(parts[1::2], parts[2::2], strict=True)}
    if absent := [name for name in ("individuals", "landmarks", "dimensions", "rawpoints") if not sections.get(name)]:
        raise ValueError(f"it lacks the section [{absent[0]}]")
    individuals, landmarks, dimensions = (
        whole_number(cells_of(sections[name][0])[0], f"[{name}]") for name in ("individuals", "landmarks", "dimensions")
    )
    if dimensions != 3:
        raise ValueError(f"its points are {dimensions}D")
    points = as_points(map(cells_of, sections["rawpoints"]))
    if len(points) != individuals * landmarks:
        raise ValueError(f"it has {len(points)} points where it announces {individuals} x {landmarks}")
    labels = sections.get("names") or [""] * individuals
    if len(labels) != individuals:
        raise ValueError(f"it has {len(labels)} names for {individuals} individuals")
    return _labelled(points, [*map(unquote, labels)])


def write_morphologika(specimens: list[Specimen]) -> str:
    lines = ["[individuals]", str(len(specimens)), "[landmarks]", str(len(specimens[0].points)), "[dimensions]", "3"]
    lines += ["[names]", *(as_word(specimen.label) for specimen in specimens), "[rawpoints]"]
    for number, specimen in enumerate(specimens, 1):
        lines += [f"'#{number}", *(as_text(point, "NA") for point in specimen.points)]
    return "\n".join(lines) + "\n"


def _labelled(points: np.ndarray, labels: list[str]) -> list[Specimen]:
    return [Specimen(own, label=label) for own, label in zip(np.split(points, len(labels)), labels, strict=True)]


def read_pts(text: str) -> list[Specimen]:
    """Reads IDAV's layout, which Checkpoint and Morpho also write, and iBUG's if its points are 3D."""
    lines = [line for line in content_lines(text) if line not in ("{", "}")]
    if len(lines) < 2 or not lines[0].lower().startswith("version"):
        raise ValueError("it doesn't start with 'Version 1.0' and the number of points")
    count, rows = whole_number(lines[1].rpartition(":")[2].strip(), "the number of points"), [*map(cells_of, lines[2:])]
    if len(rows) != count:
        raise ValueError(f"it has {len(rows)} points where it announces {count}")
    if ":" in lines[1]:
        return [Specimen(as_points(rows))]
    if short := [row for row in rows if len(row) < 4]:
        raise ValueError(f"the row that starts '{short[0][0][:30]}' isn't a name and then x, y and z")
    return [Specimen(as_points(row[-3:] for row in rows), tuple(" ".join(row[:-3]) for row in rows))]


def write_pts(specimens: list[Specimen]) -> str:
    """Names the points S000, S001 and so on, as Landmark Editor does for single points."""
    [specimen] = specimens
    rows = (f"S{number:03d} {as_text(point, IDAV_MISSING)}\n" for number, point in enumerate(specimen.points))
    return f"Version 1.0\n{len(specimen.points)}\n{''.join(rows)}"
