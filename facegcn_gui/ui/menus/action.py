"""What a menu is made of, and the parts of the window that its actions work on."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMainWindow

from ..commands.file_commands import FileCommands
from ..commands.project_commands import ProjectCommands
from ..docks import Docks
from ..matching.match_controller import MatchController
from ..matching.match_panel import MatchPanel
from ..stage.stage import Stage
from ..state.review_queue import ReviewQueue
from ..state.session import Session

Condition = Callable[[], object]
ARROWS = {"Left": (-1, 0), "Right": (1, 0), "Up": (0, 1), "Down": (0, -1)}


@dataclass(frozen=True)
class Action:
    id: str
    title: str
    key: str
    run: Callable[[], object]
    enabled: Condition = lambda: True
    checked: Condition | None = None
    tip: str = ""


Menu = list[list[Action]]  # groups, with a line between them


@dataclass(frozen=True)
class Parts:
    window: QMainWindow
    docks: Docks
    session: Session
    stage: Stage
    queue: ReviewQueue
    files: FileCommands
    projects: ProjectCommands
    match: MatchPanel
    match_controller: MatchController
    commands: dict[str, QAction]  # It is filled once the menus have been made.

    def is_open(self) -> object:
        return self.session.playback.sequence

    def has_surface(self) -> object:
        return self.session.display.scene and self.session.display.scene.surface and not self.session.options.blind

    def has_frames(self) -> bool:
        return len(self.session.playback.frames) > 1
