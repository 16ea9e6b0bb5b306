"""The project's review entries, kept up to date in the background, and the user's place among them."""

from contextlib import suppress
from dataclasses import dataclass, field
from itertools import takewhile

from PySide6.QtCore import QObject, QTimer, Signal

from ...core.errors import CancelledError
from ...core.jobs.job import Job
from ...core.landmarks.review import Reason
from ...core.landmarks.schemes import Scheme
from ...core.project.edits import accept
from ...core.project.project import Project
from ...core.workflows.review import Entry, Reviewer, worst_first
from .background import Latest
from .session import Session

SEQUENCES_AT_ONCE = 20
WHILE_DETECTING_MS = 1500


@dataclass(frozen=True)
class _Subject:
    """What is being reviewed. Its job is cancelled once something else is."""

    project: Project
    landmark_set: str
    scheme: Scheme
    job: Job = field(default_factory=Job, compare=False)


@dataclass(frozen=True)
class _Reviewed:
    subject: _Subject
    reviewer: Reviewer
    entries: dict[int, list[Entry]]  # by sequence id
    failures: dict[int, Exception]


class ReviewQueue(QObject):
    changed = Signal()
    visited = Signal(object)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self._subject: _Subject | None = None
        self.by_sequence: dict[int, list[Entry]] = {}  # each worst first
        self.entries: list[Entry] = []  # filtered, worst first
        self.reason: Reason | None = None
        self.row = -1  # of the entry visited last, or of the one that took its place
        self._visiting: Entry | None = None
        self._stale: set[int] = set()
        self._reviewer: Reviewer | None = None  # the one whose peers the entries were compared with
        self._outdated: set[int] = set()  # These were compared with other peers, and wait until none is stale.
        self._revisions: dict[int, tuple[int, int]] = {}  # of each sequence, when it was last queued for review
        self._worker, self._soon = Latest(_review, self, session.errors), QTimer(self, singleShot=True)
        self._worker.answered.connect(self._take)
        self._soon.timeout.connect(self._work)
        session.document.touched.connect(self._touch)
        session.document.scheme_changed.connect(self._follow_scheme)
        session.document.changed.connect(lambda: None if self._soon.isActive() else self._soon.start(0))

    @property
    def busy(self) -> bool:
        return bool(self._waiting) or self._worker.busy

    @property
    def _waiting(self) -> set[int]:
        """The sequences to review next. None are while the scheme is being edited, as each change undoes it all."""
        return set() if self._session.document.edits_scheme else self._stale or self._outdated

    @property
    def current(self) -> Entry | None:
        """The entry being looked at, while it is still open."""
        entry, visiting = self.entries[self.row] if 0 <= self.row < len(self.entries) else None, self._visiting
        return entry if entry and visiting and _same(entry, visiting) else None

    def flags(self, sequence_id: int) -> list[Entry]:
        return list(takewhile(lambda entry: entry.is_flag, self.by_sequence.get(sequence_id, ())))

    def filter(self, reason: Reason | None) -> None:
        self.reason, self.row, self._visiting = reason, -1, None
        self._list()

    def step(self, step: int) -> None:
        if self.entries:
            gone = self.current is None and step > 0  # If so, the next entry has moved into its row.
            self.visit((max(self.row, 0) if gone else self.row + step) % len(self.entries))

    def visit(self, row: int) -> None:
        self.row, self._visiting = row, self.entries[row]
        self.visited.emit(self._visiting)
        self.changed.emit()

    def accept(self, author: str) -> None:
        """Accept the current entry, unless a correction has already cleared it, and go to the next."""
        if entry := self.current:
            document = self._session.document
            document.apply(accept(entry.frames, entry.point, author, entry.frame, landmark_set=document.landmark_set))
            self.by_sequence[entry.sequence.id].remove(entry)
            self._list()
        self.step(1)

    def close(self) -> None:
        self._soon.stop()
        if self._subject:
            self._subject.job.cancel()
        self._worker.close()

    def _follow_scheme(self) -> None:
        self._touch(set(), True)

    def _touch(self, sequence_ids: set[int], urgent: bool) -> None:
        document, project = self._session.document, self._session.project
        subject = _Subject(project, document.landmark_set, document.scheme) if project else None
        if subject != self._subject:
            if self._subject:
                self._subject.job.cancel()
            self._subject, self._stale, self._outdated, self.by_sequence = subject, set(), set(), {}
            self._revisions, sequence_ids = {}, {one.id for one in project.catalogue.sequences()} if project else set()
            self.filter(self.reason)
        if urgent and project:
            present = {sequence.id for sequence in project.catalogue.sequences()}
            self.by_sequence = {id: entries for id, entries in self.by_sequence.items() if id in present}
            self._stale &= present
            self._outdated &= present
            self._list()
        if project:
            revisions = dict(zip(sequence_ids, project.catalogue.revisions(sequence_ids), strict=True))
            changed = {id for id, revision in revisions.items() if revision != self._revisions.get(id)}
            # One is reviewed in any case, which shows whether the peers have changed, as when a person is removed.
            self._stale |= changed or set(sorted(sequence_ids)[:1])
            self._revisions |= revisions
        if urgent or not self._soon.isActive():
            self._soon.start(0 if urgent else WHILE_DETECTING_MS)

    def _work(self) -> None:
        if (waiting := self._waiting) and not self._worker.busy:
            shown = self._session.playback.sequence and self._session.playback.sequence.id
            batch = sorted(waiting, key=lambda id: (id != shown, id))[:SEQUENCES_AT_ONCE]
            self._stale -= set(batch)
            self._outdated -= set(batch)
            self._worker.request((self._subject, batch))

    def _take(self, answer: _Reviewed | None) -> None:
        if answer and answer.subject is self._subject:
            catalogue = answer.subject.project.catalogue
            if not (self._reviewer and answer.reviewer.judges_like(self._reviewer)):
                self._reviewer = answer.reviewer
                self._outdated = self.by_sequence.keys() - answer.entries.keys() - answer.failures.keys()
            reviewed: dict[int, list[Entry]] = answer.entries | {id: [] for id in answer.failures}
            self.by_sequence |= {id: entries for id, entries in reviewed.items() if catalogue.has(id)}
            self._list()
            # A sequence that was removed while it was being reviewed is no fault.
            for sequence in catalogue.sequences() if answer.failures else ():
                if sequence.id in answer.failures:
                    self._session.errors.report(answer.failures[sequence.id], f"{sequence.label} can't be reviewed")
        if not self._soon.isActive():
            self._work()

    def _list(self) -> None:
        everything = (entry for entries in self.by_sequence.values() for entry in entries)
        self.entries = worst_first([entry for entry in everything if self.reason in (None, entry.code)])
        if self._visiting:
            rows = (row for row, entry in enumerate(self.entries) if _same(entry, self._visiting))
            self.row = next(rows, self.row)
        self.changed.emit()


def _same(entry: Entry, other: Entry) -> bool:
    return entry.point == other.point and entry.frame == other.frame


def _review(request: tuple[_Subject, list[int]]) -> _Reviewed | None:
    """Returns None if the review was cancelled, so that the queue goes on to its next request."""
    subject, ids = request
    with suppress(CancelledError):
        reviewer = Reviewer(subject.project, subject.landmark_set, subject.scheme, subject.job)
        reviewed = _Reviewed(subject, reviewer, {}, {})
        for id in ids:
            subject.job.check()
            try:
                reviewed.entries[id] = reviewer.entries(subject.project.catalogue.sequence(id))
            except Exception as error:  # The other sequences go on, and `_take` reports this one.
                reviewed.failures[id] = error
        return reviewed
    return None
