"""A project: which scans it covers, what was found on them, and what people corrected."""

from contextlib import closing
from pathlib import Path
from typing import Any, Self
from uuid import uuid4

from ..errors import ProjectError
from ..io.atomic import replacing
from ..io.scans.formats import READERS
from .catalogue import Catalogue, stored_path
from .database import SUFFIX, Database
from .history import History
from .records import Sequence
from .results import Results
from .scan_records import ScanRecords
from .sets import LandmarkSets
from .settings import Settings
from .tables import FRAME_TABLES


class Project:
    """An open `.facegcn` file. It refers to its scans and never writes to them.

    Every function that takes a project's path also takes one of these, which remembers results between calls.

    Parameters
    ----------
    path
        The project file. One in an older format is upgraded.
    create
        Make the file if there is none.
    in_memory
        Work on a copy in memory, and leave the file as it is.
    """

    def __init__(self, path: str | Path, *, create: bool = False, in_memory: bool = False) -> None:
        if create and Path(path).suffix.lower() in READERS:
            raise ProjectError(f"{path}: that is a name for a scan; end a project's in {SUFFIX}")
        self.database = Database(Path(path), create=create, in_memory=in_memory)  # only this package uses it
        self.path = Path(path).resolve()
        self.catalogue, self.sets = Catalogue(self.database, self.path.parent), LandmarkSets(self.database)
        self.history, self.settings = History(self.database), Settings(self.database)
        self.scans = ScanRecords(self.database, self.catalogue)
        self.results = Results(self.database, self.settings)
        self.memory: dict[tuple, Any] = {}  # what has been worked out while it is open

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.database.close()

    def save_as(self, path: str | Path) -> None:
        """Write a copy that finds the same scans from its own folder."""
        path = Path(path).resolve()
        if path == self.path:
            return
        with replacing(path) as temporary:
            self.database.copy_to(temporary)
            with closing(Database(temporary, create=False)) as saved, saved.transaction():
                as_here = Catalogue(saved, self.path.parent)
                for frame in as_here.frames() + as_here.frames(set_aside=True):
                    saved.update("frames", {"id": frame.id}, {"path": stored_path(frame.path, path.parent)})

    def copy_with_only(self, sequence: Sequence) -> "Project":
        """A new project in memory that holds one sequence, to see what an edit would do. Close it afterwards."""
        copy = Project(self.path.with_name(uuid4().hex), create=True, in_memory=True)
        own = f"WHERE frame_id IN (SELECT id FROM frames WHERE sequence_id = {sequence.id})"
        wanted = {"sequences": f"WHERE id = {sequence.id}", "frames": f"WHERE sequence_id = {sequence.id}"}
        wanted |= {"landmark_sets": "", "custom_points": ""} | dict.fromkeys(FRAME_TABLES, own)
        for table, condition in wanted.items():
            for row in self.database.rows(f"SELECT * FROM {table} {condition}"):
                copy.database.insert(table, dict(row), "IGNORE")
        return copy
