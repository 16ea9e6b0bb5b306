"""What a measurement is, and what it reads on one frame. `core/measuring` follows it through sequences and studies."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from ..descriptors.lengths import DEFINITIONS, ON_SURFACE, contours, distances
from ..geometry.geodesics import Geodesic, geodesics
from ..landmarks.schemes import Point, Scheme
from ..project.frame_annotations import FrameAnnotations
from ..project.placement import place_frame
from ..project.records import Sequence
from ..project.scan_loading import Scan, load_scan
from ..project.skins import Tracking

DEGREES, FILE_UNITS, RATIO = "degrees", "file units", "ratio"
NO_PATH = Geodesic(np.empty((0, 3)))
CONTOUR_NAMES = [definition["name"] for definition in DEFINITIONS["contours"]]


class Kind(StrEnum):
    STRAIGHT = "distance"
    SURFACE = "surface-distance"
    ANGLE = "angle"  # at the second of three points
    DISPLACEMENT = "displacement"  # from the rest frame, with the head held still
    RATIO = "ratio"  # the left point's displacement divided by the right one's
    ASYMMETRY = "asymmetry"
    MOVEMENT_ASYMMETRY = "movement-asymmetry"
    DESCRIPTOR = "pls"


ON_ONE_FRAME = (Kind.STRAIGHT, Kind.SURFACE, Kind.ANGLE, Kind.DESCRIPTOR)  # These are what `read` can measure.
OF_MOVEMENT = (Kind.DISPLACEMENT, Kind.RATIO, Kind.MOVEMENT_ASYMMETRY)  # A still scan has none of these.
QUANTITIES = {
    Kind.ANGLE: "Angle",
    Kind.DISPLACEMENT: "Displacement",
    Kind.ASYMMETRY: "Asymmetry",
    Kind.MOVEMENT_ASYMMETRY: "Asymmetry",
}


@dataclass(frozen=True)
class Measurement:
    kind: Kind
    points: tuple[Point, ...] = ()
    part: str = ""  # the descriptor or the region, for the kinds that have no points
    name: str = ""  # as it was typed or given
    title: str = ""  # the name in plain words

    @property
    def follows_surface(self) -> bool:
        return self.kind == Kind.SURFACE or (self.kind == Kind.DESCRIPTOR and self.part in CONTOUR_NAMES)

    @property
    def needs_surface(self) -> bool:
        return self.follows_surface or (self.kind == Kind.DESCRIPTOR and self.part in ON_SURFACE)

    def unit(self, sequence: Sequence) -> str:
        length = "mm" if sequence.has_millimetres else FILE_UNITS
        return {Kind.ANGLE: DEGREES, Kind.RATIO: RATIO}.get(self.kind, length)

    def axis(self, sequence: Sequence) -> str:
        """The label of the axis that it is plotted on. Only like quantities share one."""
        if self.kind == Kind.RATIO:
            return "Left / right"
        return f"{QUANTITIES.get(self.kind, 'Length')} ({self.unit(sequence)})"


@dataclass(frozen=True)
class Reading:
    measurement: Measurement
    value: float  # NaN where a point is missing or no path joins them
    unit: str
    path: Geodesic  # in millimetres
    flag: str = ""  # why a length along the surface shouldn't be trusted

    @property
    def text(self) -> str:
        """The value with its unit and any flag."""
        return length_text(self.value, self.unit) + (f" ({self.flag})" if self.flag else "")


def as_length(length_mm: float, frame: FrameAnnotations, mm_per_unit: float) -> tuple[float, str]:
    """A length and its unit, as users are shown it. A scan of unknown unit is never given millimetres."""
    return (length_mm, "mm") if frame.has_millimetres else (length_mm / mm_per_unit, FILE_UNITS)


def length_text(value: float, unit: str) -> str:
    if unit == RATIO:
        return f"{value:.2f}"
    return f"{value:.4g} {unit}" if unit == FILE_UNITS else f"{value:.1f} {unit}"


def angle_degrees(points: np.ndarray) -> np.ndarray:
    """The angle at the second of three points (..., 3, 3)."""
    first, second = (points[..., end, :] - points[..., 1, :] for end in (0, 2))
    return np.degrees(np.arctan2(np.linalg.norm(np.cross(first, second), axis=-1), (first * second).sum(-1)))


def read(
    measurement: Measurement, frame: FrameAnnotations, scan: Scan | None = None, tracking: Tracking = Tracking.WAIT
) -> Reading:
    """Measures one of the kinds in `ON_ONE_FRAME`. The scan is read only if it is needed and isn't given."""
    scan = scan or (load_scan(frame) if measurement.needs_surface and not frame.is_empty else None)
    placed = place_frame(frame, Scheme("", measurement.points), scan, tracking)
    surface, points = placed.scan.surface, placed.landmarks.points
    if measurement.kind == Kind.ANGLE:
        return Reading(measurement, float(angle_degrees(points)), DEGREES, Geodesic(points))
    path = Geodesic(points) if measurement.kind == Kind.STRAIGHT else NO_PATH
    if measurement.kind == Kind.SURFACE and surface:
        [path] = geodesics(surface, points, np.array([(0, 1)]))
    length_mm, flag = path.length_mm, path.flag
    if measurement.kind == Kind.DESCRIPTOR:
        for measure in (
            contours(surface, placed.core)
            if surface and measurement.follows_surface
            else distances(surface, placed.core)
        ):
            if measure.name == measurement.part:
                length_mm, flag = measure.value_mm, "bridged" if any(one.flag for one in measure.paths) else ""
    return Reading(measurement, *as_length(length_mm, frame, placed.scan.mm_per_unit), path, flag)
