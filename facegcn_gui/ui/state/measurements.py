"""The project's measurements, which of them are shown, and their curves through the sequence on screen."""

from collections.abc import Iterable

from PySide6.QtCore import QObject, Signal

from ...core.jobs.job import Job
from ...core.landmarks.schemes import Scheme
from ...core.measuring.definitions import Definition
from ...core.measuring.resolving import Resolver
from ...core.measuring.saved import add_measurements, saved_definitions
from ...core.measuring.study import Result, measure_study
from ...core.project.project import Project
from ...core.project.records import Sequence
from ...core.workflows.measuring import ON_ONE_FRAME, Measurement
from .background import Latest, TaskKind, Tasks, WorkerErrors
from .document import Document
from .playback import Playback
from .view_options import ViewOptions

MAX_SHOWN_AT_ONCE = 4  # More new measurements than this would bury the face, so the user chooses among them.
Request = tuple[Project, Sequence, list[Measurement], str, Job]


class Measurements(QObject):
    changed = Signal()  # the list, those that are shown, or their curves
    redefined = Signal()  # the list, or the landmark set that it is measured on

    def __init__(
        self, document: Document, playback: Playback, options: ViewOptions, tasks: Tasks, errors: WorkerErrors
    ) -> None:
        super().__init__(document)
        self._document, self._playback, self._options, self._tasks = document, playback, options, tasks
        self.definitions: list[Definition] = []
        self.available: list[Measurement] = []
        self.problems: dict[str, str] = {}  # by name: why the others can't be measured on this landmark set
        self.results: dict[str, Result] = {}  # by name; after an edit, the old ones stay until the new ones are ready
        self._is_shown: dict[tuple, bool] = {}  # by kind and parts, so that it outlasts a change of name
        self.is_table_open = False  # The table has a plot of its own, so the timeline's then gives way.
        self._read_from: tuple = ()
        self._asked: tuple = ()
        self._job, self.worker = Job(), Latest(_measure, self, errors)
        self.worker.answered.connect(self._take)
        document.changed.connect(self._follow)
        document.cleared.connect(self._forget)
        document.closed.connect(self._is_shown.clear)

    @property
    def shown(self) -> list[Measurement]:
        names = {one.name for one in self.definitions if self._is_shown[one.kind, one.parts]}
        return [one for one in self.available if one.name in names]

    @property
    def shown_results(self) -> list[Result]:
        return [self.results[one.name] for one in self.shown if one.name in self.results]

    def show(self, definition: Definition, is_shown: bool) -> None:
        self._is_shown[definition.kind, definition.parts] = is_shown
        self._announce()

    def note_table_open(self, is_open: bool) -> None:
        self.is_table_open = is_open
        self.changed.emit()

    def add(self, definitions: Iterable[Definition], first: Scheme | None = None) -> None:
        """Their points are looked for in the scheme `first` before any other."""
        project = self._document.project
        assert project
        resolver = Resolver(project, self._document.landmark_set, first)
        self._document.apply(add_measurements(project, definitions, resolver))

    def title(self, definition: Definition) -> str:
        """It follows the present names of its points."""
        return next((one.title for one in self.available if one.name == definition.name), definition.title)

    def close(self) -> None:
        self._job.cancel()
        self.worker.close()

    def _follow(self) -> None:
        project, landmark_set = self._document.project, self._document.landmark_set
        definitions = saved_definitions(project) if project else []
        schemes = (project.settings.schemes(), project.sets.scheme(landmark_set)) if project and definitions else ()
        if (read_from := (definitions, landmark_set, schemes)) != self._read_from:
            self._read_from, self.definitions = read_from, definitions
            self.available, self.problems = [], {}
            if project and definitions:
                self.available, self.problems = Resolver(project, landmark_set).resolve_all(definitions)
            new = [(one.kind, one.parts) for one in definitions if (one.kind, one.parts) not in self._is_shown]
            self._is_shown |= dict.fromkeys(new, len(new) <= MAX_SHOWN_AT_ONCE)
            self._announce()
            self.redefined.emit()
        self._ask()

    def _ask(self) -> None:
        project, sequence, frames = self._document.project, self._playback.sequence, self._playback.frames
        ids = [one.frame.id for one in frames]
        if any(one.frame_ids.tolist() != ids for one in self.results.values()):
            self.results = {}
            self.changed.emit()
        is_waiting = self._tasks.has(TaskKind.DETECTION) and any(one.is_empty and not one.failure for one in frames)
        if not (project and sequence and self.available) or is_waiting:
            self._job.cancel()
            self._asked = ()
            return
        asked = project, sequence, self.available, self._document.landmark_set
        if (state := (*asked, self._document.revision, project.catalogue.revisions([sequence.id]))) != self._asked:
            self._job.cancel()
            self._asked, self._job = state, Job(on_warning=lambda _: None)  # The view says when a scan is missing.
            self.worker.request((*asked, self._job))

    def _take(self, answer: tuple[Job, list[Result]]) -> None:
        if answer[0] is self._job and self._asked:
            self.results = {one.measurement.name: one for one in answer[1]}
            self.changed.emit()

    def _forget(self) -> None:
        self._job.cancel()
        self._asked, self.results = (), {}
        self.changed.emit()

    def _announce(self) -> None:
        if (drawn := tuple(one for one in self.shown if one.kind in ON_ONE_FRAME)) != self._options.measurements:
            self._options.measurements = drawn
        self.changed.emit()


def _measure(request: Request) -> tuple[Job, list[Result]]:
    project, sequence, measurements, landmark_set, job = request
    return job, measure_study(project, [sequence], measurements, landmark_set, job)
