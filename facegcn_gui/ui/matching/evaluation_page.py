"""A kept evaluation: its figures, its plots and its failures."""

from typing import Any

from PySide6.QtCore import QEvent, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QComboBox, QSizePolicy, QTreeWidget, QTreeWidgetItem, QVBoxLayout, QWidget

from ...core.evaluation.result import Evaluation, evaluations, percent
from ..state.session import Session
from ..widgets import button_for, plain_label, row_of, split, styled
from .failure_list import FailureList


class EvaluationPage(QWidget):
    changed = Signal()  # another evaluation is on show

    def __init__(self, session: Session, actions: dict[str, QAction]) -> None:
        from matplotlib.backends.backend_qtagg import FigureCanvasQTAgg
        from matplotlib.figure import Figure

        super().__init__()
        self._session, self._kept = session, list[Evaluation]()
        self.evaluation: Evaluation | None = None
        self.confusion: Any = None
        self._people: list[str] = []
        self.choice, self.basis, self.caution = QComboBox(), plain_label(), plain_label(bold=True)
        self.refresh_button = button_for(actions["evaluate_again"], "Refresh")
        self.figures = styled(QTreeWidget(), columnCount=2, headerHidden=True, rootIsDecorated=False)
        self.canvas, self.failures = FigureCanvasQTAgg(Figure(layout="constrained")), FailureList(session)
        self.canvas.setToolTip("Click a cell of the confusion matrix to list its cases")
        self.choice.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

        titles = {"evaluate": "New…", "evaluation_report": "Report…", "evaluation_json": "JSON…"}
        top = row_of(
            self.choice, *(button_for(actions[id], title) for id, title in titles.items()), self.refresh_button
        )
        top.setStretch(0, 6)
        splitter = split([self.figures, self.canvas, self.failures], [110, 250, 200], grows=1, vertical=True)
        layout = QVBoxLayout(self)
        layout.addLayout(top)
        for widget in (self.basis, self.caution, splitter):
            layout.addWidget(widget, stretch=widget is splitter)
        self.choice.activated.connect(lambda row: self.show_evaluation(self._kept[row]))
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
        self.choice.addItems(
            [f"{one.number or '-'}. {one.title}: {percent(one.rank1)} ({one.made[:10]})" for one in self._kept]
        )
        self.show_evaluation(next(iter(self._kept), None))

    def show_evaluation(self, evaluation: Evaluation | None) -> None:
        from ...core.reports.charts import draw_evaluation

        self.evaluation = evaluation
        self.basis.setText(f"{evaluation.basis}." if evaluation else "There is no evaluation yet. Press New.")
        self.figures.clear()
        self.canvas.figure.clear()
        if evaluation:
            self.figures.addTopLevelItems([QTreeWidgetItem(list(row)) for row in evaluation.figures()])
            self.figures.resizeColumnToContents(0)
            self.confusion, self._people = draw_evaluation(self.canvas.figure, evaluation)
        self._recolour()
        self.failures.show_cases(evaluation)
        self._mark_stale()
        self.changed.emit()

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
        styled(
            self.caution,
            text="The project has been edited since. Refresh makes a new record beside this one.",
            visible=stale,
        )
        self.refresh_button.setVisible(stale)

    def _pick_cell(self, click: Any) -> None:
        """In a large matrix a cell is smaller than the pointer, so the nearest one that holds anything is taken."""
        if self.evaluation and click.inaxes is self.confusion:
            place = {name: at for at, name in enumerate(self._people)}
            cell = min(
                self.evaluation.details.confusion,
                key=lambda one: (place[one.taken_for] - click.xdata) ** 2 + (place[one.subject] - click.ydata) ** 2,
            )
            self.failures.show_cell(cell.subject, cell.taken_for)
