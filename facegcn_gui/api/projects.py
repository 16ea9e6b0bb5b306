"""What every function of the API starts with: an open project."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from ..core.jobs.tuning import one_thread
from ..core.project.project import Project

AnyPath = str | Path


@contextmanager
def opened(project: AnyPath | Project, *, create: bool = False, in_memory: bool = False) -> Iterator[Project]:
    """A project that was given as a path is closed afterwards. With `in_memory`, the file is left as it is."""
    is_open = isinstance(project, Project) and not in_memory
    path = project.path if isinstance(project, Project) else project
    with one_thread(), nullcontext(project) if is_open else Project(path, create=create, in_memory=in_memory) as own:
        assert isinstance(own, Project)
        yield own
