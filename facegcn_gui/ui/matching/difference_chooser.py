"""The controls that choose which two faces are compared, and what they are aligned on."""

from typing import NamedTuple

from natsort import natsorted
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QMenu, QPushButton, QWidget

from ...core.difference.regions import FACE, UNCHANGED, alignment_title, region_title, regions
from ...core.measuring.groups import group_names
from ...core.project.records import Frame, Sequence
from ..state.session import Session
from ..widgets import plain_label, row_of, styled

EARLIER = ("before", "pre", "base")  # Sessions that are named so come first, whatever the alphabet says.


class Choice(NamedTuple):
    source: int | str  # A sequence's id, or the group whose mean it is. An empty name stands for everyone.
    number: int | None  # The frame's number, or None for the frame at rest.


class DifferenceChooser(QWidget):
    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._numbers = session, list[int | None]([None, None])
        self.lists = [styled(QComboBox(), minimumContentsLength=12, maxVisibleItems=24) for _ in range(2)]
        self.swap, self.regions = QPushButton("Swap"), QMenu(self)
        self.alignment = styled(QPushButton(), menu=self.regions, toolTip="Tick the regions that haven't changed")
        for name in (UNCHANGED, *regions()):
            title = "The skin that hasn't changed" if name == UNCHANGED else region_title(name).capitalize()
            styled(self.regions.addAction(title), data=name, checkable=True, checked=name == UNCHANGED)
        row = row_of(plain_label("From"), self.lists[0], plain_label("to"), self.lists[1], self.swap, self.alignment)
        for at in (4, 5):
            row.setStretch(at, 0)
        self.setLayout(row)
        for side, choices in enumerate(self.lists):
            choices.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
            choices.activated.connect(lambda _, side=side: self._choose_number(side, None))
        self.swap.clicked.connect(lambda: self.choose(*self.choices[::-1]))
        self.regions.triggered.connect(lambda action: self._tick(action.data()))
        self._name_alignment()

    @property
    def choices(self) -> list[Choice]:
        pairs = zip(self.lists, self._numbers, strict=True)
        return [Choice(one.currentData(), number) for one, number in pairs if one.count()]

    @property
    def align_on(self) -> str:
        return ",".join(one.data() for one in self.regions.actions() if one.isChecked())

    def frames(self, side: int) -> list[Frame]:
        """The frames of the sequence on one side. A mean face has none."""
        project, source = self._session.project, self.lists[side].currentData()
        has_frames = project and isinstance(source, int) and project.catalogue.has(source)
        return project.catalogue.frames(project.catalogue.sequence(source)) if project and has_frames else []

    def start_from(self, sequence: Sequence) -> None:
        """Compares it with the same take at another visit, or else with the nearest thing to that."""
        assert self._session.project
        others = [one for one in self._session.project.catalogue.sequences() if one.id != sequence.id]
        second = max(others, key=lambda one: (one.subject == sequence.subject, one.name == sequence.name), default=None)
        pair = [sequence, second or sequence]
        if pair[0].subject == pair[1].subject:
            pair = natsorted(pair, key=lambda one: (not one.session.casefold().startswith(EARLIER), one.session))
        self.choose(*(Choice(one.id, None) for one in pair))

    def choose(self, first: Choice, second: Choice) -> None:
        project = self._session.project
        sequences = project.catalogue.sequences() if project else []
        groups = ["", *group_names(sequences)] if sequences else []
        for side, (choices, choice) in enumerate(zip(self.lists, (first, second), strict=True)):
            choices.clear()
            for sequence in sequences:
                choices.addItem(sequence.label, sequence.id)
            for group in groups:
                choices.addItem(f"Mean of {group or 'everyone'}", group)
            row = choices.findData(choice.source)
            choices.setCurrentIndex(max(row, 0))
            self._numbers[side] = choice.number if row >= 0 else None
        self.changed.emit()

    def list_again(self) -> None:
        if self.choices:
            self.choose(*self.choices)

    def choose_position(self, side: int, position: int) -> None:
        if position < len(frames := self.frames(side)):
            self._choose_number(side, frames[position].number)

    def _choose_number(self, side: int, number: int | None) -> None:
        self._numbers[side] = number
        self.changed.emit()

    def _tick(self, name: str) -> None:
        """Regions can be ticked together, but the whole face and the unchanged skin each stand alone."""
        alone = {UNCHANGED, FACE}
        for action in self.regions.actions():
            if action.data() != name and alone & {name, action.data()}:
                action.setChecked(False)
        self.regions.actions()[0].setChecked(self.align_on in ("", UNCHANGED))
        self._name_alignment()
        self.changed.emit()

    def _name_alignment(self) -> None:
        count = len(self.align_on.split(","))
        self.alignment.setText(f"Aligned on {alignment_title(self.align_on) if count < 3 else f'{count} regions'}")
