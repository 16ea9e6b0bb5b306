"""What a click will do now, and how far the running job is."""

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QProgressBar, QSizePolicy, QStatusBar

from ...core.jobs.time_left import TimeLeft
from ..stage.pointer import Pointer
from ..state.session import Session
from ..widgets import button_for, plain_label, styled


class StatusBar(QStatusBar):
    def __init__(self, session: Session, pointer: Pointer, cancel: QAction) -> None:
        super().__init__()
        self._session, self._pointer, self._time_left = session, pointer, TimeLeft()
        self.hint, self.stage, self._facts = plain_label(), plain_label(), plain_label()
        self.progress, self.cancel = (
            styled(QProgressBar(), maximumWidth=160, format="%v/%m"),
            button_for(cancel, "Cancel"),
        )
        self.hint.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        # Room is kept for the Cancel button, so that the viewport doesn't jump when a job starts.
        self.setMinimumHeight(self.cancel.sizeHint().height() + 6)
        self.addWidget(self.hint, stretch=1)
        for label in (self.hint, self.stage, self._facts):
            label.setWordWrap(False)
        for widget in (self.stage, self.progress, self.cancel, self._facts):
            self.addPermanentWidget(widget)
        session.display.changed.connect(self.refresh)
        pointer.changed.connect(self.refresh)
        session.tasks.progressed.connect(self._show_progress)

    def refresh(self) -> None:
        sequence = self._session.playback.sequence
        self.hint.setText(self._pointer.hint if sequence else "")
        for widget in (self.stage, self.progress, self.cancel):
            widget.setVisible(bool(self._session.tasks.pending))
        facts = []
        if sequence and sequence.unit:
            facts.append(_marked(f"Unit: {sequence.unit}", assumed=sequence.unit_assumed))
        if sequence and len(self._session.playback.frames) > 1:
            facts.append(_marked(f"{sequence.fps:g} fps", assumed=sequence.fps_assumed))
        self._facts.setText(", ".join(facts))

    def _show_progress(self, stage: str, done: int, total: int) -> None:
        self.stage.setText(stage + self._time_left.words(stage, done, total))
        self.progress.setRange(0, total)
        self.progress.setValue(done)


def _marked(fact: str, *, assumed: bool) -> str:
    return f"{fact} (assumed)" if assumed else fact
