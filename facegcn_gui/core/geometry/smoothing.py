"""Measure the noise in evenly spaced heights, and smooth it away."""

import math

import numpy as np

from .compiled import compiled


def roughness(heights: np.ndarray) -> float:
    """Estimates the noise in a grid of heights from its fourth differences, to which smooth shapes add little."""
    sizes = _fourth_differences(heights)
    if not len(sizes):
        return 0.0
    sizes.partition(len(sizes) // 2)
    return float(sizes[len(sizes) // 2]) / 0.6745 / math.sqrt(70)  # the median's ratio to the noise, if that is normal


@compiled
def _fourth_differences(grid: np.ndarray) -> np.ndarray:
    sizes, count = np.empty(2 * grid.size), 0
    for down, right in ((0, 1), (1, 0)):
        for row in range(grid.shape[0] - 4 * down):
            for column in range(grid.shape[1] - 4 * right):
                total = 0.0
                for step, factor in enumerate((1, -4, 6, -4, 1)):
                    total += factor * grid[row + step * down, column + step * right]
                sizes[count] = abs(total)
                count += math.isfinite(total)
    return sizes[:count]


@compiled
def fit_local_cubics(values: np.ndarray, width: float) -> np.ndarray:
    """Fits a cubic round each value, with Gaussian weights whose deviation is `width` samples. NaN values stay NaN.

    Returns the fitted values, their slopes per sample, and each slope's error for a noise of 1.
    """
    reach = int(3 * width) + 1
    fits, count = np.full((3, len(values)), np.nan), 2 * reach + 1
    weights, nearby, slope_kernel = np.empty(count), np.empty(count), np.empty(count)
    lower, polynomial, bell = np.empty(count), np.empty(count), np.empty(count)
    for at in range(count):
        bell[at] = math.exp(-(((at - reach) / width) ** 2) / 2)
    for centre in range(len(values)):
        if math.isnan(values[centre]):
            continue
        for at in range(count):
            index = centre + at - reach
            known = 0 <= index < len(values) and not math.isnan(values[index])
            weights[at], nearby[at] = (bell[at], values[index]) if known else (0.0, 0.0)
            lower[at], polynomial[at], slope_kernel[at] = 0.0, 1.0, 0.0
        # Forsythe's recurrence gives polynomials that are orthogonal under the weights, so no system need be solved.
        fitted, slope, lower_slope, lower_norm = 0.0, 0.0, 0.0, 1.0
        for _ in range(4):
            norm, moment, product = 1e-12, 0.0, 0.0
            for at in range(count):
                weighted = weights[at] * polynomial[at]
                norm, product = norm + weighted * polynomial[at], product + weighted * nearby[at]
                moment += weighted * polynomial[at] * (at - reach)
            fitted += polynomial[reach] * product / norm
            shift, fall, gain = moment / norm, norm / lower_norm, slope / norm
            slope, lower_slope, lower_norm = polynomial[reach] - shift * slope - fall * lower_slope, slope, norm
            for at in range(count):
                slope_kernel[at] += weights[at] * polynomial[at] * gain
                lower[at], polynomial[at] = polynomial[at], (at - reach - shift) * polynomial[at] - fall * lower[at]
        slope = squares = 0.0
        for at in range(count):
            slope, squares = slope + slope_kernel[at] * nearby[at], squares + slope_kernel[at] ** 2
        fits[0, centre], fits[1, centre], fits[2, centre] = fitted, slope, math.sqrt(squares)
    return fits
