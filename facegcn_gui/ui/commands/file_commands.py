"""The File menu's commands, and the file dialogs that they open."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QMainWindow, QMessageBox

from ...core.exchange.corrections import import_corrections
from ...core.exchange.importing import import_set
from ...core.exchange.incoming import Source
from ...core.exchange.report import ImportReport
from ...core.io.atomic import require_suffix
from ...core.io.landmark_files.formats import SUFFIXES
from ...core.io.layouts.recordings import as_label
from ...core.io.scans.depth_folders import DEPTH_SUFFIXES
from ...core.io.scans.formats import READERS
from ...core.jobs.job import Job
from ...core.measuring.saved import add_scheme_file, write_scheme_file
from ...core.project.project import Project
from ...core.workflows.detect import detect_frames
from ...core.workflows.opening import project_name
from ..preferences import OPENED_FROM, SAVED_TO, last_folder, note_folder
from ..state.background import Task, TaskKind
from ..state.session import Session

MESSAGE_MS = 8000
TABLES = {".csv": "CSV", ".xlsx": "Excel workbook"}
SCHEMES = "Landmark schemes (*.json)"


class FileCommands:
    def __init__(self, window: QMainWindow, session: Session) -> None:
        self._window, self._session = window, session

    @property
    def _project(self) -> Project:
        assert self._session.project
        return self._session.project

    def ask_for_scan(self) -> Path | None:
        return self.ask_to_open("Choose a scan", scan_filter("Scans"))

    def write_export(self, path: Path, write: Callable[[Project, Path, str, Job], Path]) -> None:
        """Export from the landmark set on screen in the background, once the frames that are waiting are detected."""
        project = self._project
        detecting, landmark_set = self._session.tasks.has(TaskKind.DETECTION), self._session.document.landmark_set

        def work(job: Job) -> str:
            if detecting:
                detect_frames(project, job=job)
            return f"Wrote {write(project, path, landmark_set, job)} from the landmark set '{landmark_set}'"

        self._session.tasks.start(Task("Exporting", work, self.announce))

    def import_landmarks(self, *, folder: bool = False) -> None:
        session, project = self._session, self._project

        def show(report: ImportReport) -> None:
            session.document.choose_set(report.landmark_set)
            self._announce_import(report)

        if source := self.ask_for_landmarks("Import a landmark set", folder):
            session.tasks.start(Task("Importing", lambda job: import_set(project, source, job=job), show))

    def import_corrections(self) -> None:
        session, project = self._session, self._project

        def done(report: ImportReport) -> None:
            session.document.edited(None)
            self._announce_import(report)

        if source := self.ask_for_landmarks("Import corrections"):
            work = partial(import_corrections, project, source, session.document.landmark_set)
            session.tasks.start(Task("Importing", work, done))

    def _announce_import(self, report: ImportReport) -> None:
        """What was skipped is shown by itself, as the task's warnings."""
        self.announce(". ".join(str(report).splitlines()))

    def ask_for_landmarks(self, title: str, folder: bool = False) -> Source | None:
        """A file that doesn't say which frame it is for goes to the one on screen."""
        patterns, shown = " ".join(f"*{suffix}" for suffix in SUFFIXES), self._session.playback.frame
        path = self.ask_for_folder(title) if folder else self.ask_to_open(title, f"Landmarks ({patterns})")
        return Source(path, otherwise=shown.frame if shown else None) if path else None

    def announce(self, message: str) -> None:
        self._window.statusBar().showMessage(message, MESSAGE_MS)

    def save_scheme(self) -> None:
        if path := self.ask_to_save("Save the landmark scheme", {".json": "Landmark schemes"}):
            document = self._session.document
            write_scheme_file(self._project, document.scheme, path, document.landmark_set)

    def load_scheme(self) -> None:
        if path := self.ask_to_open("Open a scheme file", SCHEMES):
            document = self._session.document
            edit, scheme = add_scheme_file(self._project, path, document.landmark_set)
            document.apply(edit)
            document.choose_scheme(scheme.name)

    def ask_to_open(self, title: str, kinds: str) -> Path | None:
        name, _ = QFileDialog.getOpenFileName(self._window, title, last_folder(OPENED_FROM), kinds)
        return note_folder(OPENED_FROM, Path(name)) if name else None

    def ask_for_folder(self, title: str) -> Path | None:
        name = QFileDialog.getExistingDirectory(self._window, title, last_folder(OPENED_FROM))
        return note_folder(OPENED_FROM, Path(name)) if name else None

    def ask_to_save(self, title: str, kinds: Mapping[str, str]) -> Path | None:
        """`kinds` maps each allowed suffix to the name of its file type."""
        suffixes = {f"{kind} (*{suffix})": suffix for suffix, kind in kinds.items()}
        dialog = QFileDialog(self._window, title, last_folder(SAVED_TO), ";;".join(suffixes))
        dialog.setDefaultSuffix(next(iter(kinds))[1:])
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        # Some systems' dialogs ask about replacing a file before the suffix is added to its name, so it is asked here.
        dialog.setOption(QFileDialog.Option.DontConfirmOverwrite)
        dialog.selectFile(project_name(self._project.path))
        dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(suffixes[chosen][1:]))
        path = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
        dialog.deleteLater()
        if path:
            require_suffix(note_folder(SAVED_TO, path), *kinds)
        return path if path and (not path.exists() or self._may_replace(path)) else None

    def _may_replace(self, path: Path) -> bool:
        buttons = QMessageBox.StandardButton
        question = f"{as_label(path.name)} already exists. Replace it? What it holds now will be lost."
        box = QMessageBox(QMessageBox.Icon.Warning, "Replace", question, buttons.Yes | buttons.No, self._window)
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setDefaultButton(buttons.No)
        answer = box.exec()
        box.deleteLater()
        return answer == buttons.Yes


def scan_filter(title: str, *more_suffixes: str) -> str:
    """A file dialog's filters for every scan format. Depth images have their own, as textures share their suffixes."""
    kinds = {title: (*READERS, *more_suffixes), "Depth images": DEPTH_SUFFIXES}
    filters = (f"{kind} ({' '.join(f'*{one}' for one in own)})" for kind, own in kinds.items())
    return ";;".join([*filters, "All files (*)"])
