"""The main window: it lays the parts out and connects them."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QCloseEvent, QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtWidgets import QMainWindow, QSplitter, QStackedWidget, QTabWidget, QVBoxLayout, QWidget

from .actions import TOOLBAR, Action, Menus
from .landmark_panel import LandmarkPanel
from .match_panel import MatchPanel
from .measure_panel import MeasurePanel
from .plot import Plot
from .review_panel import ReviewPanel
from .review_queue import ReviewQueue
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
        self.queue, self.plot = ReviewQueue(session), Plot(session)
        self._menus = Menus(self, session, self.stage, self.queue, self.plot, self.match_panel)
        self._add_menus()
        self._add_toolbar()
        self.tree, self.timeline = ScanTree(session, self.queue), Timeline(session, self.queue, self.commands["play"])
        self.landmark_panel = LandmarkPanel(session, self.stage.editor, self.commands)
        self.review_panel, self.measure_panel = (
            ReviewPanel(self.queue, self.commands),
            MeasurePanel(session, self.commands),
        )
        self.tabs = QTabWidget()
        self._add_tab(self.landmark_panel, "Landmarks", "audit", "walk")
        self._add_tab(self.review_panel, "Review", "next_entry", "previous_entry")
        self._add_tab(self.measure_panel, "Measure", "straight", "along_surface", "angle")
        self._add_tab(self.match_panel, "Match", "identify", "train")
        self.status = StatusBar(session, self.stage.pointer, self.commands["cancel"])
        self.setStatusBar(self.status)
        self._pages = QStackedWidget()
        self._pages.addWidget(self._welcome())
        self._pages.addWidget(self._workspace())
        self.setCentralWidget(self._pages)
        self.setAcceptDrops(True)
        self.resize(1280, 720)

        self.queue.visited.connect(self.stage.visit)
        self.queue.changed.connect(self._refresh)
        self.plot.worker.failed.connect(self.report)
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
        self.plot.stop()
        self.session.close()
        self.queue.close()
        self.match_panel.thumbnails.close()
        self.stage.viewport.close()
        super().closeEvent(event)

    def _add_tab(self, panel: QWidget, title: str, *raised_by: str) -> None:
        self.tabs.addTab(panel, title)
        for id in raised_by:
            self.commands[id].triggered.connect(lambda: self.tabs.setCurrentWidget(panel))

    def _add_menus(self) -> None:
        for title, groups in self._menus.by_title.items():
            menu = self.menuBar().addMenu(title)
            for group in groups:
                menu.addSeparator()
                menu.addActions([self._command(action) for action in group])

    def _command(self, action: Action) -> QAction:
        command = QAction(action.title, self, shortcut=QKeySequence(action.key), checkable=action.checked is not None)
        tip = action.tip or action.title.removesuffix("…")
        keys = command.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        command.setToolTip(f"{tip} ({keys})" if keys else tip)
        command.triggered.connect(lambda: action.run())
        self.commands[action.id] = command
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
        splitter.setSizes([210, 730, 340])
        page = QWidget()
        layout = QVBoxLayout(page)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(splitter, stretch=1)
        layout.addWidget(self.timeline)
        layout.addWidget(self.plot)
        return page

    def _refresh(self) -> None:
        project, sequence = self.session.project, self.session.sequence
        if self._pages.currentIndex() != bool(project):
            self._pages.setCurrentIndex(bool(project))
            self.stage.overlay.setFocus()
        self.setWindowTitle(
            f"{sequence.label} - {project.path.name} - FaceGCN Studio" if project and sequence else "FaceGCN Studio"
        )
        for action in self._menus.actions:
            self.commands[action.id].setEnabled(bool(action.enabled()))
            if action.checked:
                self.commands[action.id].setChecked(bool(action.checked()))
        for id, edits in (("undo", project and project.history.done), ("redo", project and project.history.undone)):
            self.commands[id].setText(f"{id.title()} {edits[-1].title.replace('&', '&&')}" if edits else id.title())
