"""Cut profiles through a small piece of a scan, and find where a profile faces a given way."""

import math
from dataclasses import dataclass

import numpy as np

from ..geometry.compiled import compiled
from ..geometry.smoothing import fit_local_cubics

PITCH_MM = 0.75  # between a profile's samples
MIN_SAMPLES = 5
MAX_GAP_MM = 12.0  # A hole this wide is bridged, as under a nose that was scanned from the front.
USUAL_NOISE_MM = 0.035  # A studio scanner's. Smoothing is narrower on a cleaner scan, and wider on a rougher one.
MISLEADING_NOISE_MM = 0.35  # With a depth camera's noise, a bump is as likely to be noise as face.
MIN_SMOOTHING_MM, MAX_WIDENING = 0.8, 2.3
SAMPLES_ALIKE = 3.0  # Neighbouring samples share their noise, so slopes are this much less sure.
LEVEL_WITHIN = np.radians(0.4)  # how near to facing the right way a clean surface must come
CLEAR_MM, CLEAR_IN_NOISES = 0.1, 5  # A bump that stands out less than their sum counts only in part.
VAGUE_MM = 5.0  # An extreme that is spread this widely counts for half.
RIVAL_MM = 0.25  # Bumps that stand out this nearly alike share the answer, so that it can't flip between them.


@dataclass(frozen=True)
class Extreme:
    position: float  # along the profile, in millimetres from its middle
    chance: float  # that the profile has such an extreme at all
    spread_mm: float

    def or_else(self, fallback: float) -> float:
        """Its position where it is clear, `fallback` where there is none, and between them where it is vague."""
        return fallback + (self.position - fallback) * self.chance / (1 + (self.spread_mm / VAGUE_MM) ** 2)


@dataclass(frozen=True)
class Profile:
    """A smoothed height over evenly spaced positions. Each array is NaN where there is no surface."""

    positions: np.ndarray
    heights: np.ndarray
    facing: np.ndarray  # the normal's angle in radians from the viewer's direction, towards rising positions
    facing_error: np.ndarray
    noise_mm: float
    scanned: np.ndarray  # the positions that have surface of their own, and not a bridge over a hole

    def height_at(self, position: float) -> float:
        return float(np.interp(position, self.positions, self.heights))

    def before_gap(self, position: float) -> float:
        """The position itself, or where the hole that it is in begins."""
        after = np.searchsorted(self.scanned, position)
        if after == 0 or (after < len(self.scanned) and self.scanned[after] - self.scanned[after - 1] < 1.5 * PITCH_MM):
            return position
        return float(self.scanned[after - 1])

    def extreme(self, direction: float, reach_mm: float, *, hollow: bool = False, at_edge: bool = False) -> Extreme:
        """Finds the top of a bump, or the bottom of a hollow, as seen from the angle `direction`.

        Each step along the profile is weighed by the chance that the normal turns through `direction` there. So the
        answer changes smoothly with the surface, and its chance fades as the bump flattens out. A bump must
        stand out on both sides, unless it is `at_edge`, where the surface may end.
        """
        sign = -1 if hollow else 1
        outward = sign * (self.heights * math.cos(direction) + self.positions * math.sin(direction))
        past = sign * (self.facing - direction) / np.hypot(self.facing_error, LEVEL_WITHIN)
        position, spread, total, prominence = _weigh_steps(self.positions, outward, past, float(reach_mm))
        chance = min(2 * total, 1) / (1 + (self.noise_mm / MISLEADING_NOISE_MM) ** 4)
        if not at_edge:
            chance *= min(prominence / (CLEAR_MM + CLEAR_IN_NOISES * self.noise_mm), 1)
        return Extreme(position, chance, spread)

    def short_of(self, direction: float, reach_mm: float) -> float:
        """The least angle by which the normal fails to turn as far as `direction`; negative if it turns further."""
        lacking = np.sign(direction) * (direction - self.facing) + self.facing_error
        return float(np.fmin.reduce(lacking[abs(self.positions) <= reach_mm], initial=np.pi / 2))


def cut(heights: np.ndarray, across_mm: float, smoothing_mm: float, noise_mm: float) -> Profile:
    """The profile along the last axis of a square of heights, at `across_mm` from the middle of the first.

    `smoothing_mm` is for the usual noise. The fit is a local cubic, which doesn't drag an extreme to its gentler side.
    """
    positions = (np.arange(len(heights)) - (len(heights) - 1) / 2) * PITCH_MM
    width = max(smoothing_mm * min(math.sqrt(noise_mm / USUAL_NOISE_MM), MAX_WIDENING), MIN_SMOOTHING_MM)
    band = np.exp(((positions - across_mm) / (0.4 * width)) ** 2 / -2)
    finite = np.isfinite(heights)
    cover = band @ finite
    seen = cover > band.sum() / 2
    scanned = positions[seen]
    if len(scanned) < MIN_SAMPLES:
        unknown = np.full(len(positions), np.nan)
        return Profile(positions, unknown, unknown, unknown, noise_mm, scanned)
    raw = np.interp(positions, scanned, (band @ np.where(finite, heights, 0))[seen] / cover[seen])
    if not seen.all():
        gaps = np.diff(scanned, prepend=-np.inf, append=np.inf)[np.searchsorted(scanned, positions)]
        raw[~seen & (gaps > MAX_GAP_MM)] = np.nan
    smooth, slopes, gains = fit_local_cubics(raw, width / PITCH_MM)
    slopes /= PITCH_MM
    facing_error = SAMPLES_ALIKE * noise_mm / PITCH_MM * gains / (1 + slopes**2)
    return Profile(positions, smooth, -np.arctan(slopes), facing_error, noise_mm, scanned)


@compiled
def _weigh_steps(
    positions: np.ndarray, outward: np.ndarray, past: np.ndarray, reach_mm: float
) -> tuple[float, float, float, float]:
    """Returns the tops' mean position, its spread, their summed chance, and how far they stand above their flanks.

    `past` is how far the normal has turned past the wanted direction, in standard deviations.
    """
    steps = len(positions) - 1
    chances, likeliest, best = np.zeros(steps), 0.0, -np.inf
    for step in range(steps):
        turning = (math.erf(past[step + 1] / 2**0.5) - math.erf(past[step] / 2**0.5)) / 2
        if turning > 0:
            chances[step] = turning * min(max((reach_mm - abs(positions[step] + PITCH_MM / 2)) / 2 + 1, 0), 1)
            likeliest = max(likeliest, chances[step])
    if likeliest < 1e-6:
        return 0.0, 0.0, 0.0, 0.0
    for step in range(steps):
        if chances[step] >= min(likeliest, 0.02):  # A slope that merely comes near to level is no rival.
            best = max(best, (outward[step] + outward[step + 1]) / 2)
    total = weights = first = second = prominence = 0.0
    for step in range(steps):
        if chances[step] > 0:
            top, middle = (outward[step] + outward[step + 1]) / 2, positions[step] + PITCH_MM / 2
            weight = chances[step] * math.exp(min(top - best, 0) / RIVAL_MM)
            flank = max(np.nanmin(outward[: step + 1]), np.nanmin(outward[step + 1 :]))
            total, weights, prominence = total + chances[step], weights + weight, prominence + weight * (top - flank)
            first, second = first + weight * middle, second + weight * middle**2
    mean = first / weights
    return mean, math.sqrt(max(second / weights - mean**2, 0)), total, max(prominence / weights, 0)
