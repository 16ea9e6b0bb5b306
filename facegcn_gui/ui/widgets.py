"""Small pieces that several panels share."""

from typing import TypeVar

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import (
    QDialog,
    QHBoxLayout,
    QLabel,
    QMessageBox,
    QPushButton,
    QSplitter,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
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


def button_for(action: QAction, text: str = "") -> QPushButton:
    button = styled(QPushButton(text or action.text()), toolTip=action.toolTip(), enabled=action.isEnabled())
    button.clicked.connect(action.trigger)
    action.enabledChanged.connect(button.setEnabled)
    return button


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


def show_table(parent: QWidget, title: str, rows: list[tuple[str, str]]) -> None:
    dialog, table = (
        styled(QDialog(parent), windowTitle=title),
        styled(QTreeWidget(), columnCount=2, headerHidden=True, rootIsDecorated=False),
    )
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    table.addTopLevelItems([QTreeWidgetItem(list(row)) for row in rows])
    table.resizeColumnToContents(0)
    QVBoxLayout(dialog).addWidget(table)
    dialog.resize(420, 560)
    dialog.show()


def tell(parent: QWidget, message: str) -> None:
    box = QMessageBox(QMessageBox.Icon.Warning, "FaceGCN Studio", message, QMessageBox.StandardButton.Ok, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.open()
