"""The document, buffers and arrays of a glTF or GLB file."""

import base64
import json
import struct
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np

from ...errors import ScanError
from .companions import find_beside
from .isolated import read_isolated
from .limits import CUT_SHORT, MAX_FACES, check_size

KINDS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4}
DRACO = "KHR_draco_mesh_compression"
Json = dict[str, Any]


class Gltf:
    def __init__(self, path: Path) -> None:
        self.path, self._buffers = path, dict[int, memoryview]()
        text = data = memoryview(path.read_bytes())
        self._embedded = data[:0]
        if data[:4] == b"glTF":
            version, length, text_length = struct.unpack_from("<III", data, 4)
            if version != 2:
                raise ScanError(f"glTF {version} can't be read, only glTF 2")
            if length > len(data):
                raise ScanError(CUT_SHORT)
            text, self._embedded = data[20 : 20 + text_length], data[28 + text_length :]
        self.document: Json = json.loads(bytes(text))
        if not (version := str(self.document["asset"]["version"])).startswith("2"):
            raise ScanError(f"glTF {version[:10]} can't be read, only glTF 2")

    def item(self, kind: str, number: int) -> Json:
        """An entry of one of the document's lists, such as "meshes"."""
        entries = self.document.get(kind, [])
        if not 0 <= number < len(entries):
            raise ScanError(f"it uses number {number} of its {kind}, and has {len(entries)}")
        return entries[number]

    def view(self, number: int) -> memoryview:
        view = self.item("bufferViews", number)
        if view["buffer"] not in self._buffers:
            uri = self.item("buffers", view["buffer"]).get("uri")
            self._buffers[view["buffer"]] = self._embedded if uri is None else memoryview(self._load(uri))
        data = self._buffers[view["buffer"]][view.get("byteOffset", 0) :][: view["byteLength"]]
        if len(data) < view["byteLength"]:
            raise ScanError(CUT_SHORT)
        return data

    def _load(self, uri: str) -> bytes:
        if (data := inline_data(uri)) is not None:
            return data
        if found := find_beside(self.path, [unquote(uri)]):
            return found.read_bytes()
        raise ScanError(f"the file {uri} is missing")

    def array(self, number: int) -> np.ndarray:
        """An accessor's values as (rows, columns), as fractions where it says that they are normalised."""
        accessor = self.item("accessors", number)
        shape = accessor["count"], WIDTHS[accessor["type"]]
        if shape[0] > 3 * MAX_FACES:
            check_size(shape[0])
        if "bufferView" in accessor:
            values = self._stored(accessor, accessor["componentType"], shape)
        else:
            values = np.zeros(shape, KINDS[accessor["componentType"]])
        if sparse := accessor.get("sparse"):
            rows = self._stored(sparse["indices"], sparse["indices"]["componentType"], (sparse["count"], 1))
            values = values.copy()
            values[rows[:, 0]] = self._stored(sparse["values"], accessor["componentType"], (len(rows), shape[1]))
        return _normalised(values, accessor)

    def _stored(self, place: Json, component_type: int, shape: tuple[int, int]) -> np.ndarray:
        kind = np.dtype(KINDS[component_type])
        stride = self.item("bufferViews", place["bufferView"]).get("byteStride") or kind.itemsize * shape[1]
        data, start = self.view(place["bufferView"]), place.get("byteOffset", 0)
        if min(start, stride) < 0 or start + (shape[0] - 1) * stride + kind.itemsize * shape[1] > len(data):
            raise ScanError(CUT_SHORT)
        return np.ndarray(shape, kind, data, start, (stride, kind.itemsize))

    def primitive_arrays(self, primitive: Json) -> tuple[dict[str, np.ndarray], np.ndarray | None]:
        """A primitive's positions, colours and texture coordinates by their names, and its indices if it has any."""
        names = [name for name in primitive["attributes"] if name.startswith(("POSITION", "COLOR_0", "TEXCOORD"))]
        check_size(self.item("accessors", primitive["attributes"]["POSITION"])["count"])
        packed, arrays, indices = primitive.get("extensions", {}).get(DRACO), {}, None
        if packed:
            decoded, indices = read_isolated("Draco", _decode_draco, bytes(self.view(packed["bufferView"])))
        elif "indices" in primitive:
            indices = self.array(primitive["indices"]).ravel()
        for name in names:
            number = primitive["attributes"][name]
            if packed and name in packed["attributes"]:
                arrays[name] = _normalised(decoded[packed["attributes"][name]], self.item("accessors", number))
            else:
                arrays[name] = self.array(number)
        if len({len(values) for values in arrays.values()}) > 1:
            raise ScanError("a primitive's attributes differ in length")
        return arrays, indices


def inline_data(uri: str) -> bytes | None:
    return base64.b64decode(uri.partition(",")[2]) if uri.startswith("data:") else None


def _normalised(values: np.ndarray, accessor: Json) -> np.ndarray:
    if accessor.get("normalized") and values.dtype.kind in "iu":
        return np.maximum(values / np.float32(np.iinfo(values.dtype).max), -1)
    return values


def _decode_draco(data: bytes) -> tuple[dict[int, np.ndarray], np.ndarray | None]:
    import DracoPy

    mesh = DracoPy.decode(data)
    arrays = {attribute["unique_id"]: attribute["data"] for attribute in mesh.attributes}
    return arrays, np.ravel(mesh.faces) if isinstance(mesh, DracoPy.DracoMesh) else None
