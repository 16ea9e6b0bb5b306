"""How far apart two sets of landmarks are: two raters', a rater's and the detector's, or a blind audit's."""

from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import mean, median

import numpy as np

from ..errors import ProjectError
from ..io.tables import write_table
from ..landmarks import ibug
from ..landmarks.points import CONFIDENT_MM
from ..landmarks.schemes import Point, Scheme, built_in_scheme
from ..project.annotations import FrameAnnotations, annotations
from ..project.placement import place_frame
from ..project.project import Project
from ..project.records import DETECTED, Frame
from ..wording import counted
from .measuring import FILE_UNITS, as_length

MIN_POINTS_FOR_INTERVALS = 5


@dataclass(frozen=True)
class Agreement:
    """The distances between two placements of the same points."""

    title: str
    scheme: Scheme
    errors: dict[int, list[float]]  # by index in the scheme
    unit: str = "mm"
    skipped: int = 0  # frames whose scans differ, can't be read, or lack the millimetres that others have

    @property
    def columns(self) -> tuple[str, ...]:
        unit = self.unit.replace(" ", "_")
        return "index", "name", "points", f"mean_{unit}", f"median_{unit}", f"largest_{unit}"

    def rows(self) -> list[tuple[int, str, int, float, float, float]]:
        """One for each landmark, as `columns`."""
        digits = 2 if self.unit == "mm" else 6
        return [
            (
                index,
                self.scheme.points[index].name,
                len(own),
                round(mean(own), digits),
                round(median(own), digits),
                round(max(own), digits),
            )
            for index, own in sorted(self.errors.items())
        ]

    def summary(self, *, with_intervals: bool = False) -> str:
        """One line. Intervals hold for a random sample, and not for points that someone chose to correct."""
        from scipy.stats import binomtest, bootstrap

        errors = np.concatenate(list(self.errors.values()))
        near, style = int((errors <= CONFIDENT_MM).sum()), ".2f" if self.unit == "mm" else ".3g"
        average, share = (
            f"mean {errors.mean():{style}} {self.unit}",
            f"{near / len(errors):.0%} within {CONFIDENT_MM:g} mm",
        )
        if with_intervals and len(errors) >= MIN_POINTS_FOR_INTERVALS:
            low, high = bootstrap([errors], np.mean, method="percentile", random_state=0).confidence_interval
            average += f" (95% interval {low:{style}} to {high:{style}})"
            low, high = binomtest(near, len(errors)).proportion_ci(method="wilson")
            share += f" (95% interval {low:.0%} to {high:.0%})"
        parts = [counted(len(errors), "point"), average, *([share] if self.unit == "mm" else [])]
        skipped = f"; {counted(self.skipped, 'frame')} couldn't be compared" if self.skipped else ""
        return f"{self.title}: {', '.join(parts)}{skipped}"

    def export(self, path: Path) -> None:
        write_table(path, self.columns, self.rows())


@dataclass(frozen=True)
class _Pair:
    """One frame's points, and others to hold against them."""

    frame: FrameAnnotations
    indices: list[int]  # of the points that count, in the scheme
    others: FrameAnnotations | np.ndarray  # an array is (indices, 3), in the scan's own units


def compare_with_detector(project: Project, landmark_set: str = DETECTED) -> Agreement:
    """Compare the points that a person placed with where they were before."""
    scheme = _scheme(project, landmark_set)
    pairs = [
        _Pair(frame, _placed(frame, scheme), replace(frame, corrections={}))
        for frame in _frames(project, landmark_set).values()
        if frame.is_keyframe and frame.stored
    ]
    title = "Corrections against the detector" if landmark_set == DETECTED else f"Corrections against {landmark_set}"
    return _agreement(title, scheme, pairs, f"{project.path}: no detected point has been corrected")


