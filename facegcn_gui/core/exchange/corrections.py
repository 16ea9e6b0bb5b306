"""Import landmarks as corrections: the work that an exported table records, and whatever was edited since."""

from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np

from ..errors import FaceGCNError
from ..io.landmark_files.landmark_csv import Marks
from ..jobs.job import Job
from ..landmarks.points import EVERY_FRAME, Correction, State
from ..landmarks.schemes import Point
from ..project import edits
from ..project.annotations import SequenceAnnotations
from ..project.history import Edit, joined
from ..project.project import Project
from ..project.records import DETECTED, Frame
from .checking import anchored, detections_of, require_same_face, stray_points
from .edited import Key, edited_points, is_placed, same_place
from .incoming import Entry, Incoming, Source, read_incoming
from .naming import Namer
from .report import ImportReport

MAX_DISTANCE_MM = 80.0  # of a correction from where the project has the point
MIN_POINTS_FOR_A_CAUSE = 5  # One or two corrections off the surface may rightly be in a hole.


def import_corrections(
    project: Project, source: Source, landmark_set: str = "", job: Job | None = None
) -> ImportReport:
    """They go to `landmark_set`, or else to the set that a table was exported from, or else to the detected one."""
    job, namer = job or Job(), Namer(project, source.scheme, landmark_set)
    incoming = read_incoming(project, source, namer, job)
    landmark_set = landmark_set or _exported_set(project, incoming)
    namer.use_set(landmark_set)
    matched, by_sequence = namer.match(incoming.names), defaultdict[int, list[Frame]](list)
    for frame in incoming.frames:
        by_sequence[frame.sequence_id].append(frame)
    sequences = {id: SequenceAnnotations(project, project.catalogue.sequence(id), landmark_set) for id in by_sequence}

    wanted = dict[Key, Correction]()
    for id, annotated in sequences.items():
        wanted |= _corrections(project, annotated, by_sequence[id], incoming, matched, job)
    _drop_strays(project, incoming, wanted, sequences, matched, job)
    added = _new_points(project, incoming, wanted, matched)
    points = matched | added

    moves = [
        edits.move_point(
            frame,
            points[name],
            None if np.isnan(one.place[0]) else one.place,
            one.author,
            one.reach,
            locked=one.locked,
            landmark_set=landmark_set,
        )
        for (frame, name), one in wanted.items()
    ]
    marks = [
        (frame, edit)
        for id, annotated in sequences.items()
        for frame, edit in _marks(project, annotated, by_sequence[id], incoming, points, set(wanted))
    ]
    used = {points[name] for _, name in wanted if points[name].ibug is None}
    known = project.settings.known_points() | project.sets.scheme(landmark_set).index_of_key
    custom = edits.add_custom_points(project, [one for one in points.values() if one in used and one.key not in known])
    project.history.apply(joined(f"import {source.path.name}", [custom, *moves, *(edit for _, edit in marks)]))

    if any(one.exported is not None and not same_place(one.place, one.exported, 1) for one in incoming.augmented):
        incoming.skipped.append(f"{source.path}: edits to augmented points, which follow from the 68")
    frames = {frame for frame, _ in (*wanted, *marks)}
    placed = sum(name in added for _, name in wanted)
    return replace(
        ImportReport.of(incoming, landmark_set, len(frames), matched, list(added)),
        corrected=len(wanted) - placed,
        placed=placed,
        marks=len(marks),
    ).warn(job)


def _exported_set(project: Project, incoming: Incoming) -> str:
    entries = (entry for own in incoming.frames.values() for entry in own.values())
    names = Counter(entry.marks.landmark_set for entry in entries if entry.marks)
    return next((name for name, _ in names.most_common() if name in project.sets.names()), DETECTED)


def _corrections(
    project: Project,
    annotated: SequenceAnnotations,
    frames: list[Frame],
    incoming: Incoming,
    matched: dict[str, Point],
    job: Job,
) -> dict[Key, Correction]:
    """Returns the corrections that the file asks for on one sequence and that the project doesn't have already."""
    stored = project.sets.corrections(annotated.sequence, annotated.landmark_set)
    edited, wanted = edited_points(annotated, incoming, matched, job), {}
    scales = {one.frame: one.mm_per_unit or 1 for one in annotated.frames}
    for frame in frames:
        for name, entry in incoming.frames[frame].items():
            if not is_placed(entry) and (frame, name) not in edited:
                continue
            marks, before = (
                entry.marks or Marks(),
                stored.get((frame.id, matched[name].key)) if name in matched else None,
            )
            before = before if before and before.state == State.CORRECTED else None
            author = (marks.author if marks.state != State.PROPAGATED else "") or edits.current_author()
            stays = before is not None and same_place(entry.place, before.place, scales[frame])
            if marks.reach:
                first, last = (EVERY_FRAME[end] if one is None else one for end, one in enumerate(marks.reach))
                if not first <= frame.number <= last:
                    raise FaceGCNError(f"{entry.origin}: its reach doesn't include its own frame")
                new = Correction(entry.place, marks.author, reach=(first, last), locked=marks.locked)
            elif before and before.locked and not stays:
                incoming.skipped.append(f"{entry.origin}: {name} is locked")
                continue
            elif before:
                new = replace(before, place=entry.place, author=author)
            else:
                reach = _implied_reach(frame, name, frames, incoming) if is_placed(entry) else EVERY_FRAME
                new = Correction(entry.place, author, reach=reach, locked=marks.locked)
            if not (before and stays and (new.reach, new.locked) == (before.reach, before.locked)):
                wanted[frame, name] = new
                if before and not stays:
                    incoming.notes.append(f"{entry.origin}: it replaces an earlier correction of {name}")
    return wanted


