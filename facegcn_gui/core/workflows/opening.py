"""Find the project that holds the work on some scans, or make one for them.

Scans that are opened without a project get one in the user's data folder, since their own may be read-only or shared.
A list of the projects that have been used lets the scans find theirs again, wherever it has been saved.
"""

import json
import os
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from platformdirs import user_data_path

from ..errors import BusyError, FaceGCNError, ProjectError
from ..io.atomic import replacing
from ..io.layouts.grouping import find_scans
from ..io.layouts.recordings import FoundScans, as_label
from ..io.scans.listing import is_scan
from ..jobs.job import Job
from ..project.database import SUFFIX
from ..project.project import Project
from ..project.records import Sequence
from ..project.searching import Holdings, holdings
from .adding import add_scans

MAX_REMEMBERED = 200


@dataclass(frozen=True)
class Candidate:
    """A project that holds some of the scans, or that may and can't be read just now."""

    path: Path
    holdings: Holdings | None
    problem: str = ""


def open_paths(paths: Iterable[Path], job: Job) -> tuple[Project, Sequence]:
    """The project for a project file or for some scans, and the sequence to show first."""
    first, *_ = paths = list(paths)
    if first.suffix.lower() == SUFFIX:
        return open_project(first, None, job)
    found = scans_at(paths)
    candidates = projects_for(first, found)
    if (project := evident_project(candidates, found) if candidates else new_project_path(first)) is None:
        raise ProjectError(f"{first}: open the project that you mean: {', '.join(str(one.path) for one in candidates)}")
    return open_project(project, found, job)


def open_project(path: Path, found: FoundScans | None, job: Job) -> tuple[Project, Sequence]:
    """Open a project, or make it, and add the scans that were `found`. Also returns the sequence to show first."""
    with ExitStack() as on_error:
        project = on_error.enter_context(Project(path, create=found is not None))
        frames = add_scans(project, found, job).frames if found else []
        sequences = [project.catalogue.sequence(frames[0].sequence_id)] if frames else project.catalogue.sequences()
        if not sequences:
            raise ProjectError(f"{path}: the project has no scans")
        remember_project(project.path)
        on_error.pop_all()
    return project, sequences[0]


def scans_at(paths: Iterable[Path]) -> FoundScans:
    """Everything at several paths. Files that aren't scans are passed over, as a drop may bring textures along."""
    paths = list(paths)
    found = [find_scans(one) for one in [one for one in paths if one.is_dir() or is_scan(one)] or paths]
    return FoundScans([one for own in found for one in own.recordings], [one for own in found for one in own.left_out])


def projects_for(path: Path, found: FoundScans) -> list[Candidate]:
    """The projects that hold any of the scans found at `path`, the last one used first. None is changed."""
    folder = path.resolve() if path.is_dir() else path.resolve().parent
    nearby = [file for near in (folder, folder.parent) for file in near.glob(f"*{SUFFIX}")]
    nearby += folder.glob(f"*/*{SUFFIX}") if path.is_dir() else ()
    scans = [next(iter(recording.frames.values())) for recording in found.recordings]
    candidates = []
    for project in filter(
        Path.is_file, dict.fromkeys([*_remembered(), *projects_folder().glob(f"*{SUFFIX}"), *nearby])
    ):
        try:
            if (held := holdings(project, scans)).scans:
                candidates.append(Candidate(project, held))
        except BusyError as error:
            candidates.append(Candidate(project, None, str(error)))
        except ProjectError:  # it is damaged, or no project at all
            continue
    return sorted(candidates, key=lambda one: -one.path.stat().st_mtime)


def evident_project(candidates: list[Candidate], found: FoundScans) -> Path | None:
    """The project to go on in, where there is no doubt. More scans are never added to a named project unasked."""
    if len(candidates) != 1 or candidates[0].holdings is None:
        return None
    [only] = candidates
    return only.path if is_unnamed(only.path) or candidates[0].holdings.scans == len(found.recordings) else None


def new_project_path(path: Path) -> Path:
    """In the data folder, named after the scans' folder."""
    name = as_label((path.resolve() if path.is_dir() else path.resolve().parent).name)[:60].replace("\\", "") or "scans"
    projects_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    paths = (projects_folder() / f"{name}{f' ({nth})' if nth > 1 else ''}{SUFFIX}" for nth in count(1))
    return next(one for one in paths if not one.exists())


def projects_folder() -> Path:
    return user_data_path("facegcn").resolve() / "projects"


def is_unnamed(project: Path) -> bool:
    """Whether the program chose where this project is kept."""
    return project.parent == projects_folder()


def remember_project(project: Path) -> None:
    """Without a home to write to, a project is still found when it lies beside its scans."""
    paths = list(dict.fromkeys([project.resolve(), *_remembered()]))
    with suppress(FaceGCNError, OSError):
        _list_path().parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with replacing(_list_path()) as temporary:
            temporary.write_text(json.dumps([os.fspath(one) for one in paths[:MAX_REMEMBERED]]))


def _remembered() -> list[Path]:
    try:
        return [Path(text) for text in json.loads(_list_path().read_text())]
    except (OSError, ValueError, TypeError):
        return []


def _list_path() -> Path:
    return user_data_path("facegcn") / "projects.json"
