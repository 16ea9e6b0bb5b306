"""Find the files of a depth-camera sequence in Open3D's layout: `depth/`, `color/` and the intrinsics beside them."""

import os
from pathlib import Path

from natsort import natsorted

from .companions import note_companions
from .textures import IMAGE_SUFFIXES

DEPTH_FOLDERS = ("depth", "depths")
DEPTH_SUFFIXES = (".png", ".tif", ".tiff", ".pgm")
COLOUR_FOLDERS = ("color", "colour", "rgb", "image", "images")
INFRARED_FOLDERS = ("infrared", "ir")
INTRINSICS = ("intrinsic.json", "camera_intrinsic.json", "intrinsics.json", "camera_intrinsics.json")
NO_INTRINSICS = "a depth image with no intrinsic.json beside its folder"
MAX_INTRINSICS_BYTES = 100_000


def is_depth_image(path: Path) -> bool:
    """Whether the file is named and placed as a depth image is."""
    return path.suffix.lower() in DEPTH_SUFFIXES and is_depth_folder(path.parent)


def is_depth_folder(folder: Path) -> bool:
    return folder.absolute().name.lower() in DEPTH_FOLDERS


def find_intrinsics(depth_folder: Path) -> Path | None:
    """The file with one of the usual names, or else the first JSON file there that holds Open3D's matrix."""
    take = depth_folder / ".."
    if found := next((take / name for name in INTRINSICS if os.path.isfile(take / name)), None):  # noqa: PTH113
        return found
    others = (path for path in sorted(take.glob("*.json")) if os.access(path, os.R_OK) and path.is_file())
    small = (path for path in others if path.stat().st_size < MAX_INTRINSICS_BYTES)
    return next((path for path in small if b'"intrinsic_matrix"' in path.read_bytes()), None)


def picture_folders(depth_image: Path) -> list[Path]:
    """The folders of colour images and of infrared images beside a depth image's, with colour first."""
    take = depth_image.parent / ".."
    present = {path.name.lower(): path for path in sorted(take.iterdir())}
    return [
        present[name] for name in (*COLOUR_FOLDERS, *INFRARED_FOLDERS) if name in present and present[name].is_dir()
    ]


def find_picture(depth_image: Path, folder: Path) -> Path | None:
    """The image with the depth image's stem. Where the folders name their files differently, they pair in order."""
    names = [depth_image.stem + suffix for suffix in (*IMAGE_SUFFIXES, ".ppm", ".pgm")]
    found = next((name for name in names if (folder / name).is_file()), None) or _in_order(depth_image, folder)
    note_companions(f"../{folder.name}/{name}" for name in ([found] if found else names))
    return folder / found if found else None


def _in_order(depth_image: Path, folder: Path) -> str | None:
    depths, pictures = _by_stem(depth_image.parent, DEPTH_SUFFIXES), _by_stem(folder, IMAGE_SUFFIXES)
    if depths.keys() & pictures.keys() or len(depths) != len(pictures):
        return pictures.get(depth_image.stem)
    return dict(zip(natsorted(depths), natsorted(pictures.values()), strict=True)).get(depth_image.stem)


def _by_stem(folder: Path, suffixes: tuple[str, ...]) -> dict[str, str]:
    names = sorted(os.listdir(folder))  # noqa: PTH208 (path objects are slower)
    return {name.rpartition(".")[0]: name for name in names if name.lower().endswith(suffixes) and name[0] != "."}
