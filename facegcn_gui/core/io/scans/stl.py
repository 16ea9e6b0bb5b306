"""STL, read by trimesh, which is imported only when a file needs it."""

from pathlib import Path

import numpy as np

from ...errors import ScanError
from .limits import CUT_SHORT, check_size
from .parts import Part


def read_stl(path: Path) -> list[Part]:
    from trimesh.exchange.stl import load_stl

    with path.open("rb") as file:
        header = file.read(84)
        faces = int.from_bytes(header[80:], "little")
        if not header.removeprefix(b"\xef\xbb\xbf").lstrip().lower().startswith(b"solid"):
            if path.stat().st_size < 84 + 50 * faces:
                raise ScanError(f"it isn't STL, or {CUT_SHORT}")
            check_size(0, faces)
        file.seek(0)
        found = load_stl(file)
    parts = []
    for solid in found["geometry"].values() if "geometry" in found else [found]:
        # STL repeats each vertex for every triangle that has it.
        vertices, corners = np.unique(solid["vertices"], axis=0, return_inverse=True)
        parts.append(Part(vertices, corners.reshape(-1, 3)))
    return parts
