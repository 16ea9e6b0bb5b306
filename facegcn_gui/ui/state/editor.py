"""Corrections of the selected point, on the frame that is on screen."""

from dataclasses import replace
from enum import Enum

import numpy as np

from ...core.landmarks.points import EVERY_FRAME, Correction, State
from ...core.project import edits
from ...core.project.history import joined
from ..preferences import settings
from .session import Session


class Reach(Enum):
    SEQUENCE = "The whole sequence"
    LOOP = "The loop range"
    FRAME = "This frame only"


class Editor:
    def __init__(self, session: Session) -> None:
        self._session = session
        self.reach = Reach.SEQUENCE
        self.walks_through = False  # select the next point after each placement

    @property
    def author(self) -> str:
        return str(settings().value("author", edits.current_author()))

    @author.setter
    def author(self, name: str) -> None:
        settings().setValue("author", name)

    @property
    def correction(self) -> Correction | None:
        frame, point = self._session.frame, self._session.point
        return frame.corrections.get(point.key) if frame and point else None

    @property
    def can_move(self) -> bool:
        session, locked = self._session, self.correction is not None and self.correction.locked
        scene, frame = session.scene, session.frame
        # Just after a change of sequence, the mesh on screen is still the last one's.
        shown = scene and frame and scene.request.annotations.frame.sequence_id == frame.frame.sequence_id
        return bool(shown and scene and scene.surface and session.point) and not locked and not session.blind

    def configure(self, **values: object) -> None:
        for name, value in values.items():
            setattr(self, name, value)
        self._session.changed.emit()

    def place(self, place_mm: np.ndarray, *, advance: bool = True) -> None:
        session = self._session
        session.hold_still()
        if self.can_move and session.scene and session.frame and session.point:
            place = place_mm / session.scene.mm_per_unit
            session.apply(edits.move_point(session.frame.frame, session.point, place, self.author, self._numbers()))
            if advance and self.walks_through:
                self.select_next(1)

    def mark_missing(self) -> None:
        """A hole in one frame says nothing of the others, so only a loop range widens this."""
        session = self._session
        session.hold_still()
        assert session.frame and session.point
        first, last = self._numbers() if self.reach == Reach.LOOP else (session.frame.frame.number,) * 2
        others = [
            one for one in session.frames if first <= one.frame.number <= last and not one.is_placed(session.point.key)
        ]
        parts = [edits.move_point(one.frame, session.point, None, self.author) for one in (session.frame, *others)]
        session.apply(joined(parts[0].title, parts, parts[0].frame_id))
        if self.walks_through:
            self.select_next(1)

    def reset(self) -> None:
        """A keyframe is removed. A propagated point goes back to its detection on this frame alone."""
        session = self._session
        session.hold_still()
        frame, point, scene = session.frame, session.point, session.scene
        assert frame and point and scene
        if frame.is_placed(point.key):
            session.apply(edits.reset_point(frame.frame, point))
        else:
            session.apply(edits.exempt_point(frame.frame, point, self.author))

    def toggle_lock(self) -> None:
        session = self._session
        session.hold_still()
        frame, point, scene = session.frame, session.point, session.scene
        assert frame and point and scene and session.selected is not None
        shown = scene.landmarks.entry(session.selected).scaled(1 / scene.mm_per_unit)
        current = frame.corrections[point.key] if frame.is_placed(point.key) else replace(shown, state=State.DETECTED)
        session.apply(edits.toggle_lock(frame.frame, point, current, self.author))

    def select_next(self, step: int) -> None:
        session = self._session
        start = session.selected if session.selected is not None else -1 if step > 0 else 0
        session.select((start + step) % len(session.scheme.points))

    def _numbers(self) -> tuple[int, int]:
        """The frames that a correction made now may be carried to."""
        session = self._session
        if self.reach == Reach.SEQUENCE:
            return EVERY_FRAME
        looped = self.reach == Reach.LOOP and session.loop and session.loop[0] <= session.position <= session.loop[1]
        first, last = session.loop if looped and session.loop else (session.position, session.position)
        return session.frames[first].frame.number, session.frames[last].frame.number
