"""The commands that open a project, name it, and change which scans it holds."""

from functools import partial

from PySide6.QtCore import QUrl
from PySide6.QtGui import QAction, QDesktopServices
from PySide6.QtWidgets import QMainWindow

from ...core.project.database import SUFFIX
from ...core.project.history import Edit
from ...core.project.regrouping import split
from ...core.wording import counted
from ...core.workflows.adding import relink
from ...core.workflows.opening import ProjectChoice
from ...core.workflows.set_aside import restore_set_aside
from ..scans.dialog import ScansDialog
from ..state.background import Task
from ..state.session import Session
from .file_commands import FileCommands, scan_filter
from .project_chooser import ProjectChooser


class ProjectCommands:
    def __init__(self, window: QMainWindow, session: Session, files: FileCommands, actions: dict[str, QAction]) -> None:
        self._window, self._session, self._files, self._actions = window, session, files, actions
        session.opener.choice_needed.connect(self._ask_for_project)

    def open_file(self) -> None:
        if path := self._files.ask_to_open("Open a scan or a project", scan_filter("Scans and projects", SUFFIX)):
            self._session.opener.open(path)

    def open_folder(self) -> None:
        if folder := self._files.ask_for_folder("Open a folder of frames, or a data set"):
            self._session.opener.open(folder)

    def save_as(self) -> None:
        if path := self._files.ask_to_save("Save the project as", {SUFFIX: "Projects"}):
            self._session.opener.save_as(path)

    def show_in_file_manager(self) -> None:
        assert self._session.project
        folder = self._session.project.path.parent
        if not QDesktopServices.openUrl(QUrl.fromLocalFile(str(folder))):
            self._files.announce(f"No file manager could be started for {folder}")

    def show_scans(self) -> None:
        dialog = next((one for one in self._window.findChildren(ScansDialog) if one.isVisible()), None)
        dialog = dialog or ScansDialog(self._window, self._session, self._files, self._actions)
        dialog.show()
        dialog.raise_()
        dialog.activateWindow()

    def split_here(self) -> None:
        """Start a new sequence at the frame that is on screen."""
        session = self._session
        session.display.hold_still()
        project, sequence, frame = session.project, session.playback.sequence, session.playback.frame
        assert project and sequence and frame
        session.document.apply_later("Splitting", lambda: split(project, sequence, [frame.frame.number]))

    def restore_work(self) -> None:
        """Bring back the work that was set aside on the frame that is on screen."""
        session = self._session
        project, sequence, frame = session.project, session.playback.sequence, session.playback.frame
        assert project and sequence and frame
        session.document.apply_later("Restoring", lambda: restore_set_aside(project, [sequence], [frame.frame])[0])

    def relink(self) -> None:
        session = self._session
        assert session.project

        def apply(relinked: tuple[Edit, int]) -> None:
            session.document.apply(relinked[0])
            self._files.announce(f"{counted(relinked[1], 'sequence')} found again")
            session.intake.detect()

        if folder := self._files.ask_for_folder("Choose the folder that the scans are in now"):
            session.tasks.start(Task("Looking for the scans", partial(relink, session.project, folder), apply))

    def remove_subject(self) -> None:
        session = self._session
        assert session.playback.sequence
        subject = session.playback.sequence.subject
        session.document.remove_subject(subject)
        self._files.announce(f"{subject} removed. Their scans are still on disk; Undo brings their landmarks back.")

    def _ask_for_project(self, choice: ProjectChoice) -> None:
        for earlier in self._window.findChildren(ProjectChooser):
            earlier.reject()
        dialog = ProjectChooser(self._window, choice)
        dialog.chosen.connect(partial(self._session.opener.open_chosen, choice))
        dialog.open()
