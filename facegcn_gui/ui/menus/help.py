"""The Help menu."""

from importlib.metadata import version

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QMessageBox

from ...core.jobs.log import log_path
from ..commands.action_finder import ActionFinder
from .action import Action, Menu, Parts

ABOUT = (
    "FaceGCN Studio {}\n\nAnnotate, inspect and match 3D and 4D face scans. It never uses the network.\n"
    "Its scores are research results, not forensic evidence. MIT licence."
)


def help_menu(parts: Parts) -> Menu:
    def find(title: str, keyed_only: bool) -> None:
        actions = [one for one in parts.commands.values() if not (keyed_only and one.shortcut().isEmpty())]
        ActionFinder(parts.window, actions, title).open()

    def about() -> None:
        QMessageBox.about(parts.window, "About", ABOUT.format(version("facegcn-gui")))

    return [
        [
            Action("find_action", "Find an action…", "Ctrl+K", lambda: find("Find an action", False)),
            Action("keys", "Keys", "F1", lambda: find("Keys", True)),
        ],
        [
            Action("log", "Show the log", "", lambda: QDesktopServices.openUrl(QUrl.fromLocalFile(log_path()))),
            Action("about", "About", "", about),
        ],
    ]
