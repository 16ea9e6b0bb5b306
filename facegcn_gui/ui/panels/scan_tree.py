"""The project's subjects and sequences, with how many frames of each have landmarks."""

from natsort import natsorted
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from ...core.project.project import Project
from ...core.project.records import Sequence, Tally
from ..state.review_queue import ReviewQueue
from ..state.session import Session

REFRESH_MS = 250
SEQUENCE = Qt.ItemDataRole.UserRole


class ScanTree(QTreeWidget):
    def __init__(self, session: Session, queue: ReviewQueue) -> None:
        super().__init__(columnCount=2)
        self._session, self._listed = session, list[tuple[int, str]]()
        self._queue = queue
        self.items: dict[int, QTreeWidgetItem] = {}
        self._counted: dict[int, tuple[tuple[int, int], int]] = {}
        self.setHeaderLabels(["Scans", "Frames"])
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
        elif not self._soon.isActive():
            self._soon.start()

    def _refresh(self) -> None:
        project, current = self._session.project, self._session.playback.sequence
        sequences = project.catalogue.sequences() if project else []
        self.blockSignals(True)
        if (listed := [(sequence.id, sequence.label) for sequence in sequences]) != self._listed:
            self._listed = listed
            self._rebuild(sequences)
        if project:
            self._count(project)
        item = self.currentItem()
        browsing = item is not None and item.data(0, SEQUENCE) is None
        if current and current.id in self.items and not browsing and self.currentItem() is not self.items[current.id]:
            self.setCurrentItem(self.items[current.id])
        self.blockSignals(False)

    def _count(self, project: Project) -> None:
        """Recounts only the sequences that have changed, because a project may have tens of thousands of frames."""
        revisions = zip(self.items, project.catalogue.revisions(self.items), strict=True)
        states = {id: (revision, len(self._queue.flags(id))) for id, revision in revisions}
        for id, tally in project.catalogue.tallies(
            id for id, state in states.items() if state != self._counted.get(id)
        ).items():
            self.items[id].setText(1, _progress(tally, states[id][1]))
            counts = f"{tally.landmarked} of {tally.frames} frames have landmarks, {tally.failed} failed"
            self.items[id].setToolTip(1, f"{counts}; {states[id][1]} open flags")
        self._counted = states

    def _rebuild(self, sequences: list[Sequence]) -> None:
        tops = (self.topLevelItem(row) for row in range(self.topLevelItemCount()))
        expanded = {top.text(0) for top in tops if top and top.isExpanded()}
        self.clear()
        self.items, self._counted, subjects = {}, {}, dict[str, QTreeWidgetItem]()
        for sequence in natsorted(sequences, key=lambda one: one.labels):
            if sequence.subject not in subjects:
                subjects[sequence.subject] = QTreeWidgetItem(self, [sequence.subject])
            name = sequence.label.removeprefix(f"{sequence.subject}/")
            self.items[sequence.id] = QTreeWidgetItem(subjects[sequence.subject], [name])
            self.items[sequence.id].setData(0, SEQUENCE, sequence.id)
            subjects[sequence.subject].setExpanded(sequence.subject in expanded or len(sequences) < 20)

    def _choose(self, item: QTreeWidgetItem | None) -> None:
        project = self._session.project
        if project and item and item.data(0, SEQUENCE) is not None and project.catalogue.has(item.data(0, SEQUENCE)):
            self._session.playback.show(project.catalogue.sequence(item.data(0, SEQUENCE)))


def _progress(tally: Tally, flags: int) -> str:
    if tally.landmarked < tally.frames:
        return f"{tally.landmarked}/{tally.frames}" + (f", {flags} !" if flags else "")
    return f"{tally.frames}, {flags} !" if flags else f"{tally.frames} ✓"
