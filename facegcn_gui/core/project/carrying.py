"""Let a correction ride on the tracked skin, from the frames where it was made to any other."""

from dataclasses import dataclass, field, replace
from functools import lru_cache

import numpy as np

from ..geometry.anchors import mixture_for
from ..landmarks.points import Correction
from ..landmarks.schemes import Point
from ..landmarks.skin import ESTIMATED_MM, Skin
from ..landmarks.template import template
from .frame_annotations import Carried, FrameAnnotations, Keyframe
from .skins import Tracking, tracked_skin

WITHOUT_SKIN_MM = 0.5  # how well the detections alone carry one of the 68
MIN_ERROR_MM = 0.05


@dataclass(frozen=True)
class _Hold:
    """How a keyframe's place hangs on its frame's skin."""

    points: np.ndarray  # of the skin, numbered as in `Point.mixture`
    weights: np.ndarray
    offset_mm: np.ndarray  # in the head's axes
    error_mm: float
    was_in_view: bool  # If so, the point is missing on the frames that don't show its skin.


@dataclass(frozen=True)
class _Source:
    """A keyframe's skin, as a key to what has been worked out from it."""

    key: str
    frame: FrameAnnotations = field(compare=False)
    tracking: Tracking = field(compare=False)


class _UntrackedError(Exception):
    pass


def carried_on_skin(estimate: Correction, carried: Carried, skin: Skin, tracking: Tracking) -> Correction:
    """Improves the `estimate` that the detections gave, in millimetres, as far as the tracking is the surer."""
    try:
        holds = [_hold(_source(one, tracking), tuple(one.place_mm), carried.point) for one in carried.keyframes]
    except _UntrackedError:
        return estimate
    if not holds:
        return estimate
    if all(hold.was_in_view and not skin.shown[hold.points].any() for hold in holds):
        return replace(estimate, place=np.full(3, np.nan))
    weights = np.divide(carried.shares, sum(carried.shares))
    place = weights @ [hold.weights @ skin.points[hold.points] + hold.offset_mm @ skin.turn for hold in holds]
    errors = [np.hypot(hold.error_mm, _error_at(skin, hold.points, hold.weights)) for hold in holds]
    variance = (weights @ errors) ** 2 + MIN_ERROR_MM**2
    otherwise = (ESTIMATED_MM if carried.point.ibug is None else WITHOUT_SKIN_MM) ** 2
    trust = otherwise**2 / (otherwise**2 + variance**2) * np.clip(estimate.carried_share / 0.8, 0, 1)
    variance += (weights @ [keyframe.error_mm for keyframe in carried.keyframes]) ** 2
    error = np.sqrt(trust * variance + (1 - trust) * max(otherwise, estimate.expected_error_mm**2))
    return replace(estimate, place=estimate.place + trust * (place - estimate.place), expected_error_mm=error)


def _source(keyframe: Keyframe, tracking: Tracking) -> _Source:
    if keyframe.frame.skin_source is None:
        raise _UntrackedError
    return _Source(keyframe.frame.skin_source.key, keyframe.frame, tracking)


@lru_cache(4096)
def _hold(source: _Source, place_mm: tuple[float, ...], point: Point) -> _Hold:
    skin = _skin(source)
    # Closed lips or lids touch, so a place there doesn't say which of the two it is on.
    points, weights = point.mixture if _is_at_opening(point) else mixture_for(skin.surface, np.array(place_mm))
    offset = (place_mm - weights @ skin.points[points]) @ skin.turn.T
    was_in_view = point.ibug is None and not _is_at_opening(point) and bool(skin.shown[points].all())
    return _Hold(points, weights, offset, _error_at(skin, points, weights), was_in_view)


@lru_cache(8)
def _skin(source: _Source) -> Skin:
    """Raises if there is none, so that its absence isn't remembered."""
    if (skin := tracked_skin(source.frame, None, source.tracking)) is None:
        raise _UntrackedError
    return skin


def _error_at(skin: Skin, points: np.ndarray, weights: np.ndarray) -> float:
    return float(abs(weights) @ skin.point_errors_mm[points] / abs(weights).sum())


def _is_at_opening(point: Point) -> bool:
    corners = point.mixture[0] if point.ibug is None else template().landmarks.corners[point.ibug]
    return bool(template().surface.on_rim[corners].any()) and not point.is_free
