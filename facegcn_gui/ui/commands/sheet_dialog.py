"""The contact sheet: all scans with their points, or one landmark's close-ups, where a click corrects it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAction, QKeySequence, QShortcut
from PySide6.QtWidgets import QComboBox, QDialog, QHBoxLayout, QLabel, QMenu, QPushButton, QVBoxLayout, QWidget

from ...core.jobs.job import Job
from ...core.landmarks.points import EVERY_FRAME
from ...core.landmarks.schemes import Point
from ...core.project import edits
from ...core.project.history import joined
from ...core.workflows.checking import sign_off
from ...core.workflows.contact_sheet import CLOSE_UP_SPAN_MM, list_tiles
from ...core.workflows.review import Reviewer
from ..stage.stage import Stage
from ..state.background import Task
from ..state.editor import Reach
from ..state.session import Session
from ..widgets import plain_label, styled
from .tile_grid import Sheet, TileGrid

SPANS_MM = {"Close": CLOSE_UP_SPAN_MM / 2, "Medium": CLOSE_UP_SPAN_MM, "Wide": 2 * CLOSE_UP_SPAN_MM}
FACES_HINT = "The oddest come first, and a red frame marks a probable fault. Double-click a scan to open it."
POINT_HINT = "The oddest come first. Click where the point belongs; right-click for more. ] shows the next landmark."


class SheetDialog(QDialog):
    def __init__(self, window: QWidget, session: Session, stage: Stage, actions: dict[str, QAction]) -> None:
        super().__init__(window)
        self.setWindowTitle("Contact sheet")
        self.setWindowFlag(Qt.WindowType.WindowMaximizeButtonHint)
        self._window, self._session, self._stage = window, session, stage
        self._ranking: Task | None = None
        self.landmark, self.scope, self.zoom = QComboBox(maxVisibleItems=25), QComboBox(), QComboBox()
        self.scope.addItems(["All scans", "Every frame of the scan in the window"])
        self.zoom.addItems(list(SPANS_MM))
        self.zoom.setCurrentIndex(1)
        self.grid, self.hint, self.finish = TileGrid(session), plain_label(), styled(QPushButton(), autoDefault=False)
        self.grid.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)

        top, layout = QHBoxLayout(), QVBoxLayout(self)
        for widget in (QLabel("Show"), self.landmark, self.scope, self.zoom):
            top.addWidget(widget)
        top.addStretch()
        top.addWidget(self.finish)
        layout.addLayout(top)
        layout.addWidget(self.grid, stretch=1)
        layout.addWidget(self.hint)
        self.resize(window.size() * 0.95)

        self.addActions([actions["undo"], actions["redo"]])
        for key, run in (("]", partial(self._step, 1)), ("[", partial(self._step, -1)), ("A", self._finish)):
            QShortcut(QKeySequence(key), self, run)
        for choice in (self.landmark, self.scope):
            choice.activated.connect(self._rank)
        self.zoom.activated.connect(self._rezoom)
        self.finish.clicked.connect(self._finish)
        self.grid.picked.connect(self._correct)
        self.grid.doubleClicked.connect(lambda index: None if self._point else self._open(index.row()))
        self.grid.customContextMenuRequested.connect(self._show_menu)
        document = session.document
        for signal in (document.closed, document.cleared, document.scheme_changed, self.finished):
            signal.connect(self._put_away)
        session.options.changed.connect(lambda: self._put_away() if session.options.blind else None)

    def show_landmark(self, index: int | None) -> None:
        """Opens the sheet on one landmark of the scheme in use, or on whole faces."""
        self.landmark.clear()
        self.landmark.addItems(["Whole faces", *(point.title for point in self._session.document.scheme.points)])
        self.landmark.setCurrentIndex(0 if index is None else index + 1)
        self.show()
        self.raise_()
        self.activateWindow()
        self._rank()

    @property
    def _point(self) -> Point | None:
        sheet = self.grid.sheet
        return sheet.scheme.points[sheet.index] if sheet and sheet.index is not None else None

    def _put_away(self) -> None:
        self._session.tasks.drop(self._ranking)
        self.grid.show_sheet(None)
        self.hide()

    def _step(self, step: int) -> None:
        self.landmark.setCurrentIndex((self.landmark.currentIndex() + step) % self.landmark.count())
        self._rank()

    def _rank(self) -> None:
        document, index = self._session.document, self.landmark.currentIndex() - 1
        assert document.project
        point = None if index < 0 else index
        sheet = Sheet(document.project, document.landmark_set, document.scheme, point, self._span_mm, [])
        frames_of = self._session.playback.sequence if self.scope.currentIndex() else None

        def rank(job: Job) -> Sheet:
            reviewer = Reviewer(sheet.project, sheet.landmark_set, sheet.scheme, job)
            return replace(sheet, tiles=list_tiles(reviewer, sheet.index, frames_of))

        def show(ranked: Sheet) -> None:
            self.grid.show_sheet(ranked)
            definition = f"{self._point.definition}\n" if self._point and self._point.definition else ""
            self.hint.setText(definition + POINT_HINT if self._point else FACES_HINT)

        self._session.tasks.drop(self._ranking)
        self.grid.show_sheet(None)
        self.hint.setText("Placing the points and ranking the scans…")
        self.zoom.setEnabled(point is not None)
        self.finish.setText("Sign the selected scans off (A)" if point is None else "Accept those seen and go on (A)")
        modes = TileGrid.SelectionMode
        self.grid.setSelectionMode(modes.ExtendedSelection if point is None else modes.NoSelection)
        self.grid.viewport().setCursor(Qt.CursorShape.ArrowCursor if point is None else Qt.CursorShape.CrossCursor)
        self.grid.setFocus()
        self._ranking = Task("Ranking", rank, show)
        self._session.tasks.start(self._ranking)

    @property
    def _span_mm(self) -> float:
        return SPANS_MM[self.zoom.currentText()]

    def _rezoom(self) -> None:
        if self.grid.sheet:
            self.grid.show_sheet(replace(self.grid.sheet, span_mm=self._span_mm))

    def _correct(self, row: int, place: np.ndarray) -> None:
        if self._point and self._move(row, place):
            self.grid.show_click(row, place)

    def _move(self, row: int, place: np.ndarray | None) -> bool:
        """Corrects the point or marks it as missing, and returns False if it is locked."""
        sheet, point, editor = self.grid.sheet, self._point, self._stage.editor
        assert sheet and point
        frame, sequence = sheet.tiles[row].frame.frame, sheet.tiles[row].sequence
        own = sheet.project.sets.corrections(sequence, sheet.landmark_set).get((frame.id, point.key))
        if own and own.locked:
            self.hint.setText(f"'{point.title}' is locked on {sheet.tiles[row].caption}. Open the scan to unlock it.")
            return False
        reach = EVERY_FRAME if editor.reach == Reach.SEQUENCE else (frame.number, frame.number)
        edit = edits.move_point(frame, point, place, editor.author, reach, landmark_set=sheet.landmark_set)
        self._session.document.apply(edit)
        return True

    def _finish(self) -> None:
        """Signs off the selected scans, or accepts the landmark on the tiles that have been on screen."""
        sheet, point, author, document = self.grid.sheet, self._point, self._stage.editor.author, self._session.document
        if sheet and point:
            frames = [sheet.tiles[row].frame.frame for row in sorted(self.grid.seen)]
            points = [(frame, point) for frame in frames if sheet.project.catalogue.frame(frame.id)]
            document.apply(
                edits.set_accepted(f"accept {point.title}", points, author, True, landmark_set=sheet.landmark_set)
            )
            self._step(1)
        elif sheet and (rows := [index.row() for index in self.grid.selectedIndexes()]):
            scans = {sheet.tiles[row].sequence.id: sheet.tiles[row].sequence for row in rows}.values()
            parts = (sign_off(sheet.project, one, sheet.landmark_set, sheet.scheme, author) for one in scans)
            document.apply_later("Signing off", lambda: joined("sign scans off", parts))

    def _open(self, row: int) -> None:
        assert self.grid.sheet
        self._stage.visit(self.grid.sheet.tiles[row].frame.frame, self._point)
        self._window.raise_()
        self._window.activateWindow()

    def _show_menu(self, where: QPoint) -> None:
        sheet, point, row = self.grid.sheet, self._point, self.grid.indexAt(where).row()
        if not sheet or row < 0:
            return
        choices: dict[str, Callable[[], object]] = {"Open in the window": partial(self._open, row)}
        if point:
            choices["Mark as missing"] = partial(self._move, row, None)
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for title, run in choices.items():
            menu.addAction(title, run)
        menu.popup(self.grid.viewport().mapToGlobal(where))
