"""A kept evaluation with its figures, plots and failures, alone or beside others."""

from typing import Any

from PySide6.QtCore import QEvent, QSize, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import (
    QComboBox,
    QMenu,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QStackedWidget,
    QVBoxLayout,
    QWidget,
)

from ...core.evaluation.result import Evaluation, evaluations, percent
from ..state.session import Session
from ..widgets import button_for, plain_label, row_of, split, styled
from .evaluation_tables import DisagreementList, FiguresTable
from .failure_list import FailureList

MIN_PLOTS = QSize(560, 380)  # With less room they scroll.


class EvaluationPage(QWidget):
    changed = Signal()  # another evaluation is on show

    def __init__(self, session: Session, actions: dict[str, QAction]) -> None:
        from matplotlib.backends.backend_qtagg import FigureCanvasQTAgg
        from matplotlib.figure import Figure

        super().__init__()
        self._session, self._kept = session, list[Evaluation]()
        self.evaluation: Evaluation | None = None
        self.shown: list[Evaluation] = []  # the evaluation, and then those that it is compared with
        self.confusion: Any = None
        self._people: list[str] = []
        self.choice, self.basis, self.caution = QComboBox(), plain_label(), plain_label(bold=True)
        self.refresh_button = button_for(actions["evaluate_again"], "Refresh")
        self.figures, self.disagreements, self._lists = FiguresTable(), DisagreementList(), QStackedWidget()
        self.others, exports = QMenu(self), QMenu(self)
        exports.addActions([actions[f"evaluation_{kind}"] for kind in ("plots", "scores", "report", "json")])
        self.compare_button = styled(
            QPushButton("Compare with"), menu=self.others, toolTip="Lay other evaluations on the same plots"
        )
        self.canvas, self.failures = FigureCanvasQTAgg(Figure(layout="constrained")), FailureList(session)
        for cases in (self.failures, self.disagreements):
            self._lists.addWidget(cases)
        self.choice.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

        titles = {"evaluate": "New…", "evaluate_imported": "Import…"}
        buttons = [button_for(actions[id], title) for id, title in titles.items()]
        export_button = styled(QPushButton("Export"), menu=exports)
        top = row_of(self.choice, self.compare_button, *buttons, export_button, self.refresh_button)
        top.setStretch(0, 6)
        self.canvas.setMinimumSize(MIN_PLOTS)
        plots = styled(QScrollArea(), widgetResizable=True, frameShape=QScrollArea.Shape.NoFrame)
        plots.setWidget(self.canvas)
        right = split([plots, self._lists], [400, 170], grows=0, vertical=True)
        splitter = split([self.figures, right], [310, 700], grows=1)
        layout = QVBoxLayout(self)
        layout.addLayout(top)
        for widget in (self.basis, self.caution, splitter):
            layout.addWidget(widget, stretch=widget is splitter)
        self.choice.activated.connect(lambda row: self.show_evaluation(self._kept[row]))
        self.others.triggered.connect(self._draw)
        self.canvas.mpl_connect("button_press_event", self._pick_cell)
        session.document.touched.connect(self._follow)

    def show_latest(self, latest: Evaluation | None = None) -> None:
        """List the evaluations and show the newest. `latest` is listed too if the project couldn't store it."""
        project = self._session.project
        self._kept = [
            *(evaluations(project) if project else ()),
            *([latest] if latest and latest.number is None else ()),
        ][::-1]
        self.choice.clear()
        self.choice.addItems([f"{one.numbered_title()}: {percent(one.rank1)} ({one.made[:10]})" for one in self._kept])
        self.show_evaluation(next(iter(self._kept), None))

    def show_evaluation(self, evaluation: Evaluation | None) -> None:
        self.evaluation = evaluation
        self.others.clear()
        for row, one in enumerate(self._kept if evaluation else ()):
            if one is not evaluation:
                styled(self.others.addAction(self.choice.itemText(row).replace("&", "&&")), data=row, checkable=True)
        self.compare_button.setEnabled(not self.others.isEmpty())
        self.failures.show_cases(evaluation)
        self._draw()
        self._mark_stale()
        self.changed.emit()

    def _draw(self) -> None:
        from ...core.reports.charts import draw_evaluations

        others = [self._kept[action.data()] for action in self.others.actions() if action.isChecked()]
        self.shown = [self.evaluation, *others] if self.evaluation else []
        lines = [" ".join([f"{one.numbered_title()}. {one.basis}.", *one.notes]) for one in self.shown]
        self.basis.setText("\n".join(lines) or "There is no evaluation yet. Press New, or import another matcher's.")
        self.figures.show_figures(self.shown)
        self.canvas.figure.clear()
        drawn = draw_evaluations(self.canvas.figure, self.shown) if self.shown else None
        self.confusion, self._people = drawn or (None, [])
        self.canvas.setToolTip("Click a cell of the confusion matrix to list its cases" if drawn else "")
        if others:
            self.disagreements.compare(self.shown)
        self._lists.setCurrentWidget(self.disagreements if others else self.failures)
        self._recolour()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and self.evaluation:
            self._recolour()

    def _recolour(self) -> None:
        from ...core.reports.charts import recolour

        recolour(self.canvas.figure, self.palette().base().color().name(), self.palette().text().color().name())
        self.canvas.draw_idle()

    def _follow(self, _: set[int], by_hand: bool) -> None:
        if by_hand and self.isVisible():
            self._mark_stale()

    def showEvent(self, _: object) -> None:
        self._mark_stale()

    def _mark_stale(self) -> None:
        project, evaluation = self._session.project, self.evaluation
        stale = bool(project and evaluation and evaluation.edit_revision != project.results.edit_revision())
        stale = stale and not (evaluation and evaluation.is_imported)
        styled(
            self.caution,
            text="The project has been edited since. Refresh makes a new record beside this one.",
            visible=stale,
        )
        self.refresh_button.setVisible(stale)

    def _pick_cell(self, click: Any) -> None:
        """In a large matrix a cell is smaller than the pointer, so the nearest one that holds anything is taken."""
        if self.evaluation and self.confusion and click.inaxes is self.confusion:
            place = {name: at for at, name in enumerate(self._people)}
            cell = min(
                self.evaluation.details.confusion,
                key=lambda one: (place[one.taken_for] - click.xdata) ** 2 + (place[one.subject] - click.ydata) ** 2,
            )
            self.failures.show_cell(cell.subject, cell.taken_for)
