"""VTK's own formats. Its readers crash on some damaged files, so they run in a process of their own."""

import os
import re
from concurrent.futures import BrokenExecutor
from dataclasses import replace
from functools import cache
from pathlib import Path

import loky
import numpy as np

from ...errors import ScanError
from .limits import check_size
from .parts import Part, fan_corners
from .textures import load_image

IDLE_S = 20


def read_vtk(path: Path) -> list[Part]:
    try:
        part = _reader().submit(_read, path.resolve()).result()
    except BrokenExecutor:
        _reader.cache_clear()
        raise ScanError(f"not a valid {path.suffix} file (VTK's reader crashed on it)") from None
    return [part if part.uv is None else replace(part, images=[load_image(path, "")])]


@cache
def _reader() -> loky.ProcessPoolExecutor:
    return loky.ProcessPoolExecutor(1, timeout=IDLE_S, initializer=_keep_quiet)


def _keep_quiet() -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)


def _read(path: Path) -> Part:
    import pyvista

    with path.open("rb") as file:
        announced = re.search(rb'(?:^POINTS |NumberOfPoints=")(\d+)', file.read(4096), re.MULTILINE)
    check_size(int(announced[1]) if announced else 0)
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
    return Part(np.array(surface.points), triangles, colours, None if uv is None else np.array(uv)[:, :2])
