"""Ways of moving through a sequence."""

from collections.abc import Iterable
from typing import Literal

from ...core.project.edits import set_moment
from .review_queue import ReviewQueue
from .session import Session


class Navigation:
    def __init__(self, session: Session, queue: ReviewQueue) -> None:
        self._session, self._queue = session, queue

    def go(self, position: int) -> None:
        self._session.set(playing=False)
        self._session.seek(position)

    def step(self, frames: int) -> None:
        self.go(self._session.position + frames)

    def keyframes(self) -> list[int]:
        return [position for position, frame in enumerate(self._session.frames) if frame.is_keyframe]

    def flags(self) -> list[int]:
        """The worst frame of each open flag."""
        session = self._session
        flagged = {entry.frame.id for entry in self._queue.flags(session.sequence.id)} if session.sequence else set()
        return [position for position, one in enumerate(session.frames) if one.frame.id in flagged]

    def jump(self, positions: Iterable[int], direction: int) -> None:
        """To the nearest of `positions` that way, going round at the end."""
        here, count = self._session.position, len(self._session.frames)
        self.go(min(positions, key=lambda position: (direction * (position - here) - 1) % count))

    def to_moment(self, moment: Literal["neutral", "apex"]) -> None:
        assert self._session.annotated
        self.go(getattr(self._session.annotated.motion, moment))

    def is_chosen(self, moment: Literal["neutral", "apex"]) -> bool:
        sequence, frame = self._session.sequence, self._session.frame
        return frame is not None and getattr(sequence, f"{moment}_frame") == frame.frame.number

    def toggle_moment(self, moment: Literal["neutral", "apex"]) -> None:
        assert self._session.frame
        self._session.apply(set_moment(self._session.frame.frame, moment, not self.is_chosen(moment)))

    def last_edited(self) -> int | None:
        """The id of the frame."""
        project = self._session.project
        ids = (edit.frame_id for edit in reversed(project.history.done if project else []))
        return next((id for id in ids if id and project and project.has_frame(id)), None)

    def loop_from_here(self) -> None:
        session = self._session
        end = session.loop[1] if session.loop and session.loop[1] >= session.position else len(session.frames) - 1
        session.set(loop=(session.position, end))

    def loop_to_here(self) -> None:
        session = self._session
        start = session.loop[0] if session.loop and session.loop[0] <= session.position else 0
        session.set(loop=(start, session.position))
