"""What the refiner sees: a small picture of shape and colour round each landmark's current estimate."""

import numpy as np

from ..geometry.compiled import compiled
from ..geometry.render import Camera, Rendering
from ..geometry.shading import NO_COLOUR
from ..landmarks import ibug

FACE_CAMERA = Camera(pixels=384, span=269.0)  # This frames a face as MediaPipe expects it.
SIDE = 32
CHANNELS = 8  # surface present, two slopes, two scales of height, lightness, two of hue
MIN_PRESENT = 0.2  # A pixel with a smaller share of surface counts as empty.
ZERO, ONE = np.float32(0), np.float32(1)  # Plain numbers would make numba work in double precision.

# A pixel covers more millimetres where the clues to a point are further apart.
PITCH_MM = np.full(ibug.COUNT, 0.9)
PITCH_MM[ibug.JAW], PITCH_MM[ibug.BROWS], PITCH_MM[27:31], PITCH_MM[ibug.LIPS] = 2.8, 1.6, 1.5, 1.1
WIDER_MM = 0.85  # The wide refiner's pixels are this much larger than the fine refiner's.

# Left points are shown mirrored, so both sides share what is learnt and neither is favoured.
MIRRORED = np.arange(ibug.COUNT) > ibug.MIRROR
KIND = np.unique(np.minimum(np.arange(ibug.COUNT), ibug.MIRROR), return_inverse=True)[1]
_SIDES = np.stack([np.diag([-1.0 if mirrored else 1.0, 1, 1]) for mirrored in MIRRORED])
AXES = {"fine": _SIDES * PITCH_MM[:, None, None], "wide": _SIDES * (PITCH_MM[:, None, None] + WIDER_MM)}


def close_ups(view: Rendering, centres: np.ndarray, axes: np.ndarray) -> np.ndarray:
    """Return (points, SIDE, SIDE, CHANNELS). Each column of `axes` (points, 3, 3) is one pixel's step."""
    colour = NO_COLOUR if view.colour is None else view.colour
    return _close_ups(view.depth, colour, view.camera.pitch, centres, axes)


@compiled
def _close_ups(
    depth: np.ndarray, colour: np.ndarray, pitch: float, centres: np.ndarray, axes: np.ndarray
) -> np.ndarray:
    result = np.empty((len(centres), SIDE, SIDE, CHANNELS), np.float32)
    # Each step fills whole planes of one quantity, so that its loop works on several pixels at once.
    sums, planes = np.empty((5, SIDE**2), np.float32), np.empty((CHANNELS, SIDE**2), np.float32)
    for index in range(len(centres)):
        _sample(depth, colour, centres[index] / pitch, axes[index] / pitch, sums)
        _describe_shape(sums, np.float32(centres[index, 2]), np.float32(axes[index, 2, 2]), planes)
        _describe_colour(sums, planes)
        patch = result[index].reshape(SIDE**2, CHANNELS)
        for pixel in range(SIDE**2):
            for channel in range(CHANNELS):
                patch[pixel, channel] = planes[channel, pixel]
    return result


@compiled
def _sample(depth: np.ndarray, colour: np.ndarray, centre: np.ndarray, step: np.ndarray, sums: np.ndarray) -> None:
    """Fill `sums` with the share of each pixel that has surface, then its depth, red, green and blue times that."""
    middle, coloured = (len(depth) - 1) / 2, len(colour) > 0
    for row in range(SIDE):
        for column in range(SIDE):
            right, up = column - (SIDE - 1) / 2, (SIDE - 1) / 2 - row
            x = middle + centre[0] + step[0, 0] * right + step[0, 1] * up
            y = middle - centre[1] - step[1, 0] * right - step[1, 1] * up
            present = z = red = green = blue = np.float32(0)
            if 0 <= x < len(depth) - 1 and 0 <= y < len(depth) - 1:
                across, down = np.float32(x - int(x)), np.float32(y - int(y))
                for below in range(2):
                    for beside in range(2):
                        line, place = np.uint32(int(y) + below), np.uint32(int(x) + beside)
                        if not np.isnan(depth[line, place]):
                            share = (across if beside else ONE - across) * (down if below else ONE - down)
                            present, z = present + share, z + share * depth[line, place]
                            if coloured:
                                red += share * colour[line, place, 0]
                                green += share * colour[line, place, 1]
                                blue += share * colour[line, place, 2]
            pixel = row * SIDE + column
            sums[0, pixel] = present if present > MIN_PRESENT else 0
            sums[1, pixel], sums[2, pixel], sums[3, pixel], sums[4, pixel] = z, red, green, blue


@compiled
def _describe_shape(sums: np.ndarray, level: float, unit: float, planes: np.ndarray) -> None:
    """Fill the first five planes. Heights are measured from `level`, in steps of `unit`."""
    padded = np.empty((SIDE + 2, SIDE + 2), np.float32)
    for row in range(SIDE):
        for column in range(SIDE):
            present, z = sums[0, row * SIDE + column], sums[1, row * SIDE + column]
            padded[row + 1, column + 1] = (z / present - level) / unit if present > 0 else np.float32(np.nan)
    for along in range(1, SIDE + 1):
        padded[0, along], padded[-1, along] = padded[1, along], padded[-2, along]
        padded[along, 0], padded[along, -1] = padded[along, 1], padded[along, -2]
    for row in range(SIDE):
        for column in range(SIDE):
            pixel, here = row * SIDE + column, padded[row + 1, column + 1]
            across = padded[row + 1, column + 2] - padded[row + 1, column]
            down = padded[row + 2, column + 1] - padded[row, column + 1]
            norm = np.float32(2) / np.sqrt(np.float32(4) + across * across + down * down)
            sloped, height = not np.isnan(here + norm), ZERO if np.isnan(here) else here
            planes[0, pixel] = sums[0, pixel]
            planes[1, pixel], planes[2, pixel] = across * norm if sloped else ZERO, down * norm if sloped else ZERO
            planes[3, pixel] = np.float32(2) * height / (np.float32(4) + abs(height))
            planes[4, pixel] = np.float32(3) * height / (np.float32(24) + abs(height))


@compiled
def _describe_colour(sums: np.ndarray, planes: np.ndarray) -> None:
    """Fill the last three planes with contrast only, so that skin tone, exposure and white balance don't matter."""
    for pixel in range(SIDE**2):
        present, red, green, blue = sums[0, pixel], sums[2, pixel], sums[3, pixel], sums[4, pixel]
        light = red + green + blue + np.float32(24) * present
        planes[5, pixel] = np.sqrt(light / present) if present > 0 else ZERO
        planes[6, pixel] = (red - green) / light if present > 0 else ZERO
        planes[7, pixel] = (green - blue) / light if present > 0 else ZERO
    count, light, redness, yellowness = 1e-6, 0.0, 0.0, 0.0
    for pixel in range(SIDE**2):
        count += sums[0, pixel] > 0
        light, redness, yellowness = light + planes[5, pixel], redness + planes[6, pixel], yellowness + planes[7, pixel]
    gain, redness, yellowness = 5 * count / light, redness / count, yellowness / count
    for pixel in range(SIDE**2):
        if sums[0, pixel] > 0:
            planes[5, pixel] = gain * planes[5, pixel] - 5
            planes[6, pixel] = 20 * (planes[6, pixel] - redness)
            planes[7, pixel] = 20 * (planes[7, pixel] - yellowness)
