"""The frame's landmarks as a table: each one's visibility, lock, name, state, confidence and place."""

from enum import IntEnum
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QItemSelection, QItemSelectionModel, QModelIndex, QPoint, Qt
from PySide6.QtGui import QAction, QGuiApplication, QIcon, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QMenu, QTableView

from ...core.workflows.scene import Scene
from ..stage.markers import marker_icon
from ..state.session import Session
from ..widgets import plain_tip

Role = Qt.ItemDataRole
CONTEXT_ACTIONS = ("reset", "missing", "lock", "accept_points", "exchange", "close_ups")


class Column(IntEnum):
    VISIBLE, LOCKED, NAME, STATE, CONFIDENCE, X, Y, Z = range(8)


# Each column has a heading, a tip and a width in characters.
HEADINGS = {
    Column.VISIBLE: ("", "Whether it is drawn on the scan", 3.5),
    Column.LOCKED: ("", "Whether it is locked on this frame", 3.5),
    Column.NAME: ("Landmark", "", 34),
    Column.STATE: ("State", "A tick means that a person has accepted it", 14),
    Column.CONFIDENCE: ("Sure", "The estimated chance that it is within 2 mm of its true place", 6),
    **{column: (column.name.lower(), "In the scan's own units and axes", 9) for column in list(Column)[Column.X :]},
}


