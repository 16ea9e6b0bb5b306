"""The box that shows errors and warnings."""

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QMessageBox, QWidget

MAX_LINES = 10


class Messages(QObject):
    """Shows messages as plain text. Those that come while the box is open are added to it, so boxes never pile up."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._window = window
        self._box: QMessageBox | None = None
        self._lines: list[str] = []

    def add(self, message: str) -> None:
        self._lines = list(dict.fromkeys([*self._lines, *message.splitlines()]))
        box = self._box = self._box or self._new_box()
        shown = self._lines[:MAX_LINES]
        if len(self._lines) > MAX_LINES:
            shown.append(f"The details list {len(self._lines) - MAX_LINES} more.")
            box.setDetailedText("\n".join(self._lines))
        box.setText("\n".join(shown))
        if not box.isVisible():
            box.open()

    def _new_box(self) -> QMessageBox:
        box = QMessageBox(QMessageBox.Icon.Warning, "FaceGCN Studio", "", QMessageBox.StandardButton.Ok, self._window)
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        box.finished.connect(self._forget)
        return box

    def _forget(self) -> None:
        self._box, self._lines = None, []
