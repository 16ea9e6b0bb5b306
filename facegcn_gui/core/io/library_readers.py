"""Formats that trimesh and VTK read well. Each is imported only when a file needs it."""

import re
from pathlib import Path

import numpy as np

from ..errors import ScanError
from .parts import Part, fan_corners
from .textures import as_pixels, load_image


def read_ply(path: Path) -> list[Part]:
    from trimesh.exchange.ply import load_ply
    from trimesh.geometry import triangulate_quads

    with path.open("rb") as file:
        header = file.read(4096).partition(b"end_header")[0]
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


def read_stl_or_glb(path: Path) -> list[Part]:
    import trimesh

    with path.open("rb") as file:
        # An empty resolver keeps trimesh from opening files that the scan names.
        scene = trimesh.load_scene(file, path.suffix[1:].lower(), resolver={}, process=False)
    parts = []
    for mesh in scene.dump():
        if isinstance(mesh, trimesh.Trimesh):
            visual = mesh.visual
            image = getattr(getattr(visual, "material", None), "baseColorTexture", None)
            colours = getattr(visual, "vertex_colors")[:, :3] if getattr(visual, "kind") == "vertex" else None  # noqa: B009
            images = [(as_pixels(image) if image else None, "")]
            parts.append(Part(mesh.vertices, mesh.faces, colours, getattr(visual, "uv", None), images=images))
    return parts


def read_vtk(path: Path) -> list[Part]:
    import pyvista

    with pyvista.VtkErrorCatcher(raise_errors=True, send_to_logging=False), pyvista.vtk_verbosity("off"):
        surface = pyvista.read(path)
    if not isinstance(surface, pyvista.PolyData):
        raise ScanError("it holds a VTK grid, not a surface")
    surface = surface.triangulate() if surface.n_strips else surface
    offsets, indices = map(
        pyvista.convert_array, (surface.GetPolys().GetOffsetsArray(), surface.GetPolys().GetConnectivityArray())
    )
    triangles = indices[fan_corners(offsets[:-1], np.diff(offsets))]
    arrays = (np.asarray(values) for values in surface.point_data.values())
    colours = next((rgb[:, :3] for rgb in arrays if rgb.dtype == np.uint8 and rgb.shape[1:] in ((3,), (4,))), None)
    uv = surface.active_texture_coordinates
    if uv is None:
        return [Part(np.array(surface.points), triangles, colours)]
    return [Part(np.array(surface.points), triangles, colours, np.array(uv)[:, :2], images=[load_image(path, "")])]
