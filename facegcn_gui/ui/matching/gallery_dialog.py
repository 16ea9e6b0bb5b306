"""The dialog that chooses which sequences are enrolled, and resets their mirroring, colour and left-out frames."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QDialog, QPushButton, QTreeWidget, QTreeWidgetItem, QVBoxLayout, QWidget

from ...core.matching.expressions import NEUTRAL, expression_of
from ...core.matching.ignoring import ignoring
from ...core.project import edits
from ...core.project.history import joined
from ...core.project.records import Sequence
from ...core.wording import counted
from ..state.session import Session
from ..widgets import plain_label, row_of, styled

CHECKED, UNCHECKED = Qt.CheckState.Checked, Qt.CheckState.Unchecked


class GalleryDialog(QDialog):
    def __init__(self, parent: QWidget, session: Session, ask_for_scan: Callable[[], Path | None]) -> None:
        super().__init__(parent)
        styled(self, windowTitle="Gallery").setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._session, self._listed = session, list[tuple[Sequence, str]]()
        self.items: dict[Sequence, QTreeWidgetItem] = {}
        self.summary, self.tree = plain_label(), styled(QTreeWidget(), headerLabels=["Enrolled", "For matching"])
        self.tree.setColumnWidth(0, 240)
        self._soon = QTimer(self, singleShot=True, interval=0)  # ticking a person ticks each of their sequences in turn
        self.buttons = {
            title: QPushButton(title, autoDefault=False)
            for title in ("All", "None", "Neutral only", "Enrol a scan…", "Match as scanned", "Close")
        }
        self.buttons["Enrol a scan…"].setToolTip(
            "Add a scan to the project as a new person. Best and Surface need no training"
        )
        self.buttons["Match as scanned"].setToolTip(
            "Match the selected sequence whole, as scanned, and with its colour"
        )
        layout = QVBoxLayout(self)
        layout.addWidget(self.summary)
        layout.addWidget(self.tree)
        layout.addLayout(row_of(*self.buttons.values()))
        self.resize(640, 520)

        self._soon.timeout.connect(lambda: self._enrol(lambda one: self.items[one].checkState(0) == CHECKED))
        self.tree.itemChanged.connect(lambda *_: self._soon.start())
        self.buttons["All"].clicked.connect(lambda: self._enrol(lambda _: True))
        self.buttons["None"].clicked.connect(lambda: self._enrol(lambda _: False))
        self.buttons["Neutral only"].clicked.connect(
            lambda: self._enrol(lambda one: expression_of(one.name)[0] == NEUTRAL)
        )
        self.buttons["Enrol a scan…"].clicked.connect(
            lambda: session.opener.add(path) if (path := ask_for_scan()) else None
        )
        self.buttons["Match as scanned"].clicked.connect(self._restore)
        self.buttons["Close"].clicked.connect(self.close)
        session.document.touched.connect(self._refresh)
        self._refresh(None, True)

    def _enrol(self, wanted: Callable[[Sequence], bool]) -> None:
        changed = [one for one in self.items if wanted(one) != one.enrolled]
        parts = [edits.set_for_matching([one], "enrolled", not one.enrolled) for one in changed]
        self._session.document.apply(joined("change the gallery", parts))

    def _restore(self) -> None:
        project, chosen = self._session.project, [one for one, item in self.items.items() if item.isSelected()]
        assert project
        parts = [
            edits.set_for_matching(chosen, "mirrored", False),
            edits.set_for_matching(chosen, "colour_ignored", False),
            ignoring(chosen, ()),
        ]
        parts += [edits.leave_out(project.catalogue.frames(one), None) for one in chosen]
        self._session.document.apply(joined("match as scanned", parts))

    def _refresh(self, _: object, by_hand: bool) -> None:
        project = self._session.project
        if project is None:
            self.close()
            return
        listed = (
            [(one, _treatment(one, len(project.catalogue.left_out(one)))) for one in project.catalogue.sequences()]
            if by_hand
            else self._listed
        )
        if listed == self._listed:
            return
        self.tree.blockSignals(True)
        if [one.label for one, _ in listed] != [one.label for one, _ in self._listed]:
            self._rebuild([one for one, _ in listed])
        self._listed, self.items = listed, dict(zip((one for one, _ in listed), self.items.values(), strict=True))
        for sequence, treatment in listed:
            self.items[sequence].setCheckState(0, CHECKED if sequence.enrolled else UNCHECKED)
            self.items[sequence].setText(1, treatment)
        self.tree.blockSignals(False)
        self.tree.viewport().update()
        members = [one.subject for one in self.items if one.enrolled]
        self.summary.setText(
            f"{len(members)} sequences of {len(set(members))} people are enrolled. A probe itself is always left out."
        )

    def _rebuild(self, sequences: list[Sequence]) -> None:
        self.tree.clear()
        people = {name: QTreeWidgetItem(self.tree, [name]) for name in dict.fromkeys(one.subject for one in sequences)}
        self.items = {
            one: QTreeWidgetItem(people[one.subject], [one.label.removeprefix(f"{one.subject}/")]) for one in sequences
        }
        for item in people.values():
            item.setFlags(item.flags() | Qt.ItemFlag.ItemIsAutoTristate)
            item.setExpanded(len(people) < 10)


def _treatment(sequence: Sequence, left_out: int) -> str:
    notes = {
        "flipped": sequence.mirrored,
        "without colour": sequence.colour_ignored,
        f"without {counted(len(sequence.ignored_parts), 'part')}": sequence.ignored_parts,
        f"{counted(left_out, 'frame')} left out": left_out,
    }
    return ", ".join(note for note, applies in notes.items() if applies)
