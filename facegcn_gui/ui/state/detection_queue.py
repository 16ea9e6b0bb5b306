"""The jobs that bring scans into the session and find their landmarks."""

from collections.abc import Callable
from functools import partial
from itertools import compress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, QTimer, Signal

from ...core.exchange.importing import import_bnd_files
from ...core.io.layouts import find_recordings
from ...core.jobs.job import Job
from ...core.matching.methods.registry import DEFAULT_METHOD
from ...core.project.edits import restore_detections
from ...core.project.history import Edit
from ...core.project.project import Project
from ...core.project.records import Frame, Sequence
from ...core.project.removal import Removal
from ...core.workflows.detect import detect_frames
from ...core.workflows.opening import open_paths
from ...demo.run import fill_demo, start_demo
from ..preferences import note_recent
from .background import Task

if TYPE_CHECKING:
    from .session import Session

MAX_WARNINGS = 5
DETECTING_AGAIN = "Detecting again"
CATCH_UP_MS = 300  # with detections of frames that aren't on screen


class DetectionQueue(QObject):
    _detected = Signal(object)

    def __init__(self, session: "Session") -> None:
        super().__init__(session)
        self._session = session
        self._catch_up = QTimer(self, singleShot=True, interval=CATCH_UP_MS)
        self._catch_up.timeout.connect(session.reload)
        self._detected.connect(self._on_detected)

    @property
    def _project(self) -> Project:
        assert self._session.project
        return self._session.project

    @property
    def is_detecting(self) -> bool:
        pending = self._session.tasks.pending
        return any(task.preemptible for task in pending[:1]) or any(task.title == DETECTING_AGAIN for task in pending)

    def open(self, *paths: Path) -> None:
        tasks = self._session.tasks

        def warn(warnings: list[str]) -> None:
            if warnings:
                tasks.failed.emit("\n".join(warnings[:MAX_WARNINGS]))

        def take_in() -> None:
            note_recent(paths[0])
            self.detect()
            look = partial(import_bnd_files, self._project, self._project.sequences())
            tasks.start(Task("Looking for landmark files", look, warn, preemptible=True))

        self._open(f"Opening {paths[0].name}", lambda: open_paths(*paths), take_in)

    def open_demo(self, folder: Path) -> None:
        session = self._session

        def fill() -> None:
            work = partial(fill_demo, self._project, methods=(DEFAULT_METHOD,), **self._following())
            session.tasks.start(
                Task("Preparing the demo", work, lambda matches: session.matched.emit(matches[0]), preemptible=True)
            )

        self._open("Making the first head", lambda: start_demo(folder), fill)

    def add(self, path: Path) -> None:
        """Take more scans into the open project. It can be undone."""
        session, project = self._session, self._project

        def work(_: Job) -> Sequence:
            recordings = find_recordings(path)
            new = [not project.holds(recording) for recording in recordings]
            added = project.add(recordings)
            if any(new):
                project.history.note(Edit(f"add {path.name}", Removal(project, list(compress(added, new)))))
            return added[0]

        def show(first: Sequence) -> None:
            session.show(first)
            session.edited(None)
            self.detect()

        session.tasks.start(Task(f"Adding {path.name}", work, show))

    def detect(self) -> None:
        """Whatever is still to do, giving way to other jobs."""
        self._session.tasks.start(Task("Detecting", self._detection(), lambda _: None, preemptible=True))

    def detect_again(self, *, on_photograph: bool = False) -> None:
        """The whole of this sequence. It can be undone."""
        session, frames = self._session, [one.frame for one in self._session.frames]
        self._project.history.note(restore_detections(self._project, frames))
        work = self._detection(frames=frames, again=True, on_photograph=on_photograph)
        session.tasks.start(Task(DETECTING_AGAIN, work, lambda _: session.edited(None)))

    def _open(self, title: str, load: Callable[[], tuple[Project, Sequence]], then: Callable[[], None]) -> None:
        self._session.tasks.start(
            Task(title, lambda _: load(), lambda opened: self._session.adopt(opened[0], opened[1], then))
        )

    def _detection(self, **choices: Any) -> Callable[[Job], object]:
        detect = partial(detect_frames, self._project, **choices, **self._following())
        return lambda job: detect(job=job)

    def _following(self) -> dict[str, Any]:
        return {"wanted": self._wanted, "on_frame": self._detected.emit}

    def _wanted(self) -> list[Frame]:
        """The visible frame, then the rest of its sequence. Called from the detection thread."""
        frames, position = self._session.frames, self._session.position
        return [annotated.frame for annotated in frames[position:] + frames[:position]]

    def _on_detected(self, frame: Frame) -> None:
        session = self._session
        if session.project is None:
            return
        session.touched.emit({frame.sequence_id}, False)
        if session.frame and session.frame.frame == frame:
            session.reload()
        elif session.sequence and frame.sequence_id == session.sequence.id and not self._catch_up.isActive():
            self._catch_up.start()
