"""Take corrections from a CSV file."""

from collections import defaultdict
from pathlib import Path

import numpy as np

from ..errors import FaceGCNError, ProjectError
from ..io.landmark_csv import ReadRow, read_landmarks
from ..io.units import MM_PER_UNIT
from ..landmarks.marks import State
from ..landmarks.schemes import Point, Scheme
from ..project.annotations import SequenceAnnotations
from ..project.edits import add_custom_points, current_author, move_point
from ..project.history import Change, Edit
from ..project.project import Project
from ..project.records import Frame

UNCHANGED_MM = 0.01
FURTHEST_MM = 80.0  # from where the project has the point


def import_corrections(project: Project, path: Path, scheme: Scheme) -> int:
    """All of the file or none of it, as one edit. Returns how many points were corrected.

    Rows that only repeat what an export would say (derived points, untouched detections) aren't corrections.
    """
    by_sequence = defaultdict(list)
    for row in read_landmarks(path):
        if row.state not in (State.AUGMENTED, State.PROPAGATED):
            by_sequence[row.sequence].append(row)
    placed: dict[tuple[Frame, Point], tuple[np.ndarray, str]] = {}
    for label, rows in by_sequence.items():
        row = rows[0]
        try:
            annotated = SequenceAnnotations(project, project.sequence(label))
            positions = {one.frame.number: place for place, one in enumerate(annotated.frames)}
            for row in rows:
                if row.frame not in positions:
                    raise ProjectError(f"{label} has no frame {row.frame}")
                frame, point = annotated.frames[positions[row.frame]].frame, _point(row, scheme)
                place = _new_place(row, point, annotated, positions[row.frame])
                if place is None:
                    continue
                earlier, _ = placed.setdefault((frame, point), (place, row.author or current_author()))
                if not np.array_equal(earlier, place, equal_nan=True):
                    raise ProjectError("an earlier line puts the same point somewhere else")
        except ProjectError as error:
            raise FaceGCNError(f"{path}: line {row.line}: {str(error).removeprefix(f'{project.path}: ')}") from error

    known = project.known_points()
    unknown = {point: None for _, point in placed if point.ibug is None and known.get(point.key) != point}
    changes: list[Change] = list(add_custom_points(project, unknown).changes)
    for (frame, point), (place, author) in placed.items():
        changes += move_point(frame, point, None if np.isnan(place[0]) else place, author).changes
    project.history.apply(Edit(f"import {path.name}", changes))
    return len(placed)


def _point(row: ReadRow, scheme: Scheme) -> Point:
    if row.index >= len(scheme.points):
        raise ProjectError(
            f"{scheme.name} has no point {row.index}; its points count from 0 to {len(scheme.points) - 1}"
        )
    point = scheme.points[row.index]
    if row.name != point.name and row.name in scheme.index_of:
        raise ProjectError(f"'{row.name}' is point {scheme.index_of[row.name]} of {scheme.name}, not {row.index}")
    return point


def _new_place(row: ReadRow, point: Point, annotated: SequenceAnnotations, position: int) -> np.ndarray | None:
    """In the scan's units; NaN for missing, and None where the row changes nothing."""
    frame, mm_per_unit = annotated.frames[position], annotated.sequence.mm_per_unit
    place = np.array(row.place)
    if row.unit in MM_PER_UNIT and mm_per_unit:
        place *= MM_PER_UNIT[row.unit] / mm_per_unit
    distance = np.linalg.norm(place - point.locate(annotated.whole_faces[position])) * (mm_per_unit or np.nan)
    if distance > FURTHEST_MM:
        raise ProjectError(
            f"{point.title} is {distance:.0f} mm from where it was found: check the scheme, "
            f"and that the file is in the scan's own unit ({annotated.sequence.unit}) and axes"
        )
    if row.state == State.MISSING and not row.author and np.isnan(place[0]):
        return None  # the detector's own word, not a person's
    if row.state == State.DETECTED:
        found = frame.outcome and frame.outcome.findings
        if point.ibug is None or not found:
            return None
        if np.linalg.norm(place - found.points[point.ibug]) * (mm_per_unit or 1) < UNCHANGED_MM:
            return None
    return place
