"""The Measure menu's commands: adding measurements, showing the study's table, and writing results."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QCheckBox, QComboBox, QDialog, QDialogButtonBox, QFormLayout

from ...core.errors import FaceGCNError
from ...core.jobs.job import Job
from ...core.measuring.aligned import SHAPE_TYPES, Alignment, aligned_shapes, write_shapes
from ...core.measuring.definitions import Definition
from ...core.measuring.figure import FIGURE_TYPES, write_curves
from ...core.measuring.groups import group_names, named_sequences
from ...core.measuring.mean_face import MESH_TYPES, mean_face, write_mean_face
from ...core.measuring.resolving import left_first
from ...core.measuring.study import Result, measure_study
from ...core.measuring.tables import write_results
from ...core.project.project import Project
from ...core.project.records import Sequence
from ...core.workflows.measuring import Kind
from ..docks import Docks
from ..panels.study_table import StudyTable
from ..state.session import Session
from ..widgets import plain_label
from .file_commands import TABLES, FileCommands


class MeasureCommands:
    def __init__(self, docks: Docks, session: Session, files: FileCommands, actions: dict[str, QAction]) -> None:
        self._docks, self._session, self._files, self._actions = docks, session, files, actions
        self._table: StudyTable | None = None

    def add(self, kind: Kind) -> None:
        """Measures the selected points together."""
        self._add([Definition.of(kind, *(one.name for one in self._session.selection.points))])

    def add_displacements(self) -> None:
        points = self._session.selection.points
        self._add([Definition.of(Kind.DISPLACEMENT, one.name) for one in points])

    def add_both_sides(self) -> None:
        """Adds the displacements of a pair and their ratio. One selected point is paired with its counterpart."""
        points, scheme = self._session.selection.points, self._session.document.scheme
        if len(points) == 1:
            index = scheme.index_of[points[0].name]
            if scheme.mirror[index] in (-1, index):
                raise FaceGCNError(f"{points[0].title} has no counterpart on the other side; Ctrl-click one for it")
            points += (scheme.points[scheme.mirror[index]],)
        names = [one.name for one in left_first(*points)]
        displacements = [Definition.of(Kind.DISPLACEMENT, name) for name in names]
        self._add([*displacements, Definition.of(Kind.RATIO, *names)])

    def show_table(self) -> None:
        if self._table is None:
            self._table = StudyTable(self._session, self._actions)
            self._docks.add(self._table, "Study table", Qt.DockWidgetArea.BottomDockWidgetArea)
        self._docks.show_panel(self._table)

    def set_table_aside(self, page: int) -> None:
        """The table leads to frames in the first page, so the other pages get its room."""
        if self._table:
            self._docks.set_aside(self._table, page != 0)

    def export_table(self, *, by_frame: bool = False) -> None:
        measurements = self._session.measurements.available

        def write(project: Project, path: Path, landmark_set: str, job: Job) -> Path:
            results = measure_study(project, project.catalogue.sequences(), measurements, landmark_set, job)
            write_results(results, path, by_frame=by_frame)
            return path

        if path := self._files.ask_to_save("Export the curves" if by_frame else "Export the study's table", TABLES):
            self._files.write_export(path, write)

    def export_aligned(self) -> None:
        boxes = (
            QCheckBox("Align by Procrustes analysis, at size 1"),
            QCheckBox("Give every frame, not only the rest frame"),
        )
        text = "Each face's landmarks are put in its own head frame, in millimetres, unless you choose otherwise."
        sequences, scheme = self._ask_for_sequences("Aligned coordinates", text, *boxes), self._session.document.scheme
        ticks = [box.isChecked() for box in boxes]

        def write(project: Project, path: Path, landmark_set: str, job: Job) -> Path:
            write_shapes(aligned_shapes(project, sequences, Alignment(scheme, landmark_set, *ticks), job), path)
            return path

        if sequences and (path := self._files.ask_to_save("Export aligned coordinates", SHAPE_TYPES)):
            self._files.write_export(path, write)

    def export_mean_face(self) -> None:
        sequences = self._ask_for_sequences("Mean face", "Each person counts once, by the mean of their rest frames.")

        def write(project: Project, path: Path, landmark_set: str, job: Job) -> Path:
            write_mean_face(project, mean_face(project, sequences, job, landmark_set), path)
            return path

        if sequences and (path := self._files.ask_to_save("Export the mean face", MESH_TYPES)):
            self._files.write_export(path, write)

    def save_plot(self) -> None:
        """Saves the curves of the table's selected rows, or else those under the timeline."""
        table = self._table if self._table and self._table.isVisible() else None
        results: list[Result] = (table and table.selected) or self._session.measurements.shown_results
        from_onset = bool(table and table.from_onset.isChecked())
        if not results:
            raise FaceGCNError("there is no curve to save: tick a measurement, or select rows of the study's table")
        if path := self._files.ask_to_save("Save the plot", FIGURE_TYPES):
            write_curves(results, path, from_onset=from_onset)  # Matplotlib's settings aren't safe across threads.
            self._files.announce(f"Wrote {path}")

    def _add(self, definitions: list[Definition]) -> None:
        self._session.measurements.add(definitions, self._session.document.scheme)

    def _ask_for_sequences(self, title: str, text: str, *options: QCheckBox) -> list[Sequence]:
        """Returns none if the user cancels."""
        project, dialog, group = self._session.project, QDialog(self._docks), QComboBox()
        assert project
        dialog.setWindowTitle(title)
        group.addItems(["All", *group_names(project.catalogue.sequences())])
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
        buttons.accepted.connect(dialog.accept)
        buttons.rejected.connect(dialog.reject)
        form = QFormLayout(dialog)
        form.addRow(plain_label(text))
        form.addRow("Sequences", group)
        for widget in (*options, buttons):
            form.addRow(widget)
        is_accepted = dialog.exec()
        dialog.deleteLater()
        return named_sequences(project, [group.currentText()] if group.currentIndex() else []) if is_accepted else []
