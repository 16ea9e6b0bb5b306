"""The scheme editor: the landmarks and curves of one of the project's own schemes, with the buttons that change it."""

from dataclasses import replace

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem, QVBoxLayout, QWidget

from ...core.errors import FaceGCNError
from ...core.landmarks.scheme_editing import with_changed, with_curve
from ...core.landmarks.schemes import Curve, Point, Scheme
from ..state.editor import Editor
from ..state.session import Session
from ..widgets import button_for, plain_label, plain_tip, row_of, styled

NAME, NOTE, DEFINITION = range(3)
BUTTONS = (
    {"new_point": "Add by clicking", "known_points": "Add from a scheme…"},
    {"mirror_points": "Add mirror", "pair_points": "Pair", "new_curve": "Add curve…"},
    {"point_up": "Move up", "point_down": "Move down", "remove_points": "Delete"},
)
HINT = "Double-click a name or a definition to change it. Ctrl-click selects several, in the order that a curve takes."
BEYOND = "The template doesn't reach this point, so it is placed by hand on each scan."


class SchemeEditor(QWidget):
    def __init__(self, session: Session, editor: Editor, actions: dict[str, QAction]) -> None:
        super().__init__()
        self._session, self._editor = session, editor
        self._scheme: Scheme | None = None  # the one that is listed
        self._parts: list[Point | Curve] = []  # one for each row
        self.table = styled(QTableWidget(0, 3), wordWrap=False, tabKeyNavigation=False)
        self.table.setHorizontalHeaderLabels(["Name", "Other side", "Definition"])
        self.table.setSelectionBehavior(QTableWidget.SelectionBehavior.SelectRows)
        self.table.setEditTriggers(QTableWidget.EditTrigger.DoubleClicked | QTableWidget.EditTrigger.EditKeyPressed)
        self.table.horizontalHeader().setStretchLastSection(True)
        self.table.horizontalHeader().setHighlightSections(False)
        self.table.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.table.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        self.table.setColumnWidth(NAME, 105)
        self.table.setColumnWidth(NOTE, 105)
        self.table.setColumnWidth(DEFINITION, 60)  # It stretches to fill the rest.

        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.table, stretch=1)
        layout.addWidget(plain_label(HINT))
        for row in BUTTONS:
            layout.addLayout(row_of(*(button_for(actions[id], title) for id, title in row.items())))
        self.table.itemSelectionChanged.connect(self._choose)
        self.table.itemChanged.connect(self._take_text)
        editor.name_wanted.connect(self._ask_name)
        session.display.changed.connect(self._follow)

    def _follow(self) -> None:
        if not self._session.document.edits_scheme:
            return
        self.table.blockSignals(True)
        if self._scheme is not self._session.document.scheme:
            self._list(self._session.document.scheme)
        wanted = {self._row_of(point) for point in self._session.selection.points}
        if wanted != set(self._selected_rows()):
            self.table.clearSelection()
            for row in wanted:
                for column in range(self.table.columnCount()):
                    self._item(row, column).setSelected(True)
                self.table.scrollToItem(self._item(row, NAME))
        self.table.blockSignals(False)

    def _list(self, scheme: Scheme) -> None:
        self._scheme, self._parts = scheme, [*scheme.landmarks, *scheme.curves]
        self.table.setRowCount(len(self._parts))
        numbers = [str(scheme.index_of_key[point.key]) for point in scheme.landmarks]
        self.table.setVerticalHeaderLabels(numbers + ["~"] * len(scheme.curves))
        for row, part in enumerate(self._parts):
            for column, (text, is_editable) in enumerate(_cells(scheme, part)):
                item = _new_item(text, is_editable=is_editable)
                self.table.setItem(row, column, item)
            if isinstance(part, Point) and part.is_free:
                font = self.font()
                font.setItalic(True)
                self._item(row, NAME).setFont(font)
                self._item(row, NAME).setToolTip(BEYOND)

    def _item(self, row: int, column: int) -> QTableWidgetItem:
        item = self.table.item(row, column)
        assert item
        return item

    def _row_of(self, point: Point) -> int:
        return self._parts.index(point.curve or point)

    def _selected_rows(self) -> list[int]:
        return [index.row() for index in self.table.selectionModel().selectedRows()]

    def _choose(self) -> None:
        """Selecting a curve selects its semilandmarks."""
        scheme, selection = self._session.document.scheme, self._session.selection
        parts = [self._parts[row] for row in self._selected_rows()]
        points = [one for part in parts for one in (part.semilandmarks if isinstance(part, Curve) else [part])]
        selection.choose([scheme.index_of_key[point.key] for point in points if point.key in scheme.index_of_key])

    def _ask_name(self, point: Point) -> None:
        index = self._session.document.scheme.index_of_key.get(point.key)
        if index is not None and self._session.document.edits_scheme:
            self._session.selection.select(index)
            self.table.setFocus()
            self.table.editItem(self._item(self._row_of(self._session.document.scheme.points[index]), NAME))

    def _take_text(self, item: QTableWidgetItem) -> None:
        """The table can't be filled again while it is still closing its editor, so the change waits a moment."""
        part, column, text = self._parts[item.row()], item.column(), item.text().strip()
        QTimer.singleShot(0, self, lambda: self._change(part, column, text))

    def _change(self, part: Point | Curve, column: int, text: str) -> None:
        scheme, self._scheme = self._session.document.scheme, None  # If the text is refused, the old one comes back.
        try:
            if isinstance(part, Point):
                changed = replace(part, name=text) if column == NAME else replace(part, definition=text)
                scheme = with_changed(scheme, part, changed)
            elif column == NAME:
                scheme = with_curve(scheme, replace(part, name=text, id=part.id or part.name), part)
            elif (count := text.partition(" ")[0]).isdecimal():
                scheme = with_curve(scheme, replace(part, count=int(count)), part)
            else:
                raise FaceGCNError("give the number of semilandmarks")
            self._editor.change_scheme(f"{'rename' if column == NAME else 'redefine'} {part.title}", scheme)
        finally:
            self._follow()


def _cells(scheme: Scheme, part: Point | Curve) -> list[tuple[str, bool]]:
    """Returns each cell's text, and whether it can be edited."""
    if isinstance(part, Curve):
        through = ", ".join(point.title for point in part.through)
        return [(part.name, True), (f"{part.count} semilandmarks", True), (f"Through {through}", False)]
    index = scheme.index_of_key[part.key]
    other = scheme.mirror[index]
    side = "" if other < 0 else "on the midline" if other == index else scheme.points[other].name
    return [(part.name, True), (side, False), (part.definition, True)]


def _new_item(text: str, *, is_editable: bool) -> QTableWidgetItem:
    item = QTableWidgetItem(text)
    item.setToolTip(plain_tip(text) if text else "")
    if not is_editable:
        item.setFlags(item.flags() & ~Qt.ItemFlag.ItemIsEditable)
    return item
