"""An evaluation's failures and near misses, worst first. Their causes are found in the background."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QComboBox, QTreeWidget, QTreeWidgetItem, QVBoxLayout, QWidget

from ...core.diagnosis.causes import Code
from ...core.diagnosis.explain import weigh, with_causes
from ...core.diagnosis.rerun import case_of, needs_training
from ...core.errors import CancelledError, FaceGCNError
from ...core.evaluation.result import Evaluation, HardCase
from ...core.jobs.job import Job
from ...core.project.project import Project
from ..state.background import Task, TaskKind
from ..state.session import Session
from ..widgets import plain_label, row_of, styled

MAX_ROWS, MAX_DIAGNOSED = 500, 200
ROW, CAUSE_COLUMN = Qt.ItemDataRole.UserRole, 4
NO_CAUSE = "No fault in the data"
CAUSES = [*(code.heading for code in Code), NO_CAUSE]
ANY = {"subject": "Any person", "rival": "Any rival", "expression": "Any expression", "cause": "Any cause"}


class FailureList(QWidget):
    opened = Signal(object)  # a Case
    _diagnosed = Signal(object, int, str)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self.causes = session, dict[int, str]()  # by row of the record's cases
        self._evaluation: Evaluation | None = None
        self._task: Task | None = None
        self.filters, self.summary = {key: QComboBox() for key in ANY}, styled(plain_label(), wordWrap=False)
        self.table = styled(
            QTreeWidget(), rootIsDecorated=False, uniformRowHeights=True, toolTip="Click a case to see why"
        )
        self.table.setHeaderLabels(["Probe", "Rank", "Rival", "Margin", "First cause"])
        self.table.setColumnWidth(0, 240)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addLayout(row_of(*self.filters.values(), self.summary))
        layout.addWidget(self.table)
        for choice in self.filters.values():
            choice.activated.connect(self._list)
        for signal in (self.table.itemClicked, self.table.itemActivated):
            signal.connect(self._open)
        self._diagnosed.connect(self._note_cause)

    def show_cases(self, evaluation: Evaluation | None) -> None:
        self._session.tasks.drop(self._task)
        self._evaluation, self.causes = evaluation, {}
        for key, choice in self.filters.items():
            values = CAUSES if key == "cause" else sorted({getattr(case, key) for case in self._cases})
            choice.clear()
            choice.addItems([ANY[key], *values])
        self._list()
        if evaluation and self._cases and (project := self._session.project):
            self._task = Task(
                "Looking for causes",
                lambda job: self._diagnose(project, evaluation, job),
                lambda _: None,
                TaskKind.BACKGROUND,
            )
            self._session.tasks.start(self._task)

    def show_cell(self, subject: str, taken_for: str) -> None:
        """List the cases of one cell of the confusion matrix. A diagonal cell lists all of that person's cases."""
        for key, value in {
            "subject": subject,
            "rival": "" if taken_for == subject else taken_for,
            "expression": "",
            "cause": "",
        }.items():
            if value and self.filters[key].findText(value) < 1:
                self.filters[key].addItem(value)
            self.filters[key].setCurrentIndex(max(self.filters[key].findText(value), 0))
        self._list()

    @property
    def _cases(self) -> list[HardCase]:
        return self._evaluation.cases if self._evaluation else []

    def _list(self) -> None:
        wanted = {key: choice.currentText() for key, choice in self.filters.items() if choice.currentIndex() > 0}
        rows = [
            row
            for row, case in enumerate(self._cases)
            if wanted.items() <= (vars(case) | {"cause": self.causes.get(row)}).items()
        ]
        self.table.clear()
        for row in rows[:MAX_ROWS]:
            assert self._evaluation
            case = self._cases[row]
            margin = "" if case.margin is None else f"{case.margin:+.3f}"
            cells = [
                self._evaluation.probe_name(case),
                str(case.rank or "not scored"),
                case.rival,
                margin,
                self.causes.get(row, ""),
            ]
            QTreeWidgetItem(self.table, cells).setData(0, ROW, row)
        failures = sum(self._cases[row].rank != 1 for row in rows)
        self.summary.setText(f"Failures: {failures}. Near misses: {len(rows) - failures}")

    def _open(self, item: QTreeWidgetItem) -> None:
        assert self._evaluation
        try:
            self.opened.emit(case_of(self._evaluation, self._cases[item.data(0, ROW)]))
        except FaceGCNError as error:  # Imported scores may lack a probe.
            self._session.errors.report(error)

    def _diagnose(self, project: Project, evaluation: Evaluation, job: Job) -> None:
        """Finds each case's first cause, on the task's thread. It skips the cases that it has already done."""
        quiet, cases = job.quiet(), evaluation.cases[:MAX_DIAGNOSED]
        for row in (row for row in range(len(cases)) if row not in self.causes):
            job.report("Looking for causes", row, len(cases))
            try:
                case = case_of(evaluation, cases[row])
                if needs_training(project, case, quiet):
                    return
                causes = with_causes(project, weigh(project, case, quiet), quiet, try_mends=False).causes
            except CancelledError:
                raise
            except FaceGCNError:  # opening the case says why
                continue
            self._diagnosed.emit(evaluation, row, causes[0].code.heading if causes else NO_CAUSE)

    def _note_cause(self, evaluation: Evaluation, row: int, cause: str) -> None:
        if evaluation is not self._evaluation:
            return
        self.causes[row] = cause
        if self.filters["cause"].currentIndex() > 0:
            self._list()
        for item in map(self.table.topLevelItem, range(self.table.topLevelItemCount())):
            if item and item.data(0, ROW) == row:
                item.setText(CAUSE_COLUMN, cause)
