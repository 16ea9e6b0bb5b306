"""What an earlier detector found is kept as a set of its own when it is redone, so that it can be brought back."""

from collections.abc import Iterator

from ..errors import ProjectError
from .history import Change, Edit
from .project import Project
from .records import DETECTED, EARLIER, Frame, Producer, Sequence

OUTDATED = f"landmark_set = '{DETECTED}' AND version < ? AND producer = '{Producer.DETECTOR}'"


def count_outdated(project: Project, version: int) -> int:
    """How many frames have landmarks from a detector before this version."""
    query = f"SELECT count(*) FROM points JOIN frames ON frame_id = id WHERE {OUTDATED} AND NOT set_aside"
    return project.database.rows(query, [version])[0][0]


def keeping(project: Project, frame: Frame, version: int) -> Iterator[Change]:
    """The changes that copy a frame's detection and its acceptances, if they are from before this version."""
    if project.database.rows(f"SELECT 1 FROM points WHERE frame_id = ? AND {OUTDATED}", [frame.id, version]):
        yield Change("landmark_sets", {"name": EARLIER}, {"scheme": "ibug68"})
        yield from _copying(project, frame, DETECTED, EARLIER)


def forgetting_later(project: Project, sequence: Sequence) -> list[Change]:
    """The changes that would remove what is kept for a sequence from now on."""
    kept = project.sets.provenances(sequence, EARLIER)
    frames = [frame for frame in project.catalogue.frames(sequence) if frame.id not in kept]
    return [Change(one.table, one.key, None) for frame in frames for one in _copying(project, frame, DETECTED, EARLIER)]


def restore_detections(project: Project, sequences: list[Sequence]) -> tuple[Edit, int]:
    """The edit that brings the earlier detections back, and how many frames that concerns. Corrections stay."""
    changes, frames = list[Change](), list[Frame]()
    for sequence in sequences if EARLIER in project.sets.names() else ():
        kept = project.sets.points(sequence, EARLIER)
        for frame in (one for one in project.catalogue.frames(sequence) if one.id in kept):
            changes += project.sets.storing(frame, DETECTED, project.sets.scheme(DETECTED), kept[frame.id])
            changes += _copying(project, frame, EARLIER, DETECTED)
            changes += [Change(one.table, one.key, None) for one in _copying(project, frame, EARLIER, EARLIER)]
            frames.append(frame)
    if not frames:
        raise ProjectError(f"{project.path}: no detections of an earlier detector have been redone there")
    return Edit("restore the earlier detections", changes, frames[0].id), len(frames)


def _copying(project: Project, frame: Frame, source: str, target: str) -> Iterator[Change]:
    for table in ("points", "accepted"):
        query = f"SELECT * FROM {table} WHERE frame_id = ? AND landmark_set = ?"
        for row in project.database.rows(query, [frame.id, source]):
            yield Change.restoring(table, dict(row) | {"landmark_set": target})
