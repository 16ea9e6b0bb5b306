"""The probe beside the true person and the rival, above the evidence."""

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QCheckBox, QComboBox, QVBoxLayout, QWidget

from ...core.diagnosis.causes import Cause
from ...core.diagnosis.comparison import ComparedFrame, calmest, compared_frames
from ...core.diagnosis.explain import Explanation
from ..state.background import Latest
from ..state.editor import Editor
from ..state.session import Session
from ..widgets import row_of, split
from .compared import Comparer, Mode, Request
from .evidence_table import EvidenceTable
from .face_row import FaceRow
from .face_view import Pane
from .failure_case import FailureCase


class ComparePage(QWidget):
    probe_shown = Signal(int)  # the id of the probe's frame

    def __init__(
        self, failure_case: FailureCase, session: Session, editor: Editor, actions: dict[str, QAction]
    ) -> None:
        super().__init__()
        self._failure_case, self._frames = failure_case, list[list[ComparedFrame]]()
        self._explanation: Explanation | None = None
        self.faces, self.evidence = FaceRow(session, editor, actions), EvidenceTable()
        self.views = self.faces.views
        self.mode, self.arrows = QComboBox(), QCheckBox("Arrows from the probe's landmarks")
        self.mode.addItems([mode.value for mode in Mode])
        self.worker = Latest(Comparer(), self, session.errors)

        layout = QVBoxLayout(self)
        layout.addLayout(row_of(self.mode, self.arrows))
        layout.addWidget(split([self.faces, self.evidence], [420, 190], grows=0, vertical=True), stretch=1)

        for signal in (
            self.mode.currentIndexChanged,
            self.arrows.toggled,
            *(one.slider.valueChanged for one in self.views),
        ):
            signal.connect(self._request)
        self.evidence.chosen.connect(self._choose_part)
        self.worker.answered.connect(self._show)
        failure_case.changed.connect(self._refresh)
        self._refresh()

    def stop(self) -> None:
        self.worker.close()
        self.faces.stop()

    def _refresh(self) -> None:
        found, before = self._failure_case.explanation, self._explanation
        self._explanation = found
        if found is None:
            if before:
                self.faces.show_panes([])
        elif before is None or before.rerun is not found.rerun:
            self._list_frames(found, keeps_places=before is not None and before.case == found.case)
            self.evidence.show_evidence(found)
            self._request()
        elif before.causes is None and found.causes is not None:
            # After an edit the user is at work on the frames that are on view.
            if found.causes and self._failure_case.before is found.rerun:
                self._go_to_frames(found.causes[0])
            self._request()

    def _list_frames(self, found: Explanation, *, keeps_places: bool) -> None:
        run = found.rerun
        people = run.pair[::-1] if run.rank else run.pair
        self._frames = [frames for one in (None, *people) if (frames := compared_frames(run, one))]
        for view, frames in zip(self.views, self._frames, strict=False):
            if not (keeps_places and view.slider.maximum() == len(frames) - 1):
                view.set_frames(len(frames), calmest(frames))
        cells = found.evidence.cells if found.evidence else None
        self.views[0].strip.amounts = np.empty(0) if cells is None else cells.sum(1) / (abs(cells.sum(1)).max() or 1)
        self.views[0].strip.update()

    def _go_to_frames(self, cause: Cause) -> None:
        for frames, view in zip(self._frames, self.views, strict=False):
            own = [
                at
                for at, frame in enumerate(frames)
                if frame.sampled.sequence.id == cause.sequence.id and frame.number in cause.frames
            ]
            if own and view.slider.value() not in own:
                view.slider.setValue(own[len(own) // 2])

    def _choose_part(self) -> None:
        part, kind = self.evidence.part, self.evidence.kind.currentData()
        frames = {f"frame {frame.number}": at for at, frame in enumerate(self._frames[0])}
        if part and kind == "frame" and part.name in frames:
            self.views[0].slider.setValue(frames[part.name])
        if kind != "descriptor":
            self.mode.setCurrentText(Mode.EVIDENCE.value)
        self._request()

    def _request(self, *_: object) -> None:
        if found := self._explanation:
            frames = [frames[view.slider.value()] for frames, view in zip(self._frames, self.views, strict=False)]
            mode = Mode(self.mode.currentText())
            self.worker.request(Request(found, frames, mode, self.arrows.isChecked(), self.evidence.part))

    def _show(self, answer: tuple[Request, list[Pane]]) -> None:
        request, panes = answer
        if self._explanation and self._explanation.case == request.explanation.case:
            self.faces.show_panes(panes)
            self.probe_shown.emit(request.frames[0].sampled.frames[request.frames[0].position].frame.id)
