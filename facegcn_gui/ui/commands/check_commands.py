"""Go through a cohort scan by scan, sign scans off, and open the contact sheets."""

from functools import cached_property, partial

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from ...core.project.records import Sequence
from ...core.workflows.checking import checked_shares, sign_off
from ..stage.stage import Stage
from ..state.navigation import in_listed_order
from ..state.session import Session
from .file_commands import FileCommands
from .sheet_dialog import SheetDialog

MAX_POINTS_AT_ONCE = 1500  # Signing off more than this is left to the background.


class CheckCommands:
    def __init__(
        self, window: QWidget, session: Session, stage: Stage, files: FileCommands, actions: dict[str, QAction]
    ) -> None:
        self._window, self._session, self._stage, self._files, self._actions = window, session, stage, files, actions

    @cached_property
    def _sheet(self) -> SheetDialog:
        return SheetDialog(self._window, self._session, self._stage, self._actions)

    def show_faces(self) -> None:
        self._sheet.show_landmark(None)

    def show_close_ups(self) -> None:
        selection = self._session.selection
        self._sheet.show_landmark(selection.index if selection.point else 0)

    def step(self, step: int) -> None:
        """Shows the next scan or the one before, in the order of the tree."""
        if others := self._others():
            self._session.playback.show(others[0 if step > 0 else -1])

    def next_unchecked(self) -> None:
        document, others = self._session.document, self._others()
        assert document.project
        shares = checked_shares(document.project, [one.id for one in others], document.landmark_set, document.scheme)
        if unchecked := next((one for one in others if shares[one.id] < 1), None):
            self._session.playback.show(unchecked)
        else:
            self._files.announce("Every other scan has been checked.")

    def sign_off(self) -> None:
        self._sign(signed=True)
        self.next_unchecked()

    def take_back(self) -> None:
        self._sign(signed=False)

    def _sign(self, *, signed: bool) -> None:
        document, playback = self._session.document, self._session.playback
        assert document.project and playback.sequence
        which = document.project, playback.sequence, document.landmark_set, document.scheme
        make = partial(sign_off, *which, self._stage.editor.author, signed=signed)
        if len(playback.frames) * len(document.scheme.points) > MAX_POINTS_AT_ONCE:
            document.apply_later("Signing off", make)
        else:
            document.apply(make())

    def _others(self) -> list[Sequence]:
        """The other sequences, starting after the one on screen and wrapping round."""
        project, shown = self._session.project, self._session.playback.sequence
        assert project and shown
        listed = in_listed_order(project.catalogue.sequences())
        at = next((at for at, one in enumerate(listed) if one.id == shown.id), 0)
        return listed[at + 1 :] + listed[:at]
