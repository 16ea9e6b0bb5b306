"""The table of sequences, with the commands that edit, split and merge its rows."""

from collections.abc import Callable
from functools import partial
from itertools import groupby

from PySide6.QtCore import QItemSelection, QItemSelectionModel, Qt, Signal
from PySide6.QtWidgets import (
    QComboBox,
    QHBoxLayout,
    QInputDialog,
    QLabel,
    QLineEdit,
    QPushButton,
    QStyledItemDelegate,
    QTableView,
    QVBoxLayout,
    QWidget,
)

from ...core.errors import FaceGCNError
from ...core.io.units import MM_PER_UNIT
from ...core.project import edits
from ...core.project.history import Edit
from ...core.project.project import Project
from ...core.project.regrouping import merge, split
from ...core.wording import counted
from ...core.workflows.scan_table import frame_rate
from ...core.workflows.sequence_table import SequenceRow, check_new_column, current_sequences, separate, set_column
from ..state.session import Session
from ..widgets import plain_label, styled
from .table_model import READ_ONLY, TITLES, Index, SequenceModel

HINT = "Double-click a cell to change it. To change many rows, select them and use the line below the table."
MEASURED_ROWS = 40  # for the columns' widths


class _TypingDelegate(QStyledItemDelegate):
    """Keeps what is being typed when the table is refreshed."""

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        if not (isinstance(editor, QLineEdit) and editor.isModified()):
            super().setEditorData(editor, index)


