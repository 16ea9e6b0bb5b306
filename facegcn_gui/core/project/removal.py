"""Take sequences out of a project, with all that it holds about them."""

from collections.abc import Iterator
from dataclasses import dataclass

from .history import Change
from .project import Project
from .records import Sequence
from .results import kept_evaluations
from .tables import FRAME_TABLES


@dataclass(frozen=True)
class Removal:
    """The changes are worked out when they are made, so they cover what has been detected or evaluated by then."""

    project: Project
    sequences: list[Sequence]

    def __iter__(self) -> Iterator[Change]:
        for sequence in self.sequences:
            for table, key in FRAME_TABLES.items():
                query = f"SELECT {', '.join(key)} FROM {table} JOIN frames ON frame_id = id WHERE sequence_id = ?"
                yield from (Change(table, dict(row), None) for row in self.project.database.rows(query, [sequence.id]))
            yield from (Change("frames", {"id": frame.id}, None) for frame in self.project.frames(sequence))
            yield Change("sequences", {"id": sequence.id}, None)
        ids = {str(sequence.id) for sequence in self.sequences}
        for id, record in kept_evaluations(self.project).items():
            if ids & record["sequences"].keys():
                yield Change("evaluations", {"id": id}, None)
