"""Ways of moving through a sequence."""

from collections.abc import Iterable
from typing import Literal

from natsort import natsorted

from ...core.project.edits import set_moment
from ...core.project.records import Sequence
from .review_queue import ReviewQueue
from .session import Session


def in_listed_order(sequences: list[Sequence]) -> list[Sequence]:
    """Sorts by person, session and name, with numbers in their natural order."""
    return natsorted(sequences, key=lambda one: one.labels)


class Navigation:
    def __init__(self, session: Session, queue: ReviewQueue) -> None:
        self._session, self._queue = session, queue

    def go(self, position: int) -> None:
        self._session.playback.stop_at(position)

    def step(self, frames: int) -> None:
        self.go(self._session.playback.position + frames)

    def keyframes(self) -> list[int]:
        return [position for position, frame in enumerate(self._session.playback.frames) if frame.is_keyframe]

    def flags(self) -> list[int]:
        """The position of each open flag's worst frame."""
        session = self._session
        flagged = (
            {entry.frame.id for entry in self._queue.flags(session.playback.sequence.id)}
            if session.playback.sequence
            else set()
        )
        return [position for position, one in enumerate(session.playback.frames) if one.frame.id in flagged]

    def jump(self, positions: Iterable[int], direction: int) -> None:
        """Go to the nearest of `positions` in that direction, wrapping round at the end."""
        here, count = self._session.playback.position, len(self._session.playback.frames)
        self.go(min(positions, key=lambda position: (direction * (position - here) - 1) % count))

    def to_moment(self, moment: Literal["neutral", "apex"]) -> None:
        assert self._session.playback.annotated
        self.go(getattr(self._session.playback.annotated.motion, moment))

    def is_chosen(self, moment: Literal["neutral", "apex"]) -> bool:
        sequence, frame = self._session.playback.sequence, self._session.playback.frame
        return frame is not None and getattr(sequence, f"{moment}_frame") == frame.frame.number

    def toggle_moment(self, moment: Literal["neutral", "apex"]) -> None:
        assert self._session.playback.frame
        self._session.document.apply(set_moment(self._session.playback.frame.frame, moment, not self.is_chosen(moment)))

    def last_edited(self) -> int | None:
        """The id of the frame that was edited last, among those still in the project."""
        project = self._session.project
        ids = (edit.frame_id for edit in reversed(project.history.done if project else []))
        return next((id for id in ids if id and project and project.catalogue.frame(id)), None)

    def loop_from_here(self) -> None:
        session = self._session
        end = (
            session.playback.loop[1]
            if session.playback.loop and session.playback.loop[1] >= session.playback.position
            else len(session.playback.frames) - 1
        )
        session.playback.loop = session.playback.position, end

    def loop_to_here(self) -> None:
        session = self._session
        start = (
            session.playback.loop[0]
            if session.playback.loop and session.playback.loop[0] <= session.playback.position
            else 0
        )
        session.playback.loop = start, session.playback.position
