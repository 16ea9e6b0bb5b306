"""Make a scheme of the project's own, and change it. Every change is an edit of the project, and can be undone."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtWidgets import QInputDialog, QMessageBox, QWidget

from ...core.exchange.templates import scheme_from_landmarks
from ...core.landmarks import scheme_editing
from ...core.landmarks.schemes import BUILT_IN, Curve, Point, Scheme
from ...core.project import scheme_edits
from ...core.project.history import Edit
from ...core.project.project import Project
from ...core.project.records import DETECTED
from ...core.wording import counted
from ...core.workflows.defining import adding_point, anchor_click, redefining_point
from ..stage.pointer import Pointer, Tool
from ..state.background import Task
from ..state.editor import Editor
from ..state.session import Session
from .file_commands import FileCommands
from .scheme_dialogs import FROM_FILE, FROM_NOTHING, ask_for_new_scheme, ask_for_points

ADD_PROMPT = "Click where a new landmark belongs, and type its name."
SEMILANDMARKS = 8


class SchemeCommands:
    def __init__(
        self, window: QWidget, session: Session, editor: Editor, pointer: Pointer, files: FileCommands
    ) -> None:
        self._window, self._session, self._editor, self._pointer, self._files = window, session, editor, pointer, files
        self._document, self._adding = session.document, Tool((ADD_PROMPT,), self._add_at)
        editor.placed.connect(self._follow_point)
        session.document.changed.connect(self._stop_adding)

    @property
    def _project(self) -> Project:
        assert self._session.project
        return self._session.project

    def new(self) -> None:
        project = self._project
        answer = ask_for_new_scheme(self._window, scheme_edits.free_name(project, "My protocol"), self._known_names())
        if answer is None:
            return
        name, start = answer
        if start != FROM_FILE:
            scheme = Scheme(name, ()) if start == FROM_NOTHING else replace(project.settings.scheme(start), name=name)
            project.history.apply(scheme_edits.save_scheme(project, f"start the scheme {name}", scheme))
            self._open(name)
        elif source := self._files.ask_for_landmarks("Use a landmark file as the template"):
            work = partial(scheme_from_landmarks, project, source, name, self._editor.author)
            self._session.tasks.start(Task("Reading landmarks", work, lambda _: self._open(name)))

    def toggle_editing(self) -> None:
        """A scheme that isn't the project's own can't be changed, so a new one is offered."""
        if self._document.has_own_scheme:
            self._document.edit_scheme(not self._document.edits_scheme)
        else:
            self.new()

    def rename(self) -> None:
        scheme = self._document.scheme
        name, accepted = QInputDialog.getText(self._window, "Rename the scheme", "Name", text=scheme.name)
        if accepted and name.strip() != scheme.name:
            self._editor.change_scheme("rename the scheme", replace(scheme, name=name.strip()))
            self._document.choose_scheme(name.strip())

    def remove(self) -> None:
        self._apply_if_sure(scheme_edits.remove_scheme(self._project, self._document.scheme))

    def add_points(self) -> None:
        if not self._document.has_own_scheme:
            self.new()
        if self._document.has_own_scheme:
            self._document.edit_scheme(True)
            self._session.display.hold_still()
            self._pointer.use(self._adding)

    def add_known_points(self) -> None:
        schemes = [self._project.settings.scheme(name) for name in self._known_names()]
        if points := ask_for_points(self._window, [one for one in schemes if one.name != self._document.scheme.name]):
            self._editor.change_scheme("add landmarks", scheme_editing.with_points(self._document.scheme, points))

    def add_mirrors(self) -> None:
        scheme, used = self._document.scheme, scheme_edits.used_keys(self._project)
        for point in self._landmarks():
            scheme = scheme_editing.with_mirror(scheme, point, used)
        self._editor.change_scheme("add the mirror image", scheme)

    def pair(self) -> None:
        points = self._landmarks()
        title = "pair two landmarks" if len(points) == 2 else f"put {points[0].title} on the midline"
        self._editor.change_scheme(title, scheme_editing.with_pair(self._document.scheme, points[0], points[-1]))

    def add_curve(self) -> None:
        scheme, through = self._document.scheme, self._landmarks()
        question = f"How many semilandmarks should lie along {', '.join(point.title for point in through)}?"
        count, accepted = QInputDialog.getInt(
            self._window, "New curve", question, SEMILANDMARKS, 1, scheme_editing.MAX_SEMILANDMARKS
        )
        if accepted:
            name = scheme_editing.unused_name(scheme, "curve")
            curve = scheme_editing.with_free_keys(Curve(name, through, count), scheme_edits.used_keys(self._project))
            self._editor.change_scheme("add a curve", scheme_editing.with_curve(scheme, curve))
            self._editor.name_wanted.emit(curve.semilandmarks[0])

    def move(self, step: int) -> None:
        moved = scheme_editing.with_moved(self._document.scheme, self._landmarks(), step)
        self._editor.change_scheme("reorder the landmarks", moved)

    def remove_points(self) -> None:
        scheme, parts = self._document.scheme, {point.curve or point for point in self._session.selection.points}
        title = f"delete {next(iter(parts)).title}" if len(parts) == 1 else "delete landmarks"
        self._apply_if_sure(
            scheme_edits.save_scheme(self._project, title, scheme_editing.without(scheme, parts), scheme)
        )

    def _landmarks(self) -> tuple[Point, ...]:
        return tuple(point for point in self._session.selection.points if not point.curve)

    def _known_names(self) -> Sequence[str]:
        return [*BUILT_IN, *self._project.settings.schemes()]

    def _open(self, name: str) -> None:
        with self._session.batch:
            self._document.choose_set(DETECTED)
            self._document.choose_scheme(name)
            self._document.edited(None)
            self._document.edit_scheme(True)

    def _apply_if_sure(self, edit: Edit) -> None:
        """A landmark's one correction is usually the click that defined it, which needs no warning."""
        if (lost := scheme_edits.corrections_lost(edit)) > 1:
            question = f"This also deletes {counted(lost, 'correction')}, which only Undo brings back. Go on?"
            if QMessageBox.question(self._window, "Delete", question) != QMessageBox.StandardButton.Yes:
                return
        self._document.apply(edit)

    def _add_at(self, clicks_mm: np.ndarray) -> None:
        self._pointer.use(self._adding)
        project, scene, name = self._project, self._session.display.scene, self._document.scheme.name
        assert scene

        def add(anchored: Point) -> None:
            self._document.apply(adding_point(project, name, anchored, scene, clicks_mm[0], self._editor.author))
            self._editor.name_wanted.emit(point := project.settings.scheme(name).landmarks[-1])
            if point.is_free:
                self._files.announce("The template doesn't reach there, so this point is placed by hand on each scan.")

        self._session.tasks.start(Task("Anchoring", lambda _: anchor_click(scene, clicks_mm[0]), add))

    def _follow_point(self, point: Point, place_mm: np.ndarray) -> None:
        """While the scheme is being edited, moving a landmark on the only scan that has work on it redefines it."""
        project, scene, name = self._project, self._session.display.scene, self._document.scheme.name

        def redefine(anchored: Point) -> None:
            self._editor.apply_to_scheme(redefining_point(project, name, point.key, anchored))

        if self._document.edits_scheme and scene and scheme_edits.is_being_defined(project, point):
            self._session.tasks.start(Task("Anchoring", lambda _: anchor_click(scene, place_mm), redefine))

    def _stop_adding(self) -> None:
        if not self._document.edits_scheme and self._pointer.tool is self._adding:
            self._pointer.use(None)