def compare_projects(project: Project, other: Project, landmark_set: str = DETECTED) -> Agreement:
    """Compare the points that either rater placed, in frames with the same subject, session, sequence and number."""
    scheme, theirs = _scheme(project, landmark_set), _frames(other, landmark_set)
    pairs = [
        _Pair(frame, sorted({*_placed(frame, scheme), *_placed(theirs[key], scheme)}), theirs[key])
        for key, frame in _frames(project, landmark_set).items()
        if key in theirs and (frame.is_keyframe or theirs[key].is_keyframe)
    ]
    problem = f"{other.path}: it shares no frame with {project.path.name} on which a point has been corrected"
    return _agreement(f"{project.path.name} against {other.path.name}", scheme, pairs, problem)


def audit_sample(project: Project, count: int, rng: np.random.Generator) -> list[tuple[Frame, Point]]:
    """Points drawn evenly from all that the project has, jaw line apart, since nothing on the skin marks it."""
    detected = {id for sequence in project.catalogue.sequences() for id in project.sets.provenances(sequence)}
    frames = [frame for frame in project.catalogue.frames() if frame.id in detected]
    points = built_in_scheme("ibug68").points[len(ibug.JAW) :]
    drawn = rng.choice(len(frames) * len(points), min(count, len(frames) * len(points)), replace=False)
    return [(frames[number // len(points)], points[number % len(points)]) for number in drawn]


def audit_result(project: Project, landmark_set: str = DETECTED) -> Agreement:
    """Compare every blind click so far with the landmarks as they stand."""
    clicks, pairs = project.sets.audit_clicks(), []
    for frame in _frames(project, landmark_set).values() if clicks else ():
        if frame.frame.id in clicks:
            indices = np.flatnonzero(np.isfinite(clicks[frame.frame.id][:, 0])).tolist()
            pairs.append(_Pair(frame, indices, clicks[frame.frame.id][indices]))
    problem = f"{project.path}: no blind audit has been made"
    return _agreement("Blind clicks against the landmarks", built_in_scheme("ibug68"), pairs, problem)


def _scheme(project: Project, landmark_set: str) -> Scheme:
    """The set's own points, followed by every other that could have been corrected."""
    own = project.sets.scheme(landmark_set)
    others = (point for key, point in project.settings.known_points().items() if key not in own.index_of_key)
    return Scheme(own.name, (*own.points, *others))


def _frames(project: Project, landmark_set: str) -> dict[tuple[str, int], FrameAnnotations]:
    sequences = project.catalogue.sequences()
    return {
        (one.label, frame.frame.number): frame for one in sequences for frame in annotations(project, one, landmark_set)
    }


def _placed(frame: FrameAnnotations, scheme: Scheme) -> list[int]:
    return [
        scheme.index_of_key[key] for key in frame.corrections if frame.is_placed(key) and key in scheme.index_of_key
    ]


def _agreement(title: str, scheme: Scheme, pairs: list[_Pair], problem: str) -> Agreement:
    in_mm, errors, skipped = any(pair.frame.has_millimetres for pair in pairs), defaultdict[int, list[float]](list), 0
    for pair in pairs:
        distances = _distances(pair, scheme) if pair.frame.has_millimetres == in_mm else None
        skipped += distances is None
        for index, distance in zip(pair.indices, distances or (), strict=False):
            if np.isfinite(distance):
                errors[index].append(distance)
    if not errors:
        raise ProjectError(problem)
    return Agreement(title, scheme, dict(errors), "mm" if in_mm else FILE_UNITS, skipped)


def _distances(pair: _Pair, scheme: Scheme) -> list[float] | None:
    """None where the two aren't on the same surface in the same place."""
    counted_points = Scheme("", tuple(scheme.points[index] for index in pair.indices))
    ours, others = place_frame(pair.frame, counted_points), pair.others
    if isinstance(others, FrameAnnotations):
        # The other project may know another version of the file, so its points are checked against this one.
        theirs = place_frame(replace(others, frame=replace(others.frame, path=pair.frame.frame.path)), counted_points)
        if theirs.scan.has_moved or ours.scan.has_moved:
            return None
        others = theirs.landmarks.points / theirs.scan.mm_per_unit
    lengths_mm = np.linalg.norm(ours.landmarks.points - others * ours.scan.mm_per_unit, axis=1)
    return [as_length(length, pair.frame, ours.scan.mm_per_unit)[0] for length in lengths_mm.tolist()]
