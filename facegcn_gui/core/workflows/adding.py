"""Bring the scans at a path into a project: recognise those that it knows, and add the rest."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from ..errors import ProjectError
from ..io.layouts.grouping import find_scans
from ..io.layouts.recordings import FoundScans, Recording
from ..jobs.job import Job
from ..project import edits
from ..project.adding import add_recordings
from ..project.history import Change, Deferred, Edit
from ..project.project import Project
from ..project.records import Frame
from ..project.regrouping import Slot, regroup
from ..project.relinking import common_ending, find_moved_scans, relinking
from ..project.removal import readmitting, removed_among
from ..project.scan_version import file_digest, file_size
from ..wording import about_files, counted


@dataclass(frozen=True)
class Addition:
    frames: list[Frame]  # the project's frames for the scans that were found, new or not
    new: list[Frame]
    relinked: int  # how many scans were found at a new path
    left_out: list[tuple[Path, str]]  # files and folders, each with the reason

    @property
    def notes(self) -> list[str]:
        """What the user should be told."""
        return (
            [f"{counted(self.relinked, 'scan')} found at a new path, with the same labels and landmarks"]
            if self.relinked
            else []
        )


def add_scans(
    project: Project, found: FoundScans, job: Job, *, by_layout: bool = False, readmit: bool = False
) -> Addition:
    """A scan that has been moved or renamed keeps its place in the study and the work on it.

    With `by_layout` the grouping is the user's own, and also applies to scans that the project has. With `readmit`
    the scans of people who were removed are taken in again.
    """
    paths = {path: recording for recording in found.recordings for path in recording.frames.values()}
    known = {frame.path for frame in project.catalogue.frames()}
    moved = find_moved_scans(project, new, job) if known and (new := [one for one in paths if one not in known]) else {}
    if moved:
        project.history.write(relinking(project, moved, _numbers(found.recordings)))
    frames = {frame.path: frame for frame in project.catalogue.frames()}
    unknown = {path: recording for path, recording in paths.items() if path not in frames}
    removed, copies = removed_among(project, unknown), _copies(project, unknown, list(frames.values()), job)
    skipped = dict.fromkeys(copies, "a copy of a scan that the project has")
    if not readmit:
        skipped |= dict.fromkeys(removed, "its person was removed from the project; --readmit adds it again")
    recordings = [
        replace(one, frames=own)
        for one in found.recordings
        if (own := {number: path for number, path in one.frames.items() if path not in skipped})
    ]
    added = []
    if len(unknown) > len(skipped) or by_layout:
        with project.history.together():
            project.history.write(readmitting(project, removed) if readmit else ())
            added = add_recordings(project, recordings, confirmed=by_layout)
            if by_layout:
                project.history.apply(regroup_as(project, recordings))
        frames = {frame.path: frame for frame in project.catalogue.frames()}
    own_frames = [frames[original] for path in paths if (original := copies.get(path, path)) in frames]
    return Addition(list(dict.fromkeys(own_frames)), added, len(moved), found.left_out + sorted(skipped.items()))


def regroup_as(project: Project, recordings: list[Recording]) -> Edit:
    """Group the project's frames as these recordings are grouped, and take over their further columns."""

    def changes() -> Iterator[Change]:
        frames = {frame.path: frame for frame in project.catalogue.frames()}
        slots = {
            frames[path]: Slot(one.labels, number)
            for one in recordings
            for number, path in one.frames.items()
            if path in frames
        }
        yield from regroup(project, slots).changes
        sequences = {one.labels: one for one in project.catalogue.sequences()}
        for one in recordings:
            if one.attributes and (sequence := sequences.get(one.labels)):
                yield from edits.set_attributes(sequence, sequence.attributes | one.attributes).changes

    return Edit("group by the pattern", Deferred(changes))


def relink(project: Project, folder: Path, job: Job) -> tuple[Edit, int]:
    """The edit that points lost frames at their scans under `folder`, and how many sequences they belong to.

    A second copy of a lost scan in the project gives way to it, unless it holds work of its own.
    """
    if not folder.is_dir():
        raise ProjectError(f"{folder}: no such folder")
    frames, worked = project.catalogue.frames(), project.scans.frames_with_work()
    if not (lost := [frame for frame in frames if not frame.path.exists()]):
        raise ProjectError(f"{project.path}: all of its scans are where it expects them")
    numbers = _numbers(find_scans(folder).recordings)
    in_use = {frame.path for frame in frames if frame.id in worked}
    found = find_moved_scans(project, [path for path in numbers if path not in in_use], job)
    if not (moved := {frame: found[frame] for frame in lost if frame in found}):
        raise ProjectError(f"{folder}: none of the lost scans is here, such as {Path(*lost[0].path.parts[-3:])}")
    if len(moved) < len(lost):
        job.warn(about_files([frame.path for frame in lost if frame not in moved], "the scan is still missing"))
    edit = Edit("relink the scans", Deferred(partial(relinking, project, moved, numbers)))
    return edit, len({frame.sequence_id for frame in moved})


def _numbers(recordings: list[Recording]) -> dict[Path, int]:
    return {path: number for recording in recordings for number, path in recording.frames.items()}


def _copies(project: Project, new: dict[Path, Recording], frames: list[Frame], job: Job) -> dict[Path, Path]:
    """The new files that are a copy of the study: the same content, under the same names."""
    labels = {one.id: one.labels for one in project.catalogue.sequences()}
    namesakes, copies = defaultdict[tuple[str, int], list[Frame]](list), {}
    for frame in frames if new else ():
        namesakes[frame.path.name, frame.version.size].append(frame)
    for done, (path, recording) in enumerate(new.items() if frames else ()):
        job.report("Recognising scans", done, len(new))
        for frame in namesakes.get((path.name, file_size(path)), ()):
            # The same file in another person's folder is a scan of its own.
            shared = path.parts[-max(common_ending(path, frame.path), 1) :]
            is_namesake = labels[frame.sequence_id] == recording.labels or any(
                recording.subject in part for part in shared
            )
            if is_namesake and file_digest(path) == (frame.version.file_digest or file_digest(frame.path)):
                copies[path] = frame.path
                break
    return copies
