"""Move frames between sequences. Their points and corrections go with them."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import count
from uuid import uuid4

from ..errors import ProjectError
from ..io.layouts.recordings import Labels
from ..landmarks.points import EVERY_FRAME
from .history import Change, Deferred, Edit
from .project import Project
from .records import Frame, Sequence

INHERITED = ("attributes", "fps", "unit", "mm_per_unit", "enrolled", "mirrored", "colour_ignored", "ignored_parts")
MOMENTS = ("neutral_frame", "apex_frame")


@dataclass(frozen=True)
class Slot:
    """A frame's place in a study."""

    labels: Labels
    number: int


def regroup(project: Project, slots: dict[Frame, Slot], title: str = "regroup the scans") -> Edit:
    """Put these frames in these places. Sequences are made, renamed and removed as need be."""
    return Edit(title, Deferred(partial(_regrouping, project, slots)))


def split(project: Project, sequence: Sequence, first_numbers: list[int]) -> Edit:
    """Start a new sequence of the same subject at each of these frames."""
    taken = {one.name for one in project.catalogue.sequences() if one.labels[:2] == sequence.labels[:2]}
    names = (name for nth in count(2) if (name := f"{sequence.name} ({nth})") not in taken)
    frames, labels, slots = project.catalogue.frames(sequence), sequence.labels, {}
    for frame in frames[1:]:
        labels = labels._replace(name=next(names)) if frame.number in first_numbers else labels
        slots[frame] = Slot(labels, frame.number)
    if labels.name == sequence.name:
        raise ProjectError(f"{sequence.label} can be split only at a frame after its first")
    return regroup(project, slots, f"split {sequence.label}")


def merge(project: Project, sequences: list[Sequence]) -> Edit:
    """Join sequences under the first one's labels. Where their frames' numbers clash, each follows the one before."""
    if len(sequences) < 2:
        raise ProjectError("merging needs at least two sequences")
    parts = [project.catalogue.frames(one) for one in sequences]
    numbers = [frame.number for part in parts for frame in part]
    slots, following = dict[Frame, Slot](), parts[0][0].number
    for part in parts:
        shift = 0 if len(set(numbers)) == len(numbers) else following - part[0].number
        slots |= {frame: Slot(sequences[0].labels, frame.number + shift) for frame in part}
        following = part[-1].number + shift + 1
    return regroup(project, slots, f"merge into {sequences[0].label}")


def moving(project: Project, places: dict[Frame, tuple[int, int]]) -> Iterator[Change]:
    """The changes that give frames another sequence id and number, with all that is tied to their numbers."""
    read, moments = project.database.rows, dict[tuple[int, str], int | None]()
    moved = {frame: place for frame, place in places.items() if place != (frame.sequence_id, frame.number)}
    changes, moved_ids = [], {frame.id for frame in moved}
    for frame, (sequence_id, number) in moved.items():
        query = "SELECT id FROM frames WHERE sequence_id = ? AND set_aside = 1 AND number = ?"
        earlier = {row[0] for row in read(query, [frame.sequence_id, frame.number])} - moved_ids
        for id in (frame.id, *earlier):
            changes.append(Change("frames", {"id": id}, {"sequence_id": sequence_id, "number": number}))
            changes += _shifted_reaches(project, id, number - frame.number)
        for column in MOMENTS:
            if read(f"SELECT 1 FROM sequences WHERE id = ? AND {column} = ?", [frame.sequence_id, frame.number]):
                moments.setdefault((frame.sequence_id, column), None)
                moments[sequence_id, column] = number
    yield from changes
    yield from (Change("sequences", {"id": id}, {column: number}) for (id, column), number in moments.items())


def dropping_empty(project: Project, sequence_ids: set[int]) -> Iterator[Change]:
    """The changes that remove those of these sequences which have no frame left."""
    for id in sorted(sequence_ids):
        if not project.database.rows("SELECT 1 FROM frames WHERE sequence_id = ? LIMIT 1", [id]):
            yield Change("sequences", {"id": id}, None)


def _shifted_reaches(project: Project, frame_id: int, shift: int) -> Iterator[Change]:
    for row in project.database.rows("SELECT * FROM corrections WHERE frame_id = ?", [frame_id]) if shift else ():
        if (row["first_frame"], row["last_frame"]) != EVERY_FRAME:
            reach = {column: row[column] + shift for column in ("first_frame", "last_frame")}
            yield Change.restoring("corrections", dict(row) | reach)


def _regrouping(project: Project, slots: dict[Frame, Slot]) -> Iterator[Change]:
    by_id = {one.id: one for one in project.catalogue.sequences()}
    wanted, sources = {slot.labels for slot in slots.values()}, {frame.sequence_id for frame in slots}
    touched = [one for one in by_id.values() if one.id in sources or one.labels in wanted]
    present = {frame: Slot(one.labels, frame.number) for one in touched for frame in project.catalogue.frames(one)}
    if slots.keys() - present.keys():
        raise ProjectError(f"{project.path}: some of those scans have changed meanwhile; try again")
    members = _members(present | slots)
    kept = _kept_sequences(members, touched)

    for sequence in touched:  # frees the names, which may pass from one sequence to another
        if kept.get(sequence.labels) != sequence.id:
            yield Change("sequences", {"id": sequence.id}, {"name": uuid4().hex})
    [[last_id]] = project.database.rows("SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = 'sequences'")
    places, new_ids = dict[Frame, tuple[int, int]](), count(last_id + 1)
    for labels, frames in members.items():
        id, values = kept.get(labels) or next(new_ids), {**labels._asdict(), "confirmed": True}
        if labels not in kept:
            query = f"SELECT {', '.join(INHERITED)} FROM sequences WHERE id = ?"
            values |= dict(project.database.rows(query, [frames[min(frames)].sequence_id])[0])
        if id not in by_id or by_id[id].labels != labels or not by_id[id].confirmed:
            yield Change("sequences", {"id": id}, values)
        places |= {frame: (id, number) for number, frame in frames.items()}
    yield from moving(project, places)
    yield from dropping_empty(project, {one.id for one in touched})


def _members(slots: dict[Frame, Slot]) -> dict[Labels, dict[int, Frame]]:
    members = defaultdict[Labels, dict[int, Frame]](dict)
    for frame, slot in slots.items():
        if not slot.labels.subject or not slot.labels.name:
            raise ProjectError(f"{frame.path}: a subject and a sequence each need a name")
        if (other := members[slot.labels].setdefault(slot.number, frame)) != frame:
            raise ProjectError(f"{other.path} and {frame.path} can't both be frame {slot.number} of {slot.labels}")
    return members


def _kept_sequences(members: dict[Labels, dict[int, Frame]], touched: list[Sequence]) -> dict[Labels, int]:
    """The id of the sequence that goes on under each label: the one that had it, or else gives it the most frames."""
    labels_of, kept, used = {one.id: one.labels for one in touched}, {}, set()
    shares = Counter((labels, frame.sequence_id) for labels, frames in members.items() for frame in frames.values())
    for labels, id in sorted(shares, key=lambda pair: (labels_of[pair[1]] != pair[0], -shares[pair])):
        if labels not in kept and id not in used:
            kept[labels] = id
            used.add(id)
    return kept
