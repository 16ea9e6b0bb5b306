"""Find the files of a depth-camera sequence in Open3D's layout: `depth/`, `color/` and the intrinsics beside them."""

import os
from pathlib import Path

DEPTH_FOLDERS = ("depth", "depths")
DEPTH_SUFFIXES = (".png", ".tif", ".tiff", ".pgm")
INTRINSICS = ("intrinsic.json", "camera_intrinsic.json", "intrinsics.json", "camera_intrinsics.json")
NO_INTRINSICS = "a depth image with no intrinsic.json beside its folder"


def is_depth_image(path: Path) -> bool:
    """Whether the file is named and placed as a depth image is."""
    return path.suffix.lower() in DEPTH_SUFFIXES and is_depth_folder(path.parent)


def is_depth_folder(folder: Path) -> bool:
    return os.path.basename(os.path.abspath(folder)).lower() in DEPTH_FOLDERS  # noqa: PTH100, PTH119


def find_intrinsics(depth_folder: Path) -> Path | None:
    return next((path for name in INTRINSICS if (path := depth_folder / ".." / name).is_file()), None)