def _implied_reach(frame: Frame, name: str, frames: list[Frame], incoming: Incoming) -> tuple[int, int]:
    """Tables from release 0.2 have no reach, but it ends before the nearest rows that were left as detected."""
    marks = incoming.frames[frame][name].marks
    if not marks or not marks.state or marks.accepted is not None:
        return EVERY_FRAME
    states = {
        one.number: entry.marks.state for one in frames if (entry := incoming.frames[one].get(name)) and entry.marks
    }
    untouched = [number for number, state in states.items() if state in (State.DETECTED, State.IMPORTED)]
    first = max((number + 1 for number in untouched if number < frame.number), default=EVERY_FRAME[0])
    last = min((number - 1 for number in untouched if number > frame.number), default=EVERY_FRAME[1])
    return first, last


def _drop_strays(
    project: Project,
    incoming: Incoming,
    wanted: dict[Key, Correction],
    sequences: dict[int, SequenceAnnotations],
    matched: dict[str, Point],
    job: Job,
) -> None:
    """Takes corrections that are far from the surface out of `wanted`, and raises where the file doesn't belong."""
    moved = Incoming(skipped=incoming.skipped, notes=incoming.notes)
    for frame, name in wanted:
        moved.frames[frame][name] = incoming.frames[frame][name]
    frames = [one for annotated in sequences.values() for one in annotated.frames if one.frame in moved.frames]
    for one in frames:
        require_same_face(one, incoming.frames[one.frame], matched)
    strays = stray_points(moved, frames, matched, job, MIN_POINTS_FOR_A_CAUSE)
    for annotated in sequences.values():
        for position, one in enumerate(annotated.frames):
            for name, entry in moved.frames.get(one.frame, {}).items():
                if name in matched:
                    _require_near(entry, matched[name], annotated, position)
    for stray in strays:
        del wanted[stray]


def _require_near(entry: Entry, point: Point, annotated: SequenceAnnotations, position: int) -> None:
    frame = annotated.frames[position]
    found = point.locate(annotated.whole_faces_mm[position])
    distance = np.linalg.norm(entry.place * (frame.mm_per_unit or np.nan) - found)
    if distance > MAX_DISTANCE_MM:
        raise FaceGCNError(
            f"{entry.origin}: {point.title} is {distance:.0f} mm from where it was found: check the scheme, "
            f"and that the file is in the scan's own unit ({frame.unit}) and axes"
        )


def _new_points(
    project: Project, incoming: Incoming, wanted: dict[Key, Correction], matched: dict[str, Point]
) -> dict[str, Point]:
    """Makes a point for each unknown name that has a place, and takes the others out of `wanted`."""
    taken = {point.name for scheme in Namer(project, None, "").schemes_for(()) for point in scheme.points}
    unknown = dict.fromkeys(name for _, name in wanted if name not in matched)
    placed = {name for (_, name), one in wanted.items() if np.isfinite(one.place[0])}
    incoming.skipped += [
        f"{name}: another of the file's names means the same point" for name in unknown if name in taken
    ]
    detections = detections_of(project, incoming.frames) if unknown else {}
    added = {name: anchored(name, incoming, detections) for name in unknown if name in placed - taken}
    if idle := [name for name in incoming.names if name not in matched and name not in added and name not in taken]:
        incoming.skipped.append(f"unknown points that no row places or corrects: {', '.join(idle)}")
    for key in [key for key in wanted if key[1] in unknown and key[1] not in added]:
        del wanted[key]
    return added


def _marks(
    project: Project,
    annotated: SequenceAnnotations,
    frames: list[Frame],
    incoming: Incoming,
    points: dict[str, Point],
    moved: set[Key],
) -> list[tuple[Frame, Edit]]:
    """Returns the resets and accepted marks that a table has and the project lacks."""
    in_set, marks = annotated.landmark_set, []
    stored, author = project.sets.corrections(annotated.sequence, in_set), edits.current_author()
    accepted = {one.frame: one.accepted for one in annotated.frames}
    for frame in frames:
        for name, entry in incoming.frames[frame].items():
            if not entry.marks or name not in points or entry.marks.landmark_set not in ("", in_set):
                continue
            point = points[name]
            if entry.marks.reset and (frame, name) not in moved and (frame.id, point.key) not in stored:
                marks.append((frame, edits.exempt_point(frame, point, author, landmark_set=in_set)))
            was_accepted = entry.marks.accepted
            if was_accepted is None:
                was_accepted = bool(entry.marks.reviewed) and not is_placed(entry)
            if was_accepted and point.key not in accepted[frame]:
                marks.append((frame, edits.accept([frame], point, author, frame, landmark_set=in_set)))
    return marks
