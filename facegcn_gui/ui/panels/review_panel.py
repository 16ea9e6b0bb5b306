"""The review queue as a list."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QComboBox, QListWidget, QListWidgetItem, QVBoxLayout, QWidget

from ...core.landmarks.review import Reason
from ...core.workflows.review import Entry
from ..state.review_queue import ReviewQueue
from ..widgets import button_for, plain_label, plain_tip, row_of, styled

FILTERS = {
    "Every reason": None,
    "Jumped": Reason.JUMP,
    "Unlike the face's shape": Reason.SHAPE,
    "A whole feature is out of place": Reason.FEATURE,
    "A corner inside the mouth": Reason.MOUTH,
    "On the edge of a hole": Reason.HOLE,
    "Views disagree": Reason.VIEWS,
    "Hard to place": Reason.UNSURE,
    "Two points swapped": Reason.SWAPPED,
    "Missing or not yet placed": Reason.MISSING,
    "An unusual shape": Reason.UNUSUAL_SHAPE,
    "No face": Reason.NO_FACE,
    "A poor scan": Reason.POOR_SCAN,
    "A frame out of step": Reason.OUT_OF_STEP,
    "Work set aside": Reason.SET_ASIDE,
    "Someone else": Reason.SOMEONE_ELSE,
    "Wrong size for its unit": Reason.UNIT,
    "A second face": Reason.SECOND_FACE,
}
TITLES = {code: title for title, code in FILTERS.items()}
ROWS_AHEAD = 200
KEYS = "Shift+arrows move the point, {missing} marks it missing, and Alt+arrows turn the face."


class ReviewPanel(QWidget):
    def __init__(self, queue: ReviewQueue, actions: dict[str, QAction]) -> None:
        super().__init__()
        self._queue, self._listed = queue, list[Entry]()
        self.filter, self.summary = QComboBox(), plain_label()
        self.entries = styled(QListWidget(), wordWrap=True, spacing=3, alternatingRowColors=True)
        self.entries.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.filter.addItems(list(FILTERS))
        layout = QVBoxLayout(self)
        layout.addWidget(self.filter)
        layout.addWidget(self.summary)
        layout.addWidget(self.entries, stretch=1)
        self.exchange = button_for(actions["exchange"], "Exchange the two points")
        layout.addWidget(self.exchange)
        layout.addWidget(plain_label(KEYS.format(missing=actions["missing"].shortcut().toString())))
        layout.addLayout(
            row_of(button_for(actions["next_entry"], "Next (N)"), button_for(actions["accept"], "Accept (A)"))
        )
        layout.addLayout(
            row_of(button_for(actions["faces"], "Contact sheet…"), button_for(actions["sign_off"], "Sign the scan off"))
        )
        self.filter.currentTextChanged.connect(lambda text: queue.filter(FILTERS[text]))
        self.entries.currentRowChanged.connect(lambda row: queue.visit(row) if row >= 0 else None)
        queue.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        queue = self._queue
        flags = sum(entry.is_flag for entry in queue.entries)
        others = len(queue.entries) - flags
        counts = [f"{flags:,} probably wrong (in bold)"] if flags else []
        counts += [f"{others:,} worth a look"] if others else []
        self.summary.setText(
            f"{' and '.join(counts)}, worst first."
            if counts
            else "Nothing to review. Entries appear here as frames are detected."
        )
        self.exchange.setVisible(bool(queue.current and queue.current.swapped_with))
        shown = queue.entries[: (max(queue.row, 0) // ROWS_AHEAD + 2) * ROWS_AHEAD]
        self.entries.blockSignals(True)
        if len(shown) != len(self._listed) or any(a is not b for a, b in zip(shown, self._listed, strict=True)):
            self._listed = shown
            self.entries.clear()
            for entry in shown:
                self.entries.addItem(self._item(entry))
        self.entries.setCurrentRow(queue.row if queue.current else -1)
        self.entries.blockSignals(False)

    def _item(self, entry: Entry) -> QListWidgetItem:
        frames = f"frames {entry.span}" if len(entry.frames) > 1 else f"frame {entry.span}"
        title = entry.point.title if entry.is_about_point else TITLES[entry.code]
        item = QListWidgetItem(f"{title}\n{entry.reason}\n{entry.sequence.label}, {frames}")
        item.setToolTip(plain_tip(entry.reason))
        font = self.font()
        font.setBold(entry.is_flag)
        item.setFont(font)
        return item
