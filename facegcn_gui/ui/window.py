"""The main window: it lays the parts out and connects them."""

from pathlib import Path

from PySide6.QtCore import QByteArray, QEvent, QSize, Qt, QTimer
from PySide6.QtGui import QAction, QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication, QKeySequence
from PySide6.QtWidgets import QMainWindow, QStackedWidget, QVBoxLayout, QWidget

from ..core.workflows.opening import project_name
from ..core.workflows.review import Entry
from .commands.file_commands import FileCommands
from .commands.project_commands import ProjectCommands
from .docks import LEFT, RIGHT, Docks
from .icons import application_icon, give_icons
from .matching.match_controller import MatchController
from .matching.match_panel import MatchPanel
from .matching.why_panel import WhyPanel
from .menus.action import Action, Condition, Parts
from .menus.bar import TOOLBAR, all_actions, menus
from .messages import Messages
from .panels.landmark_panel import LandmarkPanel
from .panels.layer_panel import LayerPanel
from .panels.measure_panel import MeasurePanel
from .panels.overview_strip import OverviewStrip
from .panels.review_panel import ReviewPanel
from .panels.scan_tree import ScanTree
from .panels.status_bar import StatusBar
from .panels.timeline import Timeline
from .panels.welcome import Welcome
from .preferences import THEMES, remember_look, restore_look, settings
from .stage.stage import Stage
from .stage.viewport import Viewport
from .state.background import Latest
from .state.review_queue import ReviewQueue
from .state.session import Session

