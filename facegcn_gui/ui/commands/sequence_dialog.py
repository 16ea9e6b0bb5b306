"""Set whose a sequence is, its unit and its frame rate."""

from PySide6.QtWidgets import QComboBox, QDialog, QDialogButtonBox, QDoubleSpinBox, QFormLayout, QLineEdit, QWidget

from ...core.io.units import MM_PER_UNIT
from ...core.project import edits
from ...core.project.history import joined
from ..state.session import Session
from ..widgets import styled


def edit_sequence(parent: QWidget, session: Session) -> None:
    project, sequence = session.project, session.sequence
    assert project and sequence
    dialog = styled(QDialog(parent), windowTitle="Sequence")
    subject, unit = QLineEdit(sequence.subject), QComboBox(placeholderText="unknown")
    unit.addItems(list(MM_PER_UNIT))
    unit.setCurrentIndex(unit.findText(sequence.unit))
    fps = QDoubleSpinBox(minimum=0.1, maximum=10_000, value=sequence.fps, suffix=" frames a second")
    buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
    buttons.accepted.connect(dialog.accept)
    buttons.rejected.connect(dialog.reject)
    form = QFormLayout(dialog)
    form.addRow("Subject", subject)
    form.addRow("Unit (from the face's size)" if sequence.unit_assumed else "Unit", unit)
    form.addRow("Rate (assumed)" if sequence.fps_assumed else "Rate", fps)
    form.addRow(buttons)

    accepted = dialog.exec()
    dialog.deleteLater()
    if accepted:
        parts = [edits.relabel(project, sequence, subject=subject.text()), edits.set_frame_rate(sequence, fps.value())]
        parts += [edits.set_unit(sequence, unit.currentText())] if unit.currentText() else []
        session.apply(joined("edit the sequence", parts))
