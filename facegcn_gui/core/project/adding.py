"""Take recordings into a project."""

import json
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from ..io.layouts.recordings import Recording
from ..io.layouts.stills import name_stills
from .history import Change, Deferred, Edit
from .project import Project
from .records import Frame, Sequence
from .regrouping import moving
from .removal import deleting_frames
from .scan_version import ScanVersion, size_and_date


def add_recordings(project: Project, recordings: Iterable[Recording], *, confirmed: bool = False) -> list[Frame]:
    """Add the files that the project doesn't have, and return their new frames. Those that it has stay as they are.

    A new sequence waits for its faces to confirm it, unless the user's own pattern or table has `confirmed` it.
    """
    added = []
    with project.history.together():
        known = {frame.path: frame for frame in project.catalogue.frames()}
        for recording in recordings:
            siblings = {number: known[path] for number, path in recording.frames.items() if path in known}
            new = {number: path for number, path in recording.frames.items() if path not in known}
            if new and siblings:
                added += _add_beside(project, replace(recording, frames=new), siblings, confirmed)
            elif new:
                added += _add_sequence(project, recording, confirmed)
    return added


def undoing_addition(project: Project, frames: list[Frame], title: str) -> Edit:
    """The edit that takes added frames out again."""
    return Edit(title, Deferred(partial(deleting_frames, project, frames)))


def _add_beside(project: Project, new: Recording, siblings: dict[int, Frame], confirmed: bool) -> list[Frame]:
    """More files of a series that the project has. They are treated as the nearest earlier file was."""
    sequences = {id: project.catalogue.sequence(id) for id in {frame.sequence_id for frame in siblings.values()}}
    if len(sequences) == len(siblings) > 1:
        return _add_stills(project, new, [one.path for one in siblings.values()], list(sequences.values()))
    if len(siblings) == 1:
        siblings = {number: _as_frame_of(project, new, number, frame, confirmed) for number, frame in siblings.items()}
    added, numbers = [], np.array(list(siblings))
    taken = {(frame.sequence_id, frame.number) for one in sequences.values() for frame in project.catalogue.frames(one)}
    for number, path in new.frames.items():
        nearest = int(numbers[abs(numbers - number).argmin()])
        place = siblings[nearest].sequence_id, number + siblings[nearest].number - nearest
        if place in taken or place[1] < 0:
            added += _add_sequence(project, replace(new, frames={number: path}), confirmed)
        else:
            added.append(_add_frame(project, *place, path))
    return added


def _as_frame_of(project: Project, series: Recording, number: int, frame: Frame, confirmed: bool) -> Frame:
    """Turn a file that came alone into one frame of a series. It keeps any labels but its file's name."""
    sequence = project.catalogue.sequence(frame.sequence_id)
    if len(project.catalogue.frames(sequence)) > 1:
        return frame
    values: dict[str, object] = {"confirmed": confirmed}
    if sequence.subject == sequence.name == frame.path.stem:
        name = project.catalogue.free_name(series.subject, series.session, series.name)
        values |= {"subject": series.subject, "session": series.session, "name": name}
    project.history.write(
        [Change("sequences", {"id": sequence.id}, values), *moving(project, {frame: (sequence.id, number)})]
    )
    return replace(frame, number=number)


def _add_stills(project: Project, new: Recording, files: list[Path], earlier: list[Sequence]) -> list[Frame]:
    """The earlier files were found to be stills: of one person if they share a subject, and otherwise of many."""
    paths, is_one_person = list(new.frames.values()), len({one.subject for one in earlier}) == 1
    people = [0 if is_one_person else at for at in range(len(paths) + len(files))]
    subject = earlier[0].subject if is_one_person else new.subject
    stills = name_stills(paths + files, subject, new.session, new.name, people)
    return [
        frame
        for path, labels in zip(paths, stills, strict=False)
        for frame in _add_sequence(project, replace(new, **labels._asdict(), frames={0: path}), True)
    ]


def _add_sequence(project: Project, recording: Recording, confirmed: bool) -> list[Frame]:
    row = {
        "subject": recording.subject,
        "session": recording.session,
        "name": project.catalogue.free_name(recording.subject, recording.session, recording.name),
        "attributes": json.dumps(recording.attributes),
        "confirmed": confirmed or len(recording.frames) == 1,
        "fps": project.settings.value("fps"),
        "unit": project.settings.value("unit"),
    }
    id = project.database.insert("sequences", row)
    return [_add_frame(project, id, number, path) for number, path in recording.frames.items()]


def _add_frame(project: Project, sequence_id: int, number: int, path: Path) -> Frame:
    stamp = size_and_date(path)
    row = {"sequence_id": sequence_id, "number": number, "path": project.catalogue.stored(path), "stamp": stamp}
    return Frame(project.database.insert("frames", row), sequence_id, number, path, ScanVersion(stamp))
