"""Tell which files of a folder are scans, and why others that look like scans are left out.

Studies of many thousands of frames are listed often, so a file is opened only where its name can't tell.
"""

import os
import re
from pathlib import Path

from ...errors import ScanError
from .archives import scan_in_zip
from .depth_folders import DEPTH_SUFFIXES, NO_INTRINSICS, find_intrinsics, is_depth_folder
from .limits import MIN_CLOUD_POINTS
from .suffixes import LANDMARK_NAME, POINT_LISTS, SCAN_SUFFIXES, UNSUPPORTED, why_unsupported

MAX_LANDMARK_BYTES = 200_000
SHARED_SUFFIXES = (".vtk", ".vtp", *POINT_LISTS)  # landmark tools write these too
ANNOUNCED_POINTS = re.compile(rb'(?:^POINTS |NumberOfPoints="|^element vertex )(\d+)', re.M)
HAS_FACES = re.compile(
    rb'^(?:POLYGONS|TRIANGLE_STRIPS|CELLS|element (?:face|tristrips)) [1-9]|NumberOf(?:Polys|Strips)="[1-9]|^f\s', re.M
)
LANDMARKS = "a landmark file, not a scan"


def list_scans(folder: Path, names: list[str]) -> tuple[list[Path], list[tuple[Path, str]]]:
    """Of one folder's file names, the scans, and the files that are left out, each with a short reason.

    Hidden files, images, materials and documents are in neither list, because nobody takes them for scans.
    """
    ranks = {suffix: rank for rank, suffix in enumerate(SCAN_SUFFIXES)}
    by_stem: dict[str, list[tuple[int, str]]] = {}
    reasons: dict[str, str] = {}
    depth_images = []
    for name in names:
        stem, suffix = os.path.splitext(name)  # noqa: PTH122 (a path object for every texture is too slow)
        suffix = suffix.lower()
        if name.startswith("."):
            continue
        if suffix in ranks:
            if reason := _why_not_a_scan(folder, name, suffix):
                reasons[name] = reason
            else:
                by_stem.setdefault(stem, []).append((ranks[suffix], name))
        elif suffix in UNSUPPORTED:
            reasons[name] = why_unsupported(suffix)
        elif suffix in DEPTH_SUFFIXES:
            depth_images.append(name)

    scans = []
    for formats in by_stem.values():
        formats.sort()
        scans.append(formats[0][1])
        reasons |= {name: f"the same scan as {scans[-1]}" for _, name in formats[1:]}
    if depth_images and not scans:  # beside a mesh, an image is its texture
        if not is_depth_folder(folder):
            misplaced = (name for name in depth_images if "depth" in name.lower())
            reasons |= dict.fromkeys(misplaced, "a depth image that isn't in a folder called depth")
        elif find_intrinsics(folder):
            scans = depth_images
        else:
            reasons |= dict.fromkeys(depth_images, NO_INTRINSICS)
    return [folder / name for name in sorted(scans)], [(folder / name, reasons[name]) for name in sorted(reasons)]


def is_scan(path: str | Path) -> bool:
    """Whether one file is of a kind that `read_scan` reads. It may still be damaged."""
    path = Path(path)
    return bool(list_scans(path.parent, [path.name])[0])


def _why_not_a_scan(folder: Path, name: str, suffix: str) -> str:
    try:
        if suffix == ".zip":
            scan_in_zip(folder / name)
        if suffix in SHARED_SUFFIXES or (suffix in (".ply", ".obj") and LANDMARK_NAME.search(name)):
            return LANDMARKS if _holds_landmarks(folder / name, suffix) else ""
    except ScanError as error:
        return str(error)
    except OSError:
        pass  # reading it will tell the user why it can't be opened
    return ""


def _holds_landmarks(path: Path, suffix: str) -> bool:
    if path.stat().st_size > MAX_LANDMARK_BYTES:
        return False
    data = path.read_bytes()
    if suffix in (*POINT_LISTS, ".obj"):
        points = len([line for line in data.splitlines() if line.strip()])
    else:
        points = int(announced[1]) if (announced := ANNOUNCED_POINTS.search(data)) else 0
    return 0 < points < MIN_CLOUD_POINTS and not HAS_FACES.search(data)
