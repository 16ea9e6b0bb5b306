"""Each frame's tracked skin, from the cache or worked out and put there. No correction changes it."""

import threading
from dataclasses import replace
from enum import Enum, auto

import numpy as np

from ..landmarks.skin import ESTIMATED_MM, Skin
from ..registration.register import register
from ..registration.tracking import Tracker
from .cache import holds, recall, remember
from .frame_annotations import FrameAnnotations
from .scan_loading import Scan, load_scan

STEP_MM = 0.01  # Vertices are cached as 16-bit steps from their middle.
_kept = threading.local()  # the last reference frame's tracker, which takes as long to make as a frame takes to track


class Tracking(Enum):
    """What to do about a frame that hasn't been tracked. Without its skin, points are estimated from the 68."""

    WAIT = auto()  # Track it now.
    IF_READY = auto()  # Do without. The window does so while tracking runs in the background.
    NEVER = auto()  # Do without even if it has been tracked, as matching does.


def tracked_skin(frame: FrameAnnotations, scan: Scan | None = None, tracking: Tracking = Tracking.WAIT) -> Skin | None:
    """None also if the frame has no face, or its scan is needed and can't be read."""
    source = frame.skin_source
    if source is None or tracking == Tracking.NEVER:
        return None
    if (arrays := recall(source.cache, source.key)) is not None:
        return _unpacked(arrays)
    if tracking == Tracking.IF_READY:
        return None
    if (surface := (scan if scan and scan.surface else load_scan(frame)).surface) is None:
        return None
    if source.reference is None:
        arrays = _packed(register(surface, source.core_mm))
    elif tracker := _tracker(source.reference):
        arrays = _packed(tracker.track(surface, source.core_mm))
    else:  # The reference's scan is gone for now, so this is a stand-in and isn't kept.
        skin = register(surface, source.core_mm)
        return replace(skin, error_mm=np.maximum(skin.error_mm, ESTIMATED_MM))
    remember(source.cache, source.key, arrays)
    return _unpacked(arrays)


def is_tracked(frame: FrameAnnotations) -> bool:
    """Whether its skin is in the cache."""
    return frame.skin_source is not None and holds(frame.skin_source.cache, frame.skin_source.key)


def _tracker(reference: FrameAnnotations) -> Tracker | None:
    assert reference.skin_source
    if getattr(_kept, "key", None) != reference.skin_source.key:
        scan = load_scan(reference)
        if scan.surface is None or (skin := tracked_skin(reference, scan)) is None:
            return None
        _kept.tracker, _kept.key = Tracker(scan.surface, skin), reference.skin_source.key
    return _kept.tracker


def _packed(skin: Skin) -> dict[str, np.ndarray]:
    middle = skin.vertices.mean(0)
    step = max(STEP_MM, abs(skin.vertices - middle).max() / 32_000)  # as for a scan whose unit was given wrongly
    return {
        "grid": np.append(middle, step),
        "steps": np.rint((skin.vertices - middle) / step).astype("i2"),
        "shown": skin.shown,
        "error_mm": skin.error_mm.astype("f2"),
        "landmarks": skin.landmarks,
    }


def _unpacked(arrays: dict[str, np.ndarray]) -> Skin:
    vertices = arrays["grid"][:3] + arrays["grid"][3] * arrays["steps"]
    return Skin(vertices, arrays["shown"], arrays["error_mm"].astype(float), arrays["landmarks"])
