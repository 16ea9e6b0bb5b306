"""Read the anatomical axes that 3D Slicer names in a scan's header."""

import re
from pathlib import Path

HEADER_BYTES = 4096
SUFFIXES = (".obj", ".ply", ".stl", ".vtk", ".vtp")
COMMENT = re.compile(rb"\bSPACE=(RAS|LPS)")
# In a .vtp file it is an array of field data, which Slicer writes as the codes of its letters.
VTP_FIELD = re.compile(rb'Name="SPACE"[^>]*format="ascii"[^>]*>\s*(82 65 83|76 80 83)\b')


def scan_space(path: str | Path) -> str:
    """Returns "RAS" or "LPS" where the scan's header says so, and "" where it doesn't or can't be read."""
    path = Path(path)
    if path.suffix.lower() not in SUFFIXES:
        return ""
    try:
        with path.open("rb") as file:
            header = file.read(HEADER_BYTES)
    except OSError:
        return ""
    if field := VTP_FIELD.search(header):
        return bytes(map(int, field[1].split())).decode()
    comment = COMMENT.search(header)
    return comment[1].decode() if comment else ""
