"""A project's scans as a table with a row for each file, which the user may edit and apply."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from ..errors import FaceGCNError
from ..io.layouts.recordings import Labels, as_label
from ..io.tables import read_table, write_table
from ..project import edits
from ..project.history import Change, Deferred, Edit
from ..project.project import Project
from ..project.records import Frame, Sequence, attribute_names
from ..project.regrouping import Slot, regroup

COLUMNS = ("file", "subject", "session", "sequence", "frame", "fps", "unit", "status")
DATE_SPELLINGS = ("%d %m %Y", "%m %d %Y", "%d %m %y", "%m %d %y", "%Y %m %d", "%d %b %Y", "%d %b %y")


@dataclass(frozen=True)
class _Row:
    origin: str  # the table and the line, for messages
    slot: Slot
    settings: dict[str, str]  # the cells of fps, unit and the further columns, where they differ from the project's


def scan_rows(project: Project) -> list[dict[str, object]]:
    """`COLUMNS`, then the further columns. The rate and the unit are None where they are only assumed."""
    sequences, rows = project.catalogue.sequences(), list[dict[str, object]]()
    for sequence in sequences:
        made, failed = project.sets.provenances(sequence), project.sets.failures(sequence)
        for frame in project.catalogue.frames(sequence):
            status = (
                "landmarked" if frame.id in made else failed[frame.id].reason if frame.id in failed else "not detected"
            )
            cells = (_file(project, frame), *sequence.labels, frame.number, sequence.given_fps, sequence.given_unit)
            row = dict(zip(COLUMNS, (*cells, status if frame.path.exists() else "missing"), strict=True))
            rows.append({**row, **sequence.attributes})
    blank = dict.fromkeys((*COLUMNS, *attribute_names(sequences)), "")
    return [blank | row for row in rows]


def write_scan_table(path: Path, rows: list[dict[str, object]]) -> None:
    write_table(
        path, rows[0] if rows else COLUMNS, (["" if cell is None else cell for cell in row.values()] for row in rows)
    )


def apply_table(project: Project, path: Path) -> Edit:
    """The edit that makes the project agree with a table. Absent rows and columns change nothing.

    A table without a `file` column names whole subjects, sessions or sequences, and only gives them settings.
    """
    table = read_table(path, lambda names: "file" in names or "subject" in names, "a column file or subject")
    spelling = table.spelling | {name.lower(): name for name in attribute_names(project.catalogue.sequences())}
    sequences, rows = {one.id: one for one in project.catalogue.sequences()}, dict[Frame, _Row]()
    finder = _Finder(project)
    for line, cells in table:
        origin = f"{path}: line {line}"
        for frame in finder.frames(cells, origin):
            sequence = sequences[frame.sequence_id]
            row = _Row(
                origin,
                _slot(cells if "file" in cells else {}, frame, sequence, origin),
                _settings(cells, spelling, sequence),
            )
            if (earlier := rows.setdefault(frame, row)).slot != row.slot or earlier.settings != row.settings:
                raise FaceGCNError(f"{origin}: an earlier line says something else of {frame.path.name}")
    if not rows:
        raise FaceGCNError(f"{path}: it has no rows")
    return Edit(f"apply {path.name}", Deferred(lambda: _changes(project, rows, _agreed_settings(rows))))


def _changes(
    project: Project, rows: dict[Frame, _Row], settings: dict[Labels, dict[str, tuple[str, str]]]
) -> Iterator[Change]:
    yield from regroup(project, {frame: row.slot for frame, row in rows.items()}).changes
    for sequence in project.catalogue.sequences():
        own = settings.get(sequence.labels, {})
        for column, (text, origin) in own.items():
            try:
                yield from setting(project.catalogue.sequence(sequence.id), column, text).changes
            except FaceGCNError as error:
                raise FaceGCNError(f"{origin}: {error}") from error


def setting(sequence: Sequence, column: str, text: str) -> Edit:
    """The edit that gives a sequence its rate, its unit or a further column, from a cell's text. Empty unsets it."""
    if column == "fps" and text:
        return edits.set_frame_rate(sequence, frame_rate(text))
    if column == "unit" and text:
        return edits.set_unit(sequence, text.lower())
    if column in ("fps", "unit"):
        return edits.unset_rate_or_unit(sequence, "fps" if column == "fps" else "unit")
    return edits.set_attributes(sequence, sequence.attributes | {column: text})


def frame_rate(text: str) -> float:
    try:
        return float(text.replace(",", "."))
    except ValueError:
        raise FaceGCNError(f"the frame rate '{text}' isn't a number") from None


def _file(project: Project, frame: Frame) -> str:
    return as_label(project.catalogue.stored(frame.path))


