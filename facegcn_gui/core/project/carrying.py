"""Let a correction ride on the tracked skin, from the frames where it was made to any other."""

from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import numpy as np

from ..geometry.anchors import mixture_for
from ..landmarks.points import Correction
from ..landmarks.schemes import Point
from ..landmarks.skin import Skin
from ..landmarks.template import template
from .frame_annotations import Carried, Keyframe
from .skins import Tracking, tracked_skin

WITHOUT_SKIN_MM, BETWEEN_LANDMARKS_MM = 0.5, 1.2  # how well the detections alone carry one of the 68, and any other
MIN_ERROR_MM = 0.15


@dataclass(frozen=True)
class _Hold:
    """How a keyframe's place hangs on its frame's skin."""

    points: np.ndarray  # of the skin, numbered as in `Point.mixture`
    weights: np.ndarray
    offset_mm: np.ndarray  # in the head's axes
    error_mm: float


_holds = WeakKeyDictionary[Keyframe, _Hold]()


def carried_on_skin(estimate: Correction, carried: Carried, skin: Skin, tracking: Tracking) -> Correction:
    """Improves the `estimate` that the detections gave, in millimetres, as far as the tracking is the surer."""
    keyframes, weights = carried.main_keyframes()
    holds = [_hold(keyframe, carried.point, tracking) for keyframe in keyframes]
    known = [hold for hold in holds if hold]
    if not known or len(known) < len(holds):
        return estimate
    place = weights @ [hold.weights @ skin.points[hold.points] + hold.offset_mm @ skin.turn for hold in known]
    errors = [np.hypot(hold.error_mm, _error_at(skin, hold.points, hold.weights)) for hold in known]
    variance = (weights @ errors) ** 2 + MIN_ERROR_MM**2
    otherwise = (BETWEEN_LANDMARKS_MM if carried.point.ibug is None else WITHOUT_SKIN_MM) ** 2
    trust = otherwise**2 / (otherwise**2 + variance**2) * np.clip(estimate.carried_share / 0.8, 0, 1)
    variance += (weights @ [keyframe.error_mm for keyframe in keyframes]) ** 2
    error = np.sqrt(trust * variance + (1 - trust) * max(otherwise, estimate.expected_error_mm**2))
    return replace(estimate, place=estimate.place + trust * (place - estimate.place), expected_error_mm=error)


def _hold(keyframe: Keyframe, point: Point, tracking: Tracking) -> _Hold | None:
    if keyframe not in _holds and (skin := tracked_skin(keyframe.frame, None, tracking)):
        # Closed lips or lids touch, so a place there doesn't say which of the two it is on.
        points, weights = point.mixture if _is_at_opening(point) else mixture_for(skin.surface, keyframe.place_mm)
        offset = (keyframe.place_mm - weights @ skin.points[points]) @ skin.turn.T
        _holds[keyframe] = _Hold(points, weights, offset, _error_at(skin, points, weights))
    return _holds.get(keyframe)


def _error_at(skin: Skin, points: np.ndarray, weights: np.ndarray) -> float:
    return float(np.average(skin.point_errors_mm[points], weights=abs(weights)))


def _is_at_opening(point: Point) -> bool:
    corners = point.mixture[0] if point.ibug is None else template().landmarks.corners[point.ibug]
    return bool(template().surface.on_rim[corners].any()) and not point.is_free
