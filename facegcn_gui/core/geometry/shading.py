"""Light a depth map so that it looks like a photograph. Only depth is used, so a file's normals don't matter."""

import numpy as np

from .compiled import compiled

BACKGROUND = 48
CLAY = (226, 190, 168)
NO_COLOUR = np.zeros((0, 0, 3), np.uint8)  # Compiled loops take this in place of None.
FINE_BLUR, WIDE_BLUR = 0.003, 0.015  # as shares of the picture's width


def shade(depth: np.ndarray, colour: np.ndarray | None, pitch: float) -> np.ndarray:
    """Return a lit picture (pixels, pixels, 3) of the colours, or of clay if there are none."""
    hit = np.isfinite(depth)
    present, known = hit.astype(np.float32), np.where(hit, depth, np.float32(0))
    fine, wide = (
        _blurred(known, share * len(depth)) / (_blurred(present, share * len(depth)) + np.float32(1e-6))
        for share in (FINE_BLUR, WIDE_BLUR)
    )
    down, right = np.gradient(fine, np.float32(pitch))
    facing = (0.96 + 0.28 * down) / np.sqrt(1 + down**2 + right**2)
    hollow = np.clip((wide - fine) / np.float32(WIDE_BLUR * len(depth) * pitch), 0, 1)
    light = (0.25 + 0.75 * facing.clip(0, 1)) * (1 - 0.6 * hollow)
    return _lit(hit, light, NO_COLOUR if colour is None else colour)


def _blurred(image: np.ndarray, sigma: float) -> np.ndarray:
    """Apply a Gaussian blur with zeros beyond the edges, several times faster than scipy's filter does."""
    radius = int(2 * sigma + 0.5)
    weights = np.exp(-(np.arange(-radius, radius + 1) ** 2) / (2 * sigma**2))
    return _convolved(image, (weights / weights.sum()).astype(np.float32))


@compiled
def _convolved(image: np.ndarray, weights: np.ndarray) -> np.ndarray:
    (rows, columns), radius = image.shape, len(weights) // 2
    result, padded = np.zeros(image.shape, np.float32), np.empty(columns + 2 * radius, np.float32)
    for row in range(rows):
        padded[:] = 0
        middle, line = padded[radius:], result[row]
        for other in range(max(row - radius, 0), min(row + radius + 1, rows)):
            weight, source = weights[other - row + radius], image[other]
            for column in range(columns):
                middle[column] += weight * source[column]
        for offset in range(len(weights)):
            weight, source = weights[offset], padded[offset:]
            for column in range(columns):
                line[column] += weight * source[column]
    return result


@compiled
def _lit(hit: np.ndarray, light: np.ndarray, colour: np.ndarray) -> np.ndarray:
    picture = np.full((len(hit), len(hit), 3), BACKGROUND, np.uint8)
    for row in range(len(hit)):
        for column in range(len(hit)):
            if not hit[row, column]:
                continue
            for channel in range(3):
                if len(colour):  # Some textures hold no shading at all, and a nose can't be seen without any.
                    picture[row, column, channel] = colour[row, column, channel] * (0.65 + 0.35 * light[row, column])
                else:
                    picture[row, column, channel] = CLAY[channel] * light[row, column]
    return picture
