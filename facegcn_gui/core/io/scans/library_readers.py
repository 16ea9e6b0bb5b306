"""Formats that trimesh reads well. It is imported only when a file needs it."""

import re
from pathlib import Path
from urllib.parse import unquote

import numpy as np

from ...errors import ScanError
from .companions import find_beside
from .limits import check_size
from .parts import Part
from .textures import as_pixels, load_image


def read_ply(path: Path) -> list[Part]:
    from trimesh.exchange.ply import load_ply
    from trimesh.geometry import triangulate_quads

    with path.open("rb") as file:
        header = file.read(4096).partition(b"end_header")[0]
        counts = {name: int(count) for name, count in re.findall(rb"element (vertex|face) (\d+)", header)}
        check_size(counts.get(b"vertex", 0), counts.get(b"face", 0))
        file.seek(0)
        found = load_ply(file, fix_texture=False, skip_materials=True)
    if found.get("faces") is None:
        return []
    elements = found["metadata"]["_ply_raw"]
    if any(len(found[key]) < elements[name]["length"] for key, name in (("vertices", "vertex"), ("faces", "face"))):
        raise ScanError("it ends before the data that its header announces")
    vertices, triangles = found["vertices"], triangulate_quads(found["faces"])
    colours = found.get("vertex_colors")
    if colours is not None:
        colours = colours[:, :3] * (255 if colours.dtype.kind == "f" and colours.max() <= 1 else 1)
    uv, uv_triangles = getattr(found.get("visual"), "uv", None), None
    if "texcoord" in elements["face"]["properties"]:  # MeshLab gives each corner its own coordinates
        corners = elements["face"]["data"]["texcoord"]
        corners = corners["f1"] if corners.dtype.names else corners
        uv = corners.reshape(-1, 2)
        uv_triangles = triangulate_quads(np.arange(len(uv)).reshape(len(corners), -1))
    if uv is None:
        return [Part(vertices, triangles, colours)]
    named = re.search(rb"comment TextureFile (.+)", header, re.IGNORECASE)
    image = load_image(path, named[1].decode(errors="surrogateescape").strip() if named else "")
    return [Part(vertices, triangles, colours, uv, uv_triangles, [image])]


def read_stl(path: Path) -> list[Part]:
    from trimesh.exchange.stl import load_stl

    with path.open("rb") as file:
        header = file.read(84)
        faces = int.from_bytes(header[80:], "little")
        if not header.lstrip().startswith(b"solid"):
            if path.stat().st_size < 84 + 50 * faces:
                raise ScanError("it isn't STL, or ends before the data that its header announces")
            check_size(0, faces)
        file.seek(0)
        found = load_stl(file)
    parts = []
    for solid in found["geometry"].values() if "geometry" in found else [found]:
        # STL repeats each vertex for every triangle that has it.
        vertices, corners = np.unique(solid["vertices"], axis=0, return_inverse=True)
        parts.append(Part(vertices, corners.reshape(-1, 3)))
    return parts


class _Beside(dict[str, bytes]):
    """The files that a glTF names, from its own folder and nowhere else."""

    def __init__(self, scan: Path) -> None:
        self.scan, self.absent = scan, ""

    def __missing__(self, name: str) -> bytes:
        if found := find_beside(self.scan, [unquote(name)]):
            return found.read_bytes()
        self.absent = f"the file {name} is missing"
        raise ScanError(self.absent)


def read_gltf(path: Path) -> list[Part]:
    import trimesh

    beside = _Beside(path)
    with path.open("rb") as file:
        scene = trimesh.load_scene(file, path.suffix[1:].lower(), resolver=beside, process=False)
    parts = []
    for mesh in scene.dump():
        if isinstance(mesh, trimesh.Trimesh):
            visual = mesh.visual
            image = getattr(getattr(visual, "material", None), "baseColorTexture", None)
            colours = getattr(visual, "vertex_colors")[:, :3] if getattr(visual, "kind") == "vertex" else None  # noqa: B009
            images = [(as_pixels(image) if image else None, beside.absent)]
            parts.append(Part(mesh.vertices, mesh.faces, colours, getattr(visual, "uv", None), images=images))
    return parts
