"""Which landmarks are selected, and where the last of them is being dragged."""

import numpy as np

from ...core.landmarks.schemes import Point
from .document import Document
from .part import Batch, Field, Part
from .playback import Playback


class Selection(Part):
    indices = Field[tuple[int, ...]](())  # into the scene's landmarks, in the order of selection
    dragged = Field[np.ndarray | None](None)  # where the selected point is being held, in millimetres
    hidden = Field[frozenset[int]](frozenset())  # the landmarks that the user has chosen not to see

    def __init__(self, batch: Batch, document: Document, playback: Playback) -> None:
        super().__init__(batch)
        self._document = document
        for signal in (document.closed, document.scheme_changed):
            signal.connect(self.clear)
            signal.connect(self.show_all)
        for signal in (document.revised, playback.moved):
            signal.connect(self._end_drag)

    @property
    def index(self) -> int | None:
        """The landmark that was selected last, which is the one that edits apply to."""
        return self.indices[-1] if self.indices else None

    @property
    def point(self) -> Point | None:
        """The selected point, unless it is an augmented one, which can't be edited."""
        index, points = self.index, self._document.scheme.points
        return points[index] if index is not None and index < len(points) else None

    @property
    def points(self) -> tuple[Point, ...]:
        points = self._document.scheme.points
        return tuple(points[index] for index in self.indices if index < len(points))

    def select(self, index: int | None, *, add: bool = False) -> None:
        kept = [one for one in self.indices if add and one != index]
        self.indices = () if index is None else (*kept, index)

    def choose(self, indices: list[int]) -> None:
        """Select exactly these. Those that were selected already keep their order, and the others come after them."""
        self.indices = tuple(dict.fromkeys([*(one for one in self.indices if one in indices), *indices]))

    def clear(self) -> None:
        with self._batch:
            self.indices, self.dragged = (), None

    def show_all(self) -> None:
        self.hidden = frozenset()

    def _end_drag(self) -> None:
        self.dragged = None
