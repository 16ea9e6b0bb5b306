"""The causes of the open case, each with its buttons, and the match's result before and after edits."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QPushButton, QScrollArea, QVBoxLayout, QWidget

from ...core.diagnosis.causes import Cause
from ...core.diagnosis.explain import NOTHING
from ..widgets import button_for, plain_label, row_of, styled
from .failure_case import FailureCase

HOW_TO = "Choose a sequence and press Why?, or click a failure in an evaluation."
MAX_CAUSES = 8


class WhyPanel(QWidget):
    def __init__(self, failure_case: FailureCase, go_to: Callable[[Cause], None], actions: dict[str, QAction]) -> None:
        super().__init__()
        self._failure_case, self._go_to = failure_case, go_to
        self._listed: list[Cause] | None = None
        self.cards: list[dict[str, QPushButton]] = []
        self.verdict, self.before, self.basis, self.note = (
            plain_label(bold=True),
            plain_label(),
            plain_label(),
            plain_label(),
        )
        self.rerun_button = QPushButton("Rerun")
        self._causes = styled(QScrollArea(), widgetResizable=True, frameShape=QFrame.Shape.NoFrame)
        layout = QVBoxLayout(self)
        for widget in (self.verdict, self.before, self.basis, self.note, self.rerun_button):
            layout.addWidget(widget)
        layout.addWidget(self._causes, stretch=1)
        titles = {"explain": "Why?", "compare_faces": "Compare", "case_report": "Report…"}
        layout.addLayout(row_of(*(button_for(actions[id], title) for id, title in titles.items())))
        self.rerun_button.clicked.connect(lambda: failure_case.rerun())
        failure_case.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        failure_case, found = self._failure_case, self._failure_case.explanation
        waiting = (
            failure_case.case is not None
            and not failure_case.is_busy
            and (failure_case.is_stale or not found or found.causes is None)
        )
        self.verdict.setText(found.verdict() if found else "Matching…" if failure_case.is_busy else "")
        self.basis.setText(f"{found.rerun.match.basis}." if found else HOW_TO)
        was = (
            failure_case.before
            if found and failure_case.before and failure_case.before.match != found.rerun.match
            else None
        )
        self.before.setText(
            f"Before your edits: {was.standing()} (score {was.own_score:.3f}, now {found.rerun.own_score:.3f})."
            if was and found
            else ""
        )
        note = NOTHING if found and found.causes == [] else ""
        if failure_case.is_stale:
            note = (
                "Edited since. Rerunning this means training Face-GCN again."
                if failure_case.awaits_training
                else "Edited since."
            )
        elif found and found.causes is None and failure_case.is_busy:
            note = "Looking for causes…"
        self.note.setText(note)
        for label in (self.verdict, self.before, self.note):
            label.setVisible(bool(label.text()))
        self.rerun_button.setVisible(waiting)
        self._causes.setEnabled(not failure_case.is_stale)
        if (causes := found.causes if found else None) is not self._listed:
            self._listed = causes
            self._list(causes or [])

    def _list(self, causes: list[Cause]) -> None:
        page, self.cards = QWidget(), []
        layout = QVBoxLayout(page)
        layout.setContentsMargins(0, 0, 0, 0)
        for rank, cause in enumerate(causes[:MAX_CAUSES], 1):
            card, buttons = styled(QFrame(), frameShape=QFrame.Shape.StyledPanel), {"go": QPushButton("Go there")}
            buttons["go"].clicked.connect(partial(lambda cause, *_: self._go_to(cause), cause))
            if cause.mend:
                buttons["mend"] = styled(QPushButton(cause.mend.title.replace("&", "&&")), toolTip="This can be undone")
                buttons["mend"].clicked.connect(partial(lambda cause, *_: self._failure_case.mend(cause), cause))
            inside = QVBoxLayout(card)
            inside.addWidget(plain_label(f"{rank}. {cause.code.replace('-', ' ').capitalize()}", bold=True))
            inside.addWidget(plain_label(cause.text))
            inside.addLayout(row_of(*buttons.values()))
            layout.addWidget(card)
            self.cards.append(buttons)
        layout.addStretch()
        if old := self._causes.takeWidget():
            old.deleteLater()  # One of its buttons may still be handling a click.
        self._causes.setWidget(page)
