"""Carry corrections through a sequence.

This needs no scan: what is carried is the correction's offset from the detector's track. `project/carrying.py` then
improves on it with the tracked skin. Offsets are
interpolated as a Gaussian process: part of one holds throughout, part belongs to the expression, part to the moment,
and part to whatever troubled the detector on that frame. So mending a glitch leaves the sound frames alone.
"""

from dataclasses import dataclass

import numpy as np

from .schemes import Point
from .track import Track

LASTING_MM, WITH_EXPRESSION_MM, WITH_TIME_MM, JITTER_MM = 0.9, 0.45, 0.25, 0.12
EXPRESSION_REACH_MM = 4.0  # of the point's own movement
TIME_REACH_S, TROUBLE_REACH_S = 1.2, 0.32
TROUBLED_MM = 1.0


@dataclass(frozen=True)
class Keyframes:
    """One point's corrections within a sequence."""

    frames: np.ndarray  # (keys,) positions in the track
    places: np.ndarray  # (keys, 3) in the scan's own coordinates
    reaches: np.ndarray  # (frames, keys) bool: which of them may move each frame


def propagate(track: Track, point: Point, keys: Keyframes, own: np.ndarray) -> tuple[np.ndarray, ...]:
    """Returns a point's places (frames, 3), its expected errors, and each frame's shares (frames, keys) of the offsets.

    Places and errors are NaN where no keyframe reaches.
    `own` (frames, 3) is where an imported point lies before correction, and NaN where it is taken from the track.
    """
    path = np.where(np.isnan(own), point.locate(track.steady), track.to_head(own, np.arange(len(own))))
    trouble = np.hypot(track.misfit_mm / 2, track.doubt_mm)[:, point.nearest_ibug]
    offsets = track.to_head(keys.places, keys.frames) - path[keys.frames]
    carried, variance, shares = np.full(path.shape, np.nan), np.full(len(path), np.nan), np.zeros(keys.reaches.shape)
    patterns, pattern_of = np.unique(keys.reaches, axis=0, return_inverse=True)
    for number, used in enumerate(patterns):
        if used.any():
            frames = pattern_of == number
            everywhere = _interpolate(track.times_s, path, trouble, keys.frames[used], offsets[used])
            carried[frames], variance[frames], shares[np.ix_(frames, used)] = (values[frames] for values in everywhere)
    return track.to_scan(path + carried), np.sqrt(variance + 0.4**2), shares


def _interpolate(
    times_s: np.ndarray, path: np.ndarray, trouble: np.ndarray, keys: np.ndarray, offsets: np.ndarray
) -> tuple[np.ndarray, ...]:
    # A large offset on a sound frame means that the point belongs elsewhere throughout; on a troubled one, only there.
    sound, sizes = 1 / (1 + (trouble[keys] / TROUBLED_MM) ** 4), (offsets**2).sum(1)
    lasting = LASTING_MM**2 + np.median(sound * sizes)
    apart_s, moves = abs(times_s[:, None] - times_s[keys]), ((path[:, None] - path[keys]) ** 2).sum(2)
    shared = (
        lasting
        + WITH_EXPRESSION_MM**2 * np.exp(-moves / (2 * EXPRESSION_REACH_MM**2))
        + WITH_TIME_MM**2 * np.exp(-apart_s / TIME_REACH_S)
        + trouble[:, None] * trouble[keys] * np.exp(-apart_s / TROUBLE_REACH_S)
    )
    shares = np.linalg.solve(shared[keys] + JITTER_MM**2 * np.eye(len(keys)), shared.T).T
    own = lasting + WITH_EXPRESSION_MM**2 + WITH_TIME_MM**2 + trouble**2
    carried = np.clip(shares @ offsets, offsets.min(0, initial=0), offsets.max(0, initial=0))
    return carried, np.maximum(own - (shares * shared).sum(1), 0), shares
