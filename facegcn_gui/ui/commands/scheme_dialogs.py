"""The questions that the scheme editor asks."""

from collections.abc import Sequence

from PySide6.QtWidgets import QComboBox, QDialog, QDialogButtonBox, QFormLayout, QLineEdit, QListWidget, QWidget

from ...core.landmarks.schemes import Point, Scheme
from ..widgets import plain_tip, styled

FROM_NOTHING, FROM_FILE = "Nothing: I will click the points", "A landmark file of one of these scans…"


def ask_for_new_scheme(parent: QWidget, suggested_name: str, schemes: Sequence[str]) -> tuple[str, str] | None:
    """Returns the name, and what to start from: a scheme's name, `FROM_NOTHING` or `FROM_FILE`."""
    name, start = QLineEdit(suggested_name), QComboBox()
    name.selectAll()
    start.addItems([FROM_NOTHING, FROM_FILE, *schemes])
    is_accepted = _ask(parent, "New scheme", {"Name": name, "Start from": start})
    return (name.text().strip(), start.currentText()) if is_accepted else None


def ask_for_points(parent: QWidget, schemes: Sequence[Scheme]) -> list[Point]:
    """Returns the landmarks that the user picks from one of these schemes."""
    choice, points = QComboBox(), styled(QListWidget(), selectionMode=QListWidget.SelectionMode.MultiSelection)

    def list_points(row: int) -> None:
        points.clear()
        for point in schemes[row].landmarks:
            points.addItem(point.title)
            points.item(points.count() - 1).setToolTip(plain_tip(point.definition))

    choice.currentIndexChanged.connect(list_points)
    choice.addItems([scheme.name for scheme in schemes])
    choice.setCurrentText("farkas")
    if not _ask(parent, "Add landmarks from another scheme", {"Scheme": choice, "Landmarks": points}):
        return []
    return [schemes[choice.currentIndex()].landmarks[index.row()] for index in points.selectedIndexes()]


def _ask(parent: QWidget, title: str, fields: dict[str, QWidget]) -> bool:
    dialog = styled(QDialog(parent), windowTitle=title, minimumWidth=420)
    buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
    buttons.accepted.connect(dialog.accept)
    buttons.rejected.connect(dialog.reject)
    form = QFormLayout(dialog)
    for label, field in fields.items():
        form.addRow(label, field)
    form.addRow(buttons)
    is_accepted = bool(dialog.exec())
    dialog.deleteLater()
    return is_accepted
