"""A contact sheet's tiles. They are drawn in the background, starting with those that are in view."""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np
from PIL import Image
from PIL.ImageQt import toqimage
from PySide6.QtCore import QPoint, QPointF, QRect, QSize, QStringListModel, Qt, Signal
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPen
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate

from ...core.landmarks.points import State
from ...core.landmarks.review import FLAGGED_MM
from ...core.landmarks.schemes import Scheme
from ...core.project.annotations import annotations
from ...core.project.frame_annotations import FrameAnnotations
from ...core.project.project import Project
from ...core.workflows.contact_sheet import TILE_PIXELS, Tile, TilePicture, draw_tile
from ..stage.markers import COLOURS, VERMILION, draw_marker
from ..state.background import Latest
from ..state.session import Session

MARGIN = 3  # pixels round each picture
DRAWN_AHEAD, KEPT = 120, 400  # tiles after the first one in view, and on either side of it


@dataclass(frozen=True, eq=False)
class Sheet:
    """What a contact sheet shows."""

    project: Project
    landmark_set: str
    scheme: Scheme
    index: int | None  # of the landmark that is shown close up; None for whole faces
    span_mm: float
    tiles: list[Tile]


@dataclass(frozen=True)
class DrawnTile:
    frame: FrameAnnotations  # as it was when the tile was drawn
    view: TilePicture | str  # or why there is no picture
    image: QImage | None
    revision: object


class TileGrid(QListView):
    picked = Signal(int, object)  # A row's picture was clicked, at this place in the scan's own units.

    def __init__(self, session: Session) -> None:
        super().__init__(viewMode=QListView.ViewMode.IconMode, resizeMode=QListView.ResizeMode.Adjust)
        self.sheet: Sheet | None = None
        self.drawn: dict[int, DrawnTile] = {}  # by row
        self.seen: set[int] = set()  # the rows whose pictures have been on screen
        self._rows = QStringListModel(self)
        self.worker = Latest(_draw, self, session.errors)
        self.setModel(self._rows)
        self.setItemDelegate(_TileDelegate(self))
        self.setMovement(QListView.Movement.Static)
        self.setUniformItemSizes(True)
        self.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.worker.answered.connect(self._take)
        self.verticalScrollBar().valueChanged.connect(self.draw_next)
        session.document.touched.connect(self.draw_next)

    def show_sheet(self, sheet: Sheet | None) -> None:
        self.sheet, self.drawn, self.seen = sheet, {}, set()
        self._rows.setStringList([tile.caption for tile in sheet.tiles] if sheet else [])
        self.scrollToTop()
        self.draw_next()

    def draw_next(self) -> None:
        """Asks for the first tile that is missing or out of date, from the top of the view."""
        if self.worker.busy or not (sheet := self.sheet):
            return
        first = max(self.indexAt(QPoint(MARGIN, MARGIN)).row(), 0)
        self.drawn = {row: one for row, one in self.drawn.items() if abs(row - first) < KEPT}
        rows = range(first, min(first + DRAWN_AHEAD, len(sheet.tiles)))
        revisions = sheet.project.catalogue.revisions(sheet.tiles[row].sequence.id for row in rows)
        for row, revision in zip(rows, revisions, strict=True):
            if row not in self.drawn or self.drawn[row].revision != revision:
                self.worker.request((sheet, row, revision, self.drawn.get(row)))
                return

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        position = event.position().toPoint()
        index = self.indexAt(position)
        drawn, pixel = self.drawn.get(index.row()), np.array((position - self.visualRect(index).topLeft()).toTuple())
        if event.button() == Qt.MouseButton.LeftButton and drawn and isinstance(drawn.view, TilePicture):
            place = drawn.view.place_at(pixel - MARGIN)
            if place is not None:
                self.picked.emit(index.row(), place)

    def show_click(self, row: int, place: np.ndarray) -> None:
        """Moves the marker at once. The tile is drawn again when its turn comes."""
        drawn = self.drawn[row]
        assert self.sheet and self.sheet.index is not None and isinstance(drawn.view, TilePicture)
        self.drawn[row] = replace(drawn, view=drawn.view.with_point(self.sheet.index, place))
        self.viewport().update()

    def _take(self, answer: tuple[Sheet, int, DrawnTile]) -> None:
        sheet, row, drawn = answer
        if sheet is self.sheet:
            self.drawn[row] = drawn
            self.update(self._rows.index(row))
        self.draw_next()


