"""A list of every action. Typing narrows it, and Enter runs the highlighted action."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QAction, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QDialog, QLineEdit, QTreeWidget, QTreeWidgetItem, QVBoxLayout, QWidget

from ..widgets import styled


class ActionFinder(QDialog):
    def __init__(self, parent: QWidget, actions: list[QAction], title: str) -> None:
        super().__init__(parent)
        styled(self, windowTitle=title).setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._actions, self._listed = actions, list[QAction]()
        self.search = QLineEdit(placeholderText="Type part of an action's name")
        self.found = styled(QTreeWidget(), columnCount=2, headerHidden=True, rootIsDecorated=False)
        self.found.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.found.setColumnWidth(0, 360)
        layout = QVBoxLayout(self)
        layout.addWidget(self.search)
        layout.addWidget(self.found)
        self.resize(540, 520)
        self.search.textChanged.connect(self._list)
        self.search.returnPressed.connect(self._run)
        self.found.itemActivated.connect(self._run)
        self._list("")

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            QApplication.sendEvent(self.found, event)
            event.accept()
        else:
            super().keyPressEvent(event)

    def _list(self, text: str) -> None:
        words = text.casefold().split()
        self._listed = [
            one for one in self._actions if all(word in f"{one.text()} {one.toolTip()}".casefold() for word in words)
        ]
        self.found.clear()
        for action in self._listed:
            keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
            item = QTreeWidgetItem(self.found, [action.text().replace("&&", "&"), keys])
            item.setIcon(0, action.icon())
            item.setDisabled(not action.isEnabled())
            if action.isEnabled() and self.found.currentItem() is None:
                self.found.setCurrentItem(item)

    def _run(self) -> None:
        if item := self.found.currentItem():
            QTimer.singleShot(0, self._listed[self.found.indexOfTopLevelItem(item)].trigger)
            self.accept()
