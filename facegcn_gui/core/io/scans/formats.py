"""Read any scan, by its suffix."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...errors import ScanError
from ...geometry.mesh import Mesh
from .bosphorus import read_bnt
from .companions import listing_companions
from .library_readers import read_gltf, read_ply, read_stl
from .limits import MAX_FILE_MB
from .obj import read_obj
from .parts import Part, assemble
from .space import scan_space
from .unsupported import UNSUPPORTED, why_unsupported
from .vrml import read_vrml
from .vtk_files import read_vtk

# Where one scan is there in several formats, the first in this table is used.
READERS: dict[str, Callable[[Path], list[Part]]] = {
    ".obj": read_obj,
    ".wrl": read_vrml,
    ".ply": read_ply,
    ".bnt": read_bnt,
    ".glb": read_gltf,
    ".gltf": read_gltf,
    ".vtp": read_vtk,
    ".vtk": read_vtk,
    ".stl": read_stl,
}


def read_scan(path: str | Path) -> Mesh:
    """The mesh in a file, in the file's own units and axes. Raises `ScanError`, naming the file and the cause."""
    path = Path(path)
    try:
        # A damaged file's overflows end as one error about its coordinates.
        with np.errstate(all="ignore"), listing_companions() as companions:
            mesh = assemble(_parts(path))
    except ScanError as error:
        raise ScanError(f"{path}: {error}") from None
    except OSError as error:
        raise ScanError(f"{path}: {error.strerror or error}") from error
    except Exception as error:  # libraries meet a broken file with errors of every kind
        cause = " ".join(str(error).split())[:150]
        raise ScanError(f"{path}: not a valid {path.suffix} file ({cause})") from error
    warning = mesh.warning and f"{path}: {mesh.warning}"
    return replace(mesh, warning=warning, companions=tuple(companions), space=scan_space(path))


def _parts(path: Path) -> list[Part]:
    size = path.stat().st_size
    if path.suffix.lower() not in READERS:
        if path.suffix.lower() in UNSUPPORTED:
            raise ScanError(why_unsupported(path.suffix.lower()))
        raise ScanError(f"not a scan format that can be read ({', '.join(READERS)})")
    if not size:
        raise ScanError("the file is empty")
    if size > MAX_FILE_MB * 1e6:
        raise ScanError(f"the file is larger than the limit of {MAX_FILE_MB} MB")
    return READERS[path.suffix.lower()](path)
