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
from ..landmarks.schemes import ADDED_TO_FARKAS, BUILT_IN, Point, Scheme, built_in_scheme
from .history import Change, Edit, joined
from .project import Project
from .records import DETECTED, Frame, Sequence
from .scheme_edits import save_scheme
from .sets import AUDIT
from .settings import CUSTOM

MIN_BREADTH_MM = 5.0
MIN_FPS, MAX_FPS = 0.001, 100_000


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
    landmark_set: str = DETECTED,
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
    return Edit(title, [Change("corrections", _key(frame, point, landmark_set), values)], frame.id)


def exempt_point(frame: Frame, point: Point, author: str, *, landmark_set: str = DETECTED) -> Edit:
    """Keep the detection on this frame, where a correction of another would move it."""
    [change] = move_point(frame, point, None, author, landmark_set=landmark_set).changes
    return Edit(f"reset {point.title}", [replace(change, values={**(change.values or {}), "exempt": True})], frame.id)


def toggle_lock(frame: Frame, point: Point, current: Correction, author: str, *, landmark_set: str = DETECTED) -> Edit:
    """A locked point stays where it is now. Locking one that nobody placed is a correction of this frame alone."""
    if current.state != State.CORRECTED:
        current = Correction(current.place, author, reach=(frame.number, frame.number))
    place = None if np.isnan(current.place[0]) else current.place
    edit = move_point(
        frame, point, place, current.author, current.reach, locked=not current.locked, landmark_set=landmark_set
    )
    return replace(edit, title=f"{'unlock' if current.locked else 'lock'} {point.title}")


def accept(frames: Iterable[Frame], point: Point, author: str, seen_on: Frame, *, landmark_set: str = DETECTED) -> Edit:
    points = ((frame, point) for frame in frames)
    edit = set_accepted(f"accept {point.title}", points, author, True, landmark_set=landmark_set)
    return replace(edit, frame_id=seen_on.id)


def set_accepted(
    title: str, points: Iterable[tuple[Frame, Point]], author: str, accepted: bool, *, landmark_set: str = DETECTED
) -> Edit:
    """Accept each point on its frame, or take that back."""
    values = {"author": author} if accepted else None
    changes = [Change("accepted", _key(frame, point, landmark_set), values) for frame, point in points]
    frame_ids = {change.key["frame_id"] for change in changes}
    return Edit(title, changes, frame_ids.pop() if len(frame_ids) == 1 else None)


def blind_click(frame: Frame, point: Point, place: np.ndarray, author: str, landmark_set: str = AUDIT) -> Edit:
    """A click of an audit or a second pass. It belongs to its frame alone."""
    edit = move_point(frame, point, place, author, (frame.number, frame.number), landmark_set=landmark_set)
    return Edit(f"the blind click on {point.title}", edit.changes)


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


def _key(frame: Frame, point: Point, landmark_set: str) -> dict[str, object]:
    return {"frame_id": frame.id, "landmark_set": landmark_set, "point": point.key}


def _coordinates(place: np.ndarray | None) -> dict[str, float | None]:
    return dict.fromkeys("xyz") if place is None else dict(zip("xyz", map(float, place), strict=True))


def reset_point(frame: Frame, point: Point, *, landmark_set: str = DETECTED) -> Edit:
    change = Change("corrections", _key(frame, point, landmark_set), None)
    return Edit(f"reset {point.title}", [change], frame.id)


def check_rate_and_unit(fps: float | None, unit: str | None) -> None:
    if fps is not None and not MIN_FPS <= fps <= MAX_FPS:
        raise ProjectError(f"a frame rate must be a number from {MIN_FPS:g} to {MAX_FPS:,}")
    if unit is not None and unit not in MM_PER_UNIT:
        raise ProjectError(f"there is no unit '{unit}': choose from {', '.join(MM_PER_UNIT)}")


