"""The open case's result before and after edits, its causes, what decided it, and what other matchers make of it."""

from collections.abc import Callable
from functools import partial
from itertools import takewhile

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QPushButton, QScrollArea, QVBoxLayout, QWidget

from ...core.diagnosis.causes import Cause, Mend
from ...core.diagnosis.explain import Explanation
from ..widgets import button_for, plain_label, row_of, styled
from .failure_case import FailureCase

HOW_TO = "Choose a sequence and press Why?, or click a failure in an evaluation."
MAX_CAUSES = 8


class WhyPanel(QWidget):
    def __init__(self, failure_case: FailureCase, go_to: Callable[[Cause], None], actions: dict[str, QAction]) -> None:
        super().__init__()
        self._failure_case, self._go_to = failure_case, go_to
        self._listed: Explanation | None = None
        self.cards: list[dict[str, QPushButton]] = []  # the buttons of each cause
        self.deciding_card: dict[str, QPushButton] = {}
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
        self.basis.setText(f"{found.rerun.basis()}." if found else HOW_TO)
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
        note = found.note if found else ""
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
        if found is not self._listed:
            self._listed = found
            self._list(found)

    def _list(self, found: Explanation | None) -> None:
        page, self.cards, self.deciding_card = QWidget(), [], {}
        layout = QVBoxLayout(page)
        layout.setContentsMargins(0, 0, 0, 0)
        causes = found.causes[:MAX_CAUSES] if found and found.causes else []
        for rank, cause in enumerate(causes, 1):
            buttons = {"go": QPushButton("Go there"), **self._mend_button(cause.mend)}
            buttons["go"].clicked.connect(partial(lambda cause, *_: self._go_to(cause), cause))
            layout.addWidget(_card(f"{rank}. {cause.code.heading}", cause.text, buttons))
            self.cards.append(buttons)
        if found and found.decided:
            self.deciding_card = self._mend_button(found.decided.mend)
            # A fault in the data is the better answer, and so comes before it.
            place = len(list(takewhile(lambda cause: cause.is_data_fault, causes)))
            layout.insertWidget(place, _card("What decided", found.decided.text, self.deciding_card))
        if found and found.opinions:
            layout.addWidget(_card("Other matchers", "\n".join(one.text for one in found.opinions), {}))
        layout.addStretch()
        if old := self._causes.takeWidget():
            old.deleteLater()  # One of its buttons may still be handling a click.
        self._causes.setWidget(page)

    def _mend_button(self, mend: Mend | None) -> dict[str, QPushButton]:
        if mend is None:
            return {}
        button = styled(QPushButton(mend.title.replace("&", "&&")), toolTip="This can be undone")
        button.clicked.connect(lambda: self._failure_case.mend(mend))
        return {"mend": button}


def _card(title: str, text: str, buttons: dict[str, QPushButton]) -> QFrame:
    card = styled(QFrame(), frameShape=QFrame.Shape.StyledPanel)
    layout = QVBoxLayout(card)
    layout.addWidget(plain_label(title, bold=True))
    layout.addWidget(plain_label(text))
    layout.addLayout(row_of(*buttons.values()))
    return card
