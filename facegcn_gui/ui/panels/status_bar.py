"""What a click will do now, how far the running job is, the unit and rate, and where the project is kept."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QProgressBar, QSizePolicy, QStatusBar, QToolButton

from ...core.io.layouts.recordings import as_label
from ...core.io.units import UNKNOWN_UNIT
from ...core.jobs.time_left import TimeLeft
from ...core.project.frame_annotations import FrameAnnotations
from ...core.project.records import Sequence
from ...core.wording import counted
from ...core.workflows.opening import project_name
from ..stage.pointer import Pointer
from ..state.session import Session
from ..widgets import button_for, plain_label, plain_tip, styled

PATH_PIXELS = 260


class StatusBar(QStatusBar):
    def __init__(self, session: Session, pointer: Pointer, actions: dict[str, QAction]) -> None:
        super().__init__()
        self._session, self._pointer, self._time_left = session, pointer, TimeLeft()
        self.hint, self.stage, self.tracking, self.facts = (plain_label() for _ in range(4))
        self.progress, self.cancel = (
            styled(QProgressBar(), maximumWidth=160, format="%v/%m"),
            button_for(actions["cancel"], "Cancel"),
        )
        self.location = styled(QToolButton(), autoRaise=True, focusPolicy=Qt.FocusPolicy.NoFocus)
        self.location.clicked.connect(actions["reveal"].trigger)
        self.hint.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        # Room is kept for the Cancel button, so that the viewport doesn't jump when a job starts.
        self.setMinimumHeight(self.cancel.sizeHint().height() + 6)
        self.addWidget(self.hint, stretch=1)
        for label in (self.hint, self.stage, self.tracking, self.facts):
            styled(label, wordWrap=False, indent=6)
        for widget in (self.stage, self.progress, self.cancel, self.tracking, self.facts, self.location):
            self.addPermanentWidget(widget)
        session.display.changed.connect(self.refresh)
        session.tracking.progressed.connect(self.refresh)
        pointer.changed.connect(self.refresh)
        session.tasks.progressed.connect(self._show_progress)

    def refresh(self) -> None:
        sequence, frame = self._session.playback.sequence, self._session.playback.frame
        self.hint.setText(self._pointer.hint if sequence else "")
        for widget in (self.stage, self.progress, self.cancel):
            widget.setVisible(bool(self._session.tasks.pending))
        left = self._session.tracking.frames_left if self._session.tracking.busy else 0
        self.tracking.setText(f"Tracking the skin: {counted(left, 'frame')} to go" if left else "")
        facts = []
        if sequence and frame and frame.unit:
            facts.append(_unit(frame, sequence))
        if sequence and len(self._session.playback.frames) > 1:
            facts.append(_marked(f"{sequence.fps:g} fps", assumed=sequence.fps_assumed))
        self.facts.setText(", ".join(facts))
        self._show_location()

    def _show_location(self) -> None:
        project = self._session.project
        self.location.setVisible(project is not None)
        if project:
            path, text = as_label(str(project.path)), f"Project: {project_name(project.path)}"
            short = self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, PATH_PIXELS)
            self.location.setText(short.replace("&", "&&"))
            self.location.setToolTip(plain_tip(f"Every change is saved at once, in {path}\nClick to show its folder."))

    def _show_progress(self, stage: str, done: int, total: int) -> None:
        self.stage.setText(stage + self._time_left.words(stage, done, total))
        self.progress.setRange(0, total)
        self.progress.setValue(done)


def _unit(frame: FrameAnnotations, sequence: Sequence) -> str:
    if not frame.has_millimetres:
        return "Unit unknown: lengths are in the file's own"
    if frame.unit != sequence.unit:
        return f"Unit: {frame.unit} (assumed, unlike the rest of the sequence)"
    unit = f"{frame.mm_per_unit:.4g} mm" if frame.unit == UNKNOWN_UNIT else frame.unit
    return _marked(f"Unit: {unit}", assumed=sequence.unit_assumed)


def _marked(fact: str, *, assumed: bool) -> str:
    return f"{fact} (assumed)" if assumed else fact
