"""The Point Cloud Library's PCD files, as text, binary or compressed binary."""

import re
import struct
from pathlib import Path

import numpy as np

from ...errors import ScanError
from .colours import from_intensity
from .limits import CUT_SHORT, MAX_FILE_MB, check_size
from .numbers import read_rows
from .parts import Part

HEADER_END = re.compile(rb"(?<![^\r\n])[ \t]*DATA[ \t]+(\w+)[ \t]*(\r\n|\n|\r)")
MAX_HEADER_BYTES = 10_000


def read_pcd(path: Path) -> list[Part]:
    data = path.read_bytes().removeprefix(b"\xef\xbb\xbf")
    end = HEADER_END.search(data, 0, MAX_HEADER_BYTES)
    lines = data[: end.start() if end else 0].decode(errors="replace").lower().splitlines()
    header = {words[0]: words[1:] for words in map(str.split, lines) if words}
    if not end or not header.keys() >= {"fields", "size", "type"} or not {"x", "y", "z"} <= set(header["fields"]):
        raise ScanError("its header lacks the FIELDS x, y and z, or their SIZE, TYPE or DATA")
    names = header["fields"]
    count = int(header["points"][0]) if "points" in header else int(header["width"][0]) * int(header["height"][0])
    check_size(count)
    widths = header.get("count", ["1"] * len(names))
    if not len(names) == len(header["type"]) == len(header["size"]) == len(widths):
        raise ScanError("its header's FIELDS, SIZE, TYPE and COUNT differ in length")
    described = zip(header["type"], header["size"], widths, strict=True)
    row = np.dtype([("", f"<{kind}{size}", (int(width),)) for kind, size, width in described])
    columns = dict(zip(names, _columns(data, end.end(), end[1].decode().lower(), row, count), strict=True))
    points = np.column_stack([columns[name] for name in "xyz"])
    if (packed := columns.get("rgb", columns.get("rgba"))) is not None:
        return [Part(points, colours=_unpacked(packed))]
    return [Part(points, colours=from_intensity(columns["intensity"]) if "intensity" in columns else None)]


def _columns(data: bytes, start: int, form: str, row: np.dtype, count: int) -> list[np.ndarray]:
    """The first value of each field, for every point."""
    fields = [row[number] for number in range(len(row.names or ()))]
    if form == "ascii":
        table = read_rows(data, start)
        firsts = np.cumsum([0, *(field.shape[0] for field in fields)])
        if table.shape != (count, firsts[-1]):
            raise ScanError(f"its header announces {count:,} rows of {firsts[-1]} numbers, and it holds others")
        return list(table.T[firsts[:-1]])
    if form == "binary":
        if len(data) - start < count * row.itemsize or count < 0:
            raise ScanError(CUT_SHORT)
        rows = np.frombuffer(data, row, count, start)
        return [rows[name][:, 0] for name in row.names or ()]
    if form != "binary_compressed":
        raise ScanError(f"DATA {form[:20]} can't be read, only ascii, binary and binary_compressed")
    planes = _decompress(data, start, count * row.itemsize)  # each field for all points, one after another
    starts = count * np.cumsum([0, *(field.itemsize for field in fields)])
    return [np.frombuffer(planes, field, count, first)[:, 0] for first, field in zip(starts, fields, strict=False)]


def _unpacked(colours: np.ndarray) -> np.ndarray:
    """The bytes of each colour are blue, green, red and opacity. Text gives them as a whole number or as a float."""
    if colours.dtype.itemsize == 8:
        is_whole = (colours == colours.round()).all() and abs(colours).max(initial=0) < 2**32
        colours = colours.astype(np.int64).astype("<u4") if is_whole else colours.astype("<f4")
    return np.ascontiguousarray(colours).view(np.uint8).reshape(len(colours), 4)[:, 2::-1]


def _decompress(data: bytes, start: int, size: int) -> bytes:
    import lzf

    packed_size, announced = struct.unpack_from("<II", data, start)
    if size > MAX_FILE_MB * 1e6:
        raise ScanError(f"it unpacks to more than the limit of {MAX_FILE_MB} MB")
    if announced != size or start + 8 + packed_size > len(data):
        raise ScanError(CUT_SHORT)
    planes = lzf.decompress(data[start + 8 : start + 8 + packed_size], size)
    if planes is None or len(planes) != size:
        raise ScanError("its compressed data is damaged")
    return planes
