"""Two faces of the user's choosing, with the map of their distances, the figures by region and a section."""

from dataclasses import replace
from enum import Enum
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QComboBox, QTreeWidget, QTreeWidgetItem, QVBoxLayout, QWidget

from ...core.difference.difference import Difference, measure_difference
from ...core.difference.faces import Face, group_face, sequence_face
from ...core.difference.table import TITLES, shown_rows
from ...core.jobs.job import Job
from ...core.project.project import Project
from ..stage.canvas import Canvas
from ..state.background import Task
from ..state.editor import Editor
from ..state.session import Session
from ..widgets import button_for, plain_label, row_of, split, styled
from .difference_chooser import Choice, DifferenceChooser
from .face_row import FaceRow
from .face_view import Pane
from .section_plot import SectionPlot


class Mode(Enum):
    DISTANCE = "Distance map"
    OVERLAY = "Overlay"
    FLICKER = "Flicker"


class DifferencePage(QWidget):
    changed = Signal()  # the difference on show

    def __init__(self, session: Session, editor: Editor, actions: dict[str, QAction]) -> None:
        super().__init__()
        self._session, self._revision = session, -1
        self._task: Task | None = None
        self._known: dict[Choice, Face] = {}  # the faces that were read since the last edit
        self._sources: list[int | str] = []  # what was compared when the section was last placed
        self.difference: Difference | None = None
        self.chooser, self.faces, self.section = (
            DifferenceChooser(session),
            FaceRow(session, editor, actions),
            SectionPlot(),
        )
        self.mode, self.summary = QComboBox(), plain_label()
        self.mode.addItems([mode.value for mode in Mode])
        self.table = styled(QTreeWidget(), rootIsDecorated=False, headerLabels=list(TITLES))
        self.table.setToolTip("Click a region to move the section through it")

        titles = {"difference_figure": "Save figure…", "difference_table": "Save table…"}
        buttons = row_of(self.summary, self.mode, *(button_for(actions[id], title) for id, title in titles.items()))
        for at in range(buttons.count()):
            buttons.setStretch(at, not at)
        below = split([self.table, self.section], [520, 240], grows=1)
        layout = QVBoxLayout(self)
        layout.addWidget(self.chooser)
        layout.addWidget(split([self.faces, below], [370, 210], grows=0, vertical=True), stretch=1)
        layout.addLayout(buttons)

        unused = self.faces.views[2].slider  # It keeps its room, so that the three faces stay level.
        (policy := unused.sizePolicy()).setRetainSizeWhenHidden(True)
        styled(unused, sizePolicy=policy, visible=False)
        for side, view in enumerate(self.faces.views[:2]):
            view.slider.setTracking(False)
            view.slider.valueChanged.connect(partial(self.chooser.choose_position, side))
        self.chooser.changed.connect(self._compare)
        self.mode.currentIndexChanged.connect(self._show_panes)
        self.section.moved.connect(self.faces.views[2].overlay.update)
        self.table.currentItemChanged.connect(self._cut_region)
        session.document.touched.connect(self._follow)

    def clear(self) -> None:
        self._session.tasks.drop(self._task)
        self._known = {}
        for choices in self.chooser.lists:
            choices.clear()
        self._show(None)

    def stop(self) -> None:
        self.faces.stop()

    def showEvent(self, _: object) -> None:
        self._follow(set(), by_hand=self._revision != self._session.document.revision)

    def _follow(self, _: set[int], by_hand: bool) -> None:
        if by_hand:
            self._known = {}
        if by_hand and self.isVisible():
            self.chooser.list_again()

    def _compare(self) -> None:
        session, choices, align_on = self._session, self.chooser.choices, self.chooser.align_on
        project, known, landmark_set = session.project, self._known, session.document.landmark_set
        if project is None or not choices:
            return

        def compare(job: Job) -> Difference:
            faces = {one: known.get(one) or _face(project, one, landmark_set, job) for one in choices}
            known.clear()
            known.update(faces)
            return measure_difference(faces[choices[0]], faces[choices[1]], align_on)

        session.tasks.drop(self._task)
        self._revision, self._task = session.document.revision, Task("Comparing the faces", compare, self._show)
        # The old figures go at once, so that they are never read beside the new names.
        self.difference = None
        self.table.clear()
        self.summary.setText("")
        self.section.show_difference(None)
        self.changed.emit()
        session.tasks.start(self._task)

    def _show(self, difference: Difference | None) -> None:
        self.difference = difference
        self.table.clear()
        self.summary.setText(" ".join([difference.summary, *difference.notes]) if difference else "")
        if difference:
            self.table.addTopLevelItems([QTreeWidgetItem(row) for row in shown_rows(difference)])
            for column in range(len(TITLES)):
                self.table.resizeColumnToContents(column)
            for side, face in enumerate((difference.before, difference.after)):
                frames = self.chooser.frames(side)
                own = face.frame.frame if face.frame else None
                self.faces.views[side].set_frames(len(frames), frames.index(own) if own in frames else 0)
            if (sources := [one.source for one in self.chooser.choices]) != self._sources:
                self._sources = sources
                self.section.show_plane(difference.telling_plane())
        self.section.show_difference(difference)
        self._show_panes()
        self.changed.emit()

    def _show_panes(self) -> None:
        if (found := self.difference) is None:
            self.faces.show_panes([])
            return
        before = Pane(found.before, found.before.head_pose, f"First: {found.before.title}")
        after = Pane(found.after, found.after_pose, f"Second: {found.after.title}")
        mode, back = Mode(self.mode.currentText()), found.after_pose.inverse()

        def draw_cut(canvas: Canvas) -> None:
            canvas.moved(back).lines(self.section.cut, "black", 1)

        third = replace(after, has_layers=False, draw=draw_cut)
        if mode == Mode.DISTANCE:
            third = replace(third, caption="From the first to the second", colour_map=found.map_on_after(back))
        else:
            caption = "The two in turn" if mode == Mode.FLICKER else "The first, in blue, over the second"
            third = replace(third.with_other(before, flickers=mode == Mode.FLICKER), caption=caption)
        self.faces.show_panes([before, after, third])

    def _cut_region(self, item: QTreeWidgetItem | None) -> None:
        if item and self.difference:
            name = list(self.difference.regions)[self.table.indexOfTopLevelItem(item)]
            self.section.move_to(self.difference.middle_of(name))


def _face(project: Project, choice: Choice, landmark_set: str, job: Job) -> Face:
    if isinstance(choice.source, int):
        return sequence_face(project, project.catalogue.sequence(choice.source), choice.number, landmark_set, job)
    return group_face(project, [choice.source] if choice.source else [], landmark_set, job)
