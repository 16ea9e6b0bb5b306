"""Callipers and PLS descriptors, on one frame or over a sequence."""

from dataclasses import dataclass
from enum import StrEnum
from functools import partial
from pathlib import Path

import numpy as np

from ..descriptors.lengths import DEFINITIONS, contours, distances
from ..errors import FaceGCNError
from ..geometry.geodesics import Geodesic, geodesics
from ..geometry.surface import Surface
from ..io.tables import write_table
from ..jobs.job import Job
from ..jobs.workers import in_parallel
from ..landmarks.schemes import Point, Scheme
from ..project.annotations import FrameAnnotations, SequenceAnnotations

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
    def unit(self) -> str:
        return "degrees" if self.kind == Kind.ANGLE else "mm"

    @property
    def needs_surface(self) -> bool:
        return self.kind == Kind.SURFACE or self.descriptor in CONTOUR_NAMES or Scheme("", self.points).needs_surface


@dataclass(frozen=True)
class Reading:
    measurement: Measurement
    value: float  # NaN where a point is missing or no path joins them
    path: Geodesic


def descriptor_measurements() -> list[Measurement]:
    return [Measurement(Kind.DESCRIPTOR, descriptor=one["name"]) for group in DEFINITIONS.values() for one in group]


def read(measurement: Measurement, frame: FrameAnnotations, surface: Surface | None, mm_per_unit: float) -> Reading:
    """`surface` may be None where the measurement doesn't need it."""
    if measurement.kind == Kind.DESCRIPTOR:
        core = frame.core_points() * mm_per_unit
        measures = contours(surface, core) if surface and measurement.descriptor in CONTOUR_NAMES else distances(core)
        value = next((one.value_mm for one in measures if one.name == measurement.descriptor), np.nan)
        return Reading(measurement, value, Geodesic(np.empty((0, 3))))
    points = frame.landmarks_mm(Scheme("", measurement.points), surface, mm_per_unit).points
    if measurement.kind == Kind.ANGLE:
        first, second = points[[0, 2]] - points[1]
        angle = np.arctan2(np.linalg.norm(np.cross(first, second)), first @ second)
        return Reading(measurement, float(np.degrees(angle)), Geodesic(points))
    path = Geodesic(points)
    if measurement.kind == Kind.SURFACE:
        path = geodesics(surface, points, np.array([(0, 1)]))[0] if surface else Geodesic(np.empty((0, 3)))
    return Reading(measurement, path.length_mm, path)


def over_time(annotated: SequenceAnnotations, measurements: list[Measurement], job: Job) -> np.ndarray:
    """(frames, measurements). Scans are read only where a measurement or a propagated point needs its surface."""
    values = partial(_values, measurements=measurements)
    if not any(one.needs_surface for one in measurements) and not any(one.has_propagated for one in annotated.frames):
        return np.array([values(frame) for frame in annotated.frames])
    gap = [np.nan] * len(measurements)
    return np.array(
        [gap if isinstance(row, FaceGCNError) else row for _, row in in_parallel(values, annotated.frames, job)]
    )


def export_series(
    path: Path, annotated: SequenceAnnotations, measurements: list[Measurement], values: np.ndarray
) -> None:
    sequence, numbers = annotated.sequence, [one.frame.number for one in annotated.frames]
    header = [
        "subject",
        "session",
        "sequence",
        "frame",
        "time_s",
        *(f"{one.title} ({one.unit})" for one in measurements),
    ]
    rows = (
        [sequence.subject, sequence.session, sequence.name, number, (number - numbers[0]) / sequence.fps, *row]
        for number, row in zip(numbers, values.round(4).tolist(), strict=True)
    )
    write_table(path, header, rows)


def _values(frame: FrameAnnotations, measurements: list[Measurement]) -> list[float]:
    on_surface = frame.has_propagated or (any(one.needs_surface for one in measurements) and not frame.is_empty)
    surface, mm_per_unit = frame.load() if on_surface else (None, frame.mm_per_unit or np.nan)
    frame = frame.settled_on(surface, mm_per_unit)
    return [read(measurement, frame, surface, mm_per_unit).value for measurement in measurements]
