"""Wavefront OBJ, with its MTL files."""

import re
from pathlib import Path

import numpy as np

from ..errors import ScanError
from ..geometry.compiled import compiled
from .limits import check_size
from .numbers import HASH, NEWLINE, RETURN, SLASH, SPACE, as_codes, end_of_line, read_number
from .parts import Part
from .textures import find_beside, load_image

F, M, T, U, V = b"fmtuv"
MAP_OPTIONS = re.compile(r"^(?:-[a-z]+(?:\s+(?:on|off|[-+.\d]+)(?=\s))+\s+)*")


def read_obj(path: Path) -> list[Part]:
    data = path.read_bytes().removeprefix(b"\xef\xbb\xbf")
    text = as_codes(data)
    room = _room(text)
    check_size(room[0], room[2])
    rows, uv, corners, statements, fault = _parse(text, *room)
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
    for start, triangle in statements:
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


@compiled
def _skip_blanks(text: np.ndarray, place: int) -> int:
    while 0 < text[place] <= SPACE and text[place] != NEWLINE and text[place] != RETURN:
        place += 1
    return place


@compiled
def _index(number: float, count: int) -> int:
    """From 1-based or counted back from the end to 0-based; -2 is out of every range."""
    index = number - 1 if number > 0 else count + number
    return int(index) if number != 0 and 0 <= index < 2**31 else -2


@compiled
def _room(text: np.ndarray) -> tuple[int, int, int]:
    """At least as many vertices, texture coordinates and triangles as the text has."""
    vertices = coordinates = triangles = place = 0
    while place < len(text) - 1:
        start = _skip_blanks(text, place)
        place = end_of_line(text, start) + 1
        if text[start] == V:
            vertices, coordinates = vertices + (text[start + 1] <= SPACE), coordinates + (text[start + 1] == T)
        elif text[start] == F:
            corners = 0
            for at in range(start + 1, place):
                corners += (text[at - 1] <= SPACE) & (text[at] > SPACE)
            triangles += max(corners - 2, 0)
    return vertices, coordinates, triangles


@compiled
def _parse(
    text: np.ndarray, vertices: int, coordinates: int, triangles: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray, list[tuple[int, int]], int]:
    """Vertex rows (xyz, rgb), uv, corners (vertex, uv), where materials are named, and where a bad line starts."""
    rows, uv = np.empty((vertices, 6), np.float32), np.empty((coordinates, 2), np.float32)
    corners = np.empty((triangles + 1, 3, 2), np.int32)
    statements = [(0, 0) for _ in range(0)]
    row_count = uv_count = triangle_count = place = 0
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
                if after == place or text[place - 1] > SPACE:  # `_room` counts only corners that follow a blank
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
            statements.append((start, triangle_count))
        if needed and (count < needed or (text[place] > SPACE and text[place] != HASH)):
            fault = start
        place = end_of_line(text, place) + 1
    return rows[:row_count], uv[:uv_count], corners[:triangle_count], statements, fault
