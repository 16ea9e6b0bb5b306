"""Small pieces that several panels share."""

import html

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QLabel, QMessageBox, QPushButton, QWidget


def plain_label(text: str = "", *, bold: bool = False) -> QLabel:
    """Shows its text as it stands: a QLabel would take a name like <b> for markup."""
    label = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=True)
    if bold:
        font = label.font()
        font.setBold(True)
        label.setFont(font)
    return label


def plain_tooltip(text: str) -> str:
    return f"<qt>{html.escape(text)}</qt>"


def button_for(action: QAction, text: str = "") -> QPushButton:
    button = QPushButton(text or action.text(), toolTip=action.toolTip(), enabled=action.isEnabled())
    button.clicked.connect(action.trigger)
    action.enabledChanged.connect(button.setEnabled)
    return button


def tell(parent: QWidget, message: str, icon: QMessageBox.Icon = QMessageBox.Icon.Warning) -> None:
    box = QMessageBox(icon, "FaceGCN Studio", message, QMessageBox.StandardButton.Ok, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.open()
