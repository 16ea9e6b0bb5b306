"""Identify the current sequence against the rest of the project."""

from contextlib import suppress

from PIL import Image
from PIL.ImageQt import toqpixmap
from PySide6.QtCore import QSize
from PySide6.QtWidgets import QComboBox, QListWidget, QListWidgetItem, QPushButton, QVBoxLayout, QWidget

from ..core.errors import FaceGCNError
from ..core.matching.methods import METHODS
from ..core.project.annotations import FrameAnnotations, annotations
from ..core.project.records import Sequence
from ..core.workflows.identify import Identification, identify
from ..core.workflows.portraits import portrait
from ..core.workflows.train import TrainedModel, train
from .background import Latest, Task
from .session import Session
from .widgets import plain_label, row_of, styled

THUMBNAIL = 64
MOST_CANDIDATES = 20


class MatchPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._result_revision = session, 0
        self.result: Identification | None = None
        self._shown: list[Sequence | None] = []  # the sequence that each row pictures
        self.method, self.summary, self.caution = QComboBox(), plain_label(), plain_label(bold=True)
        for name, method in METHODS.items():
            self.method.addItem(method.title, name)
        self.identify_button = styled(
            QPushButton("Identify"), toolTip="Rank the project's people for this sequence, training first if need be"
        )
        self.train_button = styled(
            QPushButton("Train"), toolTip="Train on every sequence, for probes from outside the project"
        )
        self.candidates = styled(
            QListWidget(), iconSize=QSize(THUMBNAIL, THUMBNAIL), toolTip="Double-click to look at a person"
        )
        self.thumbnails = Latest(_portraits, self)

        layout = QVBoxLayout(self)
        layout.addLayout(row_of(self.method, self.identify_button, self.train_button))
        layout.addWidget(self.summary)
        layout.addWidget(self.caution)
        layout.addWidget(self.candidates, stretch=1)

        self.identify_button.clicked.connect(self.identify)
        self.train_button.clicked.connect(self.train)
        self.candidates.itemActivated.connect(self._visit)
        self.thumbnails.answered.connect(self._show_thumbnails)
        session.matched.connect(self.show_result)
        session.changed.connect(self._refresh)
        self.show_result(None)

    @property
    def can_start(self) -> bool:
        return self._session.sequence is not None and all(task.patient for task in self._session.tasks.pending)

    def identify(self) -> None:
        session, method = self._session, self.method.currentData()
        project, sequence, revision = session.project, session.sequence, session.revision
        assert project and sequence
        task = Task(
            "Identifying",
            lambda job: identify(project, sequence, method, job=job),
            lambda found: self.show_result(found, revision),
        )
        session.tasks.start(task)

    def train(self) -> None:
        project, method = self._session.project, self.method.currentData()
        assert project
        self._session.tasks.start(Task("Training", lambda job: train(project, method, job=job), self._trained))

    def show_result(self, result: Identification | None, revision: int | None = None) -> None:
        self.result, self._result_revision = result, self._session.revision if revision is None else revision
        self.candidates.clear()
        project = self._session.project
        if result is None or project is None:
            self.summary.setText(
                "Choose a sequence and press Identify. Every other sequence is the gallery, "
                "which needs at least two people: open a folder with a subfolder for each."
            )
        else:
            meaning = METHODS[result.method].score_meaning
            self.summary.setText(f"{result.probe} is most like {result.decision}.\n{result.basis}. Score: {meaning}.")
            gallery = {one.subject: one for one in reversed(project.sequences()) if one.label != result.probe}
            self._shown = [gallery.get(candidate.subject) for candidate in result.candidates[:MOST_CANDIDATES]]
            for rank, candidate in enumerate(result.candidates[:MOST_CANDIDATES], 1):
                item = QListWidgetItem(f"{rank}. {candidate.subject}\nscore {candidate.score:.3f}", self.candidates)
                item.setSizeHint(QSize(THUMBNAIL, THUMBNAIL + 4))
            self.thumbnails.request((result, [one and annotations(project, one)[0] for one in self._shown]))
        self._refresh()

    def _trained(self, model: TrainedModel) -> None:
        self.show_result(None)
        people = f"{model.sequence_count} sequences of {len(model.subjects)} people"
        self.summary.setText(f"Trained {METHODS[model.method].title} on {people}.")

    def _refresh(self) -> None:
        self.identify_button.setEnabled(self.can_start)
        self.train_button.setEnabled(self.can_start)
        cautions = list(self.result.notes) if self.result else []
        if self.result and self._result_revision != self._session.revision:
            cautions.append("The project has been edited since. Press Identify to bring this up to date.")
        self.caution.setText("\n".join(cautions))
        self.caution.setVisible(bool(cautions))

    def _show_thumbnails(self, answer: tuple[Identification, dict[int, Image.Image]]) -> None:
        result, pictures = answer
        for row, picture in pictures.items() if result is self.result else ():
            self.candidates.item(row).setIcon(toqpixmap(picture))

    def _visit(self, item: QListWidgetItem) -> None:
        if sequence := self._shown[self.candidates.row(item)]:
            self._session.show(sequence)


def _portraits(
    request: tuple[Identification, list[FrameAnnotations | None]],
) -> tuple[Identification, dict[int, Image.Image]]:
    result, frames = request
    pictures = {}
    for row, frame in enumerate(frames):
        with suppress(FaceGCNError):  # a scan that has gone leaves a row without a picture
            if frame:
                pictures[row] = portrait(frame, 2 * THUMBNAIL)
    return result, pictures
