"""The main window: it lays the parts out and connects them."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QCloseEvent, QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtWidgets import QMainWindow, QSplitter, QStackedWidget, QTabWidget, QVBoxLayout, QWidget

from ..core.workflows.scene import Layer
from .actions import LAYER_TIPS, TOOLBAR, Action, menus
from .landmark_panel import LandmarkPanel
from .match_panel import MatchPanel
from .scan_tree import ScanTree
from .session import Session
from .stage import Stage
from .status_bar import StatusBar
from .timeline import Timeline
from .widgets import button_for, plain_label, tell


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.session = session = Session()
        self.stage, self.match_panel = Stage(session), MatchPanel(session)
        self.commands: dict[str, QAction] = {}
        self._table: list[Action] = []
        self._add_menus()
        self._add_toolbar()
        self.tree, self.landmark_panel = ScanTree(session), LandmarkPanel(session, self.commands)
        self.timeline, self.tabs = Timeline(session, self.commands["play"]), QTabWidget()
        self.tabs.addTab(self.landmark_panel, "Landmarks")
        self.tabs.addTab(self.match_panel, "Match")
        self.status = StatusBar(session, self.stage.pointer, self.commands["cancel"])
        self.setStatusBar(self.status)
        self._pages = QStackedWidget()
        self._pages.addWidget(self._welcome())
        self._pages.addWidget(self._workspace())
        self.setCentralWidget(self._pages)
        self.setAcceptDrops(True)
        self.resize(1280, 720)

        self.commands["identify"].triggered.connect(lambda: self.tabs.setCurrentWidget(self.match_panel))
        session.changed.connect(self._refresh)
        session.tasks.failed.connect(self.report)
        session.loader.failed.connect(self.report)
        session.changed.emit()

    def report(self, message: str) -> None:
        tell(self, message)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.session.open(*(Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()))

    def closeEvent(self, event: QCloseEvent) -> None:
        self.session.close()
        self.match_panel.thumbnails.close()
        self.stage.viewport.close()
        super().closeEvent(event)

    def _add_menus(self) -> None:
        for title, groups in menus(self, self.session, self.stage, self.match_panel).items():
            menu = self.menuBar().addMenu(title)
            for group in groups:
                menu.addSeparator()
                menu.addActions([self._command(action) for action in group])

    def _command(self, action: Action) -> QAction:
        command = QAction(action.title, self, shortcut=QKeySequence(action.key), checkable=action.checked is not None)
        tip = LAYER_TIPS[Layer[action.id]] if action.id in Layer.__members__ else action.title.removesuffix("…")
        keys = command.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        command.setToolTip(f"{tip} ({keys})" if keys else tip)
        command.triggered.connect(lambda: action.run())
        self.commands[action.id] = command
        self._table.append(action)
        return command

    def _add_toolbar(self) -> None:
        toolbar = self.addToolBar("Tools")
        toolbar.setMovable(False)
        toolbar.toggleViewAction().setVisible(False)
        for number, group in enumerate(TOOLBAR):
            if number:
                toolbar.addSeparator()
            for id, short_title in group.items():
                self.commands[id].setIconText(short_title)
                toolbar.addAction(self.commands[id])

    def _welcome(self) -> QWidget:
        page = QWidget()
        layout = QVBoxLayout(page)
        layout.setAlignment(Qt.AlignmentFlag.AlignCenter)
        layout.addWidget(plain_label("FaceGCN Studio", bold=True))
        layout.addWidget(
            plain_label("Drop a scan, a folder of frames or a whole data set here. Nothing leaves this computer.")
        )
        for id in ("open_file", "open_folder", "demo"):
            layout.addWidget(button_for(self.commands[id]))
        return page

    def _workspace(self) -> QWidget:
        splitter = QSplitter(childrenCollapsible=False)
        for widget in (self.tree, self.stage.viewport, self.tabs):
            splitter.addWidget(widget)
        splitter.setStretchFactor(1, 1)
        splitter.setSizes([210, 740, 330])
        page = QWidget()
        layout = QVBoxLayout(page)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(splitter, stretch=1)
        layout.addWidget(self.timeline)
        return page

    def _refresh(self) -> None:
        project, sequence = self.session.project, self.session.sequence
        if self._pages.currentIndex() != bool(project):
            self._pages.setCurrentIndex(bool(project))
            self.stage.overlay.setFocus()
        self.setWindowTitle(
            f"{sequence.label} - {project.path.name} - FaceGCN Studio" if project and sequence else "FaceGCN Studio"
        )
        for action in self._table:
            self.commands[action.id].setEnabled(bool(action.enabled()))
            if action.checked:
                self.commands[action.id].setChecked(action.checked())
        for id, edits in (("undo", project and project.history.done), ("redo", project and project.history.undone)):
            self.commands[id].setText(f"{id.title()} {edits[-1].title.replace('&', '&&')}" if edits else id.title())
