"""The File menu. Each command first asks, then does."""

from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QMainWindow

from ..core.errors import FaceGCNError
from ..core.io.atomic import replacing
from ..core.io.scans import READERS
from ..core.landmarks.schemes import read_scheme
from ..core.project.database import SUFFIX
from ..core.project.edits import add_custom_points
from ..core.project.project import Project
from ..core.workflows.agreement import Agreement
from ..core.workflows.detect import detect_frames
from ..core.workflows.export import Choice, export_landmarks
from ..core.workflows.importing import import_corrections
from ..core.workflows.jobs import Job
from ..core.workflows.measuring import export_series
from .background import Task
from .plot import Series
from .session import Session

MESSAGE_MS = 8000
SCHEMES = "Landmark schemes (*.json)"


class FileCommands:
    def __init__(self, window: QMainWindow, session: Session) -> None:
        self._window, self._session = window, session

    @property
    def _project(self) -> Project:
        assert self._session.project
        return self._session.project

    def open_file(self) -> None:
        patterns = " ".join(f"*{suffix}" for suffix in (*READERS, SUFFIX))
        if path := self.ask_to_open("Open a scan or a project", f"Scans and projects ({patterns})"):
            self._session.open(path)

    def open_folder(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self._window, "Open a folder of frames, or a data set"):
            self._session.open(Path(folder))

    def save_as(self) -> None:
        if path := self.ask_to_save("Save the project as", "Projects", SUFFIX):
            project = self._project
            self._session.tasks.start(
                Task("Saving", lambda _: project.save_as(path), lambda _: self._session.open(path))
            )

    def export(self, *, augmented: bool = False, still_head: bool = False) -> None:
        """The scheme on screen, custom points included."""
        path, project, scheme = self.ask_to_save("Export landmarks", "CSV", ".csv"), self._project, self._session.scheme
        if path is None:
            return
        detecting = any(task.patient for task in self._session.tasks.pending)

        def work(job: Job) -> None:
            if detecting:
                detect_frames(project, job=job)
            export_landmarks(project, path, Choice(scheme, augmented, still_head), job)

        self._session.tasks.start(
            Task("Exporting", work, lambda _: self._window.statusBar().showMessage(f"Wrote {path}", MESSAGE_MS))
        )

    def import_corrections(self) -> None:
        """Indices count in the scheme on screen."""
        session, project, scheme = self._session, self._project, self._session.scheme
        path = self.ask_to_open("Import corrections", "CSV (*.csv)")

        def done(count: int) -> None:
            session.edited(None)
            self._window.statusBar().showMessage(f"{count} points corrected", MESSAGE_MS)

        if path:
            session.tasks.start(Task("Importing", lambda _: import_corrections(project, path, scheme), done))

    def export_series(self, series: Series | None) -> None:
        if series and (path := self.ask_to_save("Export the measurements", "CSV", ".csv")):
            export_series(path, series.annotated, list(series.measurements), series.values)

    def export_agreement(self, agreement: Agreement) -> None:
        if path := self.ask_to_save("Export the table", "CSV", ".csv"):
            agreement.export(path)

    def save_scheme(self) -> None:
        if path := self.ask_to_save("Save the landmark scheme", "Landmark schemes", ".json"):
            with replacing(path) as temporary:
                temporary.write_text(self._session.scheme.as_text(), "utf-8")

    def load_scheme(self) -> None:
        if path := self.ask_to_open("Add the landmarks of a scheme", SCHEMES):
            new = [point for point in read_scheme(path).points if point not in self._session.scheme.points]
            self._session.apply(add_custom_points(self._project, new))

    def ask_to_open(self, title: str, kinds: str) -> Path | None:
        name, _ = QFileDialog.getOpenFileName(self._window, title, filter=kinds)
        return Path(name) if name else None

    def ask_to_save(self, title: str, kind: str, suffix: str) -> Path | None:
        dialog = QFileDialog(self._window, title, filter=f"{kind} (*{suffix})", defaultSuffix=suffix[1:])
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        chosen = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
        dialog.deleteLater()
        if chosen and chosen.suffix.lower() != suffix:  # also keeps a scan or a project from being written over
            raise FaceGCNError(f"{chosen}: the name must end in {suffix}")
        return chosen
