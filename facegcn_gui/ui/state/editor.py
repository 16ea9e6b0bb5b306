"""The user's edits: corrections of the selected points on the frame that is on screen, and changes to the scheme."""

from dataclasses import replace
from enum import Enum

import numpy as np
from PySide6.QtCore import Signal

from ...core.errors import ProjectError
from ...core.landmarks.points import EVERY_FRAME, Correction, State
from ...core.landmarks.schemes import Point, Scheme
from ...core.project import edits
from ...core.project.history import Edit, joined
from ...core.project.scheme_edits import save_scheme
from ..preferences import settings
from .part import Field, Part
from .session import Session


class Reach(Enum):
    SEQUENCE = "The whole sequence"
    LOOP = "The loop range"
    FRAME = "This frame only"


class Editor(Part):
    placed = Signal(object, object)  # The user has put a point at a place, in millimetres.
    name_wanted = Signal(object)  # A point has been added to the scheme, and the user should name it or its curve.

    reach = Field(Reach.SEQUENCE)
    walks_through = Field(False)  # whether the next point is selected after each placement

    def __init__(self, session: Session) -> None:
        super().__init__(session.batch)
        self._session = session

    @property
    def author(self) -> str:
        return str(settings().value("author", edits.current_author()))

    @author.setter
    def author(self, name: str) -> None:
        settings().setValue("author", name)

    @property
    def correction(self) -> Correction | None:
        frame, point = self._session.playback.frame, self._session.selection.point
        return frame.corrections.get(point.key) if frame and point else None

    @property
    def can_move(self) -> bool:
        session, locked = self._session, self.correction is not None and self.correction.locked
        scene, frame = session.display.scene, session.playback.frame
        # Just after a change of sequence, the mesh on screen is still the last one's.
        shown = scene and frame and scene.request.annotations.frame.sequence_id == frame.frame.sequence_id
        return (
            bool(shown and scene and scene.surface and session.selection.point)
            and not locked
            and not session.options.blind
        )

    @property
    def _landmark_set(self) -> str:
        return self._session.document.landmark_set

    def choose_reach(self, reach: Reach) -> None:
        self.reach = reach

    def place(self, place_mm: np.ndarray, *, advance: bool = True) -> None:
        session = self._session
        session.display.hold_still()
        if self.can_move and session.display.scene and session.playback.frame and session.selection.point:
            place = place_mm / session.display.scene.mm_per_unit
            session.document.apply(
                edits.move_point(
                    session.playback.frame.frame,
                    session.selection.point,
                    place,
                    self.author,
                    self._reached_numbers(),
                    landmark_set=self._landmark_set,
                )
            )
            self.placed.emit(session.selection.point, place_mm)
            if advance and self.walks_through:
                self.select_next(1)

    def mark_missing(self) -> None:
        """Mark the point as missing on this frame, or on the loop. A hole says nothing about the other frames."""
        session = self._session
        session.display.hold_still()
        assert session.playback.frame and session.selection.point
        first, last = (
            self._reached_numbers() if self.reach == Reach.LOOP else (session.playback.frame.frame.number,) * 2
        )
        others = [
            one
            for one in session.playback.frames
            if first <= one.frame.number <= last and not one.is_placed(session.selection.point.key)
        ]
        parts = [
            edits.move_point(one.frame, session.selection.point, None, self.author, landmark_set=self._landmark_set)
            for one in (session.playback.frame, *others)
        ]
        session.document.apply(joined(parts[0].title, parts, parts[0].frame_id))
        if self.walks_through:
            self.select_next(1)

    def reset(self) -> None:
        """Remove this frame's correction, or put a propagated point back at its detection on this frame alone."""
        session = self._session
        session.display.hold_still()
        frame, point, scene = session.playback.frame, session.selection.point, session.display.scene
        assert frame and point and scene
        if frame.is_placed(point.key):
            session.document.apply(edits.reset_point(frame.frame, point, landmark_set=self._landmark_set))
        else:
            session.document.apply(edits.exempt_point(frame.frame, point, self.author, landmark_set=self._landmark_set))

    def toggle_lock(self) -> None:
        session = self._session
        session.display.hold_still()
        frame, point, scene = session.playback.frame, session.selection.point, session.display.scene
        assert frame and point and scene and session.selection.index is not None
        shown = scene.landmarks.entry(session.selection.index).scaled(1 / scene.mm_per_unit)
        current = frame.corrections[point.key] if frame.is_placed(point.key) else replace(shown, state=State.DETECTED)
        session.document.apply(
            edits.toggle_lock(frame.frame, point, current, self.author, landmark_set=self._landmark_set)
        )

    def accept(self) -> None:
        """Accept the selected points on this frame."""
        frame, points = self._session.playback.frame, self._session.selection.points
        assert frame
        title = f"accept {points[0].title}" if len(points) == 1 else "accept the points"
        pairs = [(frame.frame, point) for point in points]
        self._session.document.apply(
            edits.set_accepted(title, pairs, self.author, True, landmark_set=self._landmark_set)
        )

    def exchange(self, first: Point, second: Point) -> None:
        """Give each of two points the other's place on this frame."""
        session = self._session
        session.display.hold_still()
        frame, scene = session.playback.frame, session.display.scene
        assert frame and scene
        if any(point.key in frame.corrections and frame.corrections[point.key].locked for point in (first, second)):
            raise ProjectError("one of the two points is locked on this frame")
        places = scene.landmarks.points[[scene.request.scheme.index_of_key[one.key] for one in (second, first)]]
        parts = [
            edits.move_point(
                frame.frame,
                point,
                None if np.isnan(place[0]) else place / scene.mm_per_unit,
                self.author,
                self._reached_numbers(),
                landmark_set=self._landmark_set,
            )
            for point, place in zip((first, second), places, strict=True)
        ]
        session.document.apply(joined(f"exchange {first.title} and {second.title}", parts, frame.frame.id))

    def change_scheme(self, title: str, changed: Scheme) -> None:
        """Store a new version of the project's own scheme that is in use."""
        document = self._session.document
        assert document.project
        if changed.as_text() != document.scheme.as_text():
            self.apply_to_scheme(save_scheme(document.project, title, changed, document.scheme))

    def apply_to_scheme(self, edit: Edit) -> None:
        """Make an edit of the scheme, and keep the same points selected."""
        document, selection = self._session.document, self._session.selection
        keys = [point.key for point in selection.points]
        with self._session.batch:
            document.apply(edit)
            selection.choose([document.scheme.index_of_key[key] for key in keys if key in document.scheme.index_of_key])

    def select_next(self, step: int) -> None:
        session = self._session
        start = session.selection.index if session.selection.index is not None else -1 if step > 0 else 0
        if count := len(session.document.scheme.points):
            session.selection.select((start + step) % count)

    def _reached_numbers(self) -> tuple[int, int]:
        """The first and last frame numbers that a correction made now may be carried to."""
        session = self._session
        if self.reach == Reach.SEQUENCE:
            return EVERY_FRAME
        looped = (
            self.reach == Reach.LOOP
            and session.playback.loop
            and session.playback.loop[0] <= session.playback.position <= session.playback.loop[1]
        )
        first, last = (
            session.playback.loop
            if looped and session.playback.loop
            else (session.playback.position, session.playback.position)
        )
        return session.playback.frames[first].frame.number, session.playback.frames[last].frame.number
