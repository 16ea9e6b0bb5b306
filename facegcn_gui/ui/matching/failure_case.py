"""The match that is being diagnosed. It is rerun after each edit, and keeps its first result for comparison."""

from functools import partial

from PySide6.QtCore import QObject, Signal

from ...core.diagnosis.causes import Mend
from ...core.diagnosis.explain import Explanation, weigh, with_causes, with_opinions
from ...core.diagnosis.rerun import Case, Rerun, needs_training
from ...core.jobs.job import Job
from ...core.jobs.workers import start_workers
from ...core.matching import extraction as features
from ..state.background import Task, TaskKind
from ..state.session import Session


class FailureCase(QObject):
    changed = Signal()
    opened = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session, self._project, self._revision = session, session.project, 0
        self._task: Task | None = None
        self.case: Case | None = None
        self.explanation: Explanation | None = None
        self.before: Rerun | None = None
        self.awaits_training = False  # If so, it isn't rerun until the user asks.
        session.document.touched.connect(self._follow)
        session.tasks.changed.connect(self.changed)

    @property
    def is_stale(self) -> bool:
        return self.explanation is not None and self._revision != self._session.document.revision

    @property
    def is_busy(self) -> bool:
        return any(task is self._task for task in self._session.tasks.pending)

    def open(self, case: Case) -> None:
        self.close()
        self.case, self._project = case, self._session.project
        self.rerun()
        self.opened.emit()

    def close(self) -> None:
        self._session.tasks.drop(self._task)
        self.case = self.explanation = self.before = None
        self.changed.emit()

    def rerun(self, *, may_train: bool = True) -> None:
        case, project, revision = self.case, self._session.project, self._session.document.revision
        assert case and project

        def first(job: Job) -> Explanation | None:
            start_workers(features.__name__)  # so that the first mend doesn't wait for them
            return weigh(project, case, job) if may_train or not needs_training(project, case, job) else None

        def show(explanation: Explanation | None) -> None:
            self.awaits_training = explanation is None
            if explanation:
                self.explanation, self._revision, self.before = explanation, revision, self.before or explanation.rerun
                if explanation.causes is None:
                    self._start(Task("Looking for causes", partial(with_causes, project, explanation), show))
                elif explanation.opinions is None:
                    asking = partial(with_opinions, project, explanation)
                    self._start(Task("Asking the other matchers", asking, show, TaskKind.BACKGROUND))
            self.changed.emit()

        self._start(Task("Matching", first, show))

    def mend(self, mend: Mend) -> None:
        self._session.tasks.start(Task(mend.title, lambda _: mend.edit(), self._session.document.apply))

    def _start(self, task: Task) -> None:
        self._session.tasks.drop(self._task)
        self._task = task
        self._session.tasks.start(task)

    def _follow(self, _: set[int], by_hand: bool) -> None:
        project, case = self._session.project, self.case
        if case and by_hand:
            gone = (
                project is not self._project
                or case.sampling.landmark_set != self._session.document.landmark_set
                or not project
                or case.probe.sequence not in {one.id for one in project.catalogue.sequences()}
            )
            if gone:
                self.close()
            elif self._revision != self._session.document.revision:
                self.rerun(may_train=False)
