"""Follow measurements through one sequence."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from ..jobs.job import Job
from ..jobs.workers import all_in_parallel
from ..landmarks.schemes import Point, Scheme
from ..project.frame_annotations import FrameAnnotations
from ..project.scan_loading import load_scan
from ..workflows.measuring import OF_MOVEMENT, Kind, Measurement, Reading, angle_degrees, read
from ..workflows.tracking import sequence_paths
from .moving_face import MovingFace
from .summary import Summary, summarise

MIN_MOVEMENT_MM = 1.0  # A pair has no ratio until one of its points has moved this far,
MIN_MOVEMENT_SHARE = 0.25  # and this share of its furthest.


@dataclass(frozen=True)
class Curve:
    values: np.ndarray  # (frames,) in the measurement's unit; NaN where it can't be measured
    summary: Summary
    path_flags: dict[int, str]  # by position: why a path along the surface shouldn't be trusted


def measure_sequence(face: MovingFace, measurements: list[Measurement], job: Job) -> list[Curve]:
    """Scans are read, in the workers, only where a measurement needs their surface."""
    measurer = _Measurer(face, measurements, job)
    return [measurer.curve(measurement) for measurement in measurements]


class _Measurer:
    """Works out, once each and only if it is needed, what several measurements share."""

    def __init__(self, face: MovingFace, measurements: list[Measurement], job: Job) -> None:
        self._face, self._job, annotated, frames = face, job, face.annotated, face.annotated.frames
        self._by_frame = [one for one in measurements if one.kind in (Kind.SURFACE, Kind.DESCRIPTOR)]
        between_points = (one for one in measurements if one.kind in (Kind.STRAIGHT, Kind.ANGLE))
        self._points = list(dict.fromkeys(point for one in between_points for point in one.points))
        numbers = np.array([one.frame.number for one in frames])
        self._times_s, self._rest = (numbers - numbers[0]) / annotated.sequence.fps, self._face.rest
        has_millimetres = annotated.sequence.has_millimetres
        self._own_face = np.where(np.isin(range(len(frames)), list(annotated.someone_else)), np.nan, 1)
        # A frame whose lengths can't be given in the sequence's unit has none.
        self._in_unit = self._own_face * [1 if one.has_millimetres == has_millimetres else np.nan for one in frames]
        self._per_mm = self._in_unit / [1 if has_millimetres else one.mm_per_unit or 1 for one in frames]

    def curve(self, measurement: Measurement) -> Curve:
        if measurement.kind in OF_MOVEMENT and len(self._times_s) == 1:
            return Curve(np.full(1, np.nan), Summary(), {})
        if measurement.kind == Kind.RATIO:
            return self._ratio(*(self._face.displacement_mm(point) * self._in_unit for point in measurement.points))
        flags = {}
        if measurement in self._by_frame:
            readings = [row[self._by_frame.index(measurement)] for row in self._readings]
            values = self._in_unit * [one.value for one in readings]
            flags = {position: one.flag for position, one in enumerate(readings) if one.flag}
        elif measurement.kind == Kind.ANGLE:
            values = self._own_face * angle_degrees(np.stack([self._paths[one] for one in measurement.points], 1))
        else:
            values = self._per_mm * self._length_mm(measurement)
        return Curve(values, summarise(self._times_s, values, self._rest), flags)

    def _length_mm(self, measurement: Measurement) -> np.ndarray:
        if measurement.kind == Kind.DISPLACEMENT:
            return self._face.displacement_mm(*measurement.points)
        if measurement.kind == Kind.ASYMMETRY:
            return self._face.shape_asymmetry_mm(measurement.part)
        if measurement.kind == Kind.MOVEMENT_ASYMMETRY:
            return self._face.movement_asymmetry_mm(measurement.part)
        return np.linalg.norm(np.subtract(*(self._paths[point] for point in measurement.points)), axis=1)

    def _ratio(self, left_mm: np.ndarray, right_mm: np.ndarray) -> Curve:
        """Its peak is the left point's peak over the right one's, at the time of the larger."""
        larger = np.nan_to_num(np.maximum(left_mm, right_mm))
        is_moving = (larger >= max(MIN_MOVEMENT_MM, MIN_MOVEMENT_SHARE * larger.max())) & (right_mm > 0)
        values = left_mm / np.where(is_moving, right_mm, np.nan)
        if not is_moving.any():
            return Curve(values, Summary(), {})
        peak = float(np.nanmax(left_mm) / np.nanmax(right_mm))
        return Curve(values, Summary(peak=peak, peak_position=int(larger.argmax())), {})

    @cached_property
    def _paths(self) -> dict[Point, np.ndarray]:
        """Each point's places (frames, 3) in millimetres, in the scans' axes."""
        paths = sequence_paths(self._face.annotated, Scheme("", tuple(self._points)), self._job)
        return dict(zip(self._points, paths.transpose(1, 0, 2), strict=True))

    @cached_property
    def _readings(self) -> list[list[Reading]]:
        return all_in_parallel(partial(_read_all, measurements=self._by_frame), self._face.annotated.frames, self._job)


def _read_all(frame: FrameAnnotations, measurements: list[Measurement]) -> list[Reading]:
    scan = load_scan(frame) if not frame.is_empty and any(one.needs_surface for one in measurements) else None
    return [read(measurement, frame, scan) for measurement in measurements]
