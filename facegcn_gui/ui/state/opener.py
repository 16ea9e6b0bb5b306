"""Opens scans, projects and the demo, adds scans to the open project, and saves it under a name."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from ...core.exchange.importing import import_bnd_files
from ...core.io.layouts.recordings import FoundScans
from ...core.jobs.job import Job
from ...core.matching.methods.registry import DEFAULT_METHOD
from ...core.project.project import Project
from ...core.project.records import Sequence
from ...core.workflows.adding import Addition
from ...core.workflows.opening import (
    Opened,
    ProjectChoice,
    finish_saving_as,
    new_project_path,
    open_paths,
    open_project,
    scans_at,
)
from ...core.workflows.overview import detector_notice
from ...core.workflows.sequence_table import add_as_one_edit
from ...demo.run import fill_demo, start_demo
from ..preferences import note_recent
from .background import Task, TaskKind, Tasks
from .detection_queue import DetectionQueue
from .display import Display
from .document import Document
from .playback import Playback
from .report import ScanReport


class Opener(QObject):
    demo_matched = Signal(object)  # the identification that the demo ends with
    choice_needed = Signal(object)  # a `ProjectChoice`, which `open_chosen` answers

    def __init__(
        self,
        document: Document,
        playback: Playback,
        display: Display,
        tasks: Tasks,
        detection: DetectionQueue,
        report: ScanReport,
    ) -> None:
        super().__init__(document)
        self._document, self._playback, self._tasks, self._detection = document, playback, tasks, detection
        self._report = report
        self._once_shown: Callable[[Project], None] | None = None
        self._asked_about: tuple[Path, ...] = ()
        self._saving: Task | None = None
        display.scene_shown.connect(self._start_deferred_work)

    def open(self, *paths: Path) -> None:
        self._tasks.start(Task(f"Opening {paths[0].name}", partial(open_paths, paths), partial(self._show, paths)))

    def open_chosen(self, choice: ProjectChoice, project: Path | None) -> None:
        """Open the scans in that project, or in a new one."""

        def work(job: Job) -> Opened:
            return open_project(project or new_project_path(choice.path), choice.found, job)

        self._tasks.start(Task(f"Opening {choice.path.name}", work, partial(self._show, self._asked_about)))

    def open_demo(self, folder: Path) -> None:
        def fill(project: Project) -> None:
            detection = self._detection
            work = partial(
                fill_demo, project, methods=(DEFAULT_METHOD,), wanted=detection.wanted, on_frame=detection.on_frame
            )
            self._tasks.start(
                Task("Preparing the demo", work, lambda matches: self.demo_matched.emit(matches[0]), TaskKind.DETECTION)
            )

        def show(started: tuple[Project, Sequence]) -> None:
            self._once_shown = fill
            self._document.open(*started)

        self._tasks.start(Task("Making the first head", lambda _: start_demo(folder), show))

    def add(self, *paths: Path) -> None:
        """Add scans to the open project, those of people who were removed included. This can be undone."""
        self._add(f"add {paths[0].name}", paths, partial(scans_at, paths), by_layout=False)

    def add_by_layout(self, folder: Path, found: FoundScans) -> None:
        """Group the project's scans as they were found, and add those that it lacks. This can be undone."""
        self._add("group by the pattern", (folder,), lambda: found, by_layout=True)

    def save_as(self, path: Path) -> None:
        """Go on in a copy at `path`. An unnamed project is moved there."""
        document, project, revision = self._document, self._document.project, self._document.revision
        assert project

        def go_on(_: None) -> None:
            # The copy would lack an edit that was made meanwhile, or that a task is about to make.
            if document.revision != revision or any(not task.preemptible for task in self._tasks.pending):
                self.save_as(path)
                return
            opened, shown = open_project(path, None, Job()), self._playback.frame
            self._show((path,), opened)
            if shown:
                self._playback.show_frame(shown.frame.id)
            finish_saving_as(project.path, opened.project.path)

        if path.resolve() != project.path:
            self._tasks.drop(self._saving)
            self._saving = Task("Saving", lambda _: project.save_as(path), go_on)
            self._tasks.start(self._saving)

    def _add(self, title: str, paths: tuple[Path, ...], find: Callable[[], FoundScans], *, by_layout: bool) -> None:
        project = self._document.project
        assert project

        def work(job: Job) -> Addition:
            return add_as_one_edit(project, find(), title, job, by_layout=by_layout, readmit=not by_layout)

        def show(addition: Addition) -> None:
            if addition.frames and not by_layout:
                self._playback.show_frame((addition.new or addition.frames)[0].id)
            self._document.edited(None)
            self._report.added(paths, addition)
            self._detection.detect()

        self._tasks.start(Task("Grouping" if by_layout else f"Adding {paths[0].name}", work, show))

    def _show(self, paths: tuple[Path, ...], opened: Opened | ProjectChoice) -> None:
        if isinstance(opened, ProjectChoice):
            self._asked_about = paths
            self.choice_needed.emit(opened)
            return
        note_recent(paths[0])
        self._once_shown = self._start_work if opened.first else None
        self._document.open(opened.project, opened.first)
        if opened.addition:
            self._report.added(paths, opened.addition)

    def _start_work(self, project: Project) -> None:
        self._detection.detect()
        look = partial(_check_project, project)
        self._tasks.start(Task("Checking the project", look, kind=TaskKind.BACKGROUND))

    def _start_deferred_work(self) -> None:
        """Work on a project that has just been opened waits until its first mesh is on screen."""
        work, self._once_shown = self._once_shown, None
        if work and self._document.project:
            self._document.touch()
            work(self._document.project)


def _check_project(project: Project, job: Job) -> None:
    """Take in the landmark files beside its scans, and say whether there is a better detector."""
    for warning in import_bnd_files(project, project.catalogue.sequences(), job) + detector_notice(project):
        job.warn(warning)
