"""The workspace, whose panels can be moved, stacked, floated and closed."""

from PySide6.QtCore import QByteArray, QSize, Qt, Signal
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QDockWidget, QFrame, QMainWindow, QScrollArea, QTabWidget, QWidget

LEFT, RIGHT = Qt.DockWidgetArea.LeftDockWidgetArea, Qt.DockWidgetArea.RightDockWidgetArea
WIDTHS = {LEFT: 230, RIGHT: 360}
LEFT_HEIGHTS = [300, 380]


class _Scrolled(QScrollArea):
    """A panel that is too tall scrolls, so that it can't push the window off a small screen."""

    def __init__(self, panel: QWidget) -> None:
        super().__init__(widgetResizable=True)
        self._panel = panel
        self.setWidget(panel)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)

    def sizeHint(self) -> QSize:
        return self._panel.sizeHint()


class Docks(QMainWindow):
    """Panels on the right start as tabs of one another. Each is known by its title."""

    changed = Signal()  # A panel has come into view or gone out of it.

    def __init__(self) -> None:
        super().__init__()
        self.setWindowFlags(Qt.WindowType.Widget)
        self.setDockOptions(QMainWindow.DockOption.AllowTabbedDocks | QMainWindow.DockOption.AllowNestedDocks)
        self.setTabPosition(Qt.DockWidgetArea.AllDockWidgetAreas, QTabWidget.TabPosition.North)
        self._docks: dict[str, QDockWidget] = {}
        self._homes: dict[QDockWidget, Qt.DockWidgetArea] = {}
        self._on_view: set[str] = set()
        self._set_aside: set[QDockWidget] = set()  # Those that the user wants, and that are hidden for now.
        self._floating: list[QDockWidget] = []  # Those that were hidden with the workspace.

    def add(self, panel: QWidget, title: str, area: Qt.DockWidgetArea) -> None:
        dock = self._docks[title] = QDockWidget(title, self)
        dock.setObjectName(title)
        dock.setWidget(_Scrolled(panel))
        dock.visibilityChanged.connect(lambda visible: self._note_visibility(title, visible))
        self._homes[dock] = area
        if not self.restoreDockWidget(dock):
            self._put_home(dock)

    def show_panel(self, panel: QWidget) -> None:
        self._raise(self._dock_of(panel))

    def is_on_view(self, title: str) -> bool:
        """Whether the panel is open, and not behind another's tab."""
        return title in self._on_view

    def toggle(self, title: str) -> None:
        if self.is_on_view(title):
            self._docks[title].close()
        else:
            self._raise(self._docks[title])

    def set_aside(self, panel: QWidget, aside: bool) -> None:
        """Hide a panel for a while, or bring it back if that is why it is hidden."""
        dock = self._dock_of(panel)
        if aside and not dock.isHidden():
            self._set_aside.add(dock)
            dock.hide()
        elif not aside and dock in self._set_aside:
            self._set_aside.remove(dock)
            dock.show()

    def reset(self) -> None:
        self._set_aside.clear()
        for dock in self._homes:
            dock.setFloating(False)
            self.removeDockWidget(dock)
        for dock in self._homes:
            self._put_home(dock)
        self._give_sizes()

    def state(self) -> QByteArray:
        """The layout as the user has chosen it. Ask only when closing, as it brings back what was set aside."""
        for dock in (*self._set_aside, *self._floating):
            dock.show()
        return self.saveState()

    def restore(self, state: QByteArray) -> None:
        if not self.restoreState(state):
            self._give_sizes()
        self._hide_floating()

    def showEvent(self, _: QShowEvent) -> None:
        while self._floating:
            self._floating.pop().show()

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():
            self._hide_floating()

    def _hide_floating(self) -> None:
        """A floating panel is a window of its own, and would stay over the welcome page."""
        for dock in self._homes:
            if dock.isFloating() and not dock.isHidden():
                self._floating.append(dock)
                dock.hide()

    def _put_home(self, dock: QDockWidget) -> None:
        area = self._homes[dock]
        first = next(one for one, home in self._homes.items() if home == area)
        self.addDockWidget(area, dock)
        dock.show()
        if area == RIGHT and dock is not first:
            self.tabifyDockWidget(first, dock)
            first.raise_()

    def _give_sizes(self) -> None:
        sides = {dock: WIDTHS[home] for dock, home in self._homes.items() if home in WIDTHS}
        self.resizeDocks(list(sides), list(sides.values()), Qt.Orientation.Horizontal)
        stacked = [dock for dock, home in self._homes.items() if home == LEFT]
        self.resizeDocks(stacked, LEFT_HEIGHTS, Qt.Orientation.Vertical)

    def _raise(self, dock: QDockWidget) -> None:
        self._set_aside.discard(dock)
        dock.show()
        dock.raise_()

    def _dock_of(self, panel: QWidget) -> QDockWidget:
        return next(dock for dock in self._homes if dock.isAncestorOf(panel))

    def _note_visibility(self, title: str, visible: bool) -> None:
        if visible != self.is_on_view(title):
            self._on_view ^= {title}
            self.changed.emit()