def _draw(request: tuple[Sheet, int, object, DrawnTile | None]) -> tuple[Sheet, int, DrawnTile]:
    """A tile that is drawn again keeps its camera, so that the picture stays still under the pointer."""
    sheet, row, revision, before = request
    tile = sheet.tiles[row]
    if not sheet.project.catalogue.frame(tile.frame.frame.id):
        return sheet, row, DrawnTile(tile.frame, "The scan has changed", None, revision)
    frame = _frames(sheet, tile.sequence.id, revision).get(tile.frame.frame.id, tile.frame)
    pose = before.view.pose if before and isinstance(before.view, TilePicture) else None
    view = draw_tile(frame, sheet.scheme, sheet.index, sheet.span_mm, pose)
    image = None if isinstance(view, str) else toqimage(Image.fromarray(view.picture)).copy()
    return sheet, row, DrawnTile(frame, view, image, revision)


@lru_cache(1)
def _frames(sheet: Sheet, sequence_id: int, _revision: object) -> dict[int, FrameAnnotations]:
    catalogue = sheet.project.catalogue
    if not catalogue.has(sequence_id):
        return {}
    return {
        one.frame.id: one for one in annotations(sheet.project, catalogue.sequence(sequence_id), sheet.landmark_set)
    }


class _TileDelegate(QStyledItemDelegate):
    def __init__(self, grid: TileGrid) -> None:
        super().__init__(grid)
        self._grid = grid

    def sizeHint(self, *_: object) -> QSize:
        side = TILE_PIXELS + 2 * MARGIN
        return QSize(side, side + self._grid.fontMetrics().height())

    def paint(self, painter: QPainter, option: Any, index: Any) -> None:
        grid, sheet, row = self._grid, self._grid.sheet, index.row()
        if sheet is None:
            return
        drawn, box = (
            grid.drawn.get(row),
            QRect(option.rect.topLeft() + QPoint(MARGIN, MARGIN), QSize(1, 1) * TILE_PIXELS),
        )
        is_selected = QStyle.StateFlag.State_Selected in option.state
        painter.save()
        painter.fillRect(option.rect, option.palette.highlight() if is_selected else option.palette.base())
        painter.fillRect(box, option.palette.alternateBase())
        painter.setPen((option.palette.highlightedText() if is_selected else option.palette.text()).color())
        frame = drawn.frame if drawn else sheet.tiles[row].frame
        points = sheet.scheme.points if sheet.index is None else [sheet.scheme.points[sheet.index]]
        is_checked = all(point.key in frame.accepted or frame.is_placed(point.key) for point in points)
        caption = f"✓ {index.data()}" if is_checked else index.data()
        caption = option.fontMetrics.elidedText(caption, Qt.TextElideMode.ElideMiddle, TILE_PIXELS)
        painter.drawText(option.rect, Qt.AlignmentFlag.AlignBottom | Qt.AlignmentFlag.AlignHCenter, caption)
        if drawn and isinstance(drawn.view, str):
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter, drawn.view)
        elif drawn and drawn.image and isinstance(drawn.view, TilePicture):
            if grid.viewport().rect().contains(box.center()):
                grid.seen.add(row)
            painter.drawImage(box, drawn.image)
            _draw_points(painter, box, drawn.view, sheet.index)
        if sheet.tiles[row].score_mm >= FLAGGED_MM and not is_checked:
            painter.setPen(QPen(QColor(VERMILION), 3))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRect(box)
        painter.restore()


def _draw_points(painter: QPainter, box: QRect, view: TilePicture, own: int | None) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    for index, pixel in view.visible_points().items():
        x, y = pixel + 0.5 + box.topLeft().toTuple()
        if index == own:
            draw_marker(painter, view.landmarks.states[index], x, y)
        else:
            painter.setPen(QPen(QColor("#101010"), 0.5))
            painter.setBrush(QColor(COLOURS[view.landmarks.states[index]] if own is None else "white"))
            painter.drawEllipse(QPointF(x, y), 2, 2)
    if own is not None and view.landmarks.states[own] == State.MISSING:
        painter.setPen(QColor(VERMILION))
        painter.drawText(box, Qt.AlignmentFlag.AlignTop | Qt.AlignmentFlag.AlignHCenter, "missing")
