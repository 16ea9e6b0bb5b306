"""Group the scans by a layout pattern, with a preview that follows the typing."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLabel, QLineEdit, QPushButton, QTreeWidget, QTreeWidgetItem, QVBoxLayout, QWidget

from ...core.errors import ScanError
from ...core.io.layouts.files import describe_left_out, list_files
from ...core.io.layouts.grouping import group_files
from ...core.io.layouts.recordings import FoundScans, Recording, as_label
from ...core.project.project import Project
from ...core.wording import counted
from ..state.background import Latest
from ..state.session import Session
from ..widgets import plain_label, row_of, styled

HELP = (
    "A pattern names the parts of each path below the folder, without the suffix: {subject}, {session}, {sequence} and"
    " {frame}. Any other name, such as {group}, becomes a further column, and * matches text that doesn't matter."
)
HEADINGS = ("Subject", "Session", "Sequence", "Frames", "Further columns", "First file")
MAX_ROWS = 300


@dataclass(frozen=True)
class Preview:
    pattern: str
    folder: Path | None = None
    example: str = ""  # one scan's path below the folder
    found: FoundScans | None = None
    problem: str = ""


class PatternPage(QWidget):
    applied = Signal()

    def __init__(self, session: Session, project: Project, ask_for_folder: Callable[[str], Path | None]) -> None:
        super().__init__()
        self._session, self._project, self._ask_for_folder = session, project, ask_for_folder
        self._list_files = lru_cache(1)(list_files)
        self._folder: Path | None = None
        self._preview: Preview | None = None  # None while it is being worked out
        self.folder, self.example, self.summary = plain_label(), plain_label(), plain_label(bold=True)
        self.pattern = QLineEdit(placeholderText="{subject}/{session}/{sequence}_{frame}")
        self.rows = styled(QTreeWidget(), headerLabels=HEADINGS, rootIsDecorated=False, uniformRowHeights=True)
        self.apply, choose = (QPushButton(text, autoDefault=False) for text in ("Apply", "Another folder…"))
        self.apply.setEnabled(False)
        top, typing = row_of(self.folder, choose), row_of(QLabel("Pattern"), self.pattern, self.apply)
        top.setStretch(0, 5)
        typing.setStretch(1, 5)
        layout = QVBoxLayout(self)
        layout.addWidget(plain_label(HELP))
        layout.addLayout(top)
        layout.addWidget(self.example)
        layout.addLayout(typing)
        layout.addWidget(self.summary)
        layout.addWidget(self.rows, stretch=1)

        self.worker = Latest(self._work_out, self, session.errors)
        self.worker.answered.connect(self._show)
        self.pattern.textChanged.connect(self._ask)
        self.apply.clicked.connect(self._apply)
        choose.clicked.connect(self._choose_folder)

    def showEvent(self, _: object) -> None:
        self.pattern.setFocus()
        self._ask()

    def _choose_folder(self) -> None:
        if folder := self._ask_for_folder("Choose the folder that the pattern starts from"):
            self._folder = folder
            self._ask()

    def _ask(self) -> None:
        self._preview = None
        self.apply.setEnabled(False)
        self.worker.request((self._folder, self._session.report.sources, self.pattern.text().strip()))

    def _work_out(self, request: tuple[Path | None, tuple[Path, ...], str]) -> Preview:
        """Runs off the window's thread. The folder is listed only once."""
        folder, sources, pattern = request
        folder, example = folder or _study_folder(self._project, sources), ""
        try:
            listing = self._list_files(folder)
            first = next(iter(next(iter(listing.folders.values())).values()))
            folder, example = listing.root, _below(first, listing.root)
            return Preview(pattern, folder, example, group_files(listing, pattern) if pattern else None)
        except ScanError as error:
            return Preview(pattern, folder, example, problem=str(error))

    def _show(self, preview: Preview) -> None:
        if self.worker.busy:  # The user has typed on.
            return
        self._preview, self._folder, found = preview, preview.folder, preview.found
        self.folder.setText(as_label(f"Folder: {preview.folder}"))
        self.example.setText(f"One path below it: {preview.example}" if preview.example else "")
        self.summary.setText(as_label(preview.problem or _summary(preview)))
        self.apply.setEnabled(bool(found and found.recordings))
        self.rows.clear()
        if found and preview.folder:
            for recording in found.recordings[:MAX_ROWS]:
                QTreeWidgetItem(self.rows, _cells(recording, preview.folder))
            if len(found.recordings) > MAX_ROWS:
                QTreeWidgetItem(self.rows, [f"and {len(found.recordings) - MAX_ROWS:,} more"])
        for column in range(len(HEADINGS)):
            self.rows.resizeColumnToContents(column)

    def _apply(self) -> None:
        if self._preview and self._preview.folder and self._preview.found:
            self._session.opener.add_by_layout(self._preview.folder, self._preview.found)
            self.applied.emit()


def _study_folder(project: Project, sources: tuple[Path, ...]) -> Path:
    """The folder that was opened, or else the deepest one that holds the project's scans."""
    if len(sources) == 1 and sources[0].is_dir():
        return sources[0]
    folders = [frame.path.parent for frame in project.catalogue.frames()] or [project.path.parent]
    return Path(os.path.commonpath({one for one in folders if one.anchor == folders[0].anchor}))


def _below(path: Path, folder: Path) -> str:
    return as_label(Path(os.path.relpath(path, folder)).as_posix())


def _summary(preview: Preview) -> str:
    if preview.found is None or preview.folder is None:
        return "Type a pattern to see what it gives. Nothing changes until you apply it."
    recordings, left_out = preview.found.recordings, preview.found.left_out
    counts = [
        counted(len({one.subject for one in recordings}), "person", "people"),
        counted(len(recordings), "sequence"),
        counted(sum(len(one.frames) for one in recordings), "frame"),
    ]
    text = f"{', '.join(counts)}." if recordings else "No scan fits this pattern."
    return f"{text} {describe_left_out(left_out, preview.folder)}" if left_out else text


def _cells(recording: Recording, folder: Path) -> list[str]:
    further = ", ".join(f"{name}: {text}" for name, text in recording.attributes.items())
    return [*recording.labels, str(len(recording.frames)), further, _below(min(recording.frames.values()), folder)]
