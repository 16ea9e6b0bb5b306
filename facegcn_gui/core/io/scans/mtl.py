"""The materials of an OBJ file, from its MTL files."""

import re
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

import numpy as np

from .companions import find_beside
from .parts import Part, check_indices
from .textures import BLANK, Material, load_image, moved_uv, wrapped_uv

NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
MAP_OPTION = re.compile(rf"-([a-z]+)((?:\s+(?:on|off|[rgbmlz]|{NUMBER})(?=\s))+)\s+")
MAPS = ("map_kd", "map_ka", "map_ke")  # the first of these that a material has is its image
Definition = dict[str, str]  # a material's lines, by their keywords


@dataclass(frozen=True)
class _Map:
    image: str
    options: dict[str, list[str]]


def statement(line: str) -> tuple[str, str]:
    """A line's keyword in lower case, and the rest of it."""
    keyword, *rest = line.split(maxsplit=1) or [""]
    return keyword.lower(), "".join(rest).strip()


def with_materials(part: Part, scan: Path, statements: list[tuple[str, str, int]]) -> Part:
    """Paint the part. Each statement has a keyword, a name and the number of triangles that come before it."""
    assert part.uv is not None and part.uv_triangles is not None
    mapped = part.uv_triangles[:, 0] != -1
    runs = [("", 0), *((name, triangle) for keyword, name, triangle in statements if keyword == "usemtl")]
    lengths = np.diff([*(triangle for _, triangle in runs), len(mapped)])
    names, material_of_run = np.unique(np.array([name for name, _ in runs])[lengths > 0], return_inverse=True)
    if not mapped.any() and len(names) == 1:
        return replace(part, uv=None)
    library: dict[str, Definition] = {}
    files = [name for keyword, name, _ in statements if keyword == "mtllib"]
    for name in files:
        library |= _read_libraries(scan, name)
    # Some writers name no material, or one that they never define. Those faces take the first image that there is.
    first = next((definition for definition in library.values() if _map(definition)), {})
    definitions = [library.get(name, first) for name in names]
    if mapped.any() and not any(map(_map, definitions)):
        definitions = [first or definition for definition in definitions]
    part = replace(part, material_of_triangle=np.repeat(material_of_run, lengths[lengths > 0]))
    if not mapped.any():
        return replace(part, uv=None, materials=[_plain(definition) for definition in definitions])
    part = _with_images(part, scan, definitions, mapped)
    if files and not library and all(material is BLANK for material in part.materials):
        return replace(part, materials=[Material(warning=f"{files[0]} is missing or empty")], material_of_triangle=0)
    return part


def _with_images(part: Part, scan: Path, definitions: list[Definition], mapped: np.ndarray) -> Part:
    assert part.uv is not None and part.uv_triangles is not None
    image, maps = cache(partial(load_image, scan)), [_map(definition) for definition in definitions]
    if not any(maps) and image("") is not BLANK:
        materials = [image("")] * len(maps)
    else:
        materials = [
            image(texture.image) if texture else _plain(one) for texture, one in zip(maps, definitions, strict=True)
        ]
    uv, corners, numbers = part.uv, part.uv_triangles, np.asarray(part.material_of_triangle)
    if not mapped.all():
        corners, numbers = np.where(mapped[:, None], corners, 0), np.where(mapped, numbers, numbers + len(maps))
        materials += [BLANK if texture else _plain(one) for texture, one in zip(maps, definitions, strict=True)]
    for number, texture in enumerate(maps):
        if texture and texture.options.keys() & {"o", "s", "clamp"}:  # its triangles get coordinates of their own
            own = numbers == number
            check_indices(corners[own], len(part.uv), "texture coordinate")
            used, renumbered = np.unique(corners[own], return_inverse=True)
            corners[own] = len(uv) + renumbered.reshape(-1, 3)
            uv = np.concatenate([uv, _after_options(part.uv[used], texture.options)])
    return replace(part, uv=uv, uv_triangles=corners, materials=materials, material_of_triangle=numbers)


def _after_options(uv: np.ndarray, options: dict[str, list[str]]) -> np.ndarray:
    scale, offset = ([*map(float, options.get(key, [])), usual, usual][:2] for key, usual in (("s", 1.0), ("o", 0.0)))
    return wrapped_uv(moved_uv(uv, scale, 0, offset), ["clamp" if options.get("clamp") == ["on"] else ""] * 2)


def _read_libraries(scan: Path, names: str) -> dict[str, Definition]:
    """One line can name several files, and a file's name can hold spaces."""
    library: dict[str, Definition] = {}
    for name in re.split(r"(?<=\.mtl)\s+", names, flags=re.I):
        path = find_beside(scan, [name, f"{scan.stem}.mtl", f"{scan.name}.mtl"])
        definition: Definition = {}
        for line in path.read_text("utf-8-sig", errors="surrogateescape").splitlines() if path else []:
            keyword, value = statement(line)
            if keyword == "newmtl":
                definition = library[value] = {}
            else:
                definition[keyword] = value
        if definition and not library:  # the file has lines, but names no material
            library[""] = definition
    return library


def _map(definition: Definition) -> _Map | None:
    line, options = next((definition[key] for key in MAPS if definition.get(key)), ""), {}
    while option := MAP_OPTION.match(line):
        options[option[1]], line = option[2].split(), line[option.end() :]
    return _Map(line, options) if line else None


def _plain(definition: Definition) -> Material:
    colour = re.fullmatch(rf"({NUMBER})\s+({NUMBER})\s+({NUMBER})", definition.get("kd", ""))
    return Material(colour=255 * np.array(colour.groups(), float)) if colour else BLANK
