"""What shows while nothing is open."""

from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction, QShowEvent
from PySide6.QtWidgets import QLabel, QPushButton, QTreeWidget, QTreeWidgetItem, QVBoxLayout, QWidget

from ...core.project.database import SUFFIX
from ...core.workflows.opening import project_name
from ..icons import application_icon
from ..preferences import recent_paths, settings
from ..widgets import button_for, plain_label, row_of, styled

WIDTH = 620


class Welcome(QWidget):
    chosen = Signal(Path)

    def __init__(self, actions: dict[str, QAction]) -> None:
        super().__init__()
        self.recent = styled(QTreeWidget(), headerLabels=["Recent", "In"], rootIsDecorated=False, maximumHeight=210)
        self._clear, title = QPushButton("Clear this list"), plain_label("FaceGCN Studio", bold=True)
        font = title.font()
        font.setPointSizeF(1.8 * font.pointSizeF())
        title.setFont(font)
        column = styled(QWidget(), fixedWidth=WIDTH)
        inside, heading = QVBoxLayout(column), row_of(styled(QLabel(), pixmap=application_icon().pixmap(56)), title)
        heading.setStretch(1, 1)
        inside.setSpacing(14)
        inside.addLayout(heading)
        inside.addWidget(
            plain_label("Drop a scan, a folder of frames or a whole data set here. Nothing leaves this computer.")
        )
        inside.addLayout(row_of(*(button_for(actions[id]) for id in ("open_file", "open_folder", "demo"))))
        inside.addWidget(self.recent)
        inside.addWidget(self._clear, alignment=Qt.AlignmentFlag.AlignRight)
        QVBoxLayout(self).addWidget(column, alignment=Qt.AlignmentFlag.AlignCenter)
        self.recent.setColumnWidth(0, 220)
        for signal in (self.recent.itemClicked, self.recent.itemActivated):
            signal.connect(self._choose)
        self._clear.clicked.connect(self._forget)

    def showEvent(self, _: QShowEvent) -> None:
        self._list()

    def _list(self) -> None:
        self.recent.clear()
        for path in recent_paths():
            name = project_name(path) if path.suffix.lower() == SUFFIX else path.name
            QTreeWidgetItem(self.recent, [name, str(path.parent)]).setData(0, Qt.ItemDataRole.UserRole, str(path))
        for widget in (self.recent, self._clear):
            widget.setVisible(self.recent.topLevelItemCount() > 0)

    def _choose(self, item: QTreeWidgetItem) -> None:
        self.chosen.emit(Path(item.data(0, Qt.ItemDataRole.UserRole)))

    def _forget(self) -> None:
        settings().remove("recent")
        self._list()
