"""glTF 2 and GLB scenes, plain or compressed with Draco."""

import io
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from urllib.parse import unquote

import numpy as np
import scipy

from ...errors import ScanError
from .colours import from_linear
from .gltf_data import DRACO, Gltf, Json, inline_data
from .limits import check_nodes, check_size
from .parts import Part, nothing_but
from .polygons import fan_corners, strip_triangles
from .textures import BLANK, Material, decode_image, load_image, moved_uv, wrapped_uv

# The names of the extensions that are read, or that only change the lighting, begin with one of these.
EXTENSIONS = (
    DRACO,
    "KHR_mesh_quantization",
    "KHR_texture_transform",
    "EXT_texture_webp",
    "KHR_materials",
    "KHR_lights",
)
POINTS, TRIANGLES, STRIP, FAN = 0, 4, 5, 6
WRAPS = {33071: "clamp", 33648: "mirror"}
ImageLoader = Callable[[int], Material]


def read_gltf(path: Path) -> list[Part]:
    gltf = Gltf(path)
    if unread := [name for name in gltf.document.get("extensionsRequired", []) if not name.startswith(EXTENSIONS)]:
        raise ScanError(f"it needs the glTF extension {', '.join(unread)}, which can't be read; export it without")
    parts, vertices, image = list[Part](), 0, cache(partial(_image, gltf))
    left_out = ["its animation"] if gltf.document.get("animations") else []
    for count, (node, matrix) in enumerate(_walk(gltf, _roots(gltf), np.eye(4))):
        check_nodes(count + len(parts))
        mesh = gltf.item("meshes", node["mesh"]) if "mesh" in node else {}
        if "skin" in node:
            left_out.append("its skeleton's pose")
        if "EXT_mesh_gpu_instancing" in node.get("extensions", {}):
            left_out.append("the copies that EXT_mesh_gpu_instancing places")
        for primitive in mesh.get("primitives", []):
            if "KHR_gaussian_splatting" in primitive.get("extensions", {}):
                left_out.append("its Gaussian splats")
            elif primitive.get("mode", TRIANGLES) in (POINTS, TRIANGLES, STRIP, FAN):  # the others are lines
                parts.append(_part(gltf, primitive, matrix, node.get("weights") or mesh.get("weights", []), image))
                check_size(vertices := vertices + len(parts[-1].vertices))
    return [*parts, nothing_but(left_out)]


def _roots(gltf: Gltf) -> list[int]:
    if gltf.document.get("scenes"):
        return gltf.item("scenes", gltf.document.get("scene", 0)).get("nodes", [])
    nodes = gltf.document.get("nodes", [])
    return sorted(set(range(len(nodes))) - {child for node in nodes for child in node.get("children", [])})


def _walk(gltf: Gltf, numbers: list[int], parent: np.ndarray) -> Iterator[tuple[Json, np.ndarray]]:
    for number in numbers:
        node = gltf.item("nodes", number)
        own = np.reshape(node["matrix"], (4, 4)).T if "matrix" in node else np.diag([*node.get("scale", [1] * 3), 1.0])
        if "matrix" not in node:
            if "rotation" in node:
                own[:3, :3] = scipy.spatial.transform.Rotation.from_quat(node["rotation"]).as_matrix() @ own[:3, :3]
            own[:3, 3] = node.get("translation", 0)
        yield node, parent @ own
        yield from _walk(gltf, node.get("children", []), parent @ own)


def _part(gltf: Gltf, primitive: Json, matrix: np.ndarray, weights: list[float], image: ImageLoader) -> Part:
    arrays, indices = gltf.primitive_arrays(primitive)
    points = arrays["POSITION"].astype(float)
    for weight, target in zip(weights, primitive.get("targets", []), strict=False):
        if weight and "POSITION" in target:
            points += weight * gltf.array(target["POSITION"])
    indices = np.arange(len(points)) if indices is None else indices
    triangles = _triangles(indices, primitive.get("mode", TRIANGLES))
    if np.linalg.det(matrix) < 0:  # a mirror turns triangles inside out
        triangles = triangles[:, ::-1]
    part = Part(points @ matrix[:3, :3].T + matrix[:3, 3], triangles)
    texture, factor = _paint(gltf.item("materials", primitive["material"]) if "material" in primitive else {})
    tint = factor / factor.max() if factor.max() > 0 else np.ones(3)  # writers often dim it for their own lighting
    if (colours := arrays.get("COLOR_0")) is not None:
        fractions = colours if colours.dtype.kind == "f" else colours / np.iinfo(colours.dtype).max
        part = replace(part, colours=from_linear(fractions[:, :3] * tint))
    if not texture:
        return replace(part, materials=[Material(colour=from_linear(factor)) if "material" in primitive else BLANK])
    return _textured(part, gltf, texture, arrays, tint, image)


def _triangles(indices: np.ndarray, mode: int) -> np.ndarray:
    whole = np.array([0]), np.array([len(indices)])
    if mode == STRIP:
        return strip_triangles(indices, *whole)
    if mode == FAN:
        return indices[fan_corners(*whole)]
    return indices.reshape(-1, 3) if mode == TRIANGLES else np.empty((0, 3), np.int32)


def _paint(material: Json) -> tuple[Json, np.ndarray]:
    """The texture that gives a material its colour, if any, and the linear colour that multiplies it."""
    usual = material.get("pbrMetallicRoughness", {})
    older = material.get("extensions", {}).get("KHR_materials_pbrSpecularGlossiness", {})
    choices = [
        (usual.get("baseColorTexture", {}), usual.get("baseColorFactor")),
        (older.get("diffuseTexture", {}), older.get("diffuseFactor")),
        (material.get("emissiveTexture", {}), material.get("emissiveFactor")),
    ]
    texture, factor = next((one for one in choices if one[0]), ({}, choices[0][1] or choices[1][1]))
    return texture, np.array(factor or [1, 1, 1], float)[:3]


def _textured(
    part: Part, gltf: Gltf, use: Json, arrays: dict[str, np.ndarray], tint: np.ndarray, image: ImageLoader
) -> Part:
    texture, change = gltf.item("textures", use["index"]), use.get("extensions", {}).get("KHR_texture_transform", {})
    source = texture.get("extensions", {}).get("EXT_texture_webp", texture).get("source")
    uv = arrays.get(f"TEXCOORD_{change.get('texCoord', use.get('texCoord', 0))}")
    if source is None or uv is None:
        cause = "no texture coordinates" if uv is None else "no image that can be read"
        return replace(part, materials=[Material(warning=f"its texture {use['index']} has {cause}")])
    uv = moved_uv(uv, change.get("scale", (1, 1)), -change.get("rotation", 0), change.get("offset", (0, 0)))
    sampler = gltf.item("samplers", texture["sampler"]) if "sampler" in texture else {}
    uv = wrapped_uv(uv, [WRAPS.get(sampler.get(axis, 0), "") for axis in ("wrapS", "wrapT")])
    material = image(source)
    if material.image is not None and (tint != 1).any():
        material = Material((material.image * (from_linear(tint) / 255).astype(np.float32)).round().astype(np.uint8))
    return replace(part, uv=uv * (1, -1) + (0, 1), materials=[material])  # glTF's v runs downwards


def _image(gltf: Gltf, number: int) -> Material:
    image = gltf.item("images", number)
    data = gltf.view(image["bufferView"]) if "bufferView" in image else inline_data(image["uri"])
    return load_image(gltf.path, unquote(image["uri"])) if data is None else decode_image(io.BytesIO(data), str(number))
