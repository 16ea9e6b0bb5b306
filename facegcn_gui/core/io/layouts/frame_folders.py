"""Some scanners give each frame a folder of its own."""

import re
from dataclasses import replace
from pathlib import Path

from .files import Listing
from .names import Role, read_name

FRAME_FOLDER = re.compile(r"frame[-_ .]?\d+", re.I)


def lift_frame_folders(listing: Listing) -> Listing:
    """`smile/frame_7/mesh.obj` is read as `smile/frame_7_mesh.obj`."""
    folders: dict[Path, dict[str, Path]] = {}
    for folder, files in listing.folders.items():
        parent = folder.parent
        if folder != listing.root and parent not in listing.folders and _is_frame_folder(folder):
            folders.setdefault(parent, {}).update({f"{folder.name}_{stem}": path for stem, path in files.items()})
        else:
            folders[folder] = files
    return replace(listing, folders=folders)


def _is_frame_folder(folder: Path) -> bool:
    if len(folder.name) > 2 and folder.name.isdigit():
        return read_name(folder.parent.name).role is Role.TAKE and read_name(folder.parent.parent.name).certainty > 0
    return bool(FRAME_FOLDER.fullmatch(folder.name))
