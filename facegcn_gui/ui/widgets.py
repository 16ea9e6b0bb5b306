"""Small pieces that several panels share."""

import html
from typing import TypeVar

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import (
    QHBoxLayout,
    QLabel,
    QPushButton,
    QSplitter,
    QWidget,
)

Widget = TypeVar("Widget", bound=QObject)


def styled(widget: Widget, **properties: object) -> Widget:
    """Set Qt properties. Constructors take them too, but their type stubs omit the inherited ones."""
    for name, value in properties.items():
        getattr(widget, f"set{name[0].upper()}{name[1:]}")(value)
    return widget


def plain_label(text: str = "", *, bold: bool = False) -> QLabel:
    """Shows its text as it stands: a QLabel would take a name like <b> for markup."""
    label = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=True)
    if bold:
        font = label.font()
        font.setBold(True)
        label.setFont(font)
    return label


def plain_tip(text: str) -> str:
    """A tooltip that shows this text as it stands."""
    return f"<p style='white-space: pre'>{html.escape(text)}</p>"


class _ActionButton(QPushButton):
    def __init__(self, action: QAction, text: str) -> None:
        super().__init__(text)
        self._action = action
        self.setToolTip(action.toolTip())
        self.clicked.connect(action.trigger)
        action.changed.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        self.setEnabled(self._action.isEnabled())
        if self.icon().cacheKey() != self._action.icon().cacheKey():
            self.setIcon(self._action.icon())


def button_for(action: QAction, text: str = "") -> QPushButton:
    return _ActionButton(action, text or action.text())


def row_of(*widgets: QWidget) -> QHBoxLayout:
    row = QHBoxLayout()
    row.setContentsMargins(0, 0, 0, 0)
    for widget in widgets:
        row.addWidget(widget, stretch=not isinstance(widget, QLabel))
    return row


def split(widgets: list[QWidget], sizes: list[int], grows: int, *, vertical: bool = False) -> QSplitter:
    splitter = QSplitter(Qt.Orientation.Vertical if vertical else Qt.Orientation.Horizontal, childrenCollapsible=False)
    for widget in widgets:
        splitter.addWidget(widget)
    splitter.setStretchFactor(grows, 1)
    splitter.setSizes(sizes)
    return splitter
