"""Ask what to evaluate."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QComboBox, QDialog, QDialogButtonBox, QFormLayout, QLineEdit, QSpinBox, QWidget

from ...core.evaluation.evaluate import evaluate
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
    "cross-session": "Enrols each person's first visit and probes with their later ones.",
}


class EvaluateDialog(QDialog):
    def __init__(self, parent: QWidget, method: Method) -> None:
        super().__init__(parent)
        self.chooser, self.protocol, self._meaning = MethodChooser(method), QComboBox(), plain_label()
        self._train = QLineEdit(placeholderText="the first half, such as angry, disgust, fear")
        self._source, self._target = (
            QLineEdit(placeholderText="any; or such as happy, or happy:4"),
            QLineEdit(placeholderText=NEUTRAL),
        )
        self._repeats, self._seed = styled(QSpinBox(maximum=1000), specialValueText="usual"), QSpinBox(maximum=10**9)
        self.protocol.addItems(list(PROTOCOLS))
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
        self._form = QFormLayout(styled(self, windowTitle="Evaluate", minimumWidth=480))
        rows = {"Method": self.chooser, "Protocol": self.protocol, "": self._meaning, "Train on": self._train}
        rows |= {"Probe with": self._source, "Enrol": self._target, "Splits": self._repeats, "Seed": self._seed}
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
        return partial(
            evaluate,
            project,
            self.chooser.method,
            self.protocol.currentText(),
            options,
            sampling=Sampling(landmark_set),
            false_accepts=self.chooser.false_accepts,
        )

    def _show_options(self, protocol: str) -> None:
        self._meaning.setText(PROTOCOLS[protocol])
        self._form.setRowVisible(self._train, protocol == "cross-emotion")
        for widget in (self._source, self._target):
            self._form.setRowVisible(widget, protocol == "subject-split")
