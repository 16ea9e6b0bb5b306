"""Opens scans, projects and the demo, and adds scans to the open project."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from ...core.exchange.importing import import_bnd_files
from ...core.io.layouts.grouping import find_scans
from ...core.jobs.job import Job
from ...core.matching.methods.registry import DEFAULT_METHOD
from ...core.project.adding import undoing_addition
from ...core.project.project import Project
from ...core.project.records import Sequence
from ...core.workflows.adding import add_scans
from ...core.workflows.opening import open_paths
from ...demo.run import fill_demo, start_demo
from ..preferences import note_recent
from .background import Task, TaskKind, Tasks
from .detection_queue import DetectionQueue
from .display import Display
from .document import Document
from .playback import Playback


class Opener(QObject):
    demo_matched = Signal(object)  # the identification that the demo ends with

    def __init__(
        self, document: Document, playback: Playback, display: Display, tasks: Tasks, detection: DetectionQueue
    ) -> None:
        super().__init__(document)
        self._document, self._playback, self._tasks, self._detection = document, playback, tasks, detection
        self._once_shown: Callable[[Project], None] | None = None
        display.scene_shown.connect(self._start_deferred_work)

    def open(self, *paths: Path) -> None:
        def start_work(project: Project) -> None:
            note_recent(paths[0])
            self._detection.detect()
            look = partial(_import_landmark_files, project, project.catalogue.sequences())
            self._tasks.start(Task("Looking for landmark files", look, kind=TaskKind.BACKGROUND))

        self._open(f"Opening {paths[0].name}", partial(open_paths, paths), start_work)

    def open_demo(self, folder: Path) -> None:
        def fill(project: Project) -> None:
            detection = self._detection
            work = partial(
                fill_demo, project, methods=(DEFAULT_METHOD,), wanted=detection.wanted, on_frame=detection.on_frame
            )
            self._tasks.start(
                Task("Preparing the demo", work, lambda matches: self.demo_matched.emit(matches[0]), TaskKind.DETECTION)
            )

        self._open("Making the first head", lambda _: start_demo(folder), fill)

    def add(self, path: Path) -> None:
        """Add scans to the open project. This can be undone."""
        project = self._document.project
        assert project

        def work(job: Job) -> Sequence:
            added = add_scans(project, find_scans(path), job, readmit=True)
            if added.new:
                project.history.note(undoing_addition(project, added.new, f"add {path.name}"))
            return project.catalogue.sequence(added.frames[0].sequence_id)

        def show(first: Sequence) -> None:
            self._playback.show(first)
            self._document.edited(None)
            self._detection.detect()

        self._tasks.start(Task(f"Adding {path.name}", work, show))

    def _open(
        self, title: str, load: Callable[[Job], tuple[Project, Sequence]], once_shown: Callable[[Project], None]
    ) -> None:
        """Further work is left to `once_shown`, so that the first mesh doesn't wait for it."""

        def show(opened: tuple[Project, Sequence]) -> None:
            self._once_shown = once_shown
            self._document.open(*opened)

        self._tasks.start(Task(title, load, show))

    def _start_deferred_work(self) -> None:
        work, self._once_shown = self._once_shown, None
        if work and self._document.project:
            self._document.touch()
            work(self._document.project)


def _import_landmark_files(project: Project, sequences: list[Sequence], job: Job) -> None:
    for warning in import_bnd_files(project, sequences, job):
        job.warn(warning)
