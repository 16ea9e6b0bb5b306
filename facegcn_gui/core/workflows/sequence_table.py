"""A project's scans as a table with a row for each sequence, and the edits that are made to many rows at once."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from natsort import natsorted

from ..errors import ProjectError
from ..io.layouts.recordings import FoundScans
from ..jobs.job import Job
from ..project import edits
from ..project.adding import undoing_addition
from ..project.history import Change, Deferred, Edit
from ..project.project import Project
from ..project.records import Frame, Sequence, Tally
from ..project.removal import readmitting, removed_among
from ..wording import counted
from .adding import Addition, add_scans
from .grouping import keeping_apart
from .scan_table import COLUMNS, setting

LABEL_FIELDS = {"subject": "subject", "session": "session", "sequence": "name"}
NEUTRAL = "neutral frame"
MAX_READ_SINGLY = 50  # sequences; beyond that, one query for every frame is quicker


@dataclass(frozen=True)
class SequenceRow:
    sequence: Sequence
    numbers: tuple[int, ...]  # of its frames
    first_file: Path
    landmarked: int
    failures: tuple[tuple[Path, str], ...]  # the frames that are missing or gave no landmarks, each with the reason

    @property
    def status(self) -> str:
        parts = [f"{self.landmarked} of {len(self.numbers)} landmarked"]
        if self.landmarked == len(self.numbers):
            parts = ["landmarked"]
        if self.failures:
            parts.append(f"{len(self.failures)} failed or missing")
        if not self.sequence.confirmed:
            parts.append("grouped by names only")
        return ", ".join(parts)


class SequenceRows:
    """Reads the rows again only where their sequences have changed."""

    def __init__(self, project: Project) -> None:
        self._project, self._rows, self._revisions = project, dict[int, SequenceRow](), dict[int, tuple[int, int]]()

    def read(self) -> list[SequenceRow]:
        """In the natural order of their labels."""
        catalogue, frames = self._project.catalogue, defaultdict[int, list[Frame]](list)
        with catalogue.unchanging():
            sequences = catalogue.sequences()
            ids = [one.id for one in sequences]
            revisions = dict(zip(ids, catalogue.revisions(ids), strict=True))
        stale = [one for one in sequences if self._revisions.get(one.id) != revisions[one.id]]
        for frame in catalogue.frames() if len(stale) > MAX_READ_SINGLY else chain(*map(catalogue.frames, stale)):
            frames[frame.sequence_id].append(frame)
        tallies = catalogue.tallies(one.id for one in stale)
        rows = {id: self._rows[id] for id in ids if id in self._rows}
        for one in stale:
            if frames[one.id] and one.id in tallies:  # Otherwise it has just been regrouped away.
                rows[one.id] = self._row(one, frames[one.id], tallies[one.id])
        self._revisions, self._rows = revisions, rows
        return natsorted(rows.values(), key=lambda row: row.sequence.labels)

    def _row(self, sequence: Sequence, frames: list[Frame], tally: Tally) -> SequenceRow:
        sets, reasons = self._project.sets, {}
        if tally.failed:
            made = sets.provenances(sequence)
            reasons = {id: failure.reason for id, failure in sets.failures(sequence).items() if id not in made}
        reasons |= {frame.id: "the scan is missing" for frame in frames if not frame.path.exists()}
        failures = tuple((frame.path, reasons[frame.id]) for frame in frames if frame.id in reasons)
        return SequenceRow(sequence, tuple(one.number for one in frames), frames[0].path, tally.landmarked, failures)


def current_sequences(project: Project, rows: list[SequenceRow]) -> list[Sequence]:
    """The rows' sequences as they are now. Refuses if detection has split one since the user saw it."""
    tallies = project.catalogue.tallies(row.sequence.id for row in rows)
    for row in rows:
        if row.sequence.id not in tallies or tallies[row.sequence.id].frames != len(row.numbers):
            raise ProjectError(f"{row.sequence.label} has just been regrouped, so nothing was changed")
    return [project.catalogue.sequence(row.sequence.id) for row in rows]


def set_column(project: Project, rows: list[SequenceRow], column: str, text: str) -> Edit:
    """The edit that gives these rows one value: a label, `fps`, `unit`, the neutral frame or a further column."""

    def changes() -> Iterator[Change]:
        sequences = current_sequences(project, rows)
        if column in LABEL_FIELDS:
            yield from edits.relabel_all(project, sequences, **{LABEL_FIELDS[column]: text}).changes
            return
        for one in sequences:
            edit = _neutral(project, one, text.strip()) if column == NEUTRAL else setting(one, column, text.strip())
            yield from edit.changes

    what = rows[0].sequence.label if len(rows) == 1 else counted(len(rows), "sequence")
    return Edit(f"set the {'frame rate' if column == 'fps' else column} of {what}", Deferred(changes))


def _neutral(project: Project, sequence: Sequence, text: str) -> Edit:
    frames = project.catalogue.frames(sequence)
    chosen = [frame for frame in frames if text.isdecimal() and frame.number == int(text)]
    if text and not chosen:
        raise ProjectError(f"{sequence.label} has no frame {text}")
    return edits.set_moment((chosen or frames)[0], "neutral", chosen=bool(chosen))


def check_new_column(name: str, present: list[str]) -> None:
    if not name:
        raise ProjectError("a column needs a name")
    if name.lower() in {one.lower() for one in (*COLUMNS, NEUTRAL, *present)}:
        raise ProjectError(f"there is already a column called '{name}'")


def separate(project: Project, rows: list[SequenceRow]) -> Edit:
    """The edit that makes each frame of these sequences a scan of its own."""

    def changes() -> Iterator[Change]:
        for sequence in current_sequences(project, [row for row in rows if len(row.numbers) > 1]):
            yield from keeping_apart(project, sequence).changes

    return Edit("split into separate scans", Deferred(changes))


def add_as_one_edit(
    project: Project, found: FoundScans, title: str, job: Job, *, by_layout: bool = False, readmit: bool = False
) -> Addition:
    """As `add_scans`, so that one undo takes all of it back."""
    history, earlier = project.history, len(project.history.done)
    paths = (path for recording in found.recordings for path in recording.frames.values())
    removals = history.write(readmitting(project, removed_among(project, paths))) if readmit else []
    addition = add_scans(project, found, job, by_layout=by_layout)
    if addition.new:
        parts = [edit.changes for edit in reversed(history.done[earlier:])]
        parts += [undoing_addition(project, addition.new, title).changes, removals]
        del history.done[earlier:]
        history.note(Edit(title, Deferred(lambda: chain.from_iterable(parts))))
    return addition
