"""Remove a person from a project, with everything that was derived from them."""

import shutil

from ..errors import ProjectError
from ..project.cache import cache_folder
from ..project.history import Change, Edit
from ..project.project import Project
from ..project.results import forgetting
from ..project.tables import FRAME_TABLES
from .matches.excerpts import forget_excerpts


def remove_subject(project: Project, subject: str) -> None:
    """Their scans stay on disk. Models mix people, so the whole cache goes, with the evaluations that they were in."""
    sequences, changes = [one for one in project.sequences() if one.subject == subject], []
    if not sequences:
        raise ProjectError(f"{project.path}: there is no subject '{subject}'")
    for sequence in sequences:
        for table, key in FRAME_TABLES.items():
            query = f"SELECT {', '.join(key)} FROM {table} JOIN frames ON frame_id = id WHERE sequence_id = ?"
            changes += [Change(table, dict(row), None) for row in project.database.rows(query, [sequence.id])]
        changes += [Change("frames", {"id": frame.id}, None) for frame in project.frames(sequence)]
        changes.append(Change("sequences", {"id": sequence.id}, None))
    project.history.apply(Edit(f"remove {subject}", changes + forgetting(project, sequences)))
    forget_excerpts(project)
    shutil.rmtree(cache_folder(project.path), ignore_errors=True)
