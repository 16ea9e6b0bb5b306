"""The project's people and their scans, with what is still to do on each."""

from dataclasses import astuple, dataclass

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from ...core.project.project import Project
from ...core.project.records import Sequence
from ...core.wording import counted
from ...core.workflows.checking import checked_shares
from ..state.navigation import in_listed_order
from ..state.review_queue import ReviewQueue
from ..state.session import Session
from ..widgets import plain_tip

REFRESH_MS = 250
MAX_EXPANDED = 20  # With more sequences than this, people's rows start collapsed.
SEQUENCES = Qt.ItemDataRole.UserRole  # the ids of those that a row stands for
FAILED, CHECKED = QColor("#e0480f"), QColor("#12a06a")  # Both can be read on light and on dark.


@dataclass(frozen=True)
class Progress:
    """How far the work has got on one sequence, or on several."""

    scans: int = 0
    checked: int = 0
    frames: int = 0
    waiting: int = 0  # frames that have yet to be detected
    failed: int = 0  # frames without a face, in scans that nobody has checked
    flags: int = 0

    def __add__(self, other: "Progress") -> "Progress":
        return Progress(*map(sum, zip(astuple(self), astuple(other), strict=True)))

    @property
    def text(self) -> str:
        """The most pressing thing that there is to say."""
        if self.failed:
            return f"{self.failed:,} failed"
        if self.waiting:
            return f"{self.waiting:,} to detect"
        if self.flags:
            return f"{self.flags:,} to review"
        if self.checked:
            return "checked" if self.checked == self.scans else f"{self.checked} of {self.scans} checked"
        if self.scans > 1:
            return counted(self.scans, "scan")
        return counted(self.frames, "frame") if self.frames > 1 else ""

    @property
    def tip(self) -> str:
        lines = [
            f"{counted(self.frames, 'frame')}: {self.waiting:,} still to detect, {self.failed:,} with no face found",
            f"{counted(self.flags, 'entry', 'entries')} flagged for review",
            f"{self.checked:,} of {counted(self.scans, 'scan')} checked",
        ]
        return plain_tip("\n".join(lines))


class ScanTree(QTreeWidget):
    def __init__(self, session: Session, queue: ReviewQueue) -> None:
        super().__init__(columnCount=2)
        self._session, self._queue, self._listed = session, queue, list[tuple[int, str]]()
        self.items: dict[int, QTreeWidgetItem] = {}
        self._people: dict[str, QTreeWidgetItem] = {}
        self._counted: dict[int, tuple[object, ...]] = {}  # what each sequence's progress was worked out from
        self._progress: dict[int, Progress] = {}
        self.setHeaderLabels(["", ""])
        self.header().setStretchLastSection(False)
        self.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.header().setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
        self.setIndentation(12)
        # Detection reports every frame, far more often than a large tree can be redrawn.
        self._soon = QTimer(self, singleShot=True, interval=REFRESH_MS)
        self._soon.timeout.connect(self._refresh)
        session.document.changed.connect(self._refresh_soon)
        session.tasks.progressed.connect(self._refresh_soon)
        queue.changed.connect(self._refresh_soon)
        self.currentItemChanged.connect(self._choose)

    def _refresh_soon(self) -> None:
        if not self.items or self._session.project is None:
            self._refresh()
            return
        self._mark_current()
        if not self._soon.isActive():
            self._soon.start()

    def _refresh(self) -> None:
        project = self._session.project
        sequences = project.catalogue.sequences() if project else []
        if (listed := [(sequence.id, sequence.label) for sequence in sequences]) != self._listed:
            self._listed = listed
            self._rebuild(sequences)
        if project:
            self._count(project)
        self._mark_current()

    def _mark_current(self) -> None:
        """Highlights the scan on screen. Its person's row may stay highlighted, so that the arrow keys can pass it."""
        shown = self._session.playback.sequence
        if shown and shown.id in self.items and shown.subject in self._people:
            item, person = self.items[shown.id], self._people[shown.subject]
            if self.currentItem() not in (item, person):
                self.blockSignals(True)
                self.setCurrentItem(item if person.isExpanded() or person.childCount() > 1 else person)
                self.blockSignals(False)

    def _count(self, project: Project) -> None:
        """Recounts only the sequences that have changed, because a project may have tens of thousands of frames."""
        landmark_set, scheme = self._session.document.landmark_set, self._session.document.scheme
        revisions = zip(self.items, project.catalogue.revisions(self.items), strict=True)
        states = {id: (revision, len(self._queue.flags(id)), landmark_set, scheme) for id, revision in revisions}
        changed = [id for id, state in states.items() if state != self._counted.get(id)]
        if not changed:
            return
        shares, self._counted = checked_shares(project, changed, landmark_set, scheme), dict(states)
        for id, tally in project.catalogue.tallies(changed).items():
            is_checked, waiting = shares[id] == 1, tally.frames - tally.landmarked - tally.failed
            failed = 0 if is_checked else tally.failed
            self._progress[id] = Progress(1, is_checked, tally.frames, waiting, failed, states[id][1])
            _show(self.items[id], self._progress[id])
        for person in self._people.values():
            if not set(own := person.data(0, SEQUENCES)).isdisjoint(changed):
                _show(person, sum((self._progress.get(id, Progress()) for id in own), Progress()))
        checked = sum(one.checked for one in self._progress.values())
        self.headerItem().setText(0, f"{checked:,} of {len(self.items):,} checked")

    def _rebuild(self, sequences: list[Sequence]) -> None:
        expanded = {subject for subject, person in self._people.items() if person.isExpanded()}
        self.blockSignals(True)
        self.clear()
        self.items, self._people, self._counted, self._progress = {}, {}, {}, {}
        for sequence in in_listed_order(sequences):
            if sequence.subject not in self._people:
                self._people[sequence.subject] = QTreeWidgetItem(self, [sequence.subject])
            person = self._people[sequence.subject]
            self.items[sequence.id] = QTreeWidgetItem(person, [sequence.label.removeprefix(f"{sequence.subject}/")])
            self.items[sequence.id].setData(0, SEQUENCES, [sequence.id])
            person.setData(0, SEQUENCES, [*(person.data(0, SEQUENCES) or ()), sequence.id])
            person.setExpanded(sequence.subject in expanded or len(sequences) < MAX_EXPANDED)
        self.blockSignals(False)

    def _choose(self, item: QTreeWidgetItem | None) -> None:
        """A person's row shows their first scan, unless one of theirs is on screen already."""
        project, shown = self._session.project, self._session.playback.sequence
        own = item.data(0, SEQUENCES) if item else []
        if project and own and not (shown and shown.id in own) and project.catalogue.has(own[0]):
            self._session.playback.show(project.catalogue.sequence(own[0]))


def _show(item: QTreeWidgetItem, progress: Progress) -> None:
    item.setText(1, progress.text)
    item.setToolTip(1, progress.tip)
    colour = FAILED if progress.failed else CHECKED if progress.text == "checked" else None
    item.setData(1, Qt.ItemDataRole.ForegroundRole, colour)
