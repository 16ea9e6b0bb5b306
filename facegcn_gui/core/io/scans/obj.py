"""Wavefront OBJ."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...errors import ScanError
from ...geometry.compiled import compiled_in_place
from .colours import full_range
from .limits import MAX_FACES, check_size
from .mtl import statement, with_materials
from .numbers import HASH, NEWLINE, RETURN, SLASH, SPACE, as_codes, end_of_line, line_at, read_number
from .parts import Part

C, F, M, T, U, V = b"cfmtuv"
CONTINUED_LINE = re.compile(rb"\\[ \t]*(?:\r\n|\n|\r)(?=[ \t]*[-+.\d])")
POLYPAINT = re.compile(rb"^#MRGB ([0-9a-fA-F]+)", re.M)
UNREAD_STATEMENTS = {"cstype": "its free-form curves and surfaces", "call": "the files that it calls"}


def read_obj(path: Path) -> list[Part]:
    data = path.read_bytes().removeprefix(b"\xef\xbb\xbf")
    if b"\\" in data:
        data = CONTINUED_LINE.sub(b" ", data)
    text = as_codes(data)
    vertices, coordinates, faces, others, words = _room(text)
    check_size(vertices, faces)
    rows, uv = np.empty((vertices, 6), np.float32), np.empty((coordinates, 2), np.float32)
    corners, places = np.empty((min(words, MAX_FACES) + 1, 3, 2), np.int32), np.empty((others, 2), np.int64)
    vertices, coordinates, triangles, others, fault = _parse(text, rows, uv, corners, places)
    check_size(vertices, triangles)
    rows, uv, corners = rows[:vertices], uv[:coordinates], corners[:triangles]
    if fault >= 0:
        number, line = line_at(data, fault)
        raise ScanError(f"line {number} is incomplete or not valid OBJ: {line!r}")
    statements = [
        (*statement(data[start : end_of_line(text, start)].decode(errors="surrogateescape")), triangle)
        for start, triangle in places[:others].tolist()
    ]
    left_out = [UNREAD_STATEMENTS[keyword] for keyword, _, _ in statements if keyword in UNREAD_STATEMENTS]
    if not triangles and (left_out or coordinates):  # control points, or a mesh that was cut short
        raise ScanError(f"it holds no triangles, only {left_out[0] if left_out else 'vertices and their mapping'}")
    part = Part(rows[:, :3], corners[..., 0], _colours(rows, data), left_out=left_out)
    if not triangles:
        return [part]
    return [with_materials(replace(part, uv=uv, uv_triangles=corners[..., 1]), path, statements)]


def _colours(rows: np.ndarray, data: bytes) -> np.ndarray | None:
    if len(rows) and np.isfinite(rows[:, 5]).all():
        return full_range(rows[:, 3:])
    if b"ZBrush" in data[:500]:  # it writes a mask and a colour for each vertex in comments
        painted = np.frombuffer(bytes.fromhex(b"".join(POLYPAINT.findall(data)).decode()), np.uint8)
        if len(painted) == 4 * len(rows):
            return painted.reshape(-1, 4)[:, 1:]
    return None


@compiled_in_place
def _skip_blanks(text: np.ndarray, place: int) -> int:
    while 0 < text[place] <= SPACE and text[place] != NEWLINE and text[place] != RETURN:
        place += 1
    return place


@compiled_in_place
def _index(number: float, count: int) -> int:
    """The 0-based index for one that is 1-based or counts back from the end. A bad one becomes -2."""
    index = number - 1 if number > 0 else count + number
    return int(index) if number != 0 and 0 <= index < 2**31 else -2


@compiled_in_place
def _room(text: np.ndarray) -> tuple[int, int, int, int, int]:
    """The most vertices, texture coordinates, faces, other statements and words that the text can have."""
    vertices = coordinates = faces = others = words = 0
    for place in range(len(text) - 1):  # without a branch, so that many bytes are looked at together
        code, following = text[place], text[place + 1]
        vertices += (code == V) & (following <= SPACE)
        coordinates += (code == V) & (following == T)
        faces += (code == F) & (following <= SPACE)
        others += (code == U) | (code == M) | (code == C)
        words += (code <= SPACE) & (following > SPACE)
    return vertices, coordinates, faces, others, words


@compiled_in_place
def _parse(
    text: np.ndarray, rows: np.ndarray, uv: np.ndarray, corners: np.ndarray, statements: np.ndarray
) -> tuple[int, int, int, int, int]:
    """Fill the vertices' rows (xyz, rgb), uv, corners (vertex, uv) and statements (start, triangles before it).

    Returns how many there are of each, and where a bad line starts. It stops when `corners` is full.
    """
    row_count = uv_count = triangle_count = statement_count = place = 0
    fault = -1
    while place < len(text) - 1 and fault < 0:
        start = place = _skip_blanks(text, place)
        count = needed = 0
        if text[start] == V and (text[start + 1] <= SPACE or text[start + 1] == T):
            is_uv = text[start + 1] == T
            place, needed = _skip_blanks(text, start + 1 + is_uv), 2 if is_uv else 3
            if not is_uv:
                rows[row_count, 5] = np.nan
            while True:
                value, after = read_number(text, place)
                if after == place:
                    break
                if is_uv and count < 2:
                    uv[uv_count, count] = value
                elif not is_uv and count < 6:
                    rows[row_count, count] = value
                place, count = _skip_blanks(text, after), count + 1
            uv_count, row_count = uv_count + is_uv, row_count + (not is_uv)
        elif text[start] == F and text[start + 1] <= SPACE:
            place, needed = _skip_blanks(text, start + 1), 3
            while True:
                value, after = read_number(text, place)
                if after == place or text[place - 1] > SPACE or triangle_count == len(corners):
                    break
                vertex, coordinate = _index(value, row_count), -1
                if text[after] == SLASH:
                    value, end = read_number(text, after + 1)
                    coordinate, after = (_index(value, uv_count) if end > after + 1 else -1), end
                if text[after] == SLASH:
                    after = read_number(text, after + 1)[1]
                if count > 2:  # polygons become fans
                    for kind in range(2):
                        corners[triangle_count, 0, kind] = corners[triangle_count - 1, 0, kind]
                        corners[triangle_count, 1, kind] = corners[triangle_count - 1, 2, kind]
                corner = min(count, 2)
                corners[triangle_count, corner, 0], corners[triangle_count, corner, 1] = vertex, coordinate
                place, count, triangle_count = _skip_blanks(text, after), count + 1, triangle_count + (count >= 2)
        elif text[start] == U or text[start] == M or text[start] == C:
            statements[statement_count, 0], statements[statement_count, 1] = start, triangle_count
            statement_count += 1
        if needed and (count < needed or (text[place] > SPACE and text[place] != HASH)):
            fault = start
        place = end_of_line(text, place) + 1
    return row_count, uv_count, triangle_count, statement_count, fault
