"""Ask a rater for one click after another, with all landmarks hidden."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QObject

from ...core.project.edits import blind_click
from ...core.project.history import Edit
from ...core.project.sets import AUDIT
from ...core.workflows.blind import Question
from ..stage.pointer import Pointer, Tool
from ..state.editor import Editor
from ..state.session import Session


class BlindPass(QObject):
    """An audit or a second pass. Each click is saved at once, and undoing one asks for it again."""

    def __init__(self, session: Session, editor: Editor, pointer: Pointer) -> None:
        super().__init__(session)
        self._session, self._editor, self._pointer = session, editor, pointer
        self._questions: list[Question] = []
        self._skipped: set[int] = set()  # positions in the questions
        self._position, self._landmark_set = 0, AUDIT
        self._ended: Callable[[], None] = lambda: None
        session.document.history_moved.connect(self._ask_again)
        session.document.scheme_changed.connect(self._stop)

    def start(self, questions: list[Question], landmark_set: str, ended: Callable[[], None]) -> None:
        """The clicks go to `landmark_set`. `ended` is called once the rater has finished or has given up."""
        self._questions, self._landmark_set, self._ended, self._skipped = questions, landmark_set, ended, set()
        self._position = 0
        self._ask()

    def skip(self) -> None:
        self._skipped.add(self._position)
        self._ask()

    def _ask_again(self) -> None:
        if self._questions:
            self._position = 0
            self._ask()

    def _ask(self) -> None:
        session = self._session
        while self._position < len(self._questions) and not self._is_open(self._position):
            self._position += 1
        if self._position == len(self._questions):
            self._finish()
            return
        frame, point = self._questions[self._position]
        with session.batch:
            session.options.blind = True
            session.playback.show_frame(frame.id)
            session.selection.select(session.document.scheme.index_of_key[point.key])
        left = len(self._questions) - self._position
        prompt = f"{self._landmark_set.capitalize()}, {left:,} to go: click the {point.title}. S skips it."
        self._pointer.use(Tool((prompt,), self._record, self._finish))

    def _is_open(self, position: int) -> bool:
        (frame, point), project = self._questions[position], self._session.project
        if position in self._skipped or not project or not (sequence := project.catalogue.sequence_of(frame.id)):
            return False
        return (frame.id, point.key) not in project.sets.corrections(sequence, self._landmark_set)

    def _record(self, clicks_mm: np.ndarray) -> None:
        (frame, point), document = self._questions[self._position], self._session.document
        scene, name = self._session.display.scene, self._landmark_set
        try:
            # The rater may have scrubbed away, or clicked before the frame had loaded.
            if document.project and scene and scene.request.annotations.frame == frame:
                click = blind_click(frame, point, clicks_mm[0] / scene.mm_per_unit, self._editor.author, name)
                creating = [] if name == AUDIT else [document.project.sets.creating(name, document.scheme)]
                document.apply(Edit(click.title, [*creating, *click.changes], frame.id))
        finally:
            self._ask()

    def _finish(self) -> None:
        self._stop()
        self._ended()

    def _stop(self) -> None:
        if self._questions:
            self._questions = []
            self._pointer.use(None)
            with self._session.batch:
                self._session.options.blind = False
                self._session.selection.select(None)
