"""File names propose which scans are frames of one take, and the faces confirm it."""

import numpy as np

from ..detection.same_face import is_one_take, people_in_stills
from ..io.layouts.names import Role, read_name
from ..io.layouts.recordings import unique_labels
from ..io.layouts.stills import name_stills
from ..project import edits
from ..project.annotations import annotations
from ..project.frame_annotations import FrameAnnotations
from ..project.history import Edit
from ..project.project import Project
from ..project.records import Sequence
from ..project.regrouping import Slot, regroup
from ..wording import about_files


def confirm_by_faces(project: Project, sequence_id: int) -> list[str]:
    """Once all its frames have been tried, confirm a proposed sequence or take it apart. Returns what to tell the user.

    With fewer than two faces there is nothing to compare, and nothing that a correction could spread to.
    """
    if not project.catalogue.has(sequence_id) or project.catalogue.sequence(sequence_id).confirmed:
        return []
    with project.history.together():
        sequence = project.catalogue.sequence(sequence_id)
        frames = annotations(project, sequence)
        faces = [one for one in frames if one.stored]
        if len(faces) < 2 or any(one.stored is None and one.failure is None for one in frames):
            return []
        if shows_one_take(faces):
            project.history.write(edits.confirm_grouping(sequence).changes)
            return []
        people = _people(sequence, frames)
        project.history.write(keeping_apart(project, sequence, people).changes)
    what = "what seem to be different people" if len(set(people)) > 1 else "one person, but not in continuing motion"
    note = f"their names suggest one take, but they show {what}, so they are kept apart"
    return [about_files([one.frame.path for one in frames], note)]


def shows_one_take(faces: list[FrameAnnotations]) -> bool:
    """These frames, all detected, may be only some of a sequence's."""
    return is_one_take(*_compared(faces), [one.frame.number for one in faces])


def keeping_apart(project: Project, sequence: Sequence, people: list[int] | None = None) -> Edit:
    """Make each frame a scan of its own. `people` numbers whose face each shows; by default the faces decide."""
    frames = project.catalogue.frames(sequence)
    people = people or _people(sequence, annotations(project, sequence))
    stills = name_stills([frame.path for frame in frames], *sequence.labels, people)
    taken = {one.labels for one in project.catalogue.sequences() if one.id != sequence.id}
    if len(set(people)) > 1 and taken.intersection(stills):  # two folders each count their own people from one
        stills = [one._replace(subject=f"{sequence.name}_{one.subject}") for one in stills]
    labels = unique_labels([*taken, *stills])[len(taken) :]
    slots = {frame: Slot(own, 0) for frame, own in zip(frames, labels, strict=True)}
    return regroup(project, slots, f"separate the frames of {sequence.label}")


def _people(sequence: Sequence, frames: list[FrameAnnotations]) -> list[int]:
    """Among several people, a file without a face counts as yet another."""
    faces = [one for one in frames if one.stored]
    people = people_in_stills(*_compared(faces), named=read_name(sequence.subject).role is Role.SOMEBODY)
    groups = dict(zip((one.frame for one in faces), people.tolist(), strict=True))
    if not any(groups.values()):
        return [0] * len(frames)
    return [groups.get(one.frame, len(frames) + place) for place, one in enumerate(frames)]


def _compared(faces: list[FrameAnnotations]) -> tuple[np.ndarray, list[np.ndarray | None]]:
    points_mm = [one.uncorrected_core().points * (one.mm_per_unit or 1) for one in faces]
    return np.array(points_mm), [one.known.face for one in faces]
