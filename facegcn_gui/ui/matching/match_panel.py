"""Identify the current sequence against the gallery."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from PIL import Image
from PIL.ImageQt import toqpixmap
from PySide6.QtCore import QSize
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QInputDialog, QListWidget, QListWidgetItem, QPushButton, QVBoxLayout, QWidget

from ...core.diagnosis.rerun import Case
from ...core.errors import NoFaceError, ScanError
from ...core.matching.gallery import enrolled
from ...core.matching.identify import Identification, Verification, identify, verify
from ...core.matching.methods.registry import Method, method_named
from ...core.matching.sampling import FrameSelection, Sampling
from ...core.matching.trained_model import TrainedModel
from ...core.matching.training import estimate, train
from ...core.project.annotations import annotations
from ...core.project.project import Project
from ...core.project.records import Sequence
from ...core.workflows.portraits import portrait
from ..state.background import Latest, Task
from ..state.session import Session
from ..widgets import button_for, plain_label, row_of, styled
from .loss_curve import LossCurve
from .method_chooser import MethodChooser

THUMBNAIL = 64
MAX_CANDIDATES = 20
HOW_TO = (
    "Choose a sequence and press Identify. Every other sequence is the gallery, unless you choose one: "
    "open a folder with a subfolder for each person."
)


class MatchPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._result_revision = session, 0
        self.result: Identification | None = None
        self._again: Callable[[], None] = self.identify
        self._shown: list[Sequence | None] = []  # the sequence that each row pictures
        self.chooser, self.loss = MethodChooser(Method()), LossCurve(session.tasks)
        self.summary, self.basis, self.caution = plain_label(bold=True), plain_label(), plain_label(bold=True)
        self.refresh_button = styled(QPushButton("Refresh"), toolTip="Run the same match on the project as it is now")
        self.candidates = styled(
            QListWidget(), iconSize=QSize(THUMBNAIL, THUMBNAIL), toolTip="Double-click to look at a person"
        )
        self.thumbnails = Latest(_portraits, self, session.errors)
        self.refresh_button.clicked.connect(lambda: self._again())
        self.candidates.itemActivated.connect(self._visit)
        self.thumbnails.answered.connect(self._show_thumbnails)
        session.opener.demo_matched.connect(self.show_result)
        session.document.cleared.connect(lambda: self.show_result(None))
        session.display.changed.connect(self._refresh)

    def lay_out(self, actions: dict[str, QAction]) -> None:
        """Add the widgets. The constructor can't, because the actions are made from this panel's methods."""
        titles = {
            "identify": "Identify",
            "explain": "Why?",
            "gallery": "Gallery…",
            "train": "Train",
            "evaluate": "Evaluate…",
        }
        self.buttons = {id: button_for(actions[id], title) for id, title in titles.items()}
        layout = QVBoxLayout(self)
        layout.addWidget(self.chooser)
        layout.addLayout(row_of(*list(self.buttons.values())[:2]))
        for widget in (self.loss, self.summary, self.basis, self.caution, self.refresh_button):
            layout.addWidget(widget)
        layout.addWidget(self.candidates, stretch=1)
        layout.addLayout(row_of(*list(self.buttons.values())[2:]))
        self.show_result(None)

    @property
    def can_start(self) -> bool:
        return self._session.playback.sequence is not None and all(
            task.preemptible for task in self._session.tasks.pending
        )

    @property
    def _sampling(self) -> Sampling:
        return Sampling(self._session.document.landmark_set)

    @property
    def case(self) -> Case:
        """The current sequence under the chosen method."""
        assert self._session.playback.sequence
        return Case(
            self.chooser.method,
            FrameSelection(self._session.playback.sequence.id),
            sampling=self._sampling,
            false_accepts=self.chooser.false_accepts,
        )

    def identify(self, outside: Path | None = None) -> None:
        assert self._session.playback.sequence
        self._identify(outside or self._session.playback.sequence, self.chooser.method, self.chooser.false_accepts)

    def _identify(self, probe: Sequence | Path, method: Method, false_accepts: float) -> None:
        project, revision = self._session.project, self._session.document.revision
        assert project

        def show(found: Identification) -> None:
            self.show_result(found, revision)
            self._again = partial(self._identify, probe, method, false_accepts)

        self._show_training_time(project, method)
        work = partial(
            identify, project, probe, method, false_accepts=false_accepts, landmark_set=self._sampling.landmark_set
        )
        self._session.tasks.start(Task("Identifying", lambda job: work(job=job), show))

    def train(self) -> None:
        project, method, sampling = self._session.project, self.chooser.method, self._sampling
        assert project
        self._show_training_time(project, method)
        self._session.tasks.start(
            Task("Training", lambda job: train(project, method, sampling=sampling, job=job), self._trained)
        )

    def verify(self) -> None:
        project, sequence, chooser = self._session.project, self._session.playback.sequence, self.chooser
        assert project and sequence
        others = {one.label: one for one in project.catalogue.sequences() if one.id != sequence.id}
        label, chosen = QInputDialog.getItem(
            self, "Verify", "Is this sequence the same person as:", list(others), editable=False
        )

        def show(found: Verification) -> None:
            self.show_result(None)
            self.summary.setText(f"{sequence.label} and {label} are {found.answer}.")
            scores = f"{found.score:.3f} against a threshold of {found.threshold:.3f}"
            basis = f"{method_named(found.method).title} on {found.landmark_set} landmarks: {scores}."
            self.basis.setText(" ".join([basis, found.calibration, *found.notes]))

        if chosen and others:
            method = chooser.method if chooser.method.family.says_unknown else Method()
            work = partial(
                verify,
                project,
                sequence,
                others[label],
                method,
                false_accepts=chooser.false_accepts,
                landmark_set=self._sampling.landmark_set,
            )
            self._session.tasks.start(Task("Verifying", lambda job: work(job=job), show))

    def show_result(self, result: Identification | None, revision: int | None = None) -> None:
        self.result, self._result_revision = result, self._session.document.revision if revision is None else revision
        self._again = self.identify
        self.candidates.clear()
        project = self._session.project
        self.summary.setText("")
        styled(self.basis, text=HOW_TO, toolTip="")
        if result and project:
            self.summary.setText(
                f"{result.probe} is {f'most like {result.decision}' if result.decision else result.answer}."
            )
            threshold = "" if result.threshold is None else f" Nobody is named below {result.threshold:.3f}."
            self.basis.setText(f"{result.basis}.{threshold}")
            self.basis.setToolTip(
                f"<p>Score: {method_named(result.method).family.score_meaning}. {result.calibration}</p>"
            )
            gallery = {one.subject: one for one in reversed(enrolled(project)) if one.label != result.probe}
            self._shown = [gallery.get(candidate.subject) for candidate in result.candidates[:MAX_CANDIDATES]]
            for rank, candidate in enumerate(result.candidates[:MAX_CANDIDATES], 1):
                item = QListWidgetItem(f"{rank}. {candidate.subject}\nscore {candidate.score:.3f}", self.candidates)
                item.setSizeHint(QSize(THUMBNAIL, THUMBNAIL + 4))
            self.thumbnails.request((result, project, self._shown))
        self._refresh()

    def _show_training_time(self, project: Project, method: Method) -> None:
        if method.is_network:
            self.show_result(None)
            self.basis.setText(
                f"Training takes {estimate(project, method, self._sampling)}. If cancelled, it resumes next time."
            )

    def _trained(self, model: TrainedModel) -> None:
        self.show_result(None)
        people = f"{model.sequence_count} sequences of {len(model.subjects)} people"
        self.summary.setText(f"Trained {method_named(model.method).title} on {people}.")

    def _refresh(self) -> None:
        stale = self.result is not None and self._result_revision != self._session.document.revision
        cautions = list(self.result.notes) if self.result else []
        if stale:
            cautions.append("The project has been edited since this match.")
        self.caution.setText("\n".join(cautions))
        self.caution.setVisible(bool(cautions))
        styled(self.refresh_button, visible=stale, enabled=self.can_start)

    def _show_thumbnails(self, answer: tuple[Identification, dict[int, Image.Image]]) -> None:
        result, pictures = answer
        for row, picture in pictures.items() if result is self.result else ():
            self.candidates.item(row).setIcon(toqpixmap(picture))

    def _visit(self, item: QListWidgetItem) -> None:
        if sequence := self._shown[self.candidates.row(item)]:
            self._session.playback.show(sequence)


def _portraits(
    request: tuple[Identification, Project, list[Sequence | None]],
) -> tuple[Identification, dict[int, Image.Image]]:
    result, project, sequences = request
    pictures = {}
    for row, sequence in enumerate(sequences):
        with suppress(ScanError, NoFaceError):  # Such a scan leaves its row without a picture.
            if sequence:
                pictures[row] = portrait(annotations(project, sequence)[0], 2 * THUMBNAIL)
    return result, pictures
