"""The frame's landmarks, the selected one in detail, and what to do when there are none."""

import numpy as np
from PySide6.QtGui import QAction
from PySide6.QtWidgets import (
    QComboBox,
    QGridLayout,
    QLabel,
    QLineEdit,
    QVBoxLayout,
    QWidget,
)

from ...core.landmarks.augmentation import PAIRS
from ...core.landmarks.points import State
from ...core.landmarks.schemes import BUILT_IN, built_in_scheme
from ...core.project.records import DETECTED, Producer
from ...core.workflows.scene import Scene
from ...core.workflows.true_units import in_true_units
from ..state.editor import Editor, Reach
from ..state.session import Session
from ..widgets import button_for, plain_label, row_of, styled
from .landmark_table import LandmarkTable
from .locator import Locator, sketched_face
from .scheme_editor import SchemeEditor

SET_ASIDE = (
    "This scan now shows another surface, so the work on the old one was set aside."
    " Restore it if this is the same face, and check the points."
)
ORIGINS = {
    Producer.DETECTOR: "These points were detected on the scan.",
    Producer.PHOTOGRAPH: "These points were detected in the photograph.",
    Producer.THREE_CLICKS: "These points were detected from three clicks.",
    Producer.IMPORT: "These points were imported from a file.",
}


class LandmarkPanel(QWidget):
    def __init__(self, session: Session, editor: Editor, actions: dict[str, QAction]) -> None:
        super().__init__()
        self._session = session
        self.notice, self.title, self.details = plain_label(), plain_label(bold=True), plain_label()
        self._detect = button_for(actions["detect"])
        self._no_face_buttons = [button_for(actions[name]) for name in ("three_clicks", "what_it_saw")]
        self.schemes, self.points, self.locator = QComboBox(), LandmarkTable(session, actions), Locator()
        self.search = QLineEdit(placeholderText="Search names and definitions", clearButtonEnabled=True)
        self.schemes.setPlaceholderText("the set's own")
        self.sets, self._set_row = QComboBox(), QWidget()
        self._set_row.setLayout(row_of(QLabel("Landmark set"), self.sets))
        self._relink = button_for(actions["relink"])
        self.restore, self.origin = button_for(actions["restore"]), plain_label()
        self.details.setMinimumHeight(6 * self.fontMetrics().lineSpacing())

        selection = QGridLayout()
        selection.addWidget(self.title, 0, 0, 1, 2)
        selection.addWidget(self.details, 1, 0)
        selection.addWidget(self.locator, 1, 1)
        layout = QVBoxLayout(self)
        for widget in (self.notice, self.restore, self._detect, self._relink, *self._no_face_buttons, self._set_row):
            layout.addWidget(widget)
        self._editor, self.reach = editor, styled(QComboBox(), toolTip="Which frames a correction is carried to")
        self.reach.addItems([choice.value for choice in Reach])
        self._reach_row, self._correcting = QWidget(), QWidget()
        self._reach_row.setLayout(row_of(QLabel("Corrections reach"), self.reach))
        self.edit_scheme, self.scheme_editor = (
            button_for(actions["edit_scheme"]),
            SchemeEditor(session, editor, actions),
        )
        layout.addLayout(row_of(QLabel("Scheme"), self.schemes, self.edit_scheme))
        layout.addWidget(self._correcting, stretch=1)
        layout.addWidget(self.scheme_editor, stretch=1)
        correcting = QVBoxLayout(self._correcting)
        correcting.setContentsMargins(0, 0, 0, 0)
        for widget in (self.search, self.points, self.origin):
            correcting.addWidget(widget, stretch=widget is self.points)
        correcting.addLayout(selection)
        correcting.addLayout(row_of(*(button_for(actions[id], id.title()) for id in ("reset", "missing", "lock"))))
        correcting.addWidget(self._reach_row)
        if "place" in actions:
            correcting.addWidget(button_for(actions["place"]))

        self.reach.textActivated.connect(lambda text: editor.choose_reach(Reach(text)))
        self.schemes.textActivated.connect(session.document.choose_scheme)
        self.search.textChanged.connect(self.points.search)
        self.search.returnPressed.connect(self.points.select_best)
        self.sets.textActivated.connect(session.document.choose_set)
        session.display.changed.connect(self._refresh)
        session.document.changed.connect(self._list_sets)
        session.tasks.progressed.connect(self._list_sets)
        self._list_sets()
        self._refresh()

    def _refresh(self) -> None:
        session, scene = self._session, self._session.display.scene
        self.reach.setCurrentText(self._editor.reach.value)
        self._reach_row.setVisible(len(session.playback.frames) > 1)
        self._correcting.setVisible(not self._session.document.edits_scheme)
        self.scheme_editor.setVisible(self._session.document.edits_scheme)
        is_own = session.document.has_own_scheme
        self.edit_scheme.setText("Done" if self._session.document.edits_scheme else "Edit" if is_own else "New scheme…")
        self._show_notice(scene)
        for widget in (self.schemes, self.sets, self.search, self.points):
            widget.setEnabled(not session.options.blind)
        if (
            scene is None
            or session.selection.index is None
            or session.selection.index >= len(scene.places)
            or scene.request.scheme is not session.document.scheme
        ):
            self.title.setText("No landmark selected")
            self.details.setText("Click one on the face or in the table.")
            self.locator.show_point(None)
        else:
            self._describe(scene, session.selection.index)

    def _list_sets(self) -> None:
        project = self._session.project
        names, document = project.sets.names() if project else [], self._session.document
        _offer(self.sets, names, document.landmark_set)
        _offer(self.schemes, [*BUILT_IN, *(project.settings.schemes() if project else ())], document.scheme.name)
        self._set_row.setVisible(len(names) > 1)

    def _show_notice(self, scene: Scene | None) -> None:
        frame = scene.request.annotations if scene else None
        detected = scene is not None and scene.request.annotations.landmark_set == DETECTED
        waiting = (
            scene is not None
            and scene.surface is not None
            and detected
            and not (frame and (frame.stored or frame.failure))
        )
        self._relink.setVisible(bool(scene and scene.problem and not scene.request.annotations.frame.path.exists()))
        failed = scene is not None and scene.surface is not None and bool(frame and frame.failure)
        working = self._session.tasks.current is not None
        notice = scene.surface.mesh.warning if scene and scene.surface else ""
        if waiting:
            notice = "Looking for the face…" if working else "This frame has no landmarks yet."
        elif failed:
            notice = (
                "No face was found. Start the detector with three clicks, or pick each point below and click its place."
            )
        is_set_aside = bool(scene and frame and frame.frame.number in scene.request.sequence.numbers_set_aside)
        if is_set_aside:
            notice = f"{SET_ASIDE} {notice}".strip()
        self.restore.setVisible(is_set_aside)
        self.origin.setText(ORIGINS[frame.stored.provenance.producer] if frame and frame.stored else "")
        self.notice.setText(notice)
        self.notice.setVisible(bool(notice))
        self._detect.setVisible(waiting and not working)
        for button in self._no_face_buttons:
            button.setVisible(failed)

    def _describe(self, scene: Scene, index: int) -> None:
        landmarks, point = scene.landmarks, self._session.selection.point
        status = str(landmarks.states[index]).capitalize()
        link = " from a correction by" if landmarks.states[index] == State.PROPAGATED else " by"
        status += f"{link} {landmarks.authors[index]}" if landmarks.authors[index] else ""
        status += ", locked" if self._editor.correction and self._editor.correction.locked else ""
        if point:
            definition, place = point.definition, point.locate(sketched_face())
            error = landmarks.expected_error_mm[index]
            status += "" if np.isnan(error) else in_true_units(f", expected error {error:.1f} mm", scene)
        else:
            path = index - len(scene.request.scheme.points)
            ends = (built_in_scheme("ibug68").points[end].title for end in PAIRS[path])
            definition, place = (
                "Midway along the skin from {} to {}".format(*ends),
                sketched_face()[PAIRS[path]].mean(0),
            )
            status += f"; its path: {scene.paths[path].flag}" if scene.paths[path].flag else ""
        self.title.setText(landmarks.names[index].replace("_", " "))
        self.details.setText(definition if self._session.options.blind else f"{definition}\n\n{status}".strip())
        self.locator.show_point(place if np.isfinite(place[0]) else None)


def _offer(choice: QComboBox, names: list[str], current: str) -> None:
    if names != [choice.itemText(row) for row in range(choice.count())]:
        choice.clear()
        choice.addItems(names)
    choice.setCurrentIndex(choice.findText(current))
