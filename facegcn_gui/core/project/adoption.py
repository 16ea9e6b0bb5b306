"""Copy the work done on some sequences from one project into another."""

from ..io.layouts import Recording
from .project import Project
from .tables import FRAME_TABLES

SEQUENCE_COLUMNS: tuple[str, ...] = ("fps", "unit", "found_unit", "found_mm_per_unit", "neutral_frame", "apex_frame")
SEQUENCE_COLUMNS += ("mm_per_unit", "enrolled", "mirrored", "colour_ignored")


def adopt(project: Project, other: Project, recordings: list[Recording]) -> None:
    """`other` must hold the recordings, and is left as it is."""
    if not recordings:
        return
    read, write = other.database.rows, project.database.rows
    with project.database.transaction():
        for table in ("custom_points", "landmark_sets"):
            for row in read(f"SELECT * FROM {table}"):
                project.database.insert(table, dict(row), "IGNORE")
        for recording, sequence in zip(recordings, project.add(recordings), strict=True):
            theirs = other.sequence_for(recording)
            assert theirs
            [settings] = read(f"SELECT {', '.join(SEQUENCE_COLUMNS)} FROM sequences WHERE id = ?", [theirs.id])
            write(f"UPDATE sequences SET {' = ?, '.join(SEQUENCE_COLUMNS)} = ? WHERE id = ?", [*settings, sequence.id])
            ids = {frame.number: frame.id for frame in project.frames(sequence)}
            for table in FRAME_TABLES:
                query = f"SELECT number, {table}.* FROM {table} JOIN frames ON frame_id = id WHERE sequence_id = ?"
                for fields in map(dict, read(query, [theirs.id])):
                    if frame_id := ids.get(fields.pop("number")):
                        project.database.insert(table, fields | {"frame_id": frame_id})
