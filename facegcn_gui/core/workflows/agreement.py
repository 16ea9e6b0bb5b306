"""How far apart two sets of landmarks are: two raters', a rater's and the detector's, or a blind audit's."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from statistics import mean, median

import numpy as np

from ..errors import ProjectError
from ..io.tables import write_table
from ..landmarks import ibug
from ..landmarks.points import CONFIDENT_MM, State
from ..landmarks.schemes import Point, built_in_scheme
from ..project.annotations import FrameAnnotations, annotations
from ..project.project import Project
from ..project.records import Frame

COLUMNS = ("index", "name", "points", "mean_mm", "median_mm", "largest_mm")
MIN_POINTS_FOR_INTERVALS = 5


@dataclass(frozen=True)
class Agreement:
    title: str
    errors_mm: dict[int, list[float]]  # by iBUG index

    def rows(self) -> list[tuple[int, str, int, float, float, float]]:
        """As `COLUMNS`."""
        points = built_in_scheme("ibug68").points
        return [
            (index, points[index].name, len(mm), round(mean(mm), 2), round(median(mm), 2), round(max(mm), 2))
            for index, mm in sorted(self.errors_mm.items())
        ]

    def summary(self, *, with_intervals: bool = False) -> str:
        """Intervals hold for a random sample, and not for points that someone chose to correct."""
        from scipy.stats import binomtest, bootstrap

        errors = np.concatenate(list(self.errors_mm.values()))
        near = int((errors <= CONFIDENT_MM).sum())
        average, share = f"mean {errors.mean():.2f} mm", f"{near / len(errors):.0%} within {CONFIDENT_MM:g} mm"
        if with_intervals and len(errors) >= MIN_POINTS_FOR_INTERVALS:
            low, high = bootstrap([errors], np.mean, method="percentile", random_state=0).confidence_interval
            average += f" (95% interval {low:.2f} to {high:.2f})"
            low, high = binomtest(near, len(errors)).proportion_ci(method="wilson")
            share += f" (95% interval {low:.0%} to {high:.0%})"
        return f"{self.title}: {len(errors)} points, {average}, {share}"

    def export(self, path: Path) -> None:
        write_table(path, COLUMNS, self.rows())


def compare_with_detector(project: Project) -> Agreement:
    """On the points that a person placed."""
    errors = defaultdict[int, list[float]](list)
    for frame in _frames(project).values():
        if frame.is_keyframe and frame.outcome and frame.outcome.findings:
            _collect(errors, frame, frame.outcome.findings.points, _placed(frame))
    return _agreement(
        "Corrections against the detector", errors, f"{project.path}: no detected point has been corrected"
    )


def compare_projects(project: Project, other: Project) -> Agreement:
    """On the points that either rater placed, in frames with the same subject, session, sequence and number."""
    errors, theirs = defaultdict[int, list[float]](list), _frames(other)
    for key, frame in _frames(project).items():
        if key in theirs and (frame.is_keyframe or theirs[key].is_keyframe):
            _collect(errors, frame, theirs[key].core_points(), _placed(frame) | _placed(theirs[key]))
    problem = f"{other.path}: it shares no frame with {project.path.name} on which a point has been corrected"
    return _agreement(f"{project.path.name} against {other.path.name}", errors, problem)


def audit_sample(project: Project, count: int, rng: np.random.Generator) -> list[tuple[Frame, Point]]:
    """Points drawn evenly from all that the project has, jaw line apart, since nothing on the skin marks it."""
    attempts, points = project.attempts(), built_in_scheme("ibug68").points[len(ibug.JAW) :]
    everything = (frame for sequence in project.sequences() for frame in project.frames(sequence))
    frames = [frame for frame in everything if frame.id in attempts and not attempts[frame.id].failure]
    drawn = rng.choice(len(frames) * len(points), min(count, len(frames) * len(points)), replace=False)
    return [(frames[number // len(points)], points[number % len(points)]) for number in drawn]


def audit_result(project: Project) -> Agreement:
    """Every blind click so far, against the landmarks as they stand."""
    errors, clicks = defaultdict[int, list[float]](list), project.audit_clicks()
    for frame in _frames(project).values() if clicks else ():
        if frame.frame.id in clicks:
            _collect(errors, frame, clicks[frame.frame.id], np.ones(ibug.COUNT, bool))
    return _agreement("Blind clicks against the landmarks", errors, f"{project.path}: no blind audit has been made")


def _frames(project: Project) -> dict[tuple[str, int], FrameAnnotations]:
    return {
        (one.label, frame.frame.number): frame for one in project.sequences() for frame in annotations(project, one)
    }


def _placed(frame: FrameAnnotations) -> np.ndarray:
    return np.array([state == State.CORRECTED for state in frame.core().states])


def _collect(errors: dict[int, list[float]], frame: FrameAnnotations, others: np.ndarray, counted: np.ndarray) -> None:
    distances = np.linalg.norm(frame.core_points() - others, axis=1) * (frame.mm_per_unit or np.nan)
    for index in np.flatnonzero(counted & np.isfinite(distances)).tolist():
        errors[index].append(float(distances[index]))


def _agreement(title: str, errors: dict[int, list[float]], problem: str) -> Agreement:
    if not errors:
        raise ProjectError(problem)
    return Agreement(title, dict(errors))
