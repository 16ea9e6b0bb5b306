"""A frame's landmarks in millimetres, on its surface. Whatever shows, measures, matches or exports them starts here."""

from dataclasses import dataclass, replace

import numpy as np

from ..landmarks.curves import BY_HAND, with_semilandmarks
from ..landmarks.placing import awaits_rule, on_surface, scheme_landmarks
from ..landmarks.points import Correction, Landmarks
from ..landmarks.schemes import Point, Scheme
from ..landmarks.skin import Skin
from .carrying import carried_on_skin
from .frame_annotations import FrameAnnotations
from .scan_loading import Scan, has_changed, load_scan
from .skins import Tracking, tracked_skin

FADING_SHARE = 0.95


@dataclass(frozen=True)
class PlacedFrame:
    landmarks: Landmarks  # the scheme's points
    core: np.ndarray  # (68, 3); NaN where missing
    scan: Scan


def place_frame(
    frame: FrameAnnotations, scheme: Scheme, scan: Scan | None = None, tracking: Tracking = Tracking.WAIT
) -> PlacedFrame:
    """Any scheme's points on a frame, corrections included. The scan is read only if it is needed and isn't given.

    Where the scan can't be read, points that were stored or propagated are still given, and those that must be found
    on the surface are missing. Where it has moved, all are missing. The result's `scan.problem` says why.
    A scan that has neither a surface nor a problem was left unread to save time: points are then on the template's
    triangles, within a small fraction of a millimetre of the surface, and those with a rule are missing.
    """
    count, scheme = len(scheme.points), scheme.with_whole_curves
    scan = scan or (load_scan(frame) if needs_scan(frame, scheme) else Scan(None, frame.mm_per_unit or 1.0))
    if scan.has_moved:
        frame = replace(frame, stored=None, corrections={}, skin_source=None)
    skin = tracked_skin(frame, scan, tracking) if needs_skin(frame, scheme) and not scan.problem else None
    settled = _settled(frame, scan, skin, tracking)
    core = settled.core().scaled(scan.mm_per_unit)
    entries = {
        point.key: entry.scaled(scan.mm_per_unit)
        for point in scheme.points
        if point.ibug is None and (entry := _entry(settled, point))
    }
    if skin and any(point.ibug is None and point.key not in entries for point in scheme.points):
        skin = skin.pulled(_corrected_core(settled, scan))
    landmarks = scheme_landmarks(scheme, core, entries, None if frame.is_empty else scan.surface, skin)
    landmarks = _with_rules_regained(landmarks, settled, scheme, scan, tracking)
    if scheme.curves:
        landmarks = with_semilandmarks(scheme, landmarks, scan.surface or (skin.surface if skin else None), count)
    return PlacedFrame(landmarks, core.points, scan)


def frame_skin(frame: FrameAnnotations, scan: Scan | None = None, tracking: Tracking = Tracking.WAIT) -> Skin | None:
    """The template on a frame, drawn along with its corrections. None if it has no face or its scan can't be read.

    Once the frame is tracked its scan isn't read, and only with `scan` is skin that corrections move kept on it.
    """
    if (skin := tracked_skin(frame, scan, tracking)) is None or not frame.corrections:
        return skin
    scan = scan or Scan(None, frame.mm_per_unit or 1.0)
    return skin.pulled(_corrected_core(_settled(frame, scan, skin, tracking), scan), scan.surface)


def needs_scan(frame: FrameAnnotations, scheme: Scheme) -> bool:
    """Whether `place_frame` would read it."""
    if frame.is_empty:
        return False
    on_scan = any(_is_found_on_scan(frame, point) for point in scheme.points)
    return bool(frame.carried) or on_scan or has_changed(frame.frame)


def needs_skin(frame: FrameAnnotations, scheme: Scheme) -> bool:
    """Whether `place_frame` would use the frame's skin."""
    if frame.is_empty or frame.skin_source is None:
        return False
    return bool(frame.carried) or any(point.ibug is None and not _entry(frame, point) for point in scheme.points)


def _entry(frame: FrameAnnotations, point: Point) -> Correction | None:
    """Only a person overrules a semilandmark's place on its curve."""
    entry = frame.corrections.get(point.key) or frame.uncorrected(point.key)
    return None if entry and point.curve and entry.state not in BY_HAND else entry


def _is_found_on_scan(frame: FrameAnnotations, point: Point) -> bool:
    entry = _entry(frame, point)
    return awaits_rule(point, entry) if entry else point.ibug is None


def _corrected_core(frame: FrameAnnotations, scan: Scan) -> np.ndarray:
    """(68, 3) in millimetres, with NaN for those that no correction has reached."""
    return replace(frame, stored=None).core_points() * scan.mm_per_unit


def _settled(frame: FrameAnnotations, scan: Scan, skin: Skin | None, tracking: Tracking) -> FrameAnnotations:
    """With the points that came from other frames put on the skin and the surface, or missing where that is absent."""
    loose = {
        key: one.scaled(scan.mm_per_unit)
        for key, one in frame.corrections.items()
        if key in frame.carried and not frame.is_placed(key)
    }
    if skin:
        loose = {key: carried_on_skin(one, frame.carried[key], skin, tracking) for key, one in loose.items()}
    if scan.surface and loose:
        places = on_surface(scan.surface, np.array([one.place for one in loose.values()]))
        loose = {key: replace(one, place=place) for (key, one), place in zip(loose.items(), places, strict=True)}
    settled = {key: one.scaled(1 / scan.mm_per_unit) for key, one in loose.items()}
    return replace(frame, corrections=frame.corrections | settled) if settled else frame


def _with_rules_regained(
    landmarks: Landmarks, frame: FrameAnnotations, scheme: Scheme, scan: Scan, tracking: Tracking
) -> Landmarks:
    """Corrections are carried as offsets from a point's anchor. Where one fades, the point goes back to its rule."""
    fading = {
        index: (1 - entry.carried_share) ** 2
        for index, point in enumerate(scheme.points)
        if point.rule and (entry := frame.corrections.get(point.key)) and entry.carried_share < FADING_SHARE
    }
    if not fading or scan.surface is None:
        return landmarks
    indices, points, uncorrected = list(fading), landmarks.points.copy(), replace(frame, corrections={})
    own = Scheme("", tuple(scheme.points[index] for index in indices))
    ruled, anchors = (
        place_frame(uncorrected, one, scan, tracking).landmarks.points for one in (own, own.without_rules())
    )
    shifts = np.nan_to_num(ruled - anchors) * np.array([*fading.values()])[:, None]
    points[indices] = scan.surface.closest(points[indices] + shifts)[0]
    return replace(landmarks, points=points)
