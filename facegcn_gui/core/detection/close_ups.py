"""What the refiner sees: a small picture of shape and colour round each landmark's current estimate."""

import numpy as np

from ..geometry.compiled import compiled
from ..geometry.render import Camera, Rendering
from ..landmarks import ibug

FACE_CAMERA = Camera(pixels=384, span=269.0)  # frames a face in the head frame as MediaPipe expects it
SIDE = 32
CHANNELS = 8  # surface present, two slopes, two scales of height, lightness, two of hue

# Millimetres per pixel: wider where the clues are further apart.
PITCH_MM = np.full(ibug.COUNT, 0.9)
PITCH_MM[ibug.JAW], PITCH_MM[ibug.BROWS], PITCH_MM[27:31], PITCH_MM[ibug.LIPS] = 2.8, 1.6, 1.5, 1.1

# Left points are shown mirrored, so both sides share what is learnt and neither is favoured.
MIRRORED = np.arange(ibug.COUNT) > ibug.MIRROR
KIND = np.unique(np.minimum(np.arange(ibug.COUNT), ibug.MIRROR), return_inverse=True)[1]
AXES = np.stack([np.diag([-1.0 if mirrored else 1.0, 1, 1]) for mirrored in MIRRORED]) * PITCH_MM[:, None, None]

NO_COLOUR = np.zeros((0, 0, 3), np.uint8)


def close_ups(view: Rendering, centres: np.ndarray, axes: np.ndarray) -> np.ndarray:
    """(points, SIDE, SIDE, CHANNELS). The columns of `axes` (points, 3, 3) are one pixel's step along each axis."""
    colour = NO_COLOUR if view.colour is None else view.colour
    return _close_ups(view.depth, colour, view.camera.pitch, centres, axes)


@compiled
def _close_ups(
    depth: np.ndarray, colour: np.ndarray, pitch: float, centres: np.ndarray, axes: np.ndarray
) -> np.ndarray:
    result = np.zeros((len(centres), SIDE, SIDE, CHANNELS), np.float32)
    height = np.empty((SIDE, SIDE), np.float32)
    middle = (len(depth) - 1) / 2
    for index in range(len(centres)):
        patch, step = result[index], axes[index]
        for row, column in np.ndindex(SIDE, SIDE):
            right, up = column - (SIDE - 1) / 2, (SIDE - 1) / 2 - row
            x = middle + (centres[index, 0] + step[0, 0] * right + step[0, 1] * up) / pitch
            y = middle - (centres[index, 1] + step[1, 0] * right + step[1, 1] * up) / pitch
            present = z = red = green = blue = 0.0
            if 0 <= x < len(depth) - 1 and 0 <= y < len(depth) - 1:
                for line in range(int(y), int(y) + 2):
                    for place in range(int(x), int(x) + 2):
                        if not np.isnan(depth[line, place]):
                            share = (1 - abs(x - place)) * (1 - abs(y - line))
                            present, z = present + share, z + share * depth[line, place]
                            if len(colour):
                                red += share * colour[line, place, 0]
                                green += share * colour[line, place, 1]
                                blue += share * colour[line, place, 2]
            height[row, column] = np.nan
            if present > 0.2:
                height[row, column] = (z / present - centres[index, 2]) / step[2, 2]
                light = red + green + blue + 24 * present
                patch[row, column, 0] = present
                patch[row, column, 5] = np.sqrt(light / present)
                patch[row, column, 6] = (red - green) / light
                patch[row, column, 7] = (green - blue) / light
        _describe_shape(patch, height)
        _level_colour(patch)
    return result


@compiled
def _describe_shape(patch: np.ndarray, height: np.ndarray) -> None:
    for row, column in np.ndindex(SIDE, SIDE):
        here = height[row, column]
        if np.isnan(here):
            continue
        across = (height[row, min(column + 1, SIDE - 1)] - height[row, max(column - 1, 0)]) / 2
        down = (height[min(row + 1, SIDE - 1), column] - height[max(row - 1, 0), column]) / 2
        if not np.isnan(across + down):
            norm = 2 / np.sqrt(1 + across * across + down * down)
            patch[row, column, 1], patch[row, column, 2] = across * norm, down * norm
        patch[row, column, 3] = 2 * here / (4 + abs(here))
        patch[row, column, 4] = 3 * here / (24 + abs(here))


@compiled
def _level_colour(patch: np.ndarray) -> None:
    """Keep only contrast, so that skin tone, exposure and white balance don't matter."""
    count, light, redness, yellowness = 1e-6, 0.0, 0.0, 0.0
    for row, column in np.ndindex(SIDE, SIDE):
        count += patch[row, column, 0] > 0
        light += patch[row, column, 5]
        redness += patch[row, column, 6]
        yellowness += patch[row, column, 7]
    for row, column in np.ndindex(SIDE, SIDE):
        if patch[row, column, 0] > 0:
            patch[row, column, 5] = 5 * (patch[row, column, 5] * count / light - 1)
            patch[row, column, 6] = 20 * (patch[row, column, 6] - redness / count)
            patch[row, column, 7] = 20 * (patch[row, column, 7] - yellowness / count)
