"""Find a project's scans again after either has moved."""

from collections import Counter
from pathlib import Path

from ..errors import ProjectError
from .history import Change, Edit
from .project import Project


def relink(project: Project, folder: Path) -> tuple[Edit, int]:
    """The edit that points lost sequences at their files under `folder`, and how many sequences that is.

    A sequence is found by the end of its old path. Frames called 000 are everywhere, so a match that could be two
    sequences' is no match.
    """
    folder = folder.resolve()
    if not folder.is_dir():
        raise ProjectError(f"{folder}: no such folder")
    firsts = {sequence: project.frames(sequence)[0].path for sequence in project.sequences()}
    lost = {sequence: path for sequence, path in firsts.items() if not path.exists()}
    if not lost:
        raise ProjectError(f"{project.path}: all of its scans are where it expects them")
    endings = Counter(path.parts[start:] for path in firsts.values() for start in range(1, len(path.parts)))
    changes, found = [], 0
    for sequence, path in lost.items():
        own = (path.parts[start:] for start in range(1, len(path.parts)) if endings[path.parts[start:]] == 1)
        home = next((new.parent for ending in own if (new := folder.joinpath(*ending)).is_file()), None)
        if home:
            found += 1
            [[source]] = project.database.rows("SELECT source FROM sequences WHERE id = ?", [sequence.id])
            changes.append(
                Change("sequences", {"id": sequence.id}, {"source": project.stored(home / Path(source).name)})
            )
            for frame in project.frames(sequence):
                changes.append(Change("frames", {"id": frame.id}, {"path": project.stored(home / frame.path.name)}))
    if not found:
        raise ProjectError(
            f"{folder}: none of the lost scans is here, such as {Path(*next(iter(lost.values())).parts[-3:])}"
        )
    return Edit("relink the scans", changes), found
