"""Read the anatomical axes that 3D Slicer names in a scan's header."""

import re
from pathlib import Path

from ...errors import ScanError
from .archives import zipped_header
from .vtk_files import read_vtk_field

HEADER_BYTES = 4096
SUFFIXES = (".obj", ".ply", ".stl", ".vtk", ".vtp", ".vtu")
COMMENT = re.compile(rb"\bSPACE=(RAS|LPS)")


def scan_space(path: str | Path) -> str:
    """Returns "RAS" or "LPS" where the scan's header says so, and "" where it doesn't or can't be read."""
    path = Path(path)
    suffix = path.suffix.lower()
    try:
        if suffix == ".zip":
            return _space(zipped_header(path, HEADER_BYTES))
        if suffix not in SUFFIXES:
            return ""
        with path.open("rb") as file:
            header = file.read(HEADER_BYTES)
        if suffix in (".vtp", ".vtu") and b'Name="SPACE"' in header:  # the value itself may be compressed
            return _space(f"SPACE={read_vtk_field(path, 'SPACE')}".encode())
    except (OSError, ValueError, ScanError):
        return ""
    return _space(header)


def _space(header: bytes) -> str:
    comment = COMMENT.search(header)
    return comment[1].decode() if comment else ""
