"""Rules that finish a point on the real surface, starting from its anchor. Places are in the anatomical frame."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ..geometry.render import Camera
from ..geometry.smoothing import roughness
from . import ibug
from .anatomical_frame import AnatomicalFrame, from_below, from_side
from .ear import find_tragion
from .profiles import PITCH_MM, Extreme, Profile, cut

SURE_MM = 0.7  # the expected error at a clear extreme
NO_EXTREME_MM = 3.5  # and of an anchor that had to stay, as the surface has no extreme there
BY_TOUCH_MM = 2.0  # and of an estimate of a point that is defined on the bone
ERROR_PER_NOISE = 3.0
MAX_HEIGHT_MM = 14.0  # A surface this far in front of an anchor or behind it is something else, such as a hand.
POGONION_ABOVE_ANCHOR_MM = 5.0  # on the average face
NASION_ABOVE_SELLION_MM = 4.0
CLEAN_DETAIL_MM = 0.025  # The features of a clean scan seem this rough.
WING_EDGE_WITHIN = np.radians(6)  # The side of a wing is nearly flat, so its edge is where it comes this near to it.
WING_FADES_BETWEEN = np.radians([20, 40])  # A wing that is this far from facing sideways has no clear edge.
INSIDE_ABOVE_MM = 2.0  # The underside of a chin rises by less than this.
CHIN_FRONT_MM = 12.0  # The front of the chin is sought up to this far above gnathion's anchor.
CHIN_DEPTH_MM_BY_SLOPE = {np.radians(20): 20.0, np.radians(45): 10.0}  # A steep underside is a beard or a double chin.
MAX_SLOPE_AT_CROP = np.radians(30)  # A scan that ends where the chin is steeper lacks the chin's underside.
MM_PER_RADIAN_SHORT = 5.0  # the error expected of gnathion where the underside never comes level
LOWER_LIP, UPPER_LIP = 57, 51

Finished = tuple[np.ndarray, float]  # a place on the scan, NaN if the scan lacks it, and its expected error
MISSING: Finished = np.full(3, np.nan), np.nan


@dataclass
class _Search:
    """A look at the surface round an anchor, and the place in that view that has been reached so far."""

    frame: AnatomicalFrame
    anchor: np.ndarray
    axes: np.ndarray
    reach_mm: float
    smoothing_mm: float
    right: float = 0.0
    up: float = 0.0

    def __post_init__(self) -> None:
        pixels = 2 * round((self.reach_mm + 2 * self.smoothing_mm + 1) / PITCH_MM) + 1
        self.view = self.frame.view(self.anchor, self.axes, Camera(pixels, pixels * PITCH_MM))
        self.noise_mm = max(self.frame.noise_mm, roughness(self.view.heights) - CLEAN_DETAIL_MM)  # as in a beard

    def upright(self) -> Profile:
        return cut(self.view.heights.T, self.right, self.smoothing_mm, self.noise_mm)

    def level(self) -> Profile:
        return cut(self.view.heights, self.up, self.smoothing_mm, self.noise_mm)

    def result(self, height: float, found: Extreme, further_error_mm: float = 0.0) -> Finished:
        """The place that has been reached, or the anchor itself if what is there is a hole or isn't the face."""
        if not abs(height) < MAX_HEIGHT_MM:
            return self.view.on_scan(0, 0, 0), NO_EXTREME_MM
        unexpected = max(abs(height) - MAX_HEIGHT_MM / 2, 0)
        vague = found.spread_mm, (1 - found.chance) * NO_EXTREME_MM
        doubts = (SURE_MM, *vague, unexpected, ERROR_PER_NOISE * self.noise_mm, further_error_mm)
        return self.view.on_scan(self.right, self.up, height), float(np.linalg.norm(doubts))


def _jaw_swing(frame: AnatomicalFrame, anchor: np.ndarray) -> float:
    """Directions on the chin turn with the jaw, so that its points keep their places when the mouth opens."""
    return frame.jaw_opening if anchor[1] < frame.face[LOWER_LIP, 1] else 0.0


def _most_forward(frame: AnatomicalFrame, anchor: np.ndarray, from_above_mm: float = 0.0) -> Finished:
    """The most forward place on the profile through the anchor."""
    axes = from_below(_jaw_swing(frame, anchor))
    search = _Search(frame, anchor + from_above_mm * axes[1], axes, reach_mm=12, smoothing_mm=3)
    profile = search.upright()
    found = profile.extreme(0, search.reach_mm)
    search.up = found.or_else(0)
    return search.result(profile.height_at(search.up), found)


def _deepest(frame: AnatomicalFrame, anchor: np.ndarray, above_mm: float = 0.0) -> Finished:
    """The furthest back on the profile through the anchor. On a receding profile, the deepest below its own slope."""
    search = _Search(frame, anchor, from_below(_jaw_swing(frame, anchor)), reach_mm=11, smoothing_mm=2)
    profile = search.upright()
    found = profile.extreme(0, search.reach_mm, hollow=True)
    slope = np.nan_to_num(np.arctan2(profile.height_at(-8) - profile.height_at(8), 16))
    fallback = profile.extreme(slope, 8, hollow=True).or_else(0) if found.chance < 0.99 else 0
    search.up = found.or_else(fallback * (1 - found.chance)) + above_mm
    return search.result(profile.height_at(search.up), found, BY_TOUCH_MM if above_mm else 0)


