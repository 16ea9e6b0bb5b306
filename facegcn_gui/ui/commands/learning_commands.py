"""Learn a scheme's points from the checked scans, and steady a sequence by its skin."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QTableWidget, QTableWidgetItem, QVBoxLayout, QWidget

from ...core.exchange.meshes import export_meshes
from ...core.learning.placing import Lessons, Placing, learn_scheme, plan_placing
from ...core.learning.report import HEADER, lesson_rows, outcome
from ...core.learning.steadying import plan_steadying
from ...core.project.estimates import forgetting_estimates
from ..state.background import Task
from ..state.session import Session
from ..widgets import plain_label, styled
from .file_commands import FileCommands

EXPLANATION = (
    "Each error is a mean over the people whose points were corrected, accepted or imported, with that person left out "
    "of the learning. Placing moves only points that nobody has checked, and can be undone."
)


class LearningCommands:
    def __init__(self, window: QWidget, session: Session, files: FileCommands) -> None:
        self._files = files
        self._window, self._session, self._document = window, session, session.document

    def learn(self) -> None:
        assert self._document.project
        chosen, tasks = (
            (self._document.project, self._document.scheme, self._document.landmark_set),
            self._session.tasks,
        )

        def place(lessons: Lessons) -> None:
            tasks.start(Task("Placing points", partial(plan_placing, *chosen, lessons), self._apply))

        def offer(lessons: Lessons) -> None:
            LessonsDialog(self._window, lessons, partial(place, lessons)).open()

        tasks.start(Task("Learning", partial(learn_scheme, *chosen), offer))

    def _apply(self, placing: Placing) -> None:
        self._document.apply(placing.edit)
        self._files.announce(outcome(placing).capitalize())

    def steady(self) -> None:
        project, sequence = self._document.project, self._session.playback.sequence
        assert project and sequence
        self._session.tasks.start(Task("Steadying", partial(plan_steadying, project, [sequence]), self._document.apply))

    def take_back(self) -> None:
        assert self._document.project
        self._document.apply(forgetting_estimates(self._document.project, self._document.landmark_set))

    def export_meshes(self) -> None:
        if folder := self._files.ask_for_folder("Export registered meshes"):
            self._files.write_export(folder, export_meshes)


class LessonsDialog(QDialog):
    """Shows the gain expected for each point, before anything is changed."""

    def __init__(self, parent: QWidget, lessons: Lessons, place: Callable[[], None]) -> None:
        super().__init__(parent)
        styled(self, windowTitle="Learn from the checked scans").setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.table = styled(
            QTableWidget(len(lessons), len(HEADER)), editTriggers=QTableWidget.EditTrigger.NoEditTriggers
        )
        self.table.setHorizontalHeaderLabels([title.capitalize() for title in HEADER])
        for row, cells in enumerate(lesson_rows(lessons)):
            for column, text in enumerate(cells):
                self.table.setItem(row, column, QTableWidgetItem(text))
        self.table.verticalHeader().hide()
        self.table.resizeColumnsToContents()
        self.table.horizontalHeader().setStretchLastSection(True)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.place = buttons.addButton("Place the points", QDialogButtonBox.ButtonRole.AcceptRole)
        self.place.setEnabled(any(one.convention for one in lessons.values()))
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.accepted.connect(place)
        layout = QVBoxLayout(self)
        for widget in (plain_label(EXPLANATION), self.table, buttons):
            layout.addWidget(widget)
        self.resize(640, 520)
