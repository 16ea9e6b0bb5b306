"""Windows of time over a sequence's frames, at any frame rate and with frames missing."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

MAX_SAMPLES_EACH_SIDE = 16  # at very high rates a window takes only every second frame, or third, and so on
ROUNDING = 1e-6


def frame_interval_s(times_s: np.ndarray) -> float:
    """The time from one frame to the next where none is missing. It is infinite for a single frame."""
    return float(np.quantile(np.diff(times_s), 0.25, method="lower")) if len(times_s) > 1 else math.inf


def lasts_at_least(times_s: np.ndarray, seconds: float) -> bool:
    """Whether the frames add up to this much time. Gaps don't count."""
    return len(times_s) > 1 and len(times_s) * frame_interval_s(times_s) >= seconds - ROUNDING


@dataclass(frozen=True)
class Windows:
    """For each frame, the frames at equal steps before and after it.

    A sample is used only if its opposite is there too. So a window shrinks beside a gap and stays centred, and steady
    motion is never mistaken for an error.
    """

    frames: np.ndarray  # (frames, samples) positions in the sequence; the middle column is the frame itself
    used: np.ndarray  # (frames, samples) bool
    steps: np.ndarray  # (samples,) from -n to n

    def median(self, values: np.ndarray) -> np.ndarray:
        """The running median of `values` (frames, ...)."""
        return self.median_of_samples(values[self.frames])

    def median_of_samples(self, samples: np.ndarray) -> np.ndarray:
        """The median over each window of `samples` (frames, samples, ...), which are laid out as `frames` is."""
        further = (..., *[None] * (samples.ndim - 2))
        # An unused pair becomes one infinity of each sign, which leaves the median where it is.
        padded = np.where(self.used[further], samples, np.copysign(np.inf, self.steps)[further])
        return np.sort(padded, axis=1)[:, len(self.steps) // 2]

    def parabola(self, values: np.ndarray) -> np.ndarray:
        """Savitzky and Golay's smoothing of `values` (frames, ...): the middle of a parabola fitted to each window."""
        count, squares, fourths = ((self.used * self.steps**power).sum(1, keepdims=True) for power in (0, 2, 4))
        weights = self.used * (fourths - squares * self.steps**2) / np.maximum(count * fourths - squares**2, 1)
        smoothed = values.copy()
        for frames, weight in zip(self.frames.T, weights.T, strict=True):
            smoothed += np.einsum("f,f...->f...", weight, values[frames] - values)
        return smoothed


def windows(times_s: np.ndarray, width_s: float, ends: Literal["nearest", "mirror"]) -> Windows:
    """Windows of `width_s` round rising times. `ends` says what stands in for times outside the sequence."""
    interval = min(frame_interval_s(times_s), width_s)
    reach = int(width_s / 2 / interval + ROUNDING)
    stride = max(math.ceil(reach / MAX_SAMPLES_EACH_SIDE), 1)
    steps = np.arange(-(reach // stride), reach // stride + 1)
    wanted = times_s[:, None] + steps * stride * interval
    inside = wanted.clip(times_s[0], times_s[-1])
    wanted = 2 * inside - wanted if ends == "mirror" else inside
    frames = np.searchsorted((times_s[1:] + times_s[:-1]) / 2, wanted)
    present = abs(times_s[frames] - wanted) < interval / 2
    return Windows(frames, present & present[:, ::-1], steps)
