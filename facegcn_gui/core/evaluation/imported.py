"""Another matcher's scores or embeddings, linked to a project's sequences so that any protocol can score with them."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..errors import FaceGCNError
from ..exchange.frame_finder import FrameFinder, loose
from ..jobs.job import Job
from ..matching.sampling import FrameSelection, SampledSequence
from ..project.project import Project
from ..wording import counted
from .protocols import Split
from .running import Scored
from .score_files import Name, read_embeddings, read_scores

MAX_NAMED = 3


class Entry(NamedTuple):
    """What a row or a column is about: a person, one of their sequences, or one frame of that."""

    subject: str
    sequence: int | None = None
    frame: int | None = None
    split: int = 0

    @property
    def selection(self) -> FrameSelection:
        assert self.sequence is not None
        return FrameSelection(self.sequence, "all" if self.frame is None else self.frame)


@dataclass
class ImportedScorer:
    rows: list[Entry]
    columns: list[Entry]
    between: Callable[[list[int], list[int]], np.ndarray]  # the scores of some rows against some columns
    has_every_pair: bool  # If not, the file itself says what is probed and what is enrolled.
    notes: list[str] = field(default_factory=list)
    _rows_of_split: dict[Split, list[int]] = field(default_factory=dict)

    def given_splits(self, everything: dict[int, SampledSequence]) -> list[Split]:
        """The file's own probes and gallery. A column for a person stands for their sequences that aren't probed."""
        for number in sorted({one.split for one in self.rows}):
            rows = [at for at, one in enumerate(self.rows) if one.split == number and one.sequence in everything]
            scored = np.isfinite(self.between(rows, list(range(len(self.columns))))).any(0)
            columns = [one for one, has_scores in zip(self.columns, scored, strict=True) if has_scores]
            people = {one.subject for one in columns if one.sequence is None}
            gallery = [one.selection for one in columns if one.sequence in everything]
            probed = {self.rows[at].sequence for at in rows}
            gallery += [
                FrameSelection(id)
                for id, one in everything.items()
                if one.sequence.subject in people and id not in probed
            ]
            self._rows_of_split[Split((), tuple(gallery), tuple(self.rows[at].selection for at in rows))] = rows
        return list(self._rows_of_split)

    def prepare(self, sequences: list[SampledSequence]) -> None:
        pass

    def score(
        self, split: Split, everything: dict[int, SampledSequence]
    ) -> tuple[list[str], dict[FrameSelection, Scored]]:
        """Scores are averaged over a sequence's frames, and a person gets the best of their sequences'.

        A probe that lacks a score for anyone isn't scored at all, since a smaller gallery would flatter it.
        """
        own_rows = (rows for given, rows in self._rows_of_split.items() if given.gallery == split.gallery)
        rows = _by_owner(self.rows, [at for own in own_rows for at in own] or list(range(len(self.rows))))
        columns, groups = _by_owner(self.columns, list(range(len(self.columns)))), defaultdict[str, list](list)
        for pick in split.enrolled:
            source = everything[pick.sequence]
            found = _places(columns, source, pick) or columns.get(source.sequence.subject, {}).get(None)
            groups[source.sequence.subject] += [found] if found else []
        people = sorted(name for name, own in groups.items() if own)
        flat = [group for name in people for group in groups[name]]
        wanted, results = [at for group in flat for at in group], {}
        starts = np.cumsum([0, *map(len, flat)])[:-1]
        firsts = np.cumsum([0, *(len(groups[name]) for name in people)])[:-1]
        for pick in split.probes if people else ():
            if found := _places(rows, everything[pick.sequence], pick):
                block = self.between(found, wanted)
                sums, counts = (np.add.reduceat(one.sum(0), starts) for one in (np.nan_to_num(block), block == block))
                scores = np.fmax.reduceat(sums / np.where(counts, counts, np.nan), firsts)
                results[pick] = Scored(scores if np.isfinite(scores).all() else None)
        return people, results


def import_scores(project: Project, path: Path, job: Job) -> ImportedScorer:
    matrix, linker = read_scores(path), _Linker(project, path, job)
    (rows, kept_rows), (columns, kept_columns) = linker.link(matrix.probes), linker.link(matrix.gallery, people=True)
    values = matrix.values[np.ix_(kept_rows, kept_columns)]
    has_every_pair = len(set(rows) - set(columns)) <= 1 < len(set(rows) & set(columns))
    if has_every_pair:  # A list of pairs often has each one only once.
        place = {entry: at for at, entry in enumerate(dict.fromkeys(rows + columns))}
        square = np.full((len(place), len(place)), np.nan)
        square[np.ix_([place[one] for one in rows], [place[one] for one in columns])] = values
        rows, columns, values = list(place), list(place), np.where(np.isnan(square), square.T, square)
    notes = []
    if matrix.is_distance or (matrix.is_distance is None and _look_like_distances(rows, columns, values)):
        notes.append("The numbers are taken as distances, so a score is minus the distance.")
        values = -values
    return ImportedScorer(rows, columns, lambda some, others: values[np.ix_(some, others)], has_every_pair, notes)


def import_embeddings(project: Project, path: Path, job: Job) -> ImportedScorer:
    names, vectors = read_embeddings(path)
    entries, kept = _Linker(project, path, job).link(names)
    lengths = np.linalg.norm(vectors[kept], axis=1, keepdims=True)
    units = vectors[kept] / np.where(lengths > 0, lengths, np.nan)
    notes = ["A score is the cosine between two embeddings."]
    return ImportedScorer(entries, entries, lambda some, others: units[some] @ units[others].T, True, notes)


class _Linker:
    def __init__(self, project: Project, path: Path, job: Job) -> None:
        self._path, self._job, self._finder = path, job, FrameFinder(project)
        self._sequences = {one.id: one for one in self._finder.frames}
        self._labels = _by_name({one.label: Entry(one.subject, one.id) for one in self._finder.frames})
        self._people = _by_name({one.subject: Entry(one.subject) for one in self._finder.frames})

    def link(self, names: list[Name], *, people: bool = False) -> tuple[list[Entry], list[int]]:
        """Returns what the names that the project knows stand for, and their places. The others are warned of."""
        found: dict[Entry, int] = {}
        unknown = []
        for at, name in enumerate(names):
            if (entry := self._entry(name, people)) is None:
                unknown.append(f"'{name.text}'")
            elif found.setdefault(entry, at) != at:
                raise FaceGCNError(f"{self._path}: '{names[found[entry]].text}' and '{name.text}' name the same scan")
        examples = ", ".join(list(dict.fromkeys(unknown))[:MAX_NAMED])
        if not found:
            raise FaceGCNError(
                f"{self._path}: the project has none of its names, such as {examples};"
                " use SUBJECT/SEQUENCE or the scans' paths"
            )
        if unknown:
            self._job.warn(f"{self._path}: {counted(len(unknown), 'name')} not in the project, left out: {examples}")
        return list(found), list(found.values())

    def _entry(self, name: Name, people: bool) -> Entry | None:
        text = name.text.replace("\\", "/")
        for known in (self._labels, self._people if people else {}):
            if entry := known.get(name.text) or known.get(loose(text)):
                return self._of_frame(entry, name.frame, name.split)
        if frame := self._finder.by_label(text, self._path):
            sequence = self._sequences[frame.sequence_id]
            return self._of_frame(Entry(sequence.subject, sequence.id), frame.number, name.split)
        return None

    def _of_frame(self, entry: Entry, frame: int | None, split: int) -> Entry:
        """A still's only frame is the same as the whole still."""
        is_series = entry.sequence is not None and len(self._finder.frames[self._sequences[entry.sequence]]) > 1
        return entry._replace(frame=frame if is_series else None, split=split)