def set_unit(sequence: Sequence, unit: str) -> Edit:
    check_rate_and_unit(None, unit)
    return Edit("set the unit", [Change("sequences", {"id": sequence.id}, {"unit": unit, "mm_per_unit": None})])


def set_scale(sequence: Sequence, mm_per_unit: float) -> Edit:
    """Give the millimetres in one unit, for scans that are in no usual unit."""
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
    check_rate_and_unit(fps, None)
    return Edit("set the frame rate", [Change("sequences", {"id": sequence.id}, {"fps": fps})])


def set_rate_and_unit(project: Project, sequences: list[Sequence], fps: float | None, unit: str | None) -> Edit:
    """Give either or both to many sequences. If those are all that the project has, later ones get them too."""
    parts = [set_frame_rate(one, fps) for one in sequences if fps is not None]
    changes = [*joined("", parts + [set_unit(one, unit) for one in sequences if unit is not None]).changes]
    if {one.id for one in sequences} >= {one.id for one in project.catalogue.sequences()}:
        given = {name: value for name, value in (("fps", fps), ("unit", unit)) if value is not None}
        changes += [Change("settings", {"name": name}, {"json": json.dumps(value)}) for name, value in given.items()]
    return Edit("set the rate and unit", changes)


def unset_rate_or_unit(sequence: Sequence, which: Literal["fps", "unit"]) -> Edit:
    """Go back to what is assumed."""
    columns = ("fps",) if which == "fps" else ("unit", "mm_per_unit")
    return Edit("assume the rate or unit", [Change("sequences", {"id": sequence.id}, dict.fromkeys(columns))])


def set_attributes(sequence: Sequence, attributes: dict[str, str]) -> Edit:
    """Replace a sequence's further columns. Empty ones are dropped."""
    kept = json.dumps({name: text for name, text in attributes.items() if text})
    return Edit(f"describe {sequence.label}", [Change("sequences", {"id": sequence.id}, {"attributes": kept})])


def confirm_grouping(sequence: Sequence) -> Edit:
    return Edit(f"confirm {sequence.label}", [Change("sequences", {"id": sequence.id}, {"confirmed": True})])


def relabel(project: Project, sequence: Sequence, **labels: str) -> Edit:
    """Change any of `subject`, `session` and `name`."""
    return replace(relabel_all(project, [sequence], **labels), title=f"relabel {sequence.label}")


def relabel_all(project: Project, sequences: list[Sequence], **labels: str) -> Edit:
    """Give many sequences the same `subject`, `session` or `name`. No two may end up with the same labels."""
    values: dict[str, Any] = {field: text.strip() for field, text in labels.items()}
    ids = {one.id for one in sequences}
    taken = {other.label for other in project.catalogue.sequences() if other.id not in ids}
    for new in (replace(one, **values) for one in sequences):
        if not new.subject or not new.name:
            raise ProjectError("a subject and a sequence each need a name")
        if new.label in taken:
            raise ProjectError(f"there is already a sequence {new.label}")
        taken.add(new.label)
    return Edit("relabel the sequences", [Change("sequences", {"id": one.id}, values) for one in sequences])


def add_custom_points(project: Project, points: Iterable[Point]) -> Edit:
    """Add to the scheme 'custom'. Points that it already has, exactly so, are passed over."""
    known = {point.name: point for name in BUILT_IN for point in built_in_scheme(name).points}
    known = {name: point for name, point in known.items() if name not in ADDED_TO_FARKAS}  # A lab may have its own.
    before = project.settings.schemes().get(CUSTOM)
    scheme = before or Scheme(CUSTOM, ())
    known |= {point.name: point for point in scheme.points}
    new = [point for point in points if point not in scheme.points]
    for point in new:
        if not point.name.strip():
            raise ProjectError("a landmark needs a name")
        if known.get(point.name, point) != point:
            raise ProjectError(f"there is already a different landmark called '{point.name}'")
    if not new:
        return Edit("add landmarks", [])
    return save_scheme(project, "add landmarks", replace(scheme, points=(*scheme.points, *new)), before)
