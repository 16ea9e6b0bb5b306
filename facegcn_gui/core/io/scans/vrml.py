"""VRML 2, as BU-4DFE and BU-3DFE use it: face sets inside groups and transforms."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import scipy

from ...errors import ScanError
from .numbers import as_codes, read_numbers
from .parts import Part, fan_corners
from .textures import load_image

TOKEN = re.compile(rb'(?:[\s,]++|#[^\r\n]*+)*+("(?:[^"\\]|\\.)*+"|[\[\]{}]|[^\s,#"\[\]{}]++)?', re.DOTALL)
MAX_NODES = 10_000  # USE can make a small file describe billions
Node = dict[str, Any]


def read_vrml(path: Path) -> list[Part]:
    data = path.read_bytes()
    if b"#VRML V2.0" not in data[:100]:
        raise ScanError("it doesn't start with '#VRML V2.0' (VRML 1 and compressed files must be converted)")
    parts = []
    for count, (node, matrix) in enumerate(_walk(_Parser(data).values_until(b""), np.eye(4))):
        if count > MAX_NODES:
            raise ScanError(f"it has more than {MAX_NODES} nodes")
        if _child(node, "geometry").get("type") == "IndexedFaceSet":
            parts.append(_part(path, node, matrix))
    return parts


class _Parser:
    def __init__(self, data: bytes) -> None:
        self.data, self.codes, self.place = data, as_codes(data), 0
        self.scratch = np.empty(len(data) // 2 + 2)
        self.defined: dict[bytes, Any] = {}

    def peek(self) -> re.Match[bytes]:
        match = TOKEN.match(self.data, self.place)
        assert match  # the pattern can be empty
        return match

    def token(self) -> bytes:
        match = self.peek()
        if not match[1]:
            raise ScanError("it ends in the middle of a node")
        self.place = match.end()
        return match[1]

    def values_until(self, closer: bytes) -> list[Any]:
        values = []
        while (self.peek()[1] or b"") != closer:
            values.append(self.value())
        self.place = self.peek().end()
        return values

    def value(self) -> Any:
        """A run of numbers as an array, a node as a dict, a list, a quoted string as bytes, or a word as str."""
        count, end = read_numbers(self.codes, self.place, self.scratch)
        if count:
            self.place = end
            return self.scratch[:count].copy()
        token = self.token()
        if token == b"[":
            return self.values_until(b"]")
        if token == b"DEF":
            name = self.token()
            self.defined[name] = self.value()
            return self.defined[name]
        if token == b"USE":
            return self.defined.get(self.token(), {})
        if token.startswith(b'"'):
            return token[1:-1]
        if self.peek()[1] != b"{":
            return token.decode(errors="replace")
        self.token()
        values = self.values_until(b"}")
        fields = {name: value for name, value in zip(values, values[1:], strict=False) if isinstance(name, str)}  # noqa: RUF007
        return {**fields, "type": token.decode(errors="replace")}


def _items(node: Node, field: str) -> list[Any]:
    value = node.get(field, [])
    return value if isinstance(value, list) else [value]


def _child(node: Node, field: str) -> Node:
    return next((item for item in _items(node, field) if isinstance(item, dict)), {})


def _numbers(node: Node, field: str, width: int, default: tuple[float, ...] = ()) -> np.ndarray:
    """(rows, width)."""
    runs = _items(node, field) or [np.array(default, float)]
    if len(runs) > 1 or not isinstance(runs[0], np.ndarray) or len(runs[0]) % width:
        raise ScanError(f"its '{field}' field isn't a list of numbers in groups of {width}")
    return runs[0].reshape(-1, width)


def _walk(nodes: list[Any], matrix: np.ndarray) -> Iterator[tuple[Node, np.ndarray]]:
    for node in nodes:
        if isinstance(node, dict):
            yield node, matrix
            inner = matrix @ _transform(node) if node.get("type") == "Transform" else matrix
            yield from _walk(_items(node, "children"), inner)


def _transform(node: Node) -> np.ndarray:
    def turn(field: str) -> np.ndarray:
        *axis, angle = _numbers(node, field, 4, (0, 0, 1, 0))[0]
        return scipy.spatial.transform.Rotation.from_rotvec(
            np.array(axis) / (np.linalg.norm(axis) or 1) * angle
        ).as_matrix()

    centre, orientation = _numbers(node, "center", 3, (0, 0, 0))[0], turn("scaleOrientation")
    matrix = np.eye(4)
    matrix[:3, :3] = turn("rotation") @ (orientation * _numbers(node, "scale", 3, (1, 1, 1))[0]) @ orientation.T
    matrix[:3, 3] = _numbers(node, "translation", 3, (0, 0, 0))[0] + centre - matrix[:3, :3] @ centre
    return matrix


def _part(path: Path, shape: Node, matrix: np.ndarray) -> Part:
    faces = _child(shape, "geometry")
    vertices = _numbers(_child(faces, "coord"), "point", 3) @ matrix[:3, :3].T + matrix[:3, 3]
    indices = _numbers(faces, "coordIndex", 1).ravel()
    ends = np.append(np.flatnonzero(indices == -1), len(indices))
    starts = np.append(0, ends[:-1] + 1)
    corners = fan_corners(starts, ends - starts)

    def triangles(field: str) -> np.ndarray:
        own = _numbers(faces, field, 1).ravel()
        if len(own) and len(own) <= corners.max(initial=0):
            raise ScanError(f"its '{field}' is shorter than its 'coordIndex'")
        return (own if len(own) else indices)[corners].clip(-1, 2**31 - 1).astype(np.int32)

    vertex_triangles, colours = triangles("coordIndex"), None
    palette = _numbers(_child(faces, "color"), "color", 3) * 255
    if len(palette) and faces.get("colorPerVertex") != "FALSE":
        colours = np.zeros_like(vertices)
        colours[vertex_triangles] = palette[triangles("colorIndex")]
    uv = _numbers(_child(faces, "texCoord"), "point", 2)
    if not len(uv):
        return Part(vertices, vertex_triangles, colours)
    urls = [url for url in _items(_child(_child(shape, "appearance"), "texture"), "url") if isinstance(url, bytes)]
    image = load_image(path, urls[0].decode(errors="surrogateescape") if urls else "")
    return Part(vertices, vertex_triangles, colours, uv, triangles("texCoordIndex"), [image])
