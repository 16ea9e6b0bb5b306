"""The open project, with its edits and undo, and the landmark set and scheme that are in use."""

from collections.abc import Callable
from contextlib import suppress

from PySide6.QtCore import Signal

from ...core.errors import BusyError, ReadOnlyError
from ...core.landmarks.schemes import BUILT_IN, built_in_scheme
from ...core.project.history import Edit
from ...core.project.project import Project
from ...core.project.records import DETECTED, Frame, Sequence
from ...core.project.removal import remove_subject
from ...core.project.scheme_edits import choosing_scheme
from ...core.project.settings import CHOSEN_SCHEME
from .background import Task, Tasks
from .part import Batch, Part


class Document(Part):
    """`changed` means that anything which was read from the project should be read again."""

    opened = Signal(object)  # the sequence to show first
    closed = Signal()
    cleared = Signal()  # The project has closed or lost a person, so no result may stay on screen.
    scheme_changed = Signal()
    revised = Signal()  # An edit has been made, undone or redone.
    touched = Signal(object, bool)  # the ids of sequences whose landmarks have changed, and whether by an edit
    frame_wanted = Signal(int)  # the id of the frame on which an edit can be seen
    history_moving = Signal(object)  # the edit that is about to be undone or redone
    history_moved = Signal()

    def __init__(self, batch: Batch, tasks: Tasks) -> None:
        super().__init__(batch)
        self._tasks = tasks
        self._scheme_name: str | None = None  # None means the landmark set's own scheme.
        self.has_own_scheme = False  # whether the scheme in use is one of the project's own
        self.edits_scheme = False  # whether the scheme editor is open on it
        self.project: Project | None = None
        self.landmark_set = DETECTED
        self.scheme = built_in_scheme("ibug68")
        self.revision = 0  # counts edits
        self._labels: dict[int, str] = {}  # by sequence id, as the other parts last heard of them
        tasks.changed.connect(self.follow_grouping)

    def open(self, project: Project, first: Sequence | None) -> None:
        self.close()
        self.project, self.landmark_set, self._scheme_name = project, DETECTED, project.settings.value(CHOSEN_SCHEME)
        self._labels = self._read_labels()
        if first:
            self.opened.emit(first)
        else:
            self.reload()

    def close(self) -> None:
        self._tasks.stop()
        if self.project:
            self.project.close()
        self.project, self._labels = None, {}
        with self._batch:
            self.reload()
            self.closed.emit()
            self.touch()
            self.cleared.emit()

    def edit_scheme(self, is_editing: bool) -> None:
        self.edits_scheme = is_editing
        self.reload()

    def choose_scheme(self, name: str | None) -> None:
        """Show a scheme, or by default the landmark set's own. The project will open with it next time."""
        self._scheme_name = name
        if self.project and self.landmark_set == DETECTED and name != self.project.settings.value(CHOSEN_SCHEME):
            with suppress(ReadOnlyError, BusyError):
                self.project.history.write([choosing_scheme(name)])
        self.reload()

    def choose_set(self, name: str) -> None:
        assert self.project
        self.landmark_set = name
        with self._batch:
            self.choose_scheme(self.project.settings.value(CHOSEN_SCHEME) if name == DETECTED else None)
        self.touch()

    def apply(self, edit: Edit) -> None:
        assert self.project
        self.project.history.apply(edit)
        self.edited(edit, go_there=False)

    def apply_later(self, title: str, make: Callable[[], Edit]) -> None:
        """Work out an edit and make it off the window's thread. Background detection pauses meanwhile."""
        project = self.project
        assert project
        self._tasks.start(Task(title, lambda _: project.history.apply(make()), lambda _: self.edited(None)))

    def follow_grouping(self) -> None:
        """Read the project again. If detection has split a sequence, whatever depends on it is renewed."""
        before, self._labels = self._labels, self._read_labels()
        differing = {id for id, _ in before.items() ^ self._labels.items()}
        # A sequence that is only new, as in the demo, makes nothing stale.
        is_regrouped = bool(differing & before.keys())
        self.revision += is_regrouped
        self.reload()
        if differing:
            self.touched.emit(differing & self._labels.keys(), is_regrouped)

    def remove_subject(self, subject: str) -> None:
        assert self.project
        self._tasks.stop()  # Nothing may go on deriving data from this person.
        remove_subject(self.project, subject)
        self.cleared.emit()
        self.edited(None)

    def undo(self) -> None:
        assert self.project
        self._move_history(self.project.history.done, self.project.history.undo)

    def redo(self) -> None:
        assert self.project
        self._move_history(self.project.history.undone, self.project.history.redo)

    def edited(self, edit: Edit | None, go_there: bool = True) -> None:
        """Catch up with an edit that the project already holds. With `go_there`, show the edit's frame."""
        self.revision += 1
        if not (edit and edit.frame_id):  # Every sequence is announced as changed below.
            self._labels = self._read_labels()
        frame_id = (
            edit.frame_id
            if edit and edit.frame_id and self.project and self.project.catalogue.frame(edit.frame_id)
            else None
        )
        with self._batch:
            self.revised.emit()
            if frame_id is not None and go_there:
                self.frame_wanted.emit(frame_id)
            else:
                self.reload()
        self.touch(frame_id)

    def touch(self, frame_id: int | None = None) -> None:
        """Announce that a person has changed that frame's sequence, or by default every sequence."""
        project, sequences = self.project, []
        if project:
            own = frame_id and project.catalogue.sequence_of(frame_id)
            sequences = [own] if own else project.catalogue.sequences()
        self.touched.emit({sequence.id for sequence in sequences}, True)

    def note_detected(self, frame: Frame) -> None:
        self.touched.emit({frame.sequence_id}, False)

    def reload(self) -> None:
        if self.project and self.landmark_set not in self.project.sets.names():  # Its import was undone.
            self.landmark_set = DETECTED
        with self._batch:
            if self.project:
                self._read_scheme(self.project)
            self.edits_scheme &= self.has_own_scheme and self.project is not None
            self._announce()

    def _read_labels(self) -> dict[int, str]:
        return {one.id: one.label for one in self.project.catalogue.sequences()} if self.project else {}

    def _read_scheme(self, project: Project) -> None:
        """An undo may have renamed the chosen scheme or taken it away, and a redo may bring it back."""
        own, before = project.settings.schemes(), self.scheme
        if self._scheme_name not in (*BUILT_IN, *own) and self.has_own_scheme and before.name not in own:
            self._scheme_name = next((name for name in own if own[name].points == before.points), self._scheme_name)
        self.has_own_scheme = self._scheme_name in own
        if self._scheme_name and self._scheme_name in (*BUILT_IN, *own):
            scheme = project.settings.scheme(self._scheme_name)
        else:
            scheme = project.sets.scheme(self.landmark_set)
        if scheme is not before and scheme.as_text() != before.as_text():
            self.scheme = scheme
            self.scheme_changed.emit()

    def _move_history(self, edits: list[Edit], move: Callable[[], Edit | None]) -> None:
        if edits:
            self.history_moving.emit(edits[-1])
            try:
                self.edited(move())
            finally:
                self.history_moved.emit()
