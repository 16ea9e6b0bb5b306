"""The dialog that asks which project some scans should open in."""

from datetime import datetime

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QHeaderView,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

from ...core.io.layouts.recordings import as_label
from ...core.workflows.opening import Candidate, ProjectChoice
from ..widgets import plain_label, plain_tip, styled

HEADINGS = ("Project", "Last changed", "Corrections", "Of these scans")


class ProjectChooser(QDialog):
    chosen = Signal(object)  # a project's path, or None for a new project

    def __init__(self, parent: QWidget, choice: ProjectChoice) -> None:
        super().__init__(parent)
        styled(self, windowTitle="Choose a project").setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._choice, self.consequence = choice, plain_label()
        self.projects = styled(
            QTreeWidget(), headerLabels=HEADINGS, rootIsDecorated=False, textElideMode=Qt.TextElideMode.ElideLeft
        )
        for candidate in choice.candidates:
            item = QTreeWidgetItem(self.projects, _cells(candidate, choice.scans))
            item.setToolTip(0, plain_tip(item.text(0)))
        header = styled(self.projects.header(), stretchLastSection=False)
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.open_button = buttons.addButton("Open in this project", QDialogButtonBox.ButtonRole.AcceptRole)
        self.new_button = buttons.addButton("Start a new project", QDialogButtonBox.ButtonRole.ActionRole)
        layout = QVBoxLayout(self)
        layout.addWidget(plain_label(f"Which project should {as_label(choice.path.name)} open in?", bold=True))
        layout.addWidget(plain_label(_reason(choice)))
        for widget in (self.projects, self.consequence, buttons):
            layout.addWidget(widget)
        self.open_button.setDefault(True)
        self.resize(860, 320)

        self.projects.currentItemChanged.connect(self._explain)
        self.projects.setCurrentItem(self.projects.topLevelItem(0))  # type: ignore[arg-type]
        self.projects.itemDoubleClicked.connect(self.accept)
        self.accepted.connect(lambda: self.chosen.emit(self._candidate.path))
        self.new_button.clicked.connect(self._start_new)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)

    @property
    def _candidate(self) -> Candidate:
        return self._choice.candidates[self.projects.currentIndex().row()]

    def _start_new(self) -> None:
        self.chosen.emit(None)
        self.reject()

    def _explain(self) -> None:
        candidate, lines = self._candidate, []
        if candidate.is_locked:
            lines.append("Another program is writing to this project. It opens once that has finished.")
        if candidate.holdings and candidate.holdings.scans < self._choice.scans:
            lines.append("The scans that it lacks will be added to it.")
        self.consequence.setText(" ".join([*lines, "Projects that you don't choose stay as they are."]))


def _reason(choice: ProjectChoice) -> str:
    if len(choice.candidates) > 1:
        return "Several projects hold some of these scans. Their work is never merged."
    if choice.candidates[0].is_locked:
        return "A project that may hold your work on these scans is locked just now."
    return "A project that you have named holds only some of these scans."


def _cells(candidate: Candidate, scans: int) -> list[str]:
    held, changed = candidate.holdings, f"{datetime.fromtimestamp(candidate.changed).astimezone():%Y-%m-%d %H:%M}"
    return [
        as_label(str(candidate.path)),
        f"{changed} (locked)" if candidate.is_locked else changed,
        f"{held.corrections:,}" if held else "unknown",
        f"{held.scans:,} of {scans:,}" if held else "unknown",
    ]
