"""Read a PLY file's header and its tables of numbers, in text or binary."""

import re
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from ...errors import ScanError
from ...geometry.compiled import compiled_in_place
from .limits import CUT_SHORT, check_size
from .numbers import read_all_numbers

TYPES = {"char": "i1", "uchar": "u1", "short": "i2", "ushort": "u2", "int": "i4", "uint": "u4", "float": "f4"}
BYTE_ORDERS: dict[str, Any] = {"ascii": "=", "binary_little_endian": "<", "binary_big_endian": ">"}
HEADER_END = re.compile(rb"end_header[ \t]*(\r\n|\n|\r)")
MAX_HEADER_BYTES = 1_000_000


class Lists(NamedTuple):
    """A property that has a list in each row."""

    items: np.ndarray  # every row's, one after another
    sizes: np.ndarray  # (rows,)

    @property
    def starts(self) -> np.ndarray:
        return np.cumsum(self.sizes) - self.sizes


@dataclass(frozen=True)
class Element:
    """One of the file's tables. Its properties are known by their names in lower case."""

    numbers: dict[str, np.ndarray] = field(default_factory=dict)
    lists: dict[str, Lists] = field(default_factory=dict)


class _Property(NamedTuple):
    name: str
    kind: np.dtype
    size_bytes: int  # of the number that starts a list; 0 for a property that isn't one


def read_elements(data: bytes) -> tuple[dict[str, Element], list[str]]:
    """The file's elements by name, and the comments in its header."""
    end = HEADER_END.search(data, 0, MAX_HEADER_BYTES)
    if not data.removeprefix(b"\xef\xbb\xbf").lstrip().lower().startswith(b"ply") or not end:
        raise ScanError("not a valid .ply file (it has no header from 'ply' to 'end_header')")
    form, tables, comments = _parse_header(data[: end.start()].decode(errors="surrogateescape"))
    # Text becomes an array in which every number takes one place, and is then walked as bytes are.
    body = read_all_numbers(data, end.end()) if form == "ascii" else np.frombuffer(data, np.uint8, offset=end.end())
    elements, place = {}, 0
    for name, rows, properties in tables:
        elements[name], place = _read_element(body, place, rows, properties, form)
    if form == "ascii" and place < len(body):
        raise ScanError("it holds more numbers than its header announces")
    return elements, comments


def _parse_header(header: str) -> tuple[str, list[tuple[str, int, list[_Property]]], list[str]]:
    form, tables, comments = "", list[tuple[str, int, list[_Property]]](), []
    for line in header.splitlines():
        match line.lower().split():
            case ["format", name, *_] if name in BYTE_ORDERS:
                form = name
            case ["comment", _, *_]:
                comments.append(line.split(maxsplit=1)[1].strip())
            case ["element", name, rows] if rows.isdecimal():
                check_size(int(rows) if name == "vertex" else 0, int(rows) if name == "face" else 0)
                tables.append((name, int(rows), []))
            case ["property", "list", size, kind, name] if tables and form:
                tables[-1][2].append(_Property(name, _kind(kind, form), _kind(size, form).itemsize))
            case ["property", kind, name] if tables and form:
                tables[-1][2].append(_Property(name, _kind(kind, form), 0))
            case ["format" | "element" | "property", *_]:
                raise ScanError(f"its header's line {line[:60]!r} isn't valid PLY")
    return form, tables, comments


def _kind(name: str, form: str) -> np.dtype:
    if name not in TYPES and not re.fullmatch(r"double|u?int(8|16|32|64)|float(16|32|64)", name):
        raise ScanError(f"its header has the unknown type {name[:20]!r}")
    return np.dtype(TYPES.get(name, name)).newbyteorder(BYTE_ORDERS[form])


def _read_element(
    body: np.ndarray, start: int, rows: int, properties: list[_Property], form: str
) -> tuple[Element, int]:
    """The element at `start`, and where it ends."""
    text, element = form == "ascii", Element()
    widths = np.array([1 if text else one.kind.itemsize for one in properties], np.int64)
    size_widths = np.array([min(one.size_bytes, 1) if text else one.size_bytes for one in properties], np.int64)
    if rows * int(np.where(size_widths, size_widths, widths).sum()) > len(body) - start:
        raise ScanError(CUT_SHORT)
    if not rows or not properties:
        return element, start
    walked = rows if size_widths.any() else 1  # rows without lists are all as long as the first
    places, sizes = np.empty((2, len(properties), walked), np.int64)
    end = _walk(body, start, widths, size_widths, form == "binary_big_endian", places, sizes)
    if end < 0:
        raise ScanError(CUT_SHORT)
    alike, row_length = (sizes == sizes[:, :1]).all(), (end - start) // walked
    for one, width, own_places, own_sizes in zip(properties, widths, places, sizes, strict=True):
        stored = body.dtype if text else one.kind
        if alike:
            strides = row_length * body.itemsize, stored.itemsize
            values: np.ndarray = np.ndarray(
                (rows, own_sizes[0]), stored, body, own_places[0] * body.itemsize, strides
            ).ravel()
        else:
            steps = np.arange(own_sizes.sum()) - np.repeat(np.cumsum(own_sizes) - own_sizes, own_sizes)
            from_each_place: np.ndarray = np.ndarray(len(body) - width + 1, stored, body, 0, body.strides)
            values = from_each_place[np.repeat(own_places, own_sizes) + steps * width]
        if text and one.kind.kind != "f":
            values = values.astype(np.int64)
        if one.size_bytes:
            element.lists[one.name] = Lists(values, own_sizes)
        else:
            element.numbers[one.name] = values
    return element, start + (end - start) * (rows // walked)


@compiled_in_place
def _walk(
    body: np.ndarray,
    place: int,
    widths: np.ndarray,
    size_widths: np.ndarray,
    big: bool,
    places: np.ndarray,
    sizes: np.ndarray,
) -> int:
    """Fill in where each property of each row starts, and its length. Returns the end, or -1 if the file is short."""
    for row in range(places.shape[1]):
        for column in range(len(widths)):
            width, size = size_widths[column], 1.0
            if place + width > len(body):
                return -1
            if width:
                size = 0.0
                for digit in range(width):
                    size = 256 * size + body[place + (digit if big else width - 1 - digit)]
            if not 0 <= size <= (len(body) - place - width) / widths[column]:
                return -1
            places[column, row], sizes[column, row] = place + width, int(size)
            place += width + int(size) * widths[column]
    return place
