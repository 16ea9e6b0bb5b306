"""Read any scan, by its suffix."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...errors import ScanError
from ...geometry.mesh import Mesh
from .archives import scan_in_zip, unpacked
from .bosphorus import read_bnt
from .companions import listing_companions
from .depth_folders import is_depth_image
from .depth_images import read_depth_image
from .gltf import read_gltf
from .limits import MAX_FILE_MB
from .obj import read_obj
from .off import read_off
from .parts import Part, assemble
from .pcd import read_pcd
from .ply import read_ply
from .space import scan_space
from .stl import read_stl
from .suffixes import POINT_LISTS, why_unsupported
from .usdz import read_usdz
from .vrml import read_vrml
from .vtk_files import read_vtk
from .xyz import read_xyz


def _read_zip(path: Path) -> list[Part]:
    name = scan_in_zip(path)
    with unpacked(path) as files:
        return _parts(files[name])


# A new format needs a line here and a place in `suffixes.SCAN_SUFFIXES`.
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
    ".vtu": read_vtk,
    ".off": read_off,
    ".usdz": read_usdz,
    ".pcd": read_pcd,
    **dict.fromkeys(POINT_LISTS, read_xyz),
    ".zip": _read_zip,
}


def read_scan(path: str | Path) -> Mesh:
    """The mesh in a file, in the file's own units and axes. Raises `ScanError`, naming the file and the cause."""
    path = Path(path)
    try:
        # A damaged file's overflows end as one error about its coordinates.
        with np.errstate(all="ignore"), listing_companions() as companions:
            mesh = assemble(_parts(path))
    except ScanError as error:
        raise ScanError(" ".join(f"{path}: {error}".splitlines())) from None
    except OSError as error:
        raise ScanError(f"{path}: {error.strerror or error}") from error
    except Exception as error:  # libraries meet a broken file with errors of every kind
        cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error)
        cause = " ".join(cause.split())[:150]
        raise ScanError(f"{path}: not a valid {path.suffix} file ({cause})") from error
    warning = mesh.warning and f"{path}: {mesh.warning}"
    return replace(mesh, warning=warning, companions=tuple(companions), space=scan_space(path))


def _parts(path: Path) -> list[Part]:
    size, suffix = path.stat().st_size, path.suffix.lower()
    read = read_depth_image if is_depth_image(path) else READERS.get(suffix)
    if not read:
        raise ScanError(why_unsupported(suffix))
    if not size:
        raise ScanError("the file is empty")
    if size > MAX_FILE_MB * 1e6:
        raise ScanError(f"the file is larger than the limit of {MAX_FILE_MB} MB")
    return read(path)
