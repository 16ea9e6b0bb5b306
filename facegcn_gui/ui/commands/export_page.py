"""One page of the export dialog."""

from collections.abc import Callable

from PySide6.QtWidgets import QFormLayout, QWidget

from ..widgets import plain_label


class ExportPage(QWidget):
    """Says what is exported, and holds its options. `export` asks for a file and starts writing it."""

    def __init__(self, title: str, description: str, export: Callable[[], object]) -> None:
        super().__init__()
        self.title, self.export, self.form = title, export, QFormLayout(self)
        self.form.setContentsMargins(6, 0, 0, 0)
        self.form.addRow(plain_label(description))

    def prepare(self) -> str:
        """Catches up with the window when the dialog opens. Returns why nothing can be exported now, if so."""
        return ""
