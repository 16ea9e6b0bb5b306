"""The few numbers that describe one measurement's curve: rest, peak, speed, onset and duration."""

from typing import NamedTuple

import numpy as np

ONSET_SHARE = 0.1  # A movement starts and ends where it passes this share of its peak.
MIN_CHANGE_IN_NOISE = 6  # A change of less than this many times the curve's noise has no onset or speed.
NOISE_ALLOWANCE = 5  # in standard deviations, which the luckiest of a long take's noisy slopes stays within
SLOPE_REACHES = (3, 4, 6, 9, 13, 20, 30)  # in frames on each side
MIN_FRAMES_FOR_NOISE = 12


class Summary(NamedTuple):
    """Times are in seconds from the sequence's first frame. What can't be measured is NaN."""

    rest: float = np.nan
    peak: float = np.nan  # the value furthest from rest, on either side of it
    peak_position: int = -1  # in the sequence
    peak_speed: float = np.nan  # the fastest change in the value, per second
    onset_s: float = np.nan
    duration_s: float = np.nan  # from the onset until the value is back near rest


def summarise(times_s: np.ndarray, values: np.ndarray, rest_position: int) -> Summary:
    """`values` may have NaN, and the times may have gaps."""
    rest, known = float(values[rest_position]), np.flatnonzero(np.isfinite(values))
    if np.isnan(rest):
        return Summary()
    times, changes = times_s[known], values[known] - rest
    peak = int(abs(changes).argmax())
    still = Summary(rest, float(values[known[peak]]), int(known[peak]))
    noise = _noise(changes)
    if abs(changes[peak]) <= MIN_CHANGE_IN_NOISE * noise:
        return still
    shares = changes / changes[peak]
    onset, end = (_crossing(times[peak::step], shares[peak::step]) for step in (-1, 1))
    return still._replace(peak_speed=_peak_speed(times, changes, noise), onset_s=onset, duration_s=end - onset)


def _noise(values: np.ndarray) -> float:
    """The scatter from frame to frame, from fourth differences, which smooth movement hardly reaches."""
    if len(values) < MIN_FRAMES_FOR_NOISE:
        return 0.0
    return float(np.median(abs(np.diff(values, 4)))) * 1.48 / np.sqrt(70)


def _crossing(times_s: np.ndarray, shares: np.ndarray) -> float:
    """When a curve that starts at its peak first falls to `ONSET_SHARE`, between frames."""
    at = int((shares < ONSET_SHARE).argmax())
    return float(np.interp(ONSET_SHARE, shares[[at, at - 1]], times_s[[at, at - 1]])) if at else np.nan


def _peak_speed(times_s: np.ndarray, changes: np.ndarray, noise: float) -> float:
    """Takes slopes over windows of several widths, and returns the one that is largest once its noise is allowed for.

    So a sudden movement is judged by its nearest frames, and a slow one in a noisy curve by many.
    """
    slopes = [abs(np.gradient(changes, times_s))]
    gains = [np.r_[2, np.ones(len(changes) - 2), 2] / np.sqrt(2) / np.gradient(times_s)]  # from noise to slope
    for reach in SLOPE_REACHES:
        if noise and 2 * reach < len(changes):
            weights, around = _slope_weights(times_s, reach)
            slopes.append(abs((weights * changes[around]).sum(1)))
            gains.append(np.linalg.norm(weights, axis=1))
    speeds = np.concatenate(slopes)
    return float(speeds[(speeds - NOISE_ALLOWANCE * noise * np.concatenate(gains)).argmax()])


def _slope_weights(times_s: np.ndarray, reach: int) -> tuple[np.ndarray, np.ndarray]:
    """For each full window of frames, the weights that give a fitted cubic's slope at its middle, and its frames."""
    around = np.arange(reach, len(times_s) - reach)[:, None] + np.arange(-reach, reach + 1)
    offsets = times_s[around] - times_s[around[:, reach, None]]
    spans = abs(offsets).max(1, keepdims=True)
    powers = (offsets / spans)[:, None] ** np.arange(4)[:, None]
    return np.linalg.solve(powers @ powers.transpose(0, 2, 1), powers)[:, 1] / spans, around
