"""Ask what to evaluate."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QComboBox, QDialog, QDialogButtonBox, QFormLayout, QLineEdit, QSpinBox, QWidget

from ...core.evaluation.evaluate import evaluate, evaluate_imported
from ...core.evaluation.protocols import Options
from ...core.evaluation.result import Evaluation
from ...core.matching.expressions import NEUTRAL
from ...core.matching.methods.registry import Method
from ...core.matching.sampling import Sampling
from ...core.project.project import Project
from ..widgets import plain_label, styled
from .method_chooser import MethodChooser

PROTOCOLS = {
    "cross-emotion": "Trains on some expressions and probes with the others.",
    "subject-split": "Trains on 80% of the people. The rest are enrolled from one frame and probed frame by frame.",
    "one-shot": "Enrols one neutral frame of each person, and leaves a third of the people as strangers.",
    "open-set": "Tests the threshold: a third of the people in turn are strangers, and the rest are enrolled.",
    "cross-session": "Enrols each person's first visit and probes with their later ones.",
}
FROM_FILE = "as the file suggests"
FROM_FILE_MEANING = "Takes the file's own probes and gallery. A file with every pair gets cross-emotion."


class EvaluateDialog(QDialog):
    def __init__(self, parent: QWidget, method: Method, imported: Path | None = None) -> None:
        """With an `imported` file of scores or embeddings, it asks which of the two that is in place of a method."""
        super().__init__(parent)
        self._imported, self.kind = imported, QComboBox()
        self.kind.addItems(["Scores between scans", "An embedding of each scan"])
        self.kind.setCurrentIndex(bool(imported and "emb" in imported.stem.casefold()))
        self.chooser, self.protocol, self._meaning = MethodChooser(method), QComboBox(), plain_label()
        self._train = QLineEdit(placeholderText="the first half, such as angry, disgust, fear")
        self._source, self._target = (
            QLineEdit(placeholderText="any; or such as happy, or happy:4"),
            QLineEdit(placeholderText=NEUTRAL),
        )
        self._repeats, self._seed = (
            styled(QSpinBox(maximum=1000), specialValueText="As many as the protocol has"),
            QSpinBox(maximum=10**9),
        )
        self.protocol.addItems([FROM_FILE, *PROTOCOLS] if imported else list(PROTOCOLS))
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
        self._form = QFormLayout(styled(self, windowTitle="Evaluate", minimumWidth=480))
        rows: dict[str, QWidget] = {"The file holds": self.kind} if imported else {"Method": self.chooser}
        rows |= {"Protocol": self.protocol, "": self._meaning, "Train on": self._train, "Probe with": self._source}
        rows |= {"Enrol": self._target, "Splits of the data": self._repeats, "Random seed": self._seed}
        for title, widget in rows.items():
            self._form.addRow(title, widget)
        self._form.addRow(buttons)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.protocol.currentTextChanged.connect(self._show_options)
        self._show_options(self.protocol.currentText())

    def work(self, project: Project, landmark_set: str) -> Callable[..., Evaluation]:
        """The evaluation that was chosen, as a function that takes `job=`."""
        train, source, target = (
            one.text().strip() if self._form.isRowVisible(one) else ""
            for one in (self._train, self._source, self._target)
        )
        expressions = tuple(name for name in map(str.strip, train.split(",")) if name)
        options = Options(self._seed.value(), self._repeats.value() or None, expressions, source, target or NEUTRAL)
        protocol, sampling = self.protocol.currentText(), Sampling(landmark_set)
        if self._imported:
            chosen, embeddings = None if protocol == FROM_FILE else protocol, self.kind.currentIndex() == 1
            return partial(
                evaluate_imported, project, self._imported, chosen, options, embeddings=embeddings, sampling=sampling
            )
        return partial(
            evaluate,
            project,
            self.chooser.method,
            protocol,
            options,
            sampling=sampling,
            false_accepts=self.chooser.false_accepts,
        )

    def _show_options(self, protocol: str) -> None:
        self._meaning.setText(PROTOCOLS.get(protocol, FROM_FILE_MEANING))
        self._form.setRowVisible(self._train, protocol == "cross-emotion")
        for widget in (self._source, self._target):
            self._form.setRowVisible(widget, protocol == "subject-split")
