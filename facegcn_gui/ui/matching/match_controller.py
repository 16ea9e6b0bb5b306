"""The tabs in the middle of the window: the scan, and the comparisons and evaluation once they are opened."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QCheckBox, QMessageBox, QTabWidget, QWidget

from ...core.diagnosis.causes import Cause
from ...core.diagnosis.rerun import Case
from ...core.difference.table import write_regions
from ...core.evaluation.evaluate import evaluate_again
from ...core.evaluation.result import Evaluation
from ...core.evaluation.score_files import SCORE_SUFFIXES, write_scores
from ...core.io.atomic import replacing
from ...core.matching.methods.registry import Method
from ...core.reports import PLOT_KINDS
from ...core.reports.report import Privacy, write_report
from ..commands.file_commands import TABLES, FileCommands
from ..stage.stage import Stage
from ..state.background import Task
from ..state.session import Session
from .compare_page import ComparePage
from .difference_page import DifferencePage
from .evaluate_dialog import EvaluateDialog
from .evaluation_page import EvaluationPage
from .failure_case import FailureCase


class MatchController(QTabWidget):
    changed = Signal()  # the page, or the evaluation on show

    def __init__(
        self, session: Session, stage: Stage, scan_page: QWidget, files: FileCommands, actions: dict[str, QAction]
    ) -> None:
        super().__init__(documentMode=True, tabBarAutoHide=True)
        self._session, self._stage, self._files, self._actions = session, stage, files, actions
        self.failure_case = FailureCase(session)
        self.compare_page: ComparePage | None = None
        self.evaluation_page: EvaluationPage | None = None
        self.difference_page: DifferencePage | None = None
        self.addTab(scan_page, "Scan")
        self.failure_case.opened.connect(self.show_comparison)
        self.failure_case.changed.connect(self._follow_case)
        self.currentChanged.connect(self._leave_scan)
        session.document.cleared.connect(self._clear)

    @property
    def evaluation(self) -> Evaluation | None:
        return self.evaluation_page.evaluation if self.evaluation_page else None

    def stop(self) -> None:
        if self.compare_page:
            self.compare_page.stop()
        if self.difference_page:
            self.difference_page.stop()

    def show_comparison(self) -> None:
        if self.compare_page is None:
            self.compare_page = ComparePage(self.failure_case, self._session, self._stage.editor, self._actions)
            self.compare_page.probe_shown.connect(self._follow_probe)
        self._raise(self.compare_page, "Compare")

    def show_difference(self) -> None:
        assert self._session.playback.sequence
        if self.difference_page is None:
            self.difference_page = DifferencePage(self._session, self._stage.editor, self._actions)
            self.difference_page.changed.connect(self.changed)
        self._raise(self.difference_page, "Two scans")
        self.difference_page.chooser.start_from(self._session.playback.sequence)

    def export_difference_figure(self) -> None:
        from ...core.difference.figure import write_figure

        page = self.difference_page
        assert page and page.difference
        found, plane = page.difference, page.section.plane
        limits = self._session.options.look.limits_of(found.map_on_after())
        if path := self._files.ask_to_save("Save the before-and-after figure", PLOT_KINDS):
            self._write("Drawing the figure", partial(write_figure, found, plane, path, limits))

    def export_difference_table(self) -> None:
        found = self.difference_page.difference if self.difference_page else None
        assert found
        if path := self._files.ask_to_save("Export the change by region", TABLES):
            self._write("Writing the table", partial(write_regions, found, path))

    def show_evaluations(self, latest: Evaluation | None = None) -> None:
        if self.evaluation_page is None:
            self.evaluation_page = EvaluationPage(self._session, self._actions)
            self.evaluation_page.changed.connect(self.changed)
            for cases in (self.evaluation_page.failures, self.evaluation_page.disagreements):
                cases.opened.connect(self._open_failure)
        self._raise(self.evaluation_page, "Evaluation")
        self.evaluation_page.show_latest(latest)

    def evaluate_imported(self) -> None:
        kinds = f"Scores or embeddings ({' '.join(f'*{suffix}' for suffix in SCORE_SUFFIXES)})"
        if path := self._files.ask_to_open("Choose another matcher's scores or embeddings", kinds):
            self.evaluate(Method(), path)

    def evaluate(self, method: Method, imported: Path | None = None) -> None:
        dialog, project = EvaluateDialog(self, method, imported), self._session.project
        assert project
        dialog.accepted.connect(lambda: self._evaluate(dialog.work(project, self._session.document.landmark_set)))
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()

    def evaluate_again(self) -> None:
        assert self._session.project and self.evaluation
        self._evaluate(partial(evaluate_again, self._session.project, self.evaluation))

    def go_to(self, cause: Cause) -> None:
        """Show the middle one of the cause's frames, and turn the camera to its landmark if it has only one."""
        project = self._session.project
        assert project
        frames = project.catalogue.frames(cause.sequence)
        own = [frame for frame in frames if frame.number in cause.frames] or frames[:1]
        self.setCurrentIndex(0)
        self._stage.visit(
            own[len(own) // 2],
            project.settings.scheme("ibug68").points[cause.landmarks[0]] if len(cause.landmarks) == 1 else None,
        )

    def export_json(self) -> None:
        if self.evaluation and (path := self._files.ask_to_save("Export the evaluation", {".json": "JSON"})):
            with replacing(path) as temporary:
                temporary.write_text(json.dumps(self.evaluation.as_json()), "utf-8")

    def export_plots(self) -> None:
        from ...core.reports.charts import write_plots

        assert self.evaluation_page
        if path := self._files.ask_to_save("Save the plots", PLOT_KINDS):
            self._write("Saving the plots", partial(write_plots, self.evaluation_page.shown, path))

    def export_scores(self) -> None:
        assert self.evaluation
        if path := self._files.ask_to_save("Export the scores", {".csv": "CSV", ".xlsx": "Excel", ".npz": "NumPy"}):
            self._write("Exporting the scores", partial(write_scores, self.evaluation, path))

    def _write(self, title: str, write: Callable[[], Path]) -> None:
        self._session.tasks.start(Task(title, lambda _: write(), lambda path: self._files.announce(f"Wrote {path}")))

    def export_report(self, what: Case | Evaluation | None) -> None:
        project = self._session.project
        assert project and what
        if (privacy := self.ask_about_privacy()) and (
            path := self._files.ask_to_save("Export the report", {".html": "Web pages"})
        ):
            work = partial(write_report, project, what, path, privacy)
            self._session.tasks.start(Task("Writing the report", work, lambda _: self._files.announce(f"Wrote {path}")))

    def ask_about_privacy(self) -> Privacy | None:
        box = QMessageBox(
            QMessageBox.Icon.Question,
            "Report",
            "Should the report show faces?",
            QMessageBox.StandardButton.Cancel,
            self,
        )
        box.setCheckBox(QCheckBox("Replace names with pseudonyms", box))
        with_faces, without = (
            box.addButton(text, QMessageBox.ButtonRole.AcceptRole) for text in ("With faces", "Without faces")
        )
        box.exec()
        box.deleteLater()
        chosen = box.clickedButton() in (with_faces, without)
        return Privacy(box.checkBox().isChecked(), box.clickedButton() is with_faces) if chosen else None

    def _evaluate(self, work: Callable[..., Evaluation]) -> None:
        self._session.tasks.start(Task("Evaluating", lambda job: work(job=job), self.show_evaluations))

    def _open_failure(self, case: Case) -> None:
        if self._session.document.landmark_set != case.sampling.landmark_set:
            self._session.document.choose_set(case.sampling.landmark_set)
        self.failure_case.open(case)

    def _leave_scan(self, page: int) -> None:
        """Deselects and stops playing, so that no key moves a point that can't be seen."""
        if page:
            with self._session.batch:
                self._session.selection.select(None)
                self._session.playback.playing = False
        self.changed.emit()

    def _raise(self, page: QWidget, title: str) -> None:
        if self.indexOf(page) < 0:
            self.addTab(page, title)
        self.setCurrentWidget(page)

    def _follow_probe(self, frame_id: int) -> None:
        """The Scan tab goes to the frame that the comparison shows, unless the user is at work there."""
        shown = self._session.playback.frame
        if self.currentWidget() is self.compare_page and not (shown and shown.frame.id == frame_id):
            self._session.playback.show_frame(frame_id)

    def _follow_case(self) -> None:
        if self.compare_page and self.failure_case.case is None:
            self.removeTab(self.indexOf(self.compare_page))

    def _clear(self) -> None:
        """Takes away the case and the evaluation, which may show someone who is no longer in the project."""
        self.failure_case.close()
        if self.difference_page:
            self.difference_page.clear()
            self.removeTab(self.indexOf(self.difference_page))
        if self.evaluation_page:
            self.evaluation_page.show_evaluation(None)
            self.removeTab(self.indexOf(self.evaluation_page))