class _Finder:
    """Finds the frames that a row is about."""

    def __init__(self, project: Project) -> None:
        self._by_ending, self._by_subject = (
            defaultdict[str, list[Frame]](list),
            defaultdict[str, list[tuple[Sequence, list[Frame]]]](list),
        )
        self._by_file = defaultdict[str, list[Frame]](list)
        for sequence in project.catalogue.sequences():
            frames = project.catalogue.frames(sequence)
            self._by_subject[_plain(sequence.subject)].append((sequence, frames))
            for frame in frames:
                self._by_file[_file(project, frame)].append(frame)
                self._by_ending[as_label(frame.path.name)].append(frame)

    def frames(self, cells: dict[str, str], origin: str) -> list[Frame]:
        if "file" in cells:
            text = cells["file"].replace("\\", "/")
            return self._by_file.get(cells["file"]) or self._by_file.get(text) or self._by_end_of_path(text, origin)
        found = [
            frame
            for sequence, frames in self._by_subject.get(_plain(cells["subject"]), ())
            if all(
                _plain(cells.get(column) or own) == _plain(own)
                for column, own in zip(COLUMNS[1:], sequence.labels, strict=False)
            )
            for frame in frames
        ]
        if not found:
            raise FaceGCNError(f"{origin}: the project has no such scans of '{cells['subject']}'")
        return found

    def _by_end_of_path(self, text: str, origin: str) -> list[Frame]:
        ending = "/" + re.sub(r"^(\.{0,2}/)+", "", text)
        found = [
            one
            for one in self._by_ending.get(ending.rpartition("/")[2], ())
            if f"/{as_label(one.path.as_posix())}".endswith(ending)
        ]
        if len(found) != 1:
            raise FaceGCNError(f"{origin}: '{text}' names {'several' if found else 'none'} of the project's scans")
        return found


def _slot(cells: dict[str, str], frame: Frame, sequence: Sequence, origin: str) -> Slot:
    typed = zip((cells.get(column) for column in COLUMNS[1:]), sequence.labels, strict=False)
    labels = Labels(
        *(own if text is None or _is_rewritten(own, text) else " ".join(text.split()) for text, own in typed)
    )
    if not labels.subject or not labels.name:
        raise FaceGCNError(f"{origin}: a subject and a sequence each need a name")
    if not (number := re.fullmatch(r"(\d{1,9})([.,]0*)?", cells.get("frame", str(frame.number)), re.ASCII)):
        raise FaceGCNError(f"{origin}: frame '{cells['frame']}' isn't a whole number")
    return Slot(labels, int(number[1]))


def _settings(cells: dict[str, str], spelling: dict[str, str], sequence: Sequence) -> dict[str, str]:
    now = {"fps": f"{sequence.given_fps:.9g}" if sequence.given_fps else "", "unit": sequence.given_unit or ""}
    typed = {column: text for column, text in cells.items() if column in now}
    typed |= {spelling[column]: text for column, text in cells.items() if column and column not in COLUMNS}
    now |= sequence.attributes
    return {column: text for column, text in typed.items() if not _is_rewritten(now.get(column, ""), text)}


def _agreed_settings(rows: dict[Frame, _Row]) -> dict[Labels, dict[str, tuple[str, str]]]:
    """A sequence has one value in each column, so a change to any of its rows counts for all of them."""
    agreed = defaultdict[Labels, dict[str, tuple[str, str]]](dict)
    for row in rows.values():
        for column, text in row.settings.items():
            if agreed[row.slot.labels].setdefault(column, (text, row.origin))[0] != text:
                raise FaceGCNError(f"{row.origin}: an earlier line gives {row.slot.labels} another {column}")
    return agreed


def _is_rewritten(own: str, text: str) -> bool:
    """Whether a cell is the project's own text, or what a spreadsheet makes of it: 7 for 007, or 60.0 for 60."""
    return text == own or _is_same_date(own, text) or (_plain(own) == _plain(text) and not text.startswith("0"))


def _is_same_date(own: str, text: str) -> bool:
    """A spreadsheet saves a session such as 2026-03-01 in the way that its user's country writes dates."""
    for spelling in DATE_SPELLINGS if re.fullmatch(r"\d{4}-\d\d-\d\d", own) else ():
        with suppress(ValueError):
            if datetime.strptime(re.sub(r"[-./ ]+", " ", text), spelling).date().isoformat() == own:
                return True
    return False


def _plain(text: str) -> str:
    number = re.fullmatch(r"0*(\d+)(?:[.,](\d*?)0*)?", text, re.ASCII)
    return f"{number[1]}.{number[2] or ''}" if number else text
