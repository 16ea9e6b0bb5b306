"""The edits that users make. Each function describes one; `project.history.apply` makes it."""

import getpass
import json
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, Literal

import numpy as np

from ..errors import ProjectError
from ..io.units import MM_PER_UNIT, UNKNOWN_UNIT
from ..landmarks.face_model import face_model
from ..landmarks.points import EVERY_FRAME, Correction, State
from ..landmarks.schemes import BUILT_IN, Point, built_in_scheme
from .history import Change, Edit
from .project import Project, outcome_columns
from .records import DETECTED, Frame, Outcome, Sequence

MIN_BREADTH_MM = 5.0


def current_author() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container may run under a number with no name
        return ""


def move_point(
    frame: Frame,
    point: Point,
    place: np.ndarray | None,
    author: str,
    reach: tuple[int, int] = EVERY_FRAME,
    *,
    locked: bool = False,
) -> Edit:
    """`place` is in the scan's own units; None marks the point as missing. `reach` limits its propagation."""
    values = {
        **_coordinates(place),
        "author": author,
        "first_frame": reach[0],
        "last_frame": reach[1],
        "locked": locked,
        "exempt": False,
    }
    title = f"mark {point.title} as missing" if place is None else f"move {point.title}"
    return Edit(title, [Change("corrections", _key(frame, point), values)], frame.id)


def exempt_point(frame: Frame, point: Point, author: str) -> Edit:
    """Keep the detection on this frame, where a correction of another would move it."""
    [change] = move_point(frame, point, None, author).changes
    return Edit(f"reset {point.title}", [replace(change, values={**(change.values or {}), "exempt": True})], frame.id)


def toggle_lock(frame: Frame, point: Point, current: Correction, author: str) -> Edit:
    """A locked point stays where it is now. Locking one that nobody placed is a correction of this frame alone."""
    if current.state != State.CORRECTED:
        current = Correction(current.place, author, reach=(frame.number, frame.number))
    place = None if np.isnan(current.place[0]) else current.place
    edit = move_point(frame, point, place, current.author, current.reach, locked=not current.locked)
    return replace(edit, title=f"{'unlock' if current.locked else 'lock'} {point.title}")


def accept(frames: Iterable[Frame], point: Point, author: str, seen_on: Frame) -> Edit:
    changes = [Change("accepted", _key(frame, point), {"author": author}) for frame in frames]
    return Edit(f"accept {point.title}", changes, seen_on.id)


def audit_click(frame: Frame, point: Point, place: np.ndarray, author: str) -> Edit:
    change = Change(
        "audit_clicks", {"frame_id": frame.id, "ibug": point.ibug}, {**_coordinates(place), "author": author}
    )
    return Edit("an audit click", [change])


def set_moment(frame: Frame, moment: Literal["neutral", "apex"], chosen: bool) -> Edit:
    """Make a frame its sequence's neutral or apex, or go back to the estimate."""
    change = Change("sequences", {"id": frame.sequence_id}, {f"{moment}_frame": frame.number if chosen else None})
    return Edit(f"set the {moment} frame", [change], frame.id)


def set_rigid_points(points: Iterable[Point]) -> Edit:
    indices = sorted({point.ibug for point in points if point.ibug is not None})
    places = face_model().template[indices]
    if len(indices) < 3 or np.linalg.svd(places - places.mean(0))[1][1] < MIN_BREADTH_MM:
        raise ProjectError(
            "head motion needs three or more of the 68 points, and not in a line: Ctrl-click to select them"
        )
    return Edit(
        "choose the rigid landmarks", [Change("settings", {"name": "rigid_points"}, {"json": json.dumps(indices)})]
    )


def _key(frame: Frame, point: Point) -> dict[str, object]:
    return {"frame_id": frame.id, "landmark_set": frame.landmark_set, "point": point.key}


def _coordinates(place: np.ndarray | None) -> dict[str, float | None]:
    return dict.fromkeys("xyz") if place is None else dict(zip("xyz", map(float, place), strict=True))


def reset_point(frame: Frame, point: Point) -> Edit:
    change = Change("corrections", _key(frame, point), None)
    return Edit(f"reset {point.title}", [change], frame.id)


def start_from_clicks(frame: Frame, outcome: Outcome) -> Edit:
    change = Change("detections", {"frame_id": frame.id}, outcome_columns(outcome))
    return Edit("detect from three clicks", [change], frame.id)


def restore_detections(project: Project, frames: list[Frame]) -> Edit:
    """What would put these frames' detections back as they are now."""
    known = {
        id: one
        for owner in {frame.sequence_id for frame in frames}
        for id, one in project.outcomes(project.sequence(owner)).items()
    }
    changes = [
        Change("detections", {"frame_id": one.id}, outcome_columns(known[one.id])) for one in frames if one.id in known
    ]
    return Edit("detect again", changes)


def set_unit(sequence: Sequence, unit: str) -> Edit:
    if unit not in MM_PER_UNIT:
        raise ProjectError(f"there is no unit '{unit}': choose from {', '.join(MM_PER_UNIT)}")
    return Edit("set the unit", [Change("sequences", {"id": sequence.id}, {"unit": unit, "mm_per_unit": None})])


def set_scale(sequence: Sequence, mm_per_unit: float) -> Edit:
    """For scans that are in no usual unit."""
    values = {"unit": UNKNOWN_UNIT, "mm_per_unit": mm_per_unit}
    return Edit("set the scale", [Change("sequences", {"id": sequence.id}, values)])


def set_for_matching(
    sequences: Iterable[Sequence], what: Literal["enrolled", "mirrored", "colour_ignored"], on: bool
) -> Edit:
    titles = {
        "enrolled": ("take out of the gallery", "enrol"),
        "mirrored": ("match as scanned", "flip for matching"),
        "colour_ignored": ("match with colour", "match without colour"),
    }
    return Edit(titles[what][on], [Change("sequences", {"id": one.id}, {what: on}) for one in sequences])


def leave_out(frames: Iterable[Frame], reason: str | None) -> Edit:
    """Hide frames from matchers; None brings them back."""
    changes = [Change("left_out", {"frame_id": one.id}, {"reason": reason} if reason else None) for one in frames]
    return Edit("leave frames out of matching" if reason else "bring frames back into matching", changes)


def set_frame_rate(sequence: Sequence, fps: float) -> Edit:
    if not fps > 0:
        raise ProjectError("a frame rate must be above 0")
    return Edit("set the frame rate", [Change("sequences", {"id": sequence.id}, {"fps": fps})])


def relabel(project: Project, sequence: Sequence, **labels: str) -> Edit:
    """Change any of `subject`, `session` and `name`."""
    values: dict[str, Any] = {field: text.strip() for field, text in labels.items()}
    new = replace(sequence, **values)
    if not new.subject or not new.name:
        raise ProjectError("a subject and a sequence each need a name")
    if any(other.label == new.label and other.id != sequence.id for other in project.sequences()):
        raise ProjectError(f"there is already a sequence {new.label}")
    return Edit(f"relabel {sequence.label}", [Change("sequences", {"id": sequence.id}, values)])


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
        query = "SELECT frame_id, landmark_set, point FROM corrections WHERE point = ? AND landmark_set = ?"
        rows = project.database.rows(query, [point.key, DETECTED])
        changes += [Change("corrections", dict(row), None) for row in rows]
    return Edit(f"remove {point.title}", changes)
