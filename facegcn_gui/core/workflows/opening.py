"""Open whatever the user points at: a project, a scan or a folder of scans."""

import hashlib
from contextlib import suppress
from pathlib import Path

from platformdirs import user_data_path

from ..errors import ProjectError
from ..io.layouts import Recording, find_recordings
from ..io.scans.formats import READERS
from ..project.adoption import adopt
from ..project.database import SUFFIX
from ..project.project import Project
from ..project.records import Sequence


def open_paths(*paths: Path) -> tuple[Project, Sequence]:
    """The project and the sequence to show first.

    Scans get a project in the user's data folder, since their own may be read-only or shared. Opening them again,
    alone or with any folder above them, finds their work.
    """
    path = paths[0].resolve()
    if path.suffix.lower() == SUFFIX:
        project = Project(path)
        if not project.sequences():
            project.close()
            raise ProjectError(f"{path}: the project has no scans")
        return project, project.sequences()[0]
    scans = [one for one in paths if one.is_dir() or one.suffix.lower() in READERS]  # a drop may bring textures along
    recordings = [recording for one in scans or paths for recording in find_recordings(one)]
    project = Project(_project_for(path if path.is_dir() else path.parent, recordings[0]), create=True)
    new = [recording for recording in recordings if not project.holds(recording)]
    for earlier in sorted(project.path.parent.glob(f"*{SUFFIX}"), key=lambda one: -one.stat().st_mtime) if new else ():
        with suppress(ProjectError), Project(earlier) as other:
            adopt(project, other, [one for one in new if other.holds(one) and not project.holds(one)])
    return project, project.add(recordings)[0]


def _project_for(folder: Path, recording: Recording) -> Path:
    """That of the widest folder that has been opened with this recording in it, since it took over the others' work."""
    for path in filter(Path.exists, map(_own_project, (*reversed(folder.parents), folder))):
        with Project(path) as project:
            if project.holds(recording):
                return path
    path = _own_project(folder)
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    return path


def _own_project(folder: Path) -> Path:
    digest = hashlib.sha256(bytes(folder)).hexdigest()[:10]
    return user_data_path("facegcn").resolve() / "projects" / f"{folder.name[:40]}-{digest}{SUFFIX}"
