"""The current sequence and frame, the loop, and the clock that plays them."""

from bisect import bisect_right
from time import monotonic

from PySide6.QtCore import Qt, QTimer, Signal

from ...core.project.annotations import SequenceAnnotations
from ...core.project.frame_annotations import FrameAnnotations
from ...core.project.project import Project
from ...core.project.records import Frame, Sequence
from .document import Document
from .part import Batch, Field, Part

TICK_MS = 10


class Playback(Part):
    """A position is an index into `frames`. It differs from the frame's number where the sequence has gaps."""

    moved = Signal()  # The user or the clock has gone to a frame.
    sequence_removed = Signal()  # The current sequence has left the project, or the project has closed.

    position = Field(0)
    loop = Field[tuple[int, int] | None](None)  # the first and last positions
    playing = Field(False)
    scrubbing = Field(False)

    def __init__(self, batch: Batch, document: Document) -> None:
        super().__init__(batch)
        self._document = document
        self.sequence: Sequence | None = None
        self.annotated: SequenceAnnotations | None = None
        self._clock = QTimer(self, interval=TICK_MS, timerType=Qt.TimerType.PreciseTimer)
        self._started = 0.0, 0  # the time and the frame number at which playing began
        self._clock.timeout.connect(self._tick)
        self.changed.connect(self._run_clock)
        document.changed.connect(self._reload)
        document.opened.connect(self.show)
        document.frame_wanted.connect(self.show_frame)

    @property
    def frames(self) -> list[FrameAnnotations]:
        return self.annotated.frames if self.annotated else []

    @property
    def frame(self) -> FrameAnnotations | None:
        return self.frames[self.position] if self.frames else None

    @property
    def in_motion(self) -> bool:
        return self.playing or self.scrubbing

    def show(self, sequence: Sequence, position: int = 0) -> None:
        with self._batch:
            if not self.sequence or sequence.id != self.sequence.id:
                self.loop = None
            self.playing, self.annotated = False, None
            self.sequence, self.position = sequence, position
            self.moved.emit()
            self._document.reload()

    def show_frame(self, frame_id: int) -> None:
        project = self._document.project
        assert project
        if sequence := project.catalogue.sequence_of(frame_id):  # Its scan may have changed meanwhile.
            self.show(sequence, [frame.id for frame in project.catalogue.frames(sequence)].index(frame_id))

    def seek(self, position: int) -> None:
        with self._batch:
            self.position = max(min(position, len(self.frames) - 1), 0)
            self.moved.emit()

    def stop_at(self, position: int) -> None:
        with self._batch:
            self.playing = False
            self.seek(position)

    def toggle_playing(self) -> None:
        self.playing = not self.playing

    def clear_loop(self) -> None:
        self.loop = None

    def _reload(self) -> None:
        """The frame on screen stays there, even if regrouping has put it in another sequence."""
        project, shown, own, annotated = self._document.project, self.frame and self.frame.frame, None, None
        wanted = self.sequence and self.sequence.id
        if project:
            with project.catalogue.unchanging():  # A task may be regrouping the project meanwhile.
                if shown and (now := _find_again(project, shown)):
                    wanted, shown = now.sequence_id if now.sequence_id != shown.sequence_id else wanted, now
                own = project.catalogue.sequence(wanted) if wanted and project.catalogue.has(wanted) else None
                if sequence := own or next(iter(project.catalogue.sequences()), None):
                    annotated = SequenceAnnotations(project, sequence, self._document.landmark_set)
        if own and self.sequence and own.id != self.sequence.id:
            self.loop = None
        if self.sequence and not own:
            self.sequence = self.annotated = None
            self.playing, self.position, self.loop = False, 0, None
            self.sequence_removed.emit()
        if annotated:
            self.annotated = annotated
            self.sequence, last = self.annotated.sequence, len(self.frames) - 1
            position = next((at for at, one in enumerate(self.frames) if one.frame == shown), min(self.position, last))
            if position != self.position or (self.loop and self.loop[1] > last):
                self.position, self.loop = position, None
            self._announce()

    def _run_clock(self) -> None:
        if not self.playing:
            self._clock.stop()
        elif self.frame and not self._clock.isActive():
            self._started = monotonic(), self.frame.frame.number
            self._clock.start()

    def _tick(self) -> None:
        """Shows the frame whose number is due. So a gap takes its time, and frames that are drawn late are dropped."""
        if self.sequence and self.frames:
            started, start = self._started
            first, last = (self.frames[at].frame.number for at in self.loop or (0, -1))
            due = start + int((monotonic() - started) * self.sequence.fps)
            number = first + (due - first) % (last - first + 1)
            position = bisect_right(self.frames, number, key=lambda one: one.frame.number) - 1
            if position != self.position:
                self.seek(position)


def _find_again(project: Project, frame: Frame) -> Frame | None:
    """A frame gets a new id when its scan changes."""
    return project.catalogue.frame(frame.id) or next(iter(project.catalogue.frames_at(frame.path)), None)
