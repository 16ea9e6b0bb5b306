"""VRML 2, as BU-4DFE and BU-3DFE use it: face sets and point sets inside groups and transforms."""

import re
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import scipy

from ...errors import ScanError
from .colours import on_vertices
from .limits import check_nodes, check_size
from .numbers import as_codes, read_numbers
from .parts import Part, check_indices, nothing_but
from .polygons import fan_corners, for_each_triangle, runs_between
from .textures import BLANK, Material, load_image, moved_uv, wrapped_uv

TOKEN = re.compile(rb'(?:[\s,]++|#[^\r\n]*+)*+("(?:[^"\\]|\\.)*+"|[\[\]{}]|[^\s,#"\[\]{}]++)?', re.DOTALL)
GROUPS = ("Group", "Transform", "Anchor", "Billboard", "Collision", "Switch", "LOD", "Shape")
# These nodes draw no surface and move none, so nothing is lost without them.
HARMLESS = re.compile(r"\w*(Light|Sensor|Info|LineSet)|Viewpoint|Background|Fog|Sound|Text|Material|Appearance")
Node = dict[str, Any]


def read_vrml(path: Path) -> list[Part]:
    data = path.read_bytes()
    if b"#VRML V2.0" not in data[:100]:
        raise ScanError("it doesn't start with '#VRML V2.0' (VRML 1 and compressed files must be converted)")
    parts, left_out, vertices, image = [], [], 0, cache(partial(load_image, path))
    for count, (node, matrix) in enumerate(_walk(_Parser(data).values_until(b""), np.eye(4))):
        check_nodes(count)
        kind = (_child(node, "geometry") or node).get("type", "Group")
        if kind in ("IndexedFaceSet", "PointSet") and "geometry" in node:
            parts.append(_part(node, matrix, image))
            check_size(vertices := vertices + len(parts[-1].vertices))
        elif kind not in GROUPS and not HARMLESS.fullmatch(kind):
            left_out.append(f"its {kind[:40]} node")
    return [*parts, nothing_but(left_out)]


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
            name = self.token()
            if name not in self.defined:
                raise ScanError(f"it uses the node {name[:40].decode(errors='replace')!r}, which it doesn't define")
            return self.defined[name]
        if token == b"PROTO":  # only its uses are part of the scene, and they are named as left out
            self.token()
            self.value()
            self.token()
            return self.values_until(b"}")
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
    """A field's numbers as (rows, width)."""
    runs = _items(node, field) or [np.array(default, float)]
    if len(runs) > 1 or not isinstance(runs[0], np.ndarray) or len(runs[0]) % width:
        raise ScanError(f"its '{field}' field isn't a list of numbers in groups of {width}")
    return runs[0].reshape(-1, width)


def _walk(nodes: list[Any], matrix: np.ndarray) -> Iterator[tuple[Node, np.ndarray]]:
    for node in nodes:
        if isinstance(node, dict):
            yield node, matrix
            inner = matrix @ _transform(node) if node.get("type") == "Transform" else matrix
            yield from _walk(_shown_children(node), inner)


def _shown_children(node: Node) -> list[Any]:
    if node.get("type") == "LOD":  # the first level is the finest
        return (_items(node, "level") or _items(node, "children"))[:1]
    if node.get("type") == "Switch":
        chosen = int(_numbers(node, "whichChoice", 1, (-1,))[0, 0])
        choices = _items(node, "choice") or _items(node, "children")
        return choices[chosen : chosen + 1] if chosen >= 0 else []
    return _items(node, "children")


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


def _part(shape: Node, matrix: np.ndarray, image: Callable[[str], Material]) -> Part:
    faces, appearance = _child(shape, "geometry"), _child(shape, "appearance")
    vertices = _numbers(_child(faces, "coord"), "point", 3) @ matrix[:3, :3].T + matrix[:3, 3]
    palette = _numbers(_child(faces, "color"), "color", 3) * 255
    if faces["type"] == "PointSet":
        return Part(vertices, colours=palette[: len(vertices)] if len(palette) >= len(vertices) else None)
    indices = _numbers(faces, "coordIndex", 1).ravel()
    starts, sizes = runs_between(indices)
    corners = fan_corners(starts, sizes)

    def corner_indices(field: str) -> np.ndarray:
        own = _numbers(faces, field, 1).ravel()
        if len(own) and len(own) <= corners.max(initial=0):
            raise ScanError(f"its '{field}' is shorter than its 'coordIndex'")
        return (own if len(own) else indices)[corners].clip(-1, 2**31 - 1).astype(np.int32)

    triangles, colours = corner_indices("coordIndex"), None
    if len(palette) and len(triangles):
        if faces.get("colorPerVertex") == "FALSE":
            chosen, own = for_each_triangle(np.arange(len(sizes)), sizes), _numbers(faces, "colorIndex", 1).ravel()
            chosen = own[chosen].astype(int) if len(own) else chosen
        else:
            chosen = corner_indices("colorIndex")
        check_indices(chosen, len(palette), "colour")
        if chosen.shape == triangles.shape and len(palette) == len(vertices) and (chosen == triangles).all():
            colours = palette
        else:
            colours = on_vertices(palette[chosen], triangles, len(vertices))
    uv = _mapped(_numbers(_child(faces, "texCoord"), "point", 2), appearance)
    uv_triangles = corner_indices("texCoordIndex") if len(uv) else None
    return Part(vertices, triangles, colours, uv, uv_triangles, [_material(appearance, len(uv) > 0, image)])


def _mapped(uv: np.ndarray, appearance: Node) -> np.ndarray:
    if change := _child(appearance, "textureTransform"):
        # Unlike a Transform, it shifts first, then turns, then scales.
        centre, shift = (_numbers(change, field, 2, (0, 0))[0] for field in ("center", "translation"))
        turned = moved_uv(uv + shift + centre, (1, 1), _numbers(change, "rotation", 1, (0,))[0, 0], (0, 0))
        uv = turned * _numbers(change, "scale", 2, (1, 1))[0] - centre
    texture = _child(appearance, "texture")
    return wrapped_uv(uv, ["clamp" if texture.get(field) == "FALSE" else "" for field in ("repeatS", "repeatT")])


def _material(appearance: Node, is_mapped: bool, image: Callable[[str], Material]) -> Material:
    texture = _child(appearance, "texture")
    if texture and texture["type"] != "ImageTexture":
        return Material(warning=f"its {texture['type'][:40]} can't be read")
    urls = [url.decode(errors="surrogateescape") for url in _items(texture, "url") if isinstance(url, bytes)]
    if not is_mapped and urls:
        return Material(warning=f"the texture {urls[0]} has no texture coordinates")
    if is_mapped and (found := image(urls[0] if urls else "")) is not BLANK:
        return found
    colour = _numbers(_child(appearance, "material"), "diffuseColor", 3)
    return Material(colour=255 * colour[0]) if len(colour) else BLANK