# The actions that bring each panel to the front.
RAISED_BY = {
    "Landmarks": ("audit", "second_pass", "walk", "new_scheme", "edit_scheme", "new_point"),
    "Review": ("next_entry", "previous_entry"),
    "Measure": ("straight", "along_surface", "angle", "displacement", "both_sides", "add_farkas", "add_asymmetry"),
    "Match": ("identify", "identify_file", "verify", "train", "evaluate"),
}
TICK_STYLE = "QTreeView::indicator:unchecked { border: 1px solid gray; margin: 1px }"  # Qt's own vanishes in the dark.
TOOLBAR_STYLE = "QToolButton:checked:enabled { background: rgba(48, 140, 198, 90); border-radius: 3px }"


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self._messages = Messages(self)
        self.session = session = Session()
        self.docks = Docks()
        self.stage, self.match_panel = Stage(session), MatchPanel(session)
        self.commands: dict[str, QAction] = {}
        self.queue = ReviewQueue(session)
        self.files, self._scan_page = FileCommands(self, session), QWidget()
        self.projects = ProjectCommands(self, session, self.files, self.commands)
        self.match_controller = MatchController(session, self.stage, self._scan_page, self.files, self.commands)
        self._menus = menus(
            Parts(
                self,
                self.docks,
                session,
                self.stage,
                self.queue,
                self.files,
                self.projects,
                self.match_panel,
                self.match_controller,
                self.commands,
            )
        )
        self.actions_table = all_actions(self._menus)
        self._add_menus()
        self._add_toolbar()
        self.tree, self.timeline = ScanTree(session, self.queue), Timeline(session, self.queue, self.commands["play"])
        self.landmark_panel = LandmarkPanel(session, self.stage.editor, self.commands)
        self.review_panel, self.measure_panel = (
            ReviewPanel(self.queue, self.commands),
            MeasurePanel(session, self.commands),
        )
        self.match_panel.lay_out(self.commands)
        self.why_panel = WhyPanel(self.match_controller.failure_case, self.match_controller.go_to, self.commands)
        self.layer_panel = LayerPanel(session, self.match_controller)
        self.status = StatusBar(session, self.stage.pointer, self.commands)
        self.overview = OverviewStrip(session, self.commands)
        self.setStatusBar(self.status)
        self._pages = QStackedWidget()
        self.welcome = Welcome(self.commands)
        self._pages.addWidget(self.welcome)
        self._pages.addWidget(self.docks)
        self._lay_out()
        self.setCentralWidget(self._pages)
        self.setAcceptDrops(True)
        self.setWindowIcon(application_icon())
        self.resize(QSize(1366, 768).boundedTo(QGuiApplication.primaryScreen().availableSize()))
        self._restore_settings()
        QTimer.singleShot(0, self, self._follow_palette)

        self.welcome.chosen.connect(lambda path: None if session.tasks.pending else session.opener.open(path))
        self.queue.visited.connect(self._visit)
        self.match_controller.failure_case.opened.connect(lambda: self.docks.show_panel(self.why_panel))
        self.match_controller.failure_case.changed.connect(self._refresh)
        self.match_controller.changed.connect(self._refresh)
        self.match_controller.changed.connect(self.status.refresh)
        self.match_controller.currentChanged.connect(self._follow_page)
        self.docks.changed.connect(self._refresh)
        self.queue.changed.connect(self._refresh)
        session.measurements.changed.connect(self._refresh)
        session.report.changed.connect(self._refresh)
        for name in THEMES:
            self.commands[f"theme_{name}"].triggered.connect(self._refresh)
        session.display.changed.connect(self._refresh)
        session.tasks.failed.connect(self.report)
        session.tasks.warned.connect(self.report)
        session.errors.reported.connect(self.report)
        session.document.reload()

    def report(self, message: str) -> None:
        self._messages.add(message)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.session.opener.open(*(Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()))

    def closeEvent(self, event: QCloseEvent) -> None:
        self._save_settings()
        self.session.close()
        self.queue.close()
        self.match_controller.stop()
        for worker in self.findChildren(Latest):
            worker.close()
        self.stage.stop()
        super().closeEvent(event)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            QTimer.singleShot(0, self, self._follow_palette)
        elif event.type() == QEvent.Type.ActivationChange and self.isActiveWindow():
            self.session.intake.look_for_change()  # The user may have saved the scan from another program.

    def _follow_palette(self) -> None:
        give_icons(self.commands)
        self.toolbar.setStyleSheet(TOOLBAR_STYLE)  # a style sheet keeps the palette that it was set under
        self.layer_panel.list.setStyleSheet(TICK_STYLE)

    def _save_settings(self) -> None:
        kept = settings()
        kept.setValue("geometry", self.saveGeometry())
        kept.setValue("docks", self.docks.state())
        kept.setValue("method", self.match_panel.chooser.family.currentText())
        remember_look(self.session.options)

    def _restore_settings(self) -> None:
        kept = settings()
        self.restoreGeometry(kept.value("geometry", QByteArray()))  # type: ignore[arg-type]
        self.docks.restore(kept.value("docks", QByteArray()))  # type: ignore[arg-type]
        self.match_panel.chooser.family.setCurrentText(str(kept.value("method")))
        restore_look(self.session.options)

    def _visit(self, entry: Entry) -> None:
        self.match_controller.setCurrentIndex(0)
        self.stage.visit(entry.frame, entry.point)

    def _add_menus(self) -> None:
        for title, groups in self._menus.items():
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
        self.toolbar = toolbar = self.addToolBar("Tools")
        toolbar.setMovable(False)
        toolbar.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        toolbar.setIconSize(QSize(18, 18))
        toolbar.toggleViewAction().setVisible(False)
        for number, group in enumerate(TOOLBAR):
            if number:
                toolbar.addSeparator()
            for id, short_title in group.items():
                self.commands[id].setIconText(short_title)
                toolbar.addAction(self.commands[id])

    def _lay_out(self) -> None:
        layout = QVBoxLayout(self._scan_page)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        for widget in (self.overview, self.stage, self.timeline):
            layout.addWidget(widget, stretch=widget is self.stage)
        self.docks.setCentralWidget(self.match_controller)
        self.docks.add(self.tree, "Scans", LEFT)
        self.docks.add(self.layer_panel, "Layers", LEFT)
        for panel, title in (
            (self.landmark_panel, "Landmarks"),
            (self.review_panel, "Review"),
            (self.measure_panel, "Measure"),
            (self.match_panel, "Match"),
            (self.why_panel, "Why"),
        ):
            self.docks.add(panel, title, RIGHT)
            for id in RAISED_BY.get(title, ()):
                self.commands[id].triggered.connect(lambda _=False, panel=panel: self.docks.show_panel(panel))

    def _follow_page(self) -> None:
        """Panels that have nothing to do with the page on view give it their room."""
        page = self.match_controller.currentWidget()
        self.docks.set_aside(self.tree, page is not self._scan_page)
        self.docks.set_aside(self.layer_panel, page.findChild(Viewport) is None)

    def _refresh(self) -> None:
        project, sequence = self.session.project, self.session.playback.sequence
        if self._pages.currentIndex() != bool(project):
            self._pages.setCurrentIndex(bool(project))
            self.stage.overlay.setFocus()
        self.setWindowTitle(
            f"{sequence.label} - {project_name(project.path)} - FaceGCN Studio"
            if project and sequence
            else "FaceGCN Studio"
        )
        answers: dict[Condition, bool] = {}  # many actions share a condition
        for action in self.actions_table:
            if action.enabled not in answers:
                answers[action.enabled] = bool(action.enabled())
            self.commands[action.id].setEnabled(answers[action.enabled])
            if action.checked:
                self.commands[action.id].setChecked(bool(action.checked()))
        for id, edits in (("undo", project and project.history.done), ("redo", project and project.history.undone)):
            self.commands[id].setText(f"{id.title()} {edits[-1].title.replace('&', '&&')}" if edits else id.title())
