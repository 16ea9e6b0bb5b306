"""Find a scan's images and join them into one."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image

from ...geometry.mesh import Texture
from .companions import find_beside
from .limits import MAX_TEXTURE_SIDE

IMAGE_SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".tga")
IMAGE_FORMATS = ("JPEG", "PNG", "BMP", "TIFF", "TGA")  # Pillow would hand some others to outside programs
REDUCED_SIDE = 4096  # larger images are reduced: at this size a pixel on a face is under 0.2 mm
BLANK = np.full((1, 1, 3), 190, np.uint8)

Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS or 0, MAX_TEXTURE_SIDE**2)  # Pillow's own limit is below ours


def load_image(scan: Path, name: str) -> tuple[np.ndarray | None, str]:
    """The image that a scan names, else the one with the scan's stem; or None and what to tell the user."""
    path = (name and find_beside(scan, [name])) or find_beside(scan, [scan.stem + suffix for suffix in IMAGE_SUFFIXES])
    if not path:
        return None, f"the texture {name} is missing" if name else ""
    try:
        with Image.open(path, formats=IMAGE_FORMATS) as image:
            return as_pixels(image), ""
    except (OSError, ValueError, Image.DecompressionBombError) as error:
        return None, f"the texture {path.name} can't be read ({error})"


def as_pixels(image: Image.Image) -> np.ndarray:
    if max(image.size) > MAX_TEXTURE_SIDE:
        raise ValueError(f"it is {max(image.size):,} pixels across, and the limit is {MAX_TEXTURE_SIDE:,}")
    if image.mode.startswith("I;16"):  # converting would clip it to white
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    image.thumbnail((REDUCED_SIDE, REDUCED_SIDE))
    return np.asarray(image if image.mode == "RGB" else image.convert("RGB"))


def join_images(
    images: Sequence[np.ndarray | None], image_of_triangle: np.ndarray, uv: np.ndarray, triangles: np.ndarray
) -> Texture | None:
    """One texture from several images, stacked downwards. Triangles whose image is None are grey."""
    if all(image is None for image in images):
        return None
    uv = np.nan_to_num(uv).astype(np.float32)
    uv -= np.floor(np.median(uv[:: len(uv) // 100 + 1], axis=0).astype(float) * 0.999)  # some writers use another tile
    filled = [BLANK if image is None else image for image in images]
    if len(filled) == 1:
        return Texture(filled[0], uv, triangles)
    sizes = np.array([image.shape[1::-1] for image in filled])
    tops, width, height = np.cumsum(sizes[:, 1]) - sizes[:, 1], sizes[:, 0].max(), sizes[:, 1].sum()
    atlas = np.zeros((height, width, 3), np.uint8)
    for image, top in zip(filled, tops, strict=True):
        atlas[top : top + len(image), : image.shape[1]] = image
    used, corners = np.unique(image_of_triangle[:, None].astype(np.int64) * len(uv) + triangles, return_inverse=True)
    which, coordinate = np.divmod(used, len(uv))
    x, y = np.clip((uv[coordinate] * [1, -1] + [0, 1]) * sizes[which], 0.5, sizes[which] - 0.5).T
    joined = np.column_stack([x / width, 1 - (tops[which] + y) / height]).astype(np.float32)
    return Texture(atlas, joined, corners.reshape(-1, 3).astype(np.int32))
