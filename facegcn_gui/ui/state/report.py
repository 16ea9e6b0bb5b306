"""What there is to tell about the scans that were opened: the files left out, and notes from the work on them."""

import os
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from ...core.io.layouts.recordings import as_label
from ...core.project.removal import removed_among
from ...core.workflows.adding import Addition
from .background import Tasks
from .document import Document

REMOVED = "its person was removed from the project"


class ScanReport(QObject):
    """It is unread from when there is something new to tell until the user dismisses it."""

    changed = Signal()

    def __init__(self, document: Document, tasks: Tasks) -> None:
        super().__init__(document)
        self._document = document
        self.sources: tuple[Path, ...] = ()  # the folders and files that were opened or added last
        self.left_out: list[tuple[Path, str]] = []
        self.has_removed = False  # whether some were left out because their person was removed
        self.notes: list[str] = []
        self.is_unread = False
        document.cleared.connect(self._clear)
        tasks.noted.connect(self.note)

    def added(self, sources: tuple[Path, ...], addition: Addition) -> None:
        assert self._document.project
        removed = removed_among(self._document.project, (path for path, _ in addition.left_out))
        self.sources, self.has_removed = sources, bool(removed)
        self.left_out = [(path, REMOVED if path in removed else reason) for path, reason in addition.left_out]
        self.is_unread |= bool(addition.new or removed)
        self.note(addition.notes)

    def note(self, lines: list[str]) -> None:
        """A line such as 'a.obj and 3 more: note' takes the place of 'a.obj: note'."""
        for line in lines:
            if line not in self.notes:
                self.notes = [old for old in self.notes if not _extends(line, old)] + [line]
                self.is_unread = True
        self.changed.emit()

    def shortened(self, text: str) -> str:
        """The text as it is shown, with paths that start at the folder which was opened."""
        if self.sources and (above := self.sources[0].resolve().parent).name:
            text = text.replace(f"{above}{os.sep}", "")
        return as_label(text)

    def dismiss(self) -> None:
        self.is_unread = False
        self.changed.emit()

    def _clear(self) -> None:
        """The notes may name someone who has been removed."""
        self.sources, self.left_out, self.has_removed, self.notes = (), [], False, []
        self.dismiss()


def _extends(line: str, old: str) -> bool:
    file, _, note = old.partition(": ")
    return line.startswith(f"{file} and ") and line.endswith(f" more: {note}")
