"""A network's loss while it trains."""

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from ..state.background import Tasks

HEIGHT = 90


class LossCurve(QWidget):
    def __init__(self, tasks: Tasks) -> None:
        super().__init__(visible=False, accessibleName="Training loss")
        self.losses: dict[int, float] = {}
        self._tasks, self._steps = tasks, 1
        self.setFixedHeight(HEIGHT)
        tasks.progressed.connect(self._follow)
        tasks.changed.connect(lambda: self.setVisible(self.isVisible() and bool(tasks.pending)))

    def _follow(self, _: str, done: int, total: int) -> None:
        losses = dict(self._tasks.job.losses)
        if done in losses and losses != self.losses:
            self.losses, self._steps = losses, max(total, 1)
            self.show()
            self.update()

    def paintEvent(self, _: QPaintEvent) -> None:
        top, last = max(self.losses.values(), default=1) * 1.05, next(reversed(self.losses.values()), 0)
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), self.palette().base())
            painter.drawText(
                self.rect().adjusted(0, 2, -6, 0), Qt.AlignmentFlag.AlignRight, f"Training loss {last:.2f}"
            )
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(self.palette().highlight(), 1.5))
            painter.drawPolyline(
                [
                    QPointF(self.width() * step / self._steps, HEIGHT * (1 - loss / top))
                    for step, loss in sorted(self.losses.items())
                ]
            )
