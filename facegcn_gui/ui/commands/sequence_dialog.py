"""The dialog that sets a sequence's subject, unit and frame rate."""

from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QDoubleSpinBox,
    QFormLayout,
    QLineEdit,
    QWidget,
)

from ...core.io.units import MM_PER_UNIT
from ...core.project import edits
from ...core.project.history import Edit, joined
from ...core.project.project import Project
from ...core.project.records import Sequence
from ..state.session import Session
from ..widgets import row_of, styled


class SequenceDialog(QDialog):
    """An assumed unit or rate stays assumed, unless the user changes it or ticks Confirm."""

    def __init__(self, parent: QWidget, sequence: Sequence) -> None:
        super().__init__(parent)
        self.subject, self.unit = QLineEdit(sequence.subject), QComboBox(placeholderText="unknown")
        self.unit.addItems(list(MM_PER_UNIT))
        self.unit.setCurrentIndex(self.unit.findText(sequence.unit))
        self.fps = QDoubleSpinBox(minimum=0.1, maximum=10_000, value=sequence.fps, suffix=" frames a second")
        self.confirm_unit, self.confirm_fps = QCheckBox("Confirm"), QCheckBox("Confirm")
        self._sequence, self._shown_fps = sequence, self.fps.value()  # The spin box rounds the rate.
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        form = QFormLayout(styled(self, windowTitle="Sequence"))
        form.addRow("Subject", self.subject)
        unit_title = "Unit (from the face's size)" if sequence.unit_assumed else "Unit"
        form.addRow(unit_title, row_of(self.unit, self.confirm_unit))
        form.addRow("Rate (assumed)" if sequence.fps_assumed else "Rate", row_of(self.fps, self.confirm_fps))
        form.addRow(buttons)
        self.confirm_unit.setVisible(sequence.unit_assumed)
        self.confirm_fps.setVisible(sequence.fps_assumed)

    def changes(self, project: Project) -> list[Edit]:
        """An edit for each value that the user has changed or confirmed."""
        sequence, unit, changes = self._sequence, self.unit.currentText(), []
        if self.subject.text().strip() != sequence.subject:
            changes.append(edits.relabel(project, sequence, subject=self.subject.text()))
        if unit and (unit != sequence.unit or self.confirm_unit.isChecked()):
            changes.append(edits.set_unit(sequence, unit))
        if self.fps.value() != self._shown_fps or self.confirm_fps.isChecked():
            changes.append(edits.set_frame_rate(sequence, self.fps.value()))
        return changes


def edit_sequence(parent: QWidget, session: Session) -> None:
    project, sequence = session.project, session.playback.sequence
    assert project and sequence
    dialog = SequenceDialog(parent, sequence)
    accepted = dialog.exec()
    dialog.deleteLater()
    if accepted and (changes := dialog.changes(project)):
        session.document.apply(joined("edit the sequence", changes))
