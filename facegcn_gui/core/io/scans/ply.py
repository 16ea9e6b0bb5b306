"""PLY meshes and point clouds."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from ...errors import ScanError
from .colours import from_intensity, full_range, on_vertices
from .companions import find_beside
from .parts import Part, check_indices
from .ply_elements import Element, Lists, read_elements
from .polygons import fan_corners, for_each_triangle, runs_between, strip_triangles
from .textures import BLANK, IMAGE_SUFFIXES, Material, load_image

COLOUR_NAMES = ("red green blue", "diffuse_red diffuse_green diffuse_blue", "r g b")
UV_NAMES = ("s t", "u v", "texture_u texture_v", "texture_s texture_t")
INTENSITY_NAMES = ("intensity", "scalar_intensity")


def read_ply(path: Path) -> list[Part]:
    elements, comments = read_elements(path.read_bytes())
    vertex, face = (elements.get(name, Element()) for name in ("vertex", "face"))
    points, colours = _columns(vertex, "x y z"), _colours(vertex)
    if points is None:
        raise ScanError("it has no vertices with x, y and z")
    if "f_dc_0" in vertex.numbers:
        raise ScanError("it holds Gaussian splats, which aren't a surface; export a mesh or a point cloud")
    images = [line[11:].strip() for line in comments if line.lower().startswith("texturefile")] or [""]
    part = Part(points, colours=colours, uv=_columns(vertex, *UV_NAMES))
    if strips := _vertex_lists(elements.get("tristrips", Element())):
        indices = np.insert(strips.items.astype(np.int64), strips.starts, -1)
        part = replace(part, triangles=strip_triangles(indices, *runs_between(indices)))
        if _vertex_lists(face):
            raise ScanError("it holds both faces and tristrips, which can't be read together")
    elif polygons := _vertex_lists(face):
        part = _with_polygons(part, polygons, face)
        if "multi_texture_face" in elements:
            return [_with_artec_texture(part, path, elements)]
    elif colours is None and (intensity := _columns(vertex, *INTENSITY_NAMES)) is not None:
        part = replace(part, colours=from_intensity(intensity[:, 0]))
    return [part if part.uv is None else _with_images(part, path, images)]


def _columns(element: Element, *choices: str) -> np.ndarray | None:
    """The first of the groups of properties that the element has, side by side."""
    for names in map(str.split, choices):
        if all(name in element.numbers for name in names):
            return np.column_stack([element.numbers[name] for name in names])
    return None


def _colours(element: Element) -> np.ndarray | None:
    colours = _columns(element, *COLOUR_NAMES)
    return None if colours is None else full_range(colours)


def _vertex_lists(element: Element) -> Lists | None:
    lists = element.lists.get("vertex_indices") or element.lists.get("vertex_index")
    if not lists and (element.lists or element.numbers):
        raise ScanError("its faces have no vertex_indices")
    return lists


def _with_polygons(part: Part, polygons: Lists, face: Element) -> Part:
    sizes = polygons.sizes

    def corners(items: np.ndarray) -> np.ndarray:
        return items.reshape(-1, 3) if (sizes == 3).all() else items[fan_corners(polygons.starts, sizes)]

    part = replace(part, triangles=corners(polygons.items))
    if (colours := _colours(face)) is not None and (part.colours is None or not np.ptp(part.colours, axis=0).any()):
        part = replace(part, colours=on_vertices(for_each_triangle(colours, sizes), part.triangles, len(part.vertices)))
    if texcoords := face.lists.get("texcoord"):  # MeshLab gives each corner its own coordinates
        mapped = texcoords.sizes == 2 * sizes
        if texcoords.sizes[~mapped].any():
            raise ScanError("a face's texcoord list doesn't have two numbers for each corner")
        uv = texcoords.items.reshape(-1, 2)
        own = np.repeat(mapped, sizes)
        numbers = np.where(mapped, face.numbers.get("texnumber", 0), -1)
        part = replace(part, uv=uv, uv_triangles=corners((np.cumsum(own) - 1) * own))
    elif "texnumber" in face.numbers:
        numbers = face.numbers["texnumber"]
    else:
        return part
    return replace(part, material_of_triangle=for_each_triangle(numbers, sizes))


def _with_artec_texture(part: Part, path: Path, elements: dict[str, Element]) -> Part:
    """Artec Studio maps triangle `tn` onto image `tx`, which is the file NAME_tx beside the scan."""
    table, uv = elements["multi_texture_face"], _columns(elements.get("multi_texture_vertex", Element()), "u v")
    indices = table.lists.get("texture_vertex_indices")
    if uv is None or not indices or (indices.sizes != 3).any() or not {"tn", "tx"} <= table.numbers.keys():
        return replace(part, left_out=["its multi_texture_face table"])
    check_indices(table.numbers["tn"], len(part.triangles), "triangle")
    corners, numbers = np.zeros_like(part.triangles), np.full(len(part.triangles), -1)
    corners[table.numbers["tn"]], numbers[table.numbers["tn"]] = indices.items.reshape(-1, 3), table.numbers["tx"]
    stems = [f"{path.stem}_{number}" for number in range(min(numbers.max(), 255) + 1)]
    found = [find_beside(path, [stem + suffix for suffix in IMAGE_SUFFIXES]) for stem in stems]
    names = [image.name if image else f"{stem}.png" for stem, image in zip(stems, found, strict=True)]
    return _with_images(replace(part, uv=uv, uv_triangles=corners, material_of_triangle=numbers), path, names)


def _with_images(part: Part, path: Path, names: list[str]) -> Part:
    """The part's triangles arrive with the numbers of their images in the header, or with -1 for none."""

    def material(number: int) -> Material:
        if number >= len(names):
            return Material(warning="a face uses a texture that the header doesn't name")
        return BLANK if number < 0 else load_image(path, names[number])

    used, numbers = np.unique(np.clip(part.material_of_triangle, -1, len(names)), return_inverse=True)
    return replace(part, materials=[material(int(number)) for number in used], material_of_triangle=numbers)