def _by_name(entries: dict[str, Entry]) -> dict[str, Entry]:
    """Adds each name as a spreadsheet or another system may have changed it. An exact name comes first."""
    return {loose(name): entry for name, entry in entries.items()} | entries


Places = dict[int | str, dict[int | None, list[int]]]  # by sequence id or by person, and then by frame


def _by_owner(entries: list[Entry], places: list[int]) -> Places:
    found: Places = defaultdict(dict)
    for at in places:
        entry = entries[at]
        found[entry.subject if entry.sequence is None else entry.sequence].setdefault(entry.frame, []).append(at)
    return found


def _places(known: Places, source: SampledSequence, pick: FrameSelection) -> list[int]:
    """The rows or columns for the selected frames, or else the one for their whole sequence."""
    own = known.get(pick.sequence, {})
    if pick.frames == "all":
        return own.get(None) or [at for places in own.values() for at in places]
    numbers = [pick.frames] if isinstance(pick.frames, int) else source.taking(pick.frames).numbers
    return [at for number in numbers for at in own.get(number, ())] or own.get(None, [])


def _look_like_distances(rows: list[Entry], columns: list[Entry], values: np.ndarray) -> bool:
    """Whether two scans of one person mostly get a lower number than three quarters of the other pairs do."""
    same = np.array([one.subject for one in rows])[:, None] == np.array([one.subject for one in columns])
    itself = np.array([one.sequence for one in rows])[:, None] == np.array([one.sequence for one in columns])
    genuine, impostor = (values[chosen & np.isfinite(values)] for chosen in (same & ~itself, ~same))
    return bool(len(genuine) and len(impostor) and np.median(genuine) < np.quantile(impostor, 0.25))
