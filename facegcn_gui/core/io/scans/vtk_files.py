"""VTK's own formats, read by VTK."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ...errors import ScanError
from .colours import full_range, on_vertices
from .isolated import read_isolated
from .limits import check_size
from .parts import Part
from .polygons import fan_corners, for_each_triangle
from .textures import load_image

COLOUR_NAME = re.compile(r"rgba?|colou?rs?", re.I)


def read_vtk(path: Path) -> list[Part]:
    part = read_isolated("VTK", _read, path.resolve())
    return [part if part.uv is None else replace(part, materials=[load_image(path, "")])]


def read_vtk_field(path: Path, name: str) -> str:
    """The text that a file keeps under a name in its field data."""
    return read_isolated("VTK", _read_field, path.resolve(), name)


def _open(path: Path) -> Any:
    import pyvista

    with path.open("rb") as file:
        announced = re.search(rb'(?:^POINTS |NumberOfPoints=")(\d+)', file.read(4096), re.MULTILINE)
    check_size(int(announced[1]) if announced else 0)
    with pyvista.VtkErrorCatcher(raise_errors=True, send_to_logging=False), pyvista.vtk_verbosity("off"):
        return pyvista.read(path)


def _read_field(path: Path, name: str) -> str:
    return str(_open(path).field_data[name][0])


def _read(path: Path) -> Part:
    import pyvista

    surface = _open(path)
    if isinstance(surface, pyvista.UnstructuredGrid | pyvista.StructuredGrid):
        surface = surface.extract_surface(algorithm=None) if surface.n_cells else surface.cast_to_poly_points()
    if not isinstance(surface, pyvista.PolyData):
        raise ScanError("it holds a VTK volume, not a surface")
    surface = surface.triangulate(pass_verts=True, pass_lines=True) if surface.n_strips else surface
    offsets, indices = map(
        pyvista.convert_array, (surface.GetPolys().GetOffsetsArray(), surface.GetPolys().GetConnectivityArray())
    )
    sizes = np.diff(offsets)
    triangles, colours = indices[fan_corners(offsets[:-1], sizes)], _colours(surface.point_data)
    if colours is None and len(triangles) and (of_cells := _colours(surface.cell_data)) is not None:
        # Polygons come last among the cells, after points and lines.
        colours = on_vertices(for_each_triangle(of_cells[-len(sizes) :], sizes), triangles, surface.n_points)
    uv = surface.active_texture_coordinates
    return Part(np.array(surface.points), triangles, colours, None if uv is None else np.array(uv)[:, :2])


def _colours(arrays: Any) -> np.ndarray | None:
    for name, values in arrays.items():
        if values.shape[1:] in ((3,), (4,)) and (values.dtype == np.uint8 or COLOUR_NAME.fullmatch(name)):
            return full_range(np.array(values)[:, :3])
    return None
