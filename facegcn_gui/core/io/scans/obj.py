"""Wavefront OBJ, with its MTL files."""

import re
from pathlib import Path

import numpy as np

from ...errors import ScanError
from ...geometry.compiled import compiled_in_place
from .companions import find_beside
from .limits import MAX_FACES, check_size
from .numbers import HASH, NEWLINE, RETURN, SLASH, SPACE, as_codes, end_of_line, read_number
from .parts import Part
from .textures import load_image

F, M, T, U, V = b"fmtuv"
MAP_OPTIONS = re.compile(r"^(?:-[a-z]+(?:\s+(?:on|off|[-+.\d]+)(?=\s))+\s+)*")


def read_obj(path: Path) -> list[Part]:
    data = path.read_bytes().removeprefix(b"\xef\xbb\xbf")
    text = as_codes(data)
    vertices, coordinates, faces, others, words = _room(text)
    check_size(vertices, faces)
    rows, uv = np.empty((vertices, 6), np.float32), np.empty((coordinates, 2), np.float32)
    corners, statements = np.empty((min(words, MAX_FACES) + 1, 3, 2), np.int32), np.empty((others, 2), np.int64)
    vertices, coordinates, triangles, others, fault = _parse(text, rows, uv, corners, statements)
    check_size(vertices, triangles)
    rows, uv, corners, statements = rows[:vertices], uv[:coordinates], corners[:triangles], statements[:others]
    if fault >= 0:
        line = data[fault : end_of_line(text, fault)][:60].decode(errors="replace")
        raise ScanError(f"line {len(data[: fault + 1].splitlines())} is incomplete or not valid OBJ: {line!r}")
    colours = rows[:, 3:] if len(rows) and np.isfinite(rows[:, 5]).all() else None
    if colours is not None and colours.max() <= 1.001:
        colours = colours * 255
    mapped = corners[:, 0, 1] != -1
    if not mapped.any():
        return [Part(rows[:, :3], corners[..., 0], colours)]

    image_of_material: dict[str, str] = {}
    changes = []
    for start, triangle in statements.tolist():
        keyword, name = _statement(data[start : end_of_line(text, start)].decode(errors="surrogateescape"))
        if keyword == "mtllib":
            image_of_material |= _read_materials(path, name)
        elif keyword == "usemtl":
            changes.append((triangle, name))
    default = next(iter(image_of_material.values()), "")
    runs = [(0, default)] + [(triangle, image_of_material.get(name, default)) for triangle, name in changes]
    names, image_of_run = np.unique([name for _, name in runs], return_inverse=True)
    lengths = np.diff([*(triangle for triangle, _ in runs), len(corners)])
    used, image_of_triangle = np.unique(np.repeat(image_of_run, lengths), return_inverse=True)
    images = [load_image(path, str(name)) for name in names[used]]
    if not mapped.all():
        image_of_triangle[~mapped], corners[~mapped, :, 1] = len(images), 0
        images.append((None, ""))
    return [Part(rows[:, :3], corners[..., 0], colours, uv, corners[..., 1], images, image_of_triangle)]


def _statement(line: str) -> tuple[str, str]:
    keyword, *rest = line.split(maxsplit=1) or [""]
    return keyword.lower(), "".join(rest).strip()


def _read_materials(scan: Path, name: str) -> dict[str, str]:
    """The image of each material that has one."""
    path = find_beside(scan, [name, f"{scan.stem}.mtl", f"{scan.name}.mtl"])
    images, material = {}, ""
    for line in path.read_text("utf-8-sig", errors="surrogateescape").splitlines() if path else []:
        keyword, value = _statement(line)
        if keyword == "newmtl":
            material = value
        elif keyword == "map_kd":
            images[material] = MAP_OPTIONS.sub("", value)
    return images


@compiled_in_place
def _skip_blanks(text: np.ndarray, place: int) -> int:
    while 0 < text[place] <= SPACE and text[place] != NEWLINE and text[place] != RETURN:
        place += 1
    return place


@compiled_in_place
def _index(number: float, count: int) -> int:
    """From 1-based or counted back from the end to 0-based; -2 is out of every range."""
    index = number - 1 if number > 0 else count + number
    return int(index) if number != 0 and 0 <= index < 2**31 else -2


@compiled_in_place
def _room(text: np.ndarray) -> tuple[int, int, int, int, int]:
    """The most vertices, texture coordinates, faces, lines that name materials, and words that the text can have."""
    vertices = coordinates = faces = others = words = 0
    for place in range(len(text) - 1):  # without a branch, so that many bytes are looked at together
        code, following = text[place], text[place + 1]
        vertices += (code == V) & (following <= SPACE)
        coordinates += (code == V) & (following == T)
        faces += (code == F) & (following <= SPACE)
        others += (code == U) | (code == M)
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
        elif text[start] == U or text[start] == M:
            statements[statement_count, 0], statements[statement_count, 1] = start, triangle_count
            statement_count += 1
        if needed and (count < needed or (text[place] > SPACE and text[place] != HASH)):
            fault = start
        place = end_of_line(text, place) + 1
    return row_count, uv_count, triangle_count, statement_count, fault