def _tip(frame: AnatomicalFrame, anchor: np.ndarray) -> Finished:
    """The most forward place in any direction from the anchor, so that it follows a crooked nose."""
    search = _Search(frame, anchor, from_below(0), reach_mm=9, smoothing_mm=2)
    search.right = search.level().extreme(0, 4).or_else(0)
    profile = search.upright()
    found = profile.extreme(0, search.reach_mm)
    search.up = found.or_else(0)
    return search.result(profile.height_at(search.up), found)


def _under_nose(frame: AnatomicalFrame, anchor: np.ndarray) -> Finished:
    """The place furthest behind the line from the tip of the nose to the upper lip."""
    _, rise, run = frame.face[ibug.NOSE_TIP] - frame.face[UPPER_LIP]
    lower = np.radians(10)  # to see under a drooping tip
    search = _Search(frame, anchor, from_below(np.arctan2(run, rise) + lower), reach_mm=7, smoothing_mm=1.2)
    profile = search.upright()
    found = profile.extreme(lower, search.reach_mm, hollow=True)
    search.up = found.or_else(0)
    return search.result(profile.height_at(search.up), found)


def _lowest(frame: AnatomicalFrame, anchor: np.ndarray) -> Finished:
    """The lowest place on the chin's profile. Most undersides slope on down to the neck, so the chin has a depth."""
    below = np.radians(60)
    search = _Search(frame, anchor, from_below(below + _jaw_swing(frame, anchor)), reach_mm=20, smoothing_mm=2.5)
    _hide_inside(search.view.heights, below)
    profile, downwards = search.upright(), below - np.pi / 2
    _, heights, depths = from_below(below).T @ [0 * profile.heights, profile.positions, profile.heights]
    if not (heights < CHIN_FRONT_MM).any():
        return MISSING
    slope = max(profile.short_of(downwards, search.reach_mm), 0)
    chin_depth = np.interp(slope, *zip(*CHIN_DEPTH_MM_BY_SLOPE.items(), strict=True))
    spare = depths - (depths[heights < CHIN_FRONT_MM].max() - chin_depth)
    last = np.argmax(spare > 0)  # the sample at the back of the chin, or at the edge of the scan
    is_cropped = last > 0 and np.isnan(spare[last - 1])
    if is_cropped and slope > MAX_SLOPE_AT_CROP:
        return MISSING
    back = profile.positions[last]
    if last > 0 and not is_cropped:
        back -= PITCH_MM * spare[last] / (spare[last] - spare[last - 1])
    found = profile.extreme(downwards, search.reach_mm)
    search.up = max(found.or_else(back), back)
    return search.result(profile.height_at(search.up), replace(found, chance=1), MM_PER_RADIAN_SHORT * slope)


def _hide_inside(view: np.ndarray, below: float) -> None:
    """Blanks what a view from below sees well above the chin in front of it, such as the inside of a cropped head."""
    heights = (np.arange(len(view))[:, None] * PITCH_MM * np.cos(below) - view * np.sin(below))[::-1]
    view[::-1][np.maximum.accumulate(heights > np.fmin.accumulate(heights) + INSIDE_ABOVE_MM)] = np.nan


def _outermost(frame: AnatomicalFrame, anchor: np.ndarray) -> Finished:
    """The place furthest from the midsagittal plane, or the steepest side of a wing that runs on into the cheek."""
    aside = np.radians(55)
    search = _Search(frame, anchor, from_side(aside, np.copysign(1, anchor[0])), reach_mm=9, smoothing_mm=1.3)

    def edge() -> tuple[Profile, Extreme]:
        profile, sideways = search.level(), np.pi / 2 - aside
        slope = profile.short_of(sideways, search.reach_mm)
        found = profile.extreme(sideways - max(slope, 0) - WING_EDGE_WITHIN, search.reach_mm, at_edge=True)
        found = replace(found, chance=found.chance * float(np.interp(slope, WING_FADES_BETWEEN, [1, 0])))
        # A scan from the front has a gap behind the wing, and the edge is before it.
        search.right = profile.before_gap(found.or_else(0))
        return profile, found

    found = edge()[1]
    search.up = found.chance * search.upright().extreme(0, 5).or_else(0)
    profile, found = edge()
    return search.result(profile.height_at(search.right), found)


RULES: dict[str, Callable[[AnatomicalFrame, np.ndarray], Finished]] = {
    "most forward": _most_forward,
    "deepest": _deepest,
    "above the deepest": partial(_deepest, above_mm=NASION_ABOVE_SELLION_MM),
    "tip": _tip,
    "under the nose": _under_nose,
    "front of the chin": partial(_most_forward, from_above_mm=POGONION_ABOVE_ANCHOR_MM),
    "lowest": _lowest,
    "outermost": _outermost,
    "above the tragus": find_tragion,
}
