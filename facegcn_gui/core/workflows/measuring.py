"""Callipers and PLS descriptors, on one frame or over a sequence."""

from dataclasses import dataclass
from enum import StrEnum
from functools import partial
from pathlib import Path

import numpy as np

from ..descriptors.lengths import DEFINITIONS, ON_SURFACE, contours, distances
from ..geometry.geodesics import Geodesic, geodesics
from ..io.tables import write_table
from ..jobs.job import Job
from ..jobs.workers import all_in_parallel
from ..landmarks.schemes import Point, Scheme
from ..project.annotations import FrameAnnotations, SequenceAnnotations
from ..project.placement import Scan, load_scan, needs_scan, place_frame

DEGREES, FILE_UNITS = "degrees", "file units"
NO_PATH = Geodesic(np.empty((0, 3)))
CONTOUR_NAMES = [definition["name"] for definition in DEFINITIONS["contours"]]


class Kind(StrEnum):
    STRAIGHT = "distance"
    SURFACE = "surface distance"
    ANGLE = "angle"
    DESCRIPTOR = "PLS"


@dataclass(frozen=True)
class Measurement:
    kind: Kind
    points: tuple[Point, ...] = ()  # an angle is at the second of its three
    descriptor: str = ""

    @property
    def title(self) -> str:
        return f"{self.kind} {self.descriptor or ' - '.join(point.title for point in self.points)}"

    @property
    def follows_surface(self) -> bool:
        return self.kind == Kind.SURFACE or self.descriptor in CONTOUR_NAMES

    @property
    def needs_surface(self) -> bool:
        return self.follows_surface or self.descriptor in ON_SURFACE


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


def descriptor_measurements() -> list[Measurement]:
    return [Measurement(Kind.DESCRIPTOR, descriptor=one["name"]) for group in DEFINITIONS.values() for one in group]


def as_length(length_mm: float, frame: FrameAnnotations, mm_per_unit: float) -> tuple[float, str]:
    """A length and its unit, as users are shown it. A scan of unknown unit is never given millimetres."""
    return (length_mm, "mm") if frame.has_millimetres else (length_mm / mm_per_unit, FILE_UNITS)


def length_text(value: float, unit: str) -> str:
    return f"{value:.4g} {unit}" if unit == FILE_UNITS else f"{value:.1f} {unit}"


def read(measurement: Measurement, frame: FrameAnnotations, scan: Scan | None = None) -> Reading:
    """The scan is read only if it is needed and isn't given."""
    scan = scan or (load_scan(frame) if measurement.needs_surface and not frame.is_empty else None)
    placed = place_frame(frame, Scheme("", measurement.points), scan)
    surface, points = placed.scan.surface, placed.landmarks.points
    if measurement.kind == Kind.ANGLE:
        first, second = points[[0, 2]] - points[1]
        angle = np.arctan2(np.linalg.norm(np.cross(first, second)), first @ second)
        return Reading(measurement, float(np.degrees(angle)), DEGREES, Geodesic(points))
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
            if measure.name == measurement.descriptor:
                length_mm, flag = measure.value_mm, "bridged" if any(one.flag for one in measure.paths) else ""
    return Reading(measurement, *as_length(length_mm, frame, placed.scan.mm_per_unit), path, flag)


@dataclass(frozen=True)
class Series:
    """Measurements over a sequence."""

    annotated: SequenceAnnotations
    measurements: tuple[Measurement, ...]
    values: np.ndarray  # (frames, measurements)
    flags: np.ndarray  # the same, of text

    @property
    def titles(self) -> list[str]:
        """Each measurement's, with its unit."""
        length = "mm" if self.annotated.sequence.has_millimetres else FILE_UNITS
        return [f"{one.title} ({DEGREES if one.kind == Kind.ANGLE else length})" for one in self.measurements]

    def export(self, path: Path) -> None:
        """A measurement along the surface has a second column, which says where its path can't be trusted."""
        sequence, numbers = self.annotated.sequence, [one.frame.number for one in self.annotated.frames]
        flagged = [at for at, one in enumerate(self.measurements) if one.follows_surface]
        further = {"fps_assumed": sequence.fps_assumed, "unit_assumed": sequence.unit_assumed, **sequence.attributes}
        flag_titles = [f"{self.measurements[at].title} flag" for at in flagged]
        rows = (
            [*sequence.labels, number, (number - numbers[0]) / sequence.fps, *values, *flags, *further.values()]
            for number, values, flags in zip(
                numbers, self.values.tolist(), self.flags[:, flagged].tolist(), strict=True
            )
        )
        write_table(
            path, ["subject", "session", "sequence", "frame", "time_s", *self.titles, *flag_titles, *further], rows
        )


def over_time(annotated: SequenceAnnotations, measurements: tuple[Measurement, ...], job: Job) -> Series:
    """Scans are read, in the workers, only where a measurement or a propagated point needs its surface."""
    measure = partial(_read_all, measurements=measurements, has_millimetres=annotated.sequence.has_millimetres)
    if any(_needs_scan(frame, measurements) for frame in annotated.frames):
        rows = all_in_parallel(measure, annotated.frames, job)
    else:
        rows = [measure(frame) for frame in annotated.frames]
    values, flags = (np.array([[cell[part] for cell in row] for row in rows]) for part in (0, 1))
    return Series(annotated, measurements, values, flags)


def _needs_scan(frame: FrameAnnotations, measurements: tuple[Measurement, ...]) -> bool:
    return not frame.is_empty and any(
        one.needs_surface or needs_scan(frame, Scheme("", one.points)) for one in measurements
    )


def _read_all(
    frame: FrameAnnotations, measurements: tuple[Measurement, ...], has_millimetres: bool
) -> list[tuple[float, str]]:
    """A frame whose lengths can't be given in the sequence's unit has none."""
    scan = load_scan(frame) if _needs_scan(frame, measurements) else None
    readings = (read(measurement, frame, scan) for measurement in measurements)
    return [
        (one.value if frame.has_millimetres == has_millimetres or one.unit == DEGREES else np.nan, one.flag)
        for one in readings
    ]
