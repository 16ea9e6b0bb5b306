"""Find a scan's images and join them into one texture."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import numpy as np
from PIL import Image

from ...geometry.mesh import Texture
from .colours import GREY
from .companions import find_beside
from .limits import MAX_TEXTURE_SIDE

IMAGE_SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".tga", ".webp")
IMAGE_FORMATS = ("JPEG", "PNG", "BMP", "TIFF", "WEBP", "PPM", "TGA")  # Pillow would hand others to outside programs
IMAGE_ERRORS = (OSError, ValueError, SyntaxError, Image.DecompressionBombError)
REDUCED_SIDE = 4096  # larger images are reduced, because at this size a pixel on a face is under 0.2 mm
MAX_REPEATS = 10_000
BLEED = 0.05  # coordinates this far off an image mean its edge, and not its next repeat

Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS or 0, MAX_TEXTURE_SIDE**2)  # Pillow's own limit is below ours


@dataclass(frozen=True, eq=False)
class Material:
    """What some triangles are painted with: an image, one colour or nothing."""

    image: np.ndarray | None = None  # (height, width, 3) uint8
    colour: np.ndarray | None = None  # (3,) from 0 to 255
    warning: str = ""  # why an image that the scan names isn't here


BLANK = Material()


def load_image(scan: Path, name: str) -> Material:
    """The image that a scan names, or else the one with the scan's stem."""
    path = (name and find_beside(scan, [name])) or find_beside(scan, [scan.stem + suffix for suffix in IMAGE_SUFFIXES])
    if path:
        return decode_image(path, path.name)
    return Material(warning=f"the texture {name} is missing") if name else BLANK


def decode_image(source: Path | IO[bytes], name: str) -> Material:
    try:
        with Image.open(source, formats=IMAGE_FORMATS) as image:
            return Material(_pixels(image))
    except Image.UnidentifiedImageError:
        return Material(warning=f"the texture {name} can't be read (it isn't JPEG, PNG, BMP, TIFF, TGA or WebP)")
    except IMAGE_ERRORS as error:
        return Material(warning=f"the texture {name} can't be read ({error})")


def _pixels(image: Image.Image) -> np.ndarray:
    if max(image.size) > MAX_TEXTURE_SIDE:
        raise ValueError(f"it is {max(image.size):,} pixels across, and the limit is {MAX_TEXTURE_SIDE:,}")
    if image.mode.startswith("I;16"):  # converting would clip it to white
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    image.thumbnail((REDUCED_SIDE, REDUCED_SIDE))
    return np.asarray(image if image.mode == "RGB" else image.convert("RGB"))


def moved_uv(uv: np.ndarray, scale: Sequence[float], angle: float, offset: Sequence[float]) -> np.ndarray:
    """Coordinates scaled, then turned anticlockwise by an angle in radians, then shifted."""
    cosine, sine = np.cos(angle), np.sin(angle)
    return (uv * scale) @ np.array([(cosine, sine), (-sine, cosine)]) + offset


def wrapped_uv(uv: np.ndarray, wraps: Sequence[str]) -> np.ndarray:
    """Coordinates after each axis's wrap of "clamp" or "mirror". Any other repeats, which `join_images` sees to."""
    axes = zip(uv.T, wraps, strict=True)
    return np.column_stack(
        [
            axis.clip(0, 1) if wrap == "clamp" else 1 - abs(axis % 2 - 1) if wrap == "mirror" else axis
            for axis, wrap in axes
        ]
    )


def join_images(
    materials: Sequence[Material], material_of_triangle: np.ndarray, uv: np.ndarray, triangles: np.ndarray
) -> Texture:
    """One texture from several materials, stacked downwards. One without an image becomes a single pixel."""
    uv, triangles = _on_first_tile(np.nan_to_num(uv.astype(np.float32), posinf=0, neginf=0), triangles)
    places = {material: place for place, material in enumerate(dict.fromkeys(materials))}
    images = _fitting([_image(material) for material in places])
    if len(images) == 1:
        return Texture(images[0], uv, triangles)
    sizes = np.array([image.shape[1::-1] for image in images])
    tops, width, height = np.cumsum(sizes[:, 1]) - sizes[:, 1], sizes[:, 0].max(), sizes[:, 1].sum()
    atlas = np.zeros((height, width, 3), np.uint8)
    for image, top in zip(images, tops, strict=True):
        atlas[top : top + len(image), : image.shape[1]] = image
    image_of_triangle = np.array([places[material] for material in materials])[material_of_triangle]
    which, uv, triangles = _split_by(image_of_triangle, uv, triangles)
    x, y = np.clip((uv * [1, -1] + [0, 1]) * sizes[which], 0.5, sizes[which] - 0.5).T
    return Texture(atlas, np.column_stack([x / width, 1 - (tops[which] + y) / height]).astype(np.float32), triangles)


def _image(material: Material) -> np.ndarray:
    if material.image is not None:
        return material.image
    colour = GREY if material.colour is None else np.nan_to_num(material.colour).round().clip(0, 255)
    return np.full((1, 1, 3), colour, np.uint8)


def _fitting(images: list[np.ndarray]) -> list[np.ndarray]:
    """The images, reduced until their stack is no taller than a graphics card can hold."""
    factor = -(-sum(len(image) for image in images) // MAX_TEXTURE_SIDE)
    return images if factor == 1 else [np.asarray(Image.fromarray(image).reduce(factor)) for image in images]


def _on_first_tile(uv: np.ndarray, triangles: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """An image repeats beyond its edges, so move each triangle from the repeat that it lies on to the image itself."""
    if uv.min() >= -BLEED and uv.max() <= 1 + BLEED:
        return uv, triangles
    uv = uv.clip(-MAX_REPEATS, MAX_REPEATS)
    middles = (uv[triangles[:, 0]] + uv[triangles[:, 1]] + uv[triangles[:, 2]]) / 3
    tiles = np.where(middles == 1, 0, np.floor(middles)).astype(np.float32)
    distinct, tile_of_triangle = np.unique(tiles.view(np.int64).ravel(), return_inverse=True)
    which, uv, triangles = _split_by(tile_of_triangle, uv, triangles)
    return uv - distinct.view(np.float32).reshape(-1, 2)[which], triangles


def _split_by(groups: np.ndarray, uv: np.ndarray, triangles: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Give each group of triangles its own coordinates. Returns the group of each, the coordinates and the corners."""
    used, corners = np.unique(groups[:, None].astype(np.int64) * len(uv) + triangles, return_inverse=True)
    return used // len(uv), uv[used % len(uv)], corners.reshape(-1, 3).astype(np.int32)
