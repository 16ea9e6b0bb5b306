"""One frame from a depth camera: a 16-bit depth image, with its colour or infrared image and the intrinsics."""

from pathlib import Path

import numpy as np
from PIL import Image

from ...errors import ScanError
from ...geometry.range_images import mesh_depth_image
from .colours import from_intensity
from .depth_folders import INFRARED_FOLDERS, find_picture, picture_folders
from .intrinsics import read_intrinsics
from .limits import check_size
from .parts import Part
from .textures import IMAGE_ERRORS, IMAGE_FORMATS, Material

NO_DEPTH = 65535  # some cameras write this in place of 0


def read_depth_image(path: Path) -> list[Part]:
    """The person in front of the camera, in millimetres, with y up and the camera at the origin looking down -z."""
    camera = read_intrinsics(path)
    with Image.open(path, formats=IMAGE_FORMATS) as image:
        width, height = image.size
        if not _is_16_bit(image):
            raise ScanError(f"a depth image must be 16-bit grey, and this one's mode is {image.mode}")
        if camera.size not in (None, image.size):
            raise ScanError(f"it is {width} x {height} pixels, and its intrinsics are for another size")
        check_size(width * height)
        steps = np.asarray(image)
    depth = np.where((steps > 0) & (steps < NO_DEPTH), steps * np.float32(camera.step_mm), np.float32(np.nan))
    pixels, vertices, triangles = mesh_depth_image(depth, camera.focal, camera.centre)
    if not len(triangles):
        raise ScanError("this depth image shows no surface")
    colours, warning = _colours(path, (width, height), pixels)
    left_out = ["the lens distortion in its intrinsics"] if camera.is_distorted else []
    return [Part(vertices, triangles, colours, materials=[Material(warning=warning)], left_out=left_out)]


def _is_16_bit(image: Image.Image) -> bool:
    return image.mode.startswith("I")


def _colours(path: Path, size: tuple[int, int], pixels: np.ndarray) -> tuple[np.ndarray | None, str]:
    """The pixels' colours from the first picture that fits, and what was wrong with any before it."""
    warning = ""
    for folder in picture_folders(path):
        picture = find_picture(path, folder)
        try:
            if not picture:
                raise ValueError("there is none")
            with Image.open(picture, formats=IMAGE_FORMATS) as image:
                if image.size != size:
                    raise ValueError("its size differs, so it isn't aligned with the depth")
                if _is_16_bit(image) or (folder.name.lower() in INFRARED_FOLDERS and image.mode == "L"):
                    return from_intensity(np.asarray(image).ravel()[pixels]), warning
                return np.asarray(image.convert("RGB")).reshape(-1, 3)[pixels], warning
        except IMAGE_ERRORS as error:
            warning = warning or f"its image in {folder.name} can't be used ({error})"
    return None, warning