class LandmarkModel(QAbstractTableModel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self.scene: Scene | None = None
        self._shown: tuple[object, ...] = ()

    def follow(self) -> bool:
        """Takes up the scene on screen, and returns whether its landmarks have other names."""
        session, before = self._session, self.scene.landmarks.names if self.scene else ()
        scene = session.display.scene
        shown, is_new = (scene, session.selection.hidden, session.options.blind), False
        if before != (scene.landmarks.names if scene else ()):
            self.beginResetModel()
            self.scene, is_new = scene, True
            self.endResetModel()
        elif shown != self._shown and not session.playback.in_motion:  # Nobody can read it while frames go by.
            self.scene, self._shown = scene, shown
            self.dataChanged.emit(self.index(0, 0), self.index(self.rowCount() - 1, Column.Z))
        return is_new

    def rowCount(self, _: object = None) -> int:
        return len(self.scene.landmarks.names) if self.scene else 0

    def columnCount(self, _: object = None) -> int:
        return len(Column)

    def headerData(self, section: int, _: Qt.Orientation, role: int = Role.DisplayRole) -> str | None:
        title, tip, _width = HEADINGS[Column(section)] if section < len(Column) else ("", "", 0)
        return {Role.DisplayRole.value: title, Role.ToolTipRole.value: tip}.get(role)

    def data(self, index: Any, role: int = Role.DisplayRole) -> object:
        scene, row, column = self.scene, index.row(), Column(index.column())
        if scene is None:
            return None
        if role == Role.ToolTipRole:
            return plain_tip(self.words(row) if column == Column.NAME else HEADINGS[column][1])
        if role == Role.TextAlignmentRole and column >= Column.CONFIDENCE:
            return Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        if role == Role.DisplayRole and column == Column.NAME:
            return f"{row}  {scene.landmarks.names[row].replace('_', ' ')}"
        frame = scene.request.annotations
        if self._session.options.blind or (frame.is_empty and not frame.failure):  # Not looked for isn't missing.
            return None
        if role == Role.DecorationRole:
            return self._icon(scene, row, column)
        return self._text(scene, row, column) if role == Role.DisplayRole else None

    def words(self, row: int) -> str:
        """Returns what a search looks in: the landmark's name, its other names and its definition."""
        assert self.scene
        name, points = self.scene.landmarks.names[row].replace("_", " "), self.scene.request.scheme.points
        if row >= len(points):
            return name
        return f"{', '.join([name, *points[row].aliases])}\n{points[row].definition}".strip()

    def _icon(self, scene: Scene, row: int, column: Column) -> QIcon | None:
        if column == Column.NAME:
            return marker_icon(scene.landmarks.states[row])
        if column == Column.VISIBLE:
            is_hidden = row in self._session.selection.hidden
            return _icon("eye-off-outline" if is_hidden else "eye-outline", is_faint=is_hidden)
        if column == Column.LOCKED and (key := _key(scene, row)):
            correction = scene.request.annotations.corrections.get(key)
            is_locked = correction is not None and correction.locked
            return _icon("lock" if is_locked else "lock-open-variant-outline", is_faint=not is_locked)
        return None

    def _text(self, scene: Scene, row: int, column: Column) -> str:
        if column == Column.STATE:
            is_accepted = _key(scene, row) in scene.request.annotations.accepted
            return f"{scene.landmarks.states[row]} ✓" if is_accepted else str(scene.landmarks.states[row])
        if column == Column.CONFIDENCE and np.isfinite(confidence := scene.landmarks.confidence[row]):
            return f"{confidence:.0%}"
        if column >= Column.X and np.isfinite(place_mm := scene.landmarks.points[row, column - Column.X]):
            return f"{place_mm / scene.mm_per_unit:.{max(1 + round(np.log10(scene.mm_per_unit)), 0)}f}"
        return ""


class LandmarkTable(QTableView):
    def __init__(self, session: Session, actions: dict[str, QAction]) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self.setTabKeyNavigation(False)
        self._session, self._actions, self._search, self._is_following = session, actions, "", False
        self.rows = LandmarkModel(session)
        self.setModel(self.rows)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.verticalHeader().hide()
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        header = self.horizontalHeader()
        header.setHighlightSections(False)
        header.setMinimumSectionSize(1)
        for column, (*_, characters) in HEADINGS.items():
            header.resizeSection(column, round(characters * self.fontMetrics().averageCharWidth()))
        self.selectionModel().selectionChanged.connect(self._choose)
        self.clicked.connect(self._toggle)
        self.customContextMenuRequested.connect(self._show_menu)
        session.display.changed.connect(self._follow)

    def resizeEvent(self, event: QResizeEvent) -> None:
        """The names take the spare width. In a narrow panel they push the coordinates just out of view."""
        super().resizeEvent(event)
        spare = self.viewport().width() - sum(self.columnWidth(one) for one in range(Column.X) if one != Column.NAME)
        beside_places = spare - sum(map(self.columnWidth, range(Column.X, len(Column))))
        wanted = round(HEADINGS[Column.NAME][2] * self.fontMetrics().averageCharWidth())
        self.setColumnWidth(Column.NAME, beside_places if beside_places >= wanted else min(spare, wanted + wanted // 4))

    def search(self, text: str) -> None:
        """Shows only the landmarks whose names or definition hold every word of `text`."""
        self._search = text.replace("_", " ").casefold()
        for row in range(self.rows.rowCount()):
            self.setRowHidden(row, bool(text) and not self._matches(self.rows.words(row)))

    def select_best(self) -> None:
        """Selects the first landmark that the search found, preferring one that it found by name."""
        rows = [row for row in range(self.rows.rowCount()) if not self.isRowHidden(row)]
        named = [row for row in rows if self._matches(self.rows.words(row).partition("\n")[0])]
        self._session.selection.select(next(iter(named + rows), None))
        self.setFocus()

    def _matches(self, text: str) -> bool:
        return all(word in text.casefold() for word in self._search.split())

    def _follow(self) -> None:
        self._is_following = True
        if self.rows.follow():
            self.search(self._search)
        wanted, rows = [row for row in self._session.selection.indices if row < self.rows.rowCount()], QItemSelection()
        if set(wanted) != set(self._selected()):
            for row in wanted:
                rows.select(self.rows.index(row, 0), self.rows.index(row, Column.Z))
            flags = QItemSelectionModel.SelectionFlag
            if wanted:
                self.selectionModel().setCurrentIndex(self.rows.index(wanted[-1], Column.NAME), flags.NoUpdate)
            self.selectionModel().select(rows, flags.ClearAndSelect)
        self._is_following = False

    def _selected(self) -> list[int]:
        return [index.row() for index in self.selectionModel().selectedRows()]

    def _choose(self) -> None:
        if not self._is_following:
            self._session.selection.choose(self._selected())

    def _toggle(self, index: QModelIndex) -> None:
        if index.column() == Column.VISIBLE:
            self._session.selection.hidden ^= {index.row()}
        elif index.column() == Column.LOCKED and self._session.selection.index == index.row():
            self._actions["lock"].trigger()

    def _show_menu(self, where: QPoint) -> None:
        selection, menu = self._session.selection, QMenu(self)
        others = frozenset(range(self.rows.rowCount())) - {*selection.indices}
        menu.addActions([self._actions[id] for id in CONTEXT_ACTIONS])
        menu.addSeparator()
        menu.addAction("Hide the others", lambda: setattr(selection, "hidden", others))
        menu.addAction("Show all", selection.show_all).setEnabled(bool(selection.hidden))
        menu.addAction("Copy", self._copy)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.popup(self.viewport().mapToGlobal(where))

    def _copy(self) -> None:
        """Copies the selected rows, with tabs between the cells, as a spreadsheet takes them."""
        columns = range(Column.NAME, len(Column))
        rows = ([self.rows.index(row, column).data() or "" for column in columns] for row in sorted(self._selected()))
        QGuiApplication.clipboard().setText("\n".join(map("\t".join, rows)))


def _key(scene: Scene, row: int) -> str:
    """Returns the key of the row's point. Augmented points have none."""
    points = scene.request.scheme.points
    return points[row].key if row < len(points) else ""


def _icon(name: str, *, is_faint: bool) -> QIcon:
    import qtawesome  # Its fonts take a moment to load, so the window comes first.

    return qtawesome.icon(f"mdi6.{name}", opacity=0.3 if is_faint else 1.0)
