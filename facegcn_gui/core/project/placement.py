"""A frame's landmarks in millimetres, on its surface. Whatever shows, measures, matches or exports them starts here."""

from dataclasses import dataclass, replace

import numpy as np

from ..errors import ScanError
from ..geometry.fingerprint import lies_on
from ..geometry.surface import Surface
from ..io.scans.formats import read_scan
from ..io.units import guess_mm_per_unit
from ..landmarks.placing import awaits_rule, on_surface, scheme_landmarks
from ..landmarks.points import Landmarks, State
from ..landmarks.schemes import Point, Scheme
from .annotations import FrameAnnotations
from .records import Frame, KnownSurface
from .scan_version import file_size, scan_version

FADING_SHARE = 0.95
CHANGED = "the scan has changed since its landmarks were placed; detecting brings the project up to date"


@dataclass(frozen=True)
class Scan:
    """A frame's surface in millimetres, or the reason why there is none."""

    surface: Surface | None
    mm_per_unit: float
    problem: str = ""
    has_moved: bool = False  # the file holds another surface than the one that the project's points are on

    def require_surface(self) -> Surface:
        if self.surface is None:
            raise ScanError(self.problem)
        return self.surface


@dataclass(frozen=True)
class PlacedFrame:
    landmarks: Landmarks  # the scheme's points
    core: np.ndarray  # (68, 3); NaN where missing
    scan: Scan


def place_frame(frame: FrameAnnotations, scheme: Scheme, scan: Scan | None = None) -> PlacedFrame:
    """Any scheme's points on a frame, corrections included. The scan is read only if it is needed and isn't given.

    Where the scan can't be read, points that were stored or propagated are still given, and those that must be found
    on the surface are missing. Where it has moved, all are missing. The result's `scan.problem` says why.
    """
    scan = scan or (load_scan(frame) if needs_scan(frame, scheme) else Scan(None, frame.mm_per_unit or 1.0))
    if scan.has_moved:
        frame = replace(frame, stored=None, corrections={})
    frame = _settled(frame, scan)
    core = frame.core().scaled(scan.mm_per_unit)
    entries = {
        point.key: entry.scaled(scan.mm_per_unit)
        for point in scheme.points
        if point.ibug is None and (entry := frame.corrections.get(point.key) or frame.uncorrected(point.key))
    }
    landmarks = scheme_landmarks(scheme, core, entries, None if frame.is_empty else scan.surface)
    return PlacedFrame(_with_rules_regained(landmarks, frame, scheme, scan), core.points, scan)


def needs_scan(frame: FrameAnnotations, scheme: Scheme) -> bool:
    """Whether `place_frame` would read it."""
    if frame.is_empty:
        return False
    on_scan = any(_is_found_on_scan(frame, point) for point in scheme.points)
    return frame.has_propagated or on_scan or has_changed(frame.frame)


def _is_found_on_scan(frame: FrameAnnotations, point: Point) -> bool:
    entry = frame.corrections.get(point.key) or frame.uncorrected(point.key)
    return awaits_rule(point, entry) if entry else point.ibug is None


def load_scan(frame: FrameAnnotations) -> Scan:
    try:
        mesh = read_scan(frame.frame.path)
    except ScanError as error:
        return Scan(None, frame.mm_per_unit or 1.0, str(error))
    mm_per_unit = frame.mm_per_unit or guess_mm_per_unit(mesh.vertices)
    if has_changed(frame.frame) and not frame.is_empty and not is_in_place(frame.frame, frame.known, Surface(mesh)):
        return Scan(None, mm_per_unit, f"{frame.frame.path}: {CHANGED}", has_moved=True)
    return Scan(Surface(mesh.scaled(mm_per_unit)), mm_per_unit)


def has_changed(frame: Frame) -> bool:
    """Whether its files may hold something else than when the project last looked at them."""
    known = frame.version
    if known.looks_unchanged(frame.path):
        return False
    return not known.content or scan_version(frame.path, known.companions).content != known.content


def is_in_place(frame: Frame, known: KnownSurface, surface: Surface) -> bool:
    """Whether `surface`, in the file's own units, is the frame's earlier one and hasn't moved."""
    if not len(known.points):  # the scan was never read, so only its size is known
        return frame.version.size in (-1, file_size(frame.path))
    return lies_on(known.points, surface, known.mm_per_unit)


def _settled(frame: FrameAnnotations, scan: Scan) -> FrameAnnotations:
    """With propagated points put on the surface, or missing where it is absent."""
    loose = {key: one for key, one in frame.corrections.items() if one.state == State.PROPAGATED}
    if scan.surface is None or not loose:
        return frame
    places = on_surface(scan.surface, np.array([one.place for one in loose.values()]) * scan.mm_per_unit)
    settled = {
        key: replace(one, place=place / scan.mm_per_unit)
        for (key, one), place in zip(loose.items(), places, strict=True)
    }
    return replace(frame, corrections=frame.corrections | settled)


def _with_rules_regained(landmarks: Landmarks, frame: FrameAnnotations, scheme: Scheme, scan: Scan) -> Landmarks:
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
    ruled, anchors = (place_frame(uncorrected, one, scan).landmarks.points for one in (own, own.without_rules()))
    shifts = np.nan_to_num(ruled - anchors) * np.array([*fading.values()])[:, None]
    points[indices] = scan.surface.closest(points[indices] + shifts)[0]
    return replace(landmarks, points=points)
