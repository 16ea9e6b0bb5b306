"""The study's table, and beside it the curves of its selected rows. It is kept up to date while it is open."""

from PySide6.QtCore import QItemSelection, QItemSelectionModel, QModelIndex, QSize, Qt, QTimer
from PySide6.QtGui import QAction, QHideEvent, QShowEvent
from PySide6.QtWidgets import QCheckBox, QHBoxLayout, QLineEdit, QSizePolicy, QTableView, QVBoxLayout, QWidget

from ...core.measuring.figure import MAX_CURVES, draw_curves
from ...core.measuring.study import Result, measure_study
from ...core.measuring.tables import caveats
from ..state.background import Task, TaskKind
from ..state.session import Session
from ..widgets import button_for, plain_label, plain_tip, row_of, split, styled
from .study_model import StudyModel

SIZE = 1300, 235
ROWS_FOR_WIDTHS, MAX_COLUMN_WIDTH, HEADING_MARGIN = 50, 230, 12
EMPTY = "There are no measurements yet. Add some in the Measure panel."
HINT = "Click a row to go to its peak. Ctrl-click more rows to overlay their curves."


class StudyTable(QWidget):
    def __init__(self, session: Session, actions: dict[str, QAction]) -> None:
        from matplotlib.backends.backend_qtagg import FigureCanvasQTAgg
        from matplotlib.figure import Figure

        super().__init__()
        self._session, self._is_stale = session, True
        self._task: Task | None = None
        self._chosen: list[tuple[int, str]] = []  # the selected rows' sequence ids and measurements, across a reset
        self.model, self.note = StudyModel(self), styled(plain_label(), wordWrap=False)
        self.note.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.filter = QLineEdit(placeholderText="Filter, as in: P01 mouth", clearButtonEnabled=True)
        self.view, self.canvas = _table_view(self.model), FigureCanvasQTAgg(Figure(layout="constrained"))
        self.from_onset = QCheckBox("Start at the onset")
        exports = (
            button_for(actions["export_table"], "Export table…"),
            button_for(actions["export_curves"], "Curves…"),
        )
        above_table = row_of(self.filter, *exports)
        above_table.setStretch(0, 4)
        above_plot = row_of(self.from_onset, button_for(actions["save_plot"], "Save plot…"))
        above_plot.setStretch(1, 0)
        halves = [_under(above_table, self.view), _under(above_plot, self.canvas)]
        layout = styled(QVBoxLayout(self), spacing=3)
        layout.setContentsMargins(6, 2, 6, 2)
        layout.addWidget(split(halves, [880, 480], grows=0), stretch=1)
        layout.addWidget(self.note)

        self._soon = QTimer(self, singleShot=True)
        self._soon.timeout.connect(self._measure)
        self.filter.textChanged.connect(self.model.filter)
        self.from_onset.toggled.connect(self._draw)
        self.view.selectionModel().selectionChanged.connect(self._draw)
        self.view.selectionModel().currentChanged.connect(self._go_to)
        self.view.clicked.connect(self._go_to)
        self.model.modelAboutToBeReset.connect(self._keep_selection)
        self.model.modelReset.connect(self._restore_selection)
        session.measurements.redefined.connect(self._outdate)
        session.document.touched.connect(self._outdate)
        session.document.cleared.connect(lambda: self._take([]))
        session.tasks.changed.connect(self._notice_stop)

    @property
    def selected(self) -> list[Result]:
        selection = self.view.selectionModel().selection()  # Its spans are far fewer than its cells.
        spans = map(selection.at, range(selection.count()))
        rows = {row for span in spans for row in range(span.top(), span.bottom() + 1)}
        return [self.model.rows[row] for row in sorted(rows)]

    def sizeHint(self) -> QSize:
        return QSize(*SIZE)

    def hideEvent(self, _: QHideEvent) -> None:
        self._session.measurements.note_table_open(False)

    def showEvent(self, _: QShowEvent) -> None:
        self._session.measurements.note_table_open(True)
        if self._is_stale:
            self._soon.start()

    def _outdate(self) -> None:
        self._is_stale = True
        if self.isVisible():
            self._soon.start()

    def _measure(self) -> None:
        session, project, measurements = self._session, self._session.project, self._session.measurements.available
        earlier, self._task, self._is_stale = self._task, None, False
        session.tasks.drop(earlier)
        if not (project and measurements):
            self._take([])
            return
        landmark_set = session.document.landmark_set
        self._say("The table will follow the detection." if session.tasks.has(TaskKind.DETECTION) else "Measuring…")
        self._task = Task(
            "Measuring",
            lambda job: measure_study(project, project.catalogue.sequences(), measurements, landmark_set, job),
            self._take,
            TaskKind.BACKGROUND,
        )
        session.tasks.start(self._task)

    def _notice_stop(self) -> None:
        """A task that ends well replaces this note at once."""
        if self._task and self._task not in self._session.tasks.pending:
            self._task, self._is_stale = None, True
            self._say("Measuring was stopped, so the table may be out of date. Close and open it to go on.")

    def _take(self, results: list[Result]) -> None:
        columns, had_rows = self.model.columns, bool(self.model.rows)
        self._is_stale = self._soon.isActive() or not results
        self.model.show(results)
        if not had_rows or columns != self.model.columns:
            self._fit_columns()
        self._say(*(caveats(results) if results else [EMPTY]))

    def _fit_columns(self) -> None:
        """Qt's own fit leaves room for a sorting arrow in every heading, and then the table doesn't fit a laptop."""
        for column in range(self.model.columnCount()):
            heading = self.fontMetrics().horizontalAdvance(self.model.headerData(column, Qt.Orientation.Horizontal))
            self.view.setColumnWidth(column, max(heading + HEADING_MARGIN, self.view.sizeHintForColumn(column)))

    def _say(self, *lines: str) -> None:
        self.note.setText(" ".join(lines))
        self.note.setToolTip(plain_tip("\n".join(lines)))

    def _keep_selection(self) -> None:
        self._chosen = [_key(one) for one in self.selected]

    def _restore_selection(self) -> None:
        selection, chosen = QItemSelection(), set(self._chosen)
        for index in (self.model.index(row, 0) for row, one in enumerate(self.model.rows) if _key(one) in chosen):
            selection.select(index, index)
        flags = QItemSelectionModel.SelectionFlag
        self.view.selectionModel().select(selection, flags.Select | flags.Rows)
        if selection.isEmpty():
            self._draw()

    def _go_to(self, index: QModelIndex) -> None:
        """Shows the row's peak, or its rest frame if that column was clicked."""
        if index.isValid() and (self.view.hasFocus() or self.view.underMouse()):
            result, is_rest = self.model.rows[index.row()], self.model.columns[index.column()] == ("rest", False)
            peak = result.summary.peak_position
            position = result.rest_position if is_rest or peak < 0 else peak
            self._session.playback.show_frame(int(result.frame_ids[position]))

    def _draw(self) -> None:
        figure, selected = self.canvas.figure, self.selected
        figure.clear()
        if 0 < len(selected) <= MAX_CURVES:
            draw_curves(figure, selected, from_onset=self.from_onset.isChecked())
        else:
            text = f"Select up to {MAX_CURVES} rows to overlay their curves." if selected else HINT.replace(". ", ".\n")
            figure.text(0.5, 0.5, text, ha="center", va="center", color="grey", fontsize=9)
        self.canvas.draw_idle()


def _under(buttons: QHBoxLayout, main: QWidget) -> QWidget:
    both = QWidget()
    column = QVBoxLayout(both)
    column.setContentsMargins(0, 0, 0, 0)
    column.addLayout(buttons)
    column.addWidget(main, stretch=1)
    return both


def _table_view(model: StudyModel) -> QTableView:
    view = styled(QTableView(), model=model, alternatingRowColors=True, wordWrap=False, showGrid=False)
    view.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
    view.setTextElideMode(Qt.TextElideMode.ElideMiddle)
    view.verticalHeader().hide()
    view.verticalHeader().setDefaultSectionSize(view.fontMetrics().height() + 6)
    header = styled(view.horizontalHeader(), highlightSections=False, maximumSectionSize=MAX_COLUMN_WIDTH)
    header.setResizeContentsPrecision(ROWS_FOR_WIDTHS)
    header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
    view.setSortingEnabled(True)
    return view


def _key(result: Result) -> tuple[int, str]:
    return result.sequence.id, result.measurement.name
