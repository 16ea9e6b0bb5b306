"""The probe beside the true person and the rival, with linked cameras, above the evidence."""

from functools import partial

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QCheckBox, QComboBox, QVBoxLayout, QWidget

from ...core.diagnosis.causes import Cause
from ...core.diagnosis.comparison import ComparedFrame, calmest, compared_frames
from ...core.diagnosis.explain import Explanation
from ..stage.view import View
from ..state.background import Latest, WorkerErrors
from ..widgets import row_of, split, styled
from .compared import Comparer, Mode, Pane, Request
from .evidence_table import EvidenceTable
from .face_view import FaceView
from .failure_case import FailureCase

FLICKER_MS = 450
FRONT = View(centre=np.array([0.0, 5.0, -25.0]), span_mm=200.0)


class ComparePage(QWidget):
    def __init__(self, failure_case: FailureCase, errors: WorkerErrors) -> None:
        super().__init__()
        self._failure_case, self._frames, self._roles = failure_case, list[list[ComparedFrame]](), list[str]()
        self._explanation: Explanation | None = None
        self.panes: list[Pane] = []
        self.views, self.evidence = [FaceView() for _ in range(3)], EvidenceTable()
        self.mode, self.arrows = QComboBox(), QCheckBox("Arrows from the probe's landmarks")
        self.mode.addItems([mode.value for mode in Mode])
        self.worker, self._flicker = Latest(Comparer(), self, errors), QTimer(self, interval=FLICKER_MS)
        self._shows_probe = False

        faces = styled(QWidget(), layout=row_of(*self.views))
        layout = QVBoxLayout(self)
        layout.addLayout(row_of(self.mode, self.arrows))
        layout.addWidget(split([faces, self.evidence], [420, 190], grows=0, vertical=True), stretch=1)

        for view in self.views:
            view.viewport.look(FRONT)
            view.viewport.view_changed.connect(partial(self._link, view))
            view.slider.valueChanged.connect(self._request)
        for signal in (self.mode.currentIndexChanged, self.arrows.toggled):
            signal.connect(self._request)
        self.evidence.chosen.connect(self._choose_part)
        self.worker.answered.connect(self._show)
        self._flicker.timeout.connect(self._flip)
        failure_case.changed.connect(self._refresh)
        self._refresh()

    def stop(self) -> None:
        self._flicker.stop()
        self.worker.close()
        for view in self.views:
            view.viewport.close()

    def _link(self, moved: FaceView) -> None:
        for view in self.views:
            if moved.viewport.is_moving:
                view.viewport.mark_moving()
            view.viewport.follow(moved.viewport.view)
            view.marks.update()

    def _refresh(self) -> None:
        found, before = self._failure_case.explanation, self._explanation
        if found is None or (before and before.rerun is found.rerun):
            self._explanation = found
            if found and found.causes and before and before.causes is None:
                self._go_to_frames(found.causes[0])
            return
        self._explanation, run = found, found.rerun
        people = run.pair[::-1] if run.rank else run.pair
        self._roles = [
            "Probe",
            *(
                "True person" if one == run.subject else "Winner" if run.match.rank_of(one) == 1 else "Runner-up"
                for one in people
            ),
        ]
        self._frames = [compared_frames(run, one) for one in (None, *people)]
        for at, view in enumerate(self.views):
            view.setVisible(at < len(self._frames))
            if at < len(self._frames) and not (
                before and before.case == found.case and view.slider.maximum() == len(self._frames[at]) - 1
            ):
                view.slider.blockSignals(True)
                styled(
                    view.slider,
                    maximum=len(self._frames[at]) - 1,
                    value=calmest(self._frames[at]),
                    enabled=len(self._frames[at]) > 1,
                )
                view.slider.blockSignals(False)
        cells = found.evidence.cells if found.evidence else None
        self.views[0].strip.amounts = np.empty(0) if cells is None else cells.sum(1) / (abs(cells.sum(1)).max() or 1)
        self.views[0].strip.update()
        self.evidence.show_evidence(found)
        self._request()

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
            self.worker.request(
                Request(frames, mode, self.arrows.isChecked(), found.evidence, self.evidence.part, found.rerun.pair)
            )

    def _show(self, answer: tuple[Request, list[Pane]]) -> None:
        request, self.panes = answer
        for view, pane, frame, role in zip(self.views, self.panes, request.frames, self._roles, strict=False):
            view.viewport.show_mesh(pane.mesh, True)
            view.viewport.show_ghost(
                self.panes[0].mesh if request.mode == Mode.OVERLAY and pane is not self.panes[0] else None
            )
            view.marks.show_marks(pane.marks)
            view.caption.setText(f"{role}: {frame.sampled.sequence.label}, frame {frame.number}")
        self._shows_probe = False
        if request.mode == Mode.FLICKER:
            self._flicker.start()
        else:
            self._flicker.stop()

    def _flip(self) -> None:
        self._shows_probe = not self._shows_probe
        for view, pane in zip(self.views, self.panes, strict=False):
            view.viewport.show_mesh(self.panes[0].mesh if self._shows_probe else pane.mesh, True)
