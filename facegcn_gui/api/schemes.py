"""List, add and write the schemes that belong to a project."""

from pathlib import Path

from ..core.exchange.incoming import Source
from ..core.exchange.templates import scheme_from_landmarks
from ..core.io.landmark_files.formats import stem_of
from ..core.jobs.job import Job
from ..core.landmarks.schemes import Scheme, is_scheme_file
from ..core.measuring.saved import add_scheme_file, write_scheme_file
from ..core.project.edits import current_author
from ..core.project.project import Project
from ..core.project.records import DETECTED
from .projects import AnyPath, opened


def schemes(project: AnyPath | Project) -> dict[str, Scheme]:
    """Get the project's own schemes by name. Each has its `points`, their `names`, and its `curves`."""
    with opened(project) as own:
        return own.settings.schemes()


def add_scheme(
    project: AnyPath | Project, source: AnyPath, *, name: str = "", frame: str = "", job: Job | None = None
) -> Scheme:
    """Give a project a scheme of its own, which every function's `scheme` can then name.

    Parameters
    ----------
    project
        The `.facegcn` file, or an open `Project`.
    source
        A scheme file, or a landmark file or folder that belongs to some of the project's scans. Landmarks serve as
        the template: they are anchored where they lie, and become corrections of those scans.
    name
        By default the name in a scheme file, which gets a number if it is taken, or a landmark file's own name.
    frame
        SUBJECT/SEQUENCE/FRAME, for a landmark file that doesn't say which scan it belongs to.
    job
        Follows the work, receives its warnings, and can cancel it.

    Examples
    --------
    >>> add_scheme("study.facegcn", "P01.pp", name="ours")
    >>> export("study.facegcn", "ours.tps", scheme="ours")
    """
    with opened(project) as own:
        if not is_scheme_file(path := Path(source)):
            name = name or stem_of(path) or path.resolve().name
            return scheme_from_landmarks(own, Source(path, frame=frame), name, current_author(), job or Job())
        edit, scheme = add_scheme_file(own, path, DETECTED, name)
        own.history.apply(edit)
        return scheme


def export_scheme(project: AnyPath | Project, scheme: str, out: AnyPath) -> Path:
    """Write a scheme, with the project's measurements, as a `.json` file that another project can take."""
    with opened(project) as own:
        write_scheme_file(own, own.settings.scheme(scheme), Path(out), DETECTED)
        return Path(out)
