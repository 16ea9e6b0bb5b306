"""Geomview's OFF, with colours on vertices (COFF) or faces, and texture coordinates (STOFF)."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...errors import ScanError
from .colours import full_range, on_vertices
from .limits import CUT_SHORT, check_size
from .numbers import read_lines
from .parts import Part
from .polygons import fan_corners, for_each_triangle
from .textures import load_image

KEYWORD = re.compile(
    rb"(?:\xef\xbb\xbf)?(?:\s++|#[^\r\n]*+)*+(?P<uv>ST)?C?(?P<normals>N)?C?(?P<rare>4?n?)OFF(?P<binary> BINARY)?"
)


def read_off(path: Path) -> list[Part]:
    data = path.read_bytes()
    keyword = KEYWORD.match(data)
    if not keyword:
        raise ScanError("it doesn't start with 'OFF'")
    if keyword["rare"] or keyword["binary"]:
        raise ScanError("binary OFF, 4OFF and nOFF can't be read; save it as plain OFF")
    values, sizes = read_lines(data, keyword.end())
    sizes = sizes[sizes > 0]
    if not len(sizes) or sizes[0] < 2 or not 0 <= values[:2].min() <= values[:2].max() < np.inf:
        raise ScanError("it doesn't say how many vertices and faces it has")
    vertices, faces = int(values[0]), int(values[1])
    check_size(vertices, faces)
    if len(sizes) != 1 + vertices + faces:
        raise ScanError(CUT_SHORT if len(sizes) <= vertices + faces else "it has more lines than its header announces")
    starts, widths = np.cumsum(sizes) - sizes, sizes[1 : 1 + vertices]
    if not vertices or widths.min() < 3 or widths.min() != widths.max():
        raise ScanError("its vertices don't all have x, y, z and the same other numbers")
    rows = values[sizes[0] :][: widths.sum()].reshape(vertices, -1)
    colours = rows[:, 6 if keyword["normals"] else 3 : -2 if keyword["uv"] else None][:, :3]
    part = Part(rows[:, :3], colours=full_range(colours) if colours.shape[1] == 3 else None)
    if keyword["uv"]:
        part = replace(part, uv=rows[:, -2:], materials=[load_image(path, "")])
    return [_with_faces(part, values, starts[1 + vertices :], sizes[1 + vertices :]) if faces else part]


def _with_faces(part: Part, values: np.ndarray, starts: np.ndarray, lengths: np.ndarray) -> Part:
    """Each face's line has its count of corners, the corners, and perhaps a colour."""
    if not ((values[starts] >= 0) & (values[starts] < lengths)).all():
        raise ScanError("a face has fewer corners than it announces")
    sizes = values[starts].astype(np.int64)
    part = replace(part, triangles=values[fan_corners(starts + 1, sizes)].clip(-1, 2**31 - 1).astype(np.int32))
    if part.colours is not None or (lengths < sizes + 4).any():
        return part
    colours = for_each_triangle(full_range(values[(starts + 1 + sizes)[:, None] + np.arange(3)]), sizes)
    return replace(part, colours=on_vertices(colours, part.triangles, len(part.vertices)))
