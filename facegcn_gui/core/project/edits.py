"""The edits that users make. Each function describes one; `project.history.apply` makes it."""

import getpass
import json
from collections.abc import Iterable

import numpy as np

from ..errors import ProjectError
from ..io.units import MM_PER_UNIT
from ..landmarks.schemes import BUILT_IN, Point, built_in_scheme
from .history import Change, Edit
from .project import Project, outcome_columns
from .records import Frame, Outcome, Sequence


def current_author() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container may run under a number with no name
        return ""


def move_point(frame: Frame, point: Point, place: np.ndarray | None, author: str) -> Edit:
    """`place` is in the scan's own units; None marks the point as missing."""
    x, y, z = (None,) * 3 if place is None else map(float, place)
    change = Change(
        "corrections", {"frame_id": frame.id, "point": point.key}, {"x": x, "y": y, "z": z, "author": author}
    )
    return Edit(f"mark {point.title} as missing" if place is None else f"move {point.title}", [change], frame.id)


def reset_point(frame: Frame, point: Point) -> Edit:
    change = Change("corrections", {"frame_id": frame.id, "point": point.key}, None)
    return Edit(f"reset {point.title}", [change], frame.id)


def start_from_clicks(frame: Frame, outcome: Outcome) -> Edit:
    change = Change("detections", {"frame_id": frame.id}, outcome_columns(outcome))
    return Edit("detect from three clicks", [change], frame.id)


def set_unit(sequence: Sequence, unit: str) -> Edit:
    if unit not in MM_PER_UNIT:
        raise ProjectError(f"there is no unit '{unit}': choose from {', '.join(MM_PER_UNIT)}")
    return Edit("set the unit", [Change("sequences", {"id": sequence.id}, {"unit": unit})])


def set_frame_rate(sequence: Sequence, fps: float) -> Edit:
    if not fps > 0:
        raise ProjectError("a frame rate must be above 0")
    return Edit("set the frame rate", [Change("sequences", {"id": sequence.id}, {"fps": fps})])


def set_subject(project: Project, sequence: Sequence, subject: str) -> Edit:
    subject = subject.strip()
    if not subject:
        raise ProjectError("a subject needs a name")
    taken = {(other.subject, other.session, other.name) for other in project.sequences() if other.id != sequence.id}
    if (subject, sequence.session, sequence.name) in taken:
        raise ProjectError(f"{subject} already has a sequence called {sequence.name}")
    return Edit("set the subject", [Change("sequences", {"id": sequence.id}, {"subject": subject})])


def add_custom_points(project: Project, points: Iterable[Point]) -> Edit:
    """Points that the project already has, exactly so, are passed over."""
    known = {point.name: point for name in BUILT_IN for point in built_in_scheme(name).points}
    known |= {point.name: point for point in project.custom_points()}
    position = project.database.rows("SELECT coalesce(max(position), 0) FROM custom_points")[0][0]
    changes = []
    for point in points:
        if not point.name.strip():
            raise ProjectError("a landmark needs a name")
        if known.get(point.name, point) != point:
            raise ProjectError(f"there is already a different landmark called '{point.name}'")
        if point not in project.custom_points():
            position += 1
            values = {"position": position, "fields": json.dumps(point.as_json())}
            changes.append(Change("custom_points", {"name": point.name}, values))
    return Edit("add landmarks" if len(changes) > 1 else "add a landmark", changes)


def remove_custom_point(project: Project, point: Point) -> Edit:
    changes = [Change("custom_points", {"name": point.name}, None)]
    if not any(point in built_in_scheme(name).points for name in BUILT_IN) and point.ibug is None:
        rows = project.database.rows("SELECT frame_id, point FROM corrections WHERE point = ?", [point.key])
        changes += [Change("corrections", dict(row), None) for row in rows]
    return Edit(f"remove {point.title}", changes)
