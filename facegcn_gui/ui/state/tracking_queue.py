"""Tracks the skin in the background: the frame on screen, its sequence, and then the rest of the project."""

import shutil
from itertools import islice

from PySide6.QtCore import QObject, QTimer, Signal

from ...core.jobs.job import Job
from ...core.jobs.workers import worker_count
from ...core.project.annotations import annotations
from ...core.project.cache import cache_folder, trim
from ...core.project.frame_annotations import FrameAnnotations
from ...core.project.project import Project
from ...core.workflows.tracking import track_frames, untracked
from .background import Latest, Tasks, WorkerErrors
from .display import Display
from .document import Document
from .playback import Playback

REST_MS = 2000  # Skin that nothing on screen needs is tracked once the user has paused for this long.
FRAMES_PER_WORKER = 3  # in one batch; other work waits for no more than these


class TrackingQueue(QObject):
    progressed = Signal()  # More frames have their skins.

    def __init__(
        self, document: Document, playback: Playback, display: Display, tasks: Tasks, errors: WorkerErrors
    ) -> None:
        super().__init__(document)
        self._document, self._playback, self._display, self._tasks = document, playback, display, tasks
        self._job, self._tracker = Job(), Latest(self._track, self, errors)
        self._tried: set[str] = set()  # the skins' keys. A scan that can't be read isn't tried over and over.
        self._visited: set[int] = set()  # the sequences that have nothing left to try
        self._left: tuple[object, int] = None, 0  # the sequence that was counted, and the count
        self._rest = QTimer(self, singleShot=True, interval=REST_MS)
        self._rest.timeout.connect(self._go_on)
        self._tracker.answered.connect(self._take)
        for signal in (display.scene_shown, tasks.changed):
            signal.connect(self._wake)
        document.closed.connect(self._forget)
        document.cleared.connect(self._start_over)

    @property
    def busy(self) -> bool:
        return self._tracker.busy

    @property
    def frames_left(self) -> int:
        """How many frames of the sequence on screen have yet to be tracked."""
        if self._left[0] is not self._playback.annotated:
            self._left = self._playback.annotated, sum(1 for _ in untracked(self._playback.frames))
        return self._left[1]

    def close(self) -> None:
        self._forget()
        self._tracker.close()

    def _forget(self) -> None:
        self._rest.stop()
        self._job.cancel()
        self._job = Job()
        self._start_over()

    def _start_over(self) -> None:
        """Removing a person empties the whole cache."""
        self._tried, self._visited, self._left = set(), set(), (None, 0)

    def _wake(self) -> None:
        self._rest.start()
        request = self._display.scene.request if self._display.scene else None
        if request and request.wants_skin and (self.frames_left or not request.is_tracked):
            self._go_on(rested=False)

    def _go_on(self, rested: bool = True) -> None:
        project, frames, position = self._document.project, self._playback.frames, self._playback.position
        if project is None or self.busy:
            return
        scene = self._display.scene
        needed = scene.request.skin_frames if scene and scene.request.wants_skin else []
        if not (needed or rested):
            return
        is_idle = self._tasks.current is None
        batch = self._batch(needed + (frames[position:] + frames[:position] if is_idle else []))
        if batch or (rested and is_idle):
            self._tracker.request((project, batch, self._job))

    def _batch(self, frames: list[FrameAnnotations]) -> list[FrameAnnotations]:
        by_key = {one.skin_source.key: one for one in frames if one.skin_source}
        new = untracked(one for key, one in by_key.items() if key not in self._tried)
        batch = list(islice(new, FRAMES_PER_WORKER * worker_count()))
        self._tried |= {one.skin_source.key for one in batch if one.skin_source}
        return batch

    def _track(self, request: tuple[Project, list[FrameAnnotations], Job]) -> bool:
        """Without frames it takes the project's next ones. Returns whether there were any."""
        project, batch, job = request
        for sequence in () if batch else project.catalogue.sequences():
            job.check()
            if sequence.id not in self._visited:
                if batch := self._batch(annotations(project, sequence)):
                    break
                self._visited.add(sequence.id)
                trim(cache_folder(project.path))
        track_frames(batch, job, in_workers=True)
        job.check()
        if any(project.catalogue.frame(one.frame.id) is None for one in batch):
            # Their person may have been removed meanwhile, and nothing of them may stay in the cache.
            shutil.rmtree(cache_folder(project.path), ignore_errors=True)
            self._start_over()
        return bool(batch)

    def _take(self, were_any: bool) -> None:
        self._left = None, 0
        if were_any and self._document.project:
            self._display.refresh()
            self._go_on(rested=not self._rest.isActive())
            self.progressed.emit()
