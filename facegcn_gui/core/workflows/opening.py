"""Find the project that holds the work on some scans, or make one for them.

Scans that are opened without a project get one in the user's data folder, since their own may be read-only or shared.
A list of the projects that have been used lets the scans find theirs again, wherever it has been saved.
"""

import json
import os
import re
import shutil
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_data_path

from ..errors import BusyError, FaceGCNError, ProjectError
from ..io.atomic import replacing
from ..io.layouts.grouping import find_scans
from ..io.layouts.recordings import FoundScans, as_label
from ..io.scans.listing import is_scan
from ..jobs.job import Job
from ..project.cache import cache_folder
from ..project.database import SUFFIX
from ..project.project import Project
from ..project.records import Sequence
from ..project.searching import Holdings, ScanFiles, holdings, includes
from .adding import Addition, add_scans

MAX_REMEMBERED = 200
EARLIER_NAME = re.compile(r"-[0-9a-f]{10}$")  # how the names that release 0.2.0 gave to projects end


@dataclass(frozen=True)
class Candidate:
    """A project that holds some of the scans, or that may and can't be read just now."""

    path: Path
    changed: float  # as a time stamp
    holdings: Holdings | None  # None if it is locked and nothing could be read
    is_locked: bool = False


@dataclass(frozen=True)
class ProjectChoice:
    """Scans whose project the user must choose. `open_project` then opens it, or a new one."""

    path: Path
    found: FoundScans
    candidates: list[Candidate]

    @property
    def scans(self) -> int:
        return _count(self.found)


class Opened(NamedTuple):
    project: Project
    first: Sequence | None  # the one to show; None if everyone has been removed
    addition: Addition | None  # None if the project's own file was opened


def project_name(path: Path) -> str:
    """What users call a project: its file's name, without the suffix or the digest that release 0.2.0 added."""
    return as_label(EARLIER_NAME.sub("", path.stem))


def open_paths(paths: Iterable[Path], job: Job) -> Opened | ProjectChoice:
    """Open a project file, or some scans in their project. Where that is in doubt, nothing is opened or changed."""
    first, *_ = paths = list(paths)
    if first.suffix.lower() == SUFFIX:
        return open_project(first, None, job)
    found = scans_at(paths)
    candidates = projects_for(first, found, job)
    project = evident_project(candidates, found) if candidates else new_project_path(first)
    return open_project(project, found, job) if project else ProjectChoice(first, found, candidates)


def open_project(path: Path, found: FoundScans | None, job: Job) -> Opened:
    """Open a project, or make it, and add the scans that were `found`."""
    with ExitStack() as on_error:
        project = on_error.enter_context(Project(path, create=found is not None))
        addition = add_scans(project, found, job) if found else None
        if addition and addition.frames:
            first = project.catalogue.sequence_of(addition.frames[0].id)
        else:
            first = next(iter(project.catalogue.sequences()), None)
        if first is None and addition is None:
            raise ProjectError(f"{path}: the project has no scans")
        remember_project(project.path)
        on_error.pop_all()
    return Opened(project, first, addition)


def scans_at(paths: Iterable[Path]) -> FoundScans:
    """Everything at several paths. Files that aren't scans are passed over, as a drop may bring textures along."""
    paths = list(paths)
    found = [find_scans(one) for one in [one for one in paths if one.is_dir() or is_scan(one)] or paths]
    return FoundScans([one for own in found for one in own.recordings], [one for own in found for one in own.left_out])


def projects_for(path: Path, found: FoundScans, job: Job) -> list[Candidate]:
    """The projects that hold any of the scans found at `path`, the last one changed first. None is written to."""
    scans = ScanFiles(scan for recording in found.recordings for scan in recording.frames.values())
    folders = {above for folder in scans.by_folder for above in (folder, *folder.parents)}
    nearby = [file for folder in sorted(folders) for file in folder.glob(f"*{SUFFIX}")]
    nearby += path.glob(f"*/*{SUFFIX}")
    known = [*_remembered(), *projects_folder().glob(f"*{SUFFIX}"), *nearby]
    candidates = []
    for project in dict.fromkeys(one.resolve() for one in known if os.path.isfile(one)):  # noqa: PTH113 (never raises)
        job.check()
        if not project.name.startswith(".") and (candidate := _candidate(project, scans)):
            candidates.append(candidate)
    candidates.sort(key=lambda one: -one.changed)
    return [
        one for place, one in enumerate(candidates) if not any(_took_over(later, one) for later in candidates[:place])
    ]


def evident_project(candidates: list[Candidate], found: FoundScans) -> Path | None:
    """The project to go on in, where there is no doubt. More scans are never added to a named project unasked."""
    only, *others = candidates
    if others or only.is_locked or only.holdings is None:
        return None
    return only.path if is_unnamed(only.path) or only.holdings.scans == _count(found) else None


def _count(found: FoundScans) -> int:
    return sum(len(recording.frames) for recording in found.recordings)


def _candidate(project: Path, scans: ScanFiles) -> Candidate | None:
    """A locked project is looked into all the same, so that an unrelated one can be passed over."""
    is_locked, held = False, None
    try:
        held = holdings(project, scans)
    except BusyError:
        is_locked = True
        with suppress(ProjectError):
            held = holdings(project, scans, despite_lock=True)
    except ProjectError:  # It is damaged, or no project at all.
        return None
    return Candidate(project, project.stat().st_mtime, held, is_locked) if held is None or held.scans else None


def _took_over(later: Candidate, earlier: Candidate) -> bool:
    """Release 0.2.0 copied a subfolder's project into that of the folder above, and never opened the first again."""
    pair = (later, earlier)
    if not all(is_unnamed(one.path) and EARLIER_NAME.search(one.path.stem) and not one.is_locked for one in pair):
        return False
    with suppress(ProjectError):
        return includes(later.path, earlier.path)
    return False


def finish_saving_as(old: Path, new: Path) -> None:
    """Call this once a project has been saved under a new name and closed.

    An unnamed project is then deleted, so that its scans never lead to an older copy of the work.
    """
    remember_project(new)
    if is_unnamed(old) and not old.samefile(new):
        old.unlink()
        shutil.rmtree(cache_folder(old), ignore_errors=True)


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