class SequencesPage(QWidget):
    problem_changed = Signal(str)  # why the last command was refused; empty if it wasn't

    def __init__(self, session: Session, project: Project) -> None:
        super().__init__()
        self._session, self._project, self._all = session, project, list[SequenceRow]()
        self.model, self.search = SequenceModel(self), QLineEdit(placeholderText="Search", clearButtonEnabled=True)
        self.table = styled(
            QTableView(),
            model=self.model,
            wordWrap=False,
            alternatingRowColors=True,
            selectionBehavior=QTableView.SelectionBehavior.SelectRows,
        )
        self.table.setItemDelegate(_TypingDelegate(self.table))
        self.table.verticalHeader().hide()
        self.table.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        # To highlight a heading, Qt would ask about every selected row each time that it draws one.
        styled(
            self.table.horizontalHeader(),
            stretchLastSection=True,
            resizeContentsPrecision=MEASURED_ROWS,
            highlightSections=False,
            sectionsClickable=False,
        )
        self.count, self.column, self.value = QLabel(), QComboBox(), QLineEdit()
        self.column.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.fps, self.unit = QLineEdit(placeholderText="frames a second"), QComboBox()
        self.unit.addItem("leave as it is", None)
        for unit in MM_PER_UNIT:
            self.unit.addItem(unit, unit)
        commands = {
            "set": ("Set", self._set_selected),
            "column": ("Add a column…", self._add_column),
            "show": ("Show in the window", self._show),
            "split": ("Split at a frame…", self._split),
            "separate": ("Split into separate scans", self._separate),
            "merge": ("Merge", self._merge),
            "set_all": ("Set for the whole project", self._set_for_all),
        }
        self.buttons = buttons = {id: QPushButton(text, autoDefault=False) for id, (text, _) in commands.items()}
        for id, (_, command) in commands.items():
            buttons[id].clicked.connect(partial(lambda command, *_: self._try(command), command))

        layout = QVBoxLayout(self)
        layout.addLayout(_row(styled(plain_label(HINT), wordWrap=False), None, self.search))
        layout.addWidget(self.table, stretch=1)
        layout.addLayout(
            _row(self.count, self.column, QLabel("to"), self.value, buttons["set"], None, buttons["column"])
        )
        layout.addLayout(_row(*(buttons[id] for id in ("show", "split", "separate", "merge")), None))
        layout.addLayout(_row(QLabel("Frame rate"), self.fps, QLabel("Unit"), self.unit, buttons["set_all"], None))

        self.model.typed.connect(lambda row, column, text: self._try(partial(self._set, [row], column, text)))
        self.table.selectionModel().selectionChanged.connect(self._follow_selection)
        self.table.itemDelegate().closeEditor.connect(self._list, Qt.ConnectionType.QueuedConnection)
        self.search.textChanged.connect(self._list)
        self.value.returnPressed.connect(buttons["set"].click)
        self.fps.returnPressed.connect(buttons["set_all"].click)
        self._follow_selection()

    def show_rows(self, rows: list[SequenceRow]) -> None:
        self._all = rows
        self._list()

    def selected(self) -> list[SequenceRow]:
        spans = self.table.selectionModel().selection()
        places = {
            place for at in range(spans.count()) for place in range(spans.at(at).top(), spans.at(at).bottom() + 1)
        }
        return [self.model.rows[place] for place in sorted(places)]

    def _list(self) -> None:
        """While a cell is being typed in, no row comes or goes."""
        words = self.search.text().lower().split()
        rows = [row for row in self._all if all(word in _searched(row) for word in words)]
        if not self.model.update_in_place(rows) and self.table.state() != QTableView.State.EditingState:
            self._replace(rows)
        self._follow_selection()

    def _replace(self, rows: list[SequenceRow], *new_columns: str) -> None:
        """The same sequences stay selected. At first, that is the one in the window."""
        shown, is_first = self._session.playback.sequence, not self.model.columns
        ids = {shown.id} if is_first and shown else {row.sequence.id for row in self.selected()}
        scrolled, column = self.table.verticalScrollBar().value(), self.column.currentData()
        self.model.replace_rows(rows, *new_columns)
        self.table.resizeColumnsToContents()
        self.table.verticalScrollBar().setValue(scrolled)
        selection, last = QItemSelection(), len(self.model.columns) - 1
        for is_selected, run in groupby(range(len(rows)), lambda place: rows[place].sequence.id in ids):
            if is_selected and (places := list(run)):
                selection.select(self.model.index(places[0], 0), self.model.index(places[-1], last))
        self.table.selectionModel().select(selection, QItemSelectionModel.SelectionFlag.Select)
        if is_first and selection.count():
            self.table.scrollTo(self.model.index(selection.at(0).top(), 0))
        self.column.clear()
        for name in self.model.columns:
            if name not in READ_ONLY:
                self.column.addItem(TITLES.get(name, name), name)
        self.column.setCurrentIndex(max(self.column.findData(new_columns[0] if new_columns else column), 0))

    def _follow_selection(self) -> None:
        rows = self.selected()
        has_take = any(len(row.numbers) > 1 for row in rows)
        self.count.setText(f"In {counted(len(rows), 'selected row')}, set")
        enabled = {"set": bool(rows), "show": len(rows) == 1, "split": len(rows) == 1 and has_take}
        for id, is_enabled in (enabled | {"separate": has_take, "merge": len(rows) > 1}).items():
            self.buttons[id].setEnabled(is_enabled)

    def _try(self, command: Callable[[], None]) -> None:
        self.problem_changed.emit("")
        try:
            command()
        except FaceGCNError as error:
            self.problem_changed.emit(str(error))

    def _set(self, rows: list[SequenceRow], column: str, text: str) -> None:
        self._session.document.apply(set_column(self._project, rows, column, text))

    def _set_selected(self) -> None:
        self._set(self.selected(), self.column.currentData(), self.value.text())

    def _set_for_all(self) -> None:
        project, typed, unit = self._project, self.fps.text().strip(), self.unit.currentData()
        if not typed and not unit:
            raise FaceGCNError("give a frame rate, a unit or both")
        with project.history.together():  # Detection mustn't split off a sequence that then lacks them.
            fps = frame_rate(typed) if typed else None
            edit = edits.set_rate_and_unit(project, project.catalogue.sequences(), fps, unit)
            project.history.apply(edit)
        self._session.document.edited(edit)

    def _add_column(self) -> None:
        name, accepted = QInputDialog.getText(self, "Add a column", "Its name, such as group or age:")
        if accepted:
            check_new_column(name.strip(), self.model.columns)
            self._replace(self.model.rows, name.strip())
            self.value.setFocus()

    def _show(self) -> None:
        self._session.playback.show(current_sequences(self._project, self.selected())[0])

    def _split(self) -> None:
        [row], shown = self.selected(), self._session.playback.frame
        numbers = row.numbers[1:]
        is_shown = shown and shown.frame.sequence_id == row.sequence.id and shown.frame.number in numbers
        start = shown.frame.number if shown and is_shown else numbers[len(numbers) // 2]
        number, accepted = QInputDialog.getInt(
            self, "Split", "Start a new sequence at frame:", start, numbers[0], numbers[-1]
        )
        if accepted:
            first = next(one for one in numbers if one >= number)  # The frames' numbers may have gaps.
            self._regroup(lambda project: split(project, current_sequences(project, [row])[0], [first]))

    def _separate(self) -> None:
        self._regroup(partial(separate, rows=self.selected()))

    def _merge(self) -> None:
        rows = self.selected()
        self._regroup(lambda project: merge(project, current_sequences(project, rows)))

    def _regroup(self, make: Callable[[Project], Edit]) -> None:
        self._session.document.apply_later("Regrouping", partial(make, self._project))


def _searched(row: SequenceRow) -> str:
    return " ".join([*row.sequence.labels, *row.sequence.attributes.values(), row.status, row.first_file.name]).lower()


def _row(*widgets: QWidget | None) -> QHBoxLayout:
    """None stands for the space that is left over."""
    row = QHBoxLayout()
    for widget in widgets:
        if widget is None:
            row.addStretch(1)
        else:
            row.addWidget(widget)
    return row
