"""Remove a person from a project, with everything that it holds about them or has derived from them."""

import json
import re
import shutil
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from ..errors import ProjectError
from .cache import cache_folder, digest
from .history import Change, Deferred, Edit
from .project import Project
from .records import DETECTED, EARLIER, Frame
from .regrouping import dropping_empty
from .scan_version import file_digest, file_size
from .settings import OWN_SCHEME

PLACED_ON = "First placed on "  # how earlier releases began a custom landmark's definition, before a sequence's label


def remove_subject(project: Project, subject: str) -> None:
    """Their scans stay on disk, and aren't added again. Models mix people, so the whole cache goes."""
    sequences = [one for one in project.catalogue.sequences() if one.subject == subject]
    if not sequences:
        raise ProjectError(f"{project.path}: there is no subject '{subject}'")
    frames = [frame for sequence in sequences for frame in project.catalogue.frames(sequence)]
    marks = {}
    for frame in frames:
        marks[_path_mark(project, frame.path)] = -1
        marks |= {frame.version.file_digest: frame.version.size, file_digest(frame.path): file_size(frame.path)}
    project.history.apply(Edit(f"remove {subject}", Deferred(partial(_removing, project, subject, frames, marks))))
    project.memory.clear()
    shutil.rmtree(cache_folder(project.path), ignore_errors=True)


def removed_among(project: Project, paths: Iterable[Path]) -> set[Path]:
    """Those of these files that belong to someone who was removed, by their place or their content."""
    sizes = {row["digest"]: row["size"] for row in project.database.rows("SELECT * FROM removed_scans")}
    known_sizes = set(sizes.values()) - {-1}
    return {
        path
        for path in (paths if sizes else ())
        if _path_mark(project, path) in sizes or (file_size(path) in known_sizes and file_digest(path) in sizes)
    }


def readmitting(project: Project, paths: Iterable[Path]) -> list[Change]:
    """The changes that let these files be added again."""
    marks = (mark for path in paths for mark in (_path_mark(project, path), file_digest(path)))
    return [Change("removed_scans", {"digest": mark}, None) for mark in marks]


def deleting_frames(project: Project, frames: list[Frame]) -> Iterator[Change]:
    """The changes that take frames out, with what was set aside from them and the evaluations that they were in."""
    catalogue = project.catalogue
    paths = {frame.path for frame in frames}  # a frame's id changes when its scan does
    ids = {frame.id for frame in frames}
    going = [frame for frame in catalogue.frames() if frame.id in ids or frame.path in paths]
    slots = {(frame.sequence_id, frame.number) for frame in going}
    going += [frame for frame in catalogue.frames(set_aside=True) if (frame.sequence_id, frame.number) in slots]
    for frame in going:
        yield from project.scans.deleting(frame)
    yield from dropping_empty(project, {frame.sequence_id for frame in going})
    for id, record in project.results.records().items():
        if record["sequences"].keys() & {str(sequence_id) for sequence_id, _ in slots}:
            yield Change("evaluations", {"id": id}, None)


def _removing(project: Project, subject: str, frames: list[Frame], marks: dict[str, int]) -> Iterator[Change]:
    read = project.database.rows
    yield from deleting_frames(project, frames)
    yield from (Change("removed_scans", {"digest": mark}, {"size": size}) for mark, size in marks.items() if mark)
    for name, fields in read("SELECT name, fields FROM custom_points"):
        yield Change(
            "custom_points", {"name": name}, {"fields": json.dumps(_without_name(json.loads(fields), subject))}
        )
    for name, text in read("SELECT name, json FROM settings WHERE name GLOB ?", [f"{OWN_SCHEME}*"]):
        points = [_without_name(point, subject) for point in json.loads(text)["points"]]
        yield Change("settings", {"name": name}, {"json": json.dumps({**json.loads(text), "points": points})})
    for name, text in read("SELECT name, scheme FROM landmark_sets WHERE name NOT IN (?, ?)", [DETECTED, EARLIER]):
        if any(read(f"SELECT 1 FROM {table} WHERE landmark_set = ?", [name]) for table in ("points", "corrections")):
            points = [_without_name(point, subject) for point in json.loads(text)["points"]]
            scheme = {**json.loads(text), "points": points}
            scheme["name"] = _anonymous(scheme["name"], subject)
            yield Change("landmark_sets", {"name": name}, {"scheme": json.dumps(scheme)})
        else:  # it held only their points, and may be named after their file
            yield Change("landmark_sets", {"name": name}, None)
    for id, record in project.results.records().items():
        if any(owner == subject for owner, _ in record["sequences"].values()):
            yield Change("evaluations", {"id": id}, None)


def _without_name(point: dict[str, Any], subject: str) -> dict[str, Any]:
    definition = point.get("definition", "")
    return point | {
        "definition": "Placed by hand" if definition.startswith(PLACED_ON) else _anonymous(definition, subject)
    }


def _anonymous(text: str, subject: str) -> str:
    return re.sub(rf"(?<![^\W_]){re.escape(subject)}(?![^\W_])", "someone", text)


def _path_mark(project: Project, path: Path) -> str:
    return path_mark(project.catalogue.stored(path))


def path_mark(stored: str) -> str:
    """What a project keeps of a removed scan's path."""
    return digest("path", stored)
