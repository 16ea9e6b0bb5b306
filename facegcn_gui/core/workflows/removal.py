"""Remove a person from a project, with everything that was derived from them."""

import shutil

from ..errors import ProjectError
from ..project.cache import cache_folder
from ..project.history import Edit
from ..project.project import Project
from ..project.removal import Removal


def remove_subject(project: Project, subject: str) -> None:
    """Their scans stay on disk. Models mix people, so the whole cache goes, with the evaluations that they were in."""
    sequences = [one for one in project.sequences() if one.subject == subject]
    if not sequences:
        raise ProjectError(f"{project.path}: there is no subject '{subject}'")
    project.history.apply(Edit(f"remove {subject}", Removal(project, sequences)))
    project.memory.clear()
    shutil.rmtree(cache_folder(project.path), ignore_errors=True)
