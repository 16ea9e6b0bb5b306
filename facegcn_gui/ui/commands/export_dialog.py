"""The one dialog through which everything is exported."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtGui import QAction
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QGridLayout,
    QListWidget,
    QStackedWidget,
    QTabWidget,
    QWidget,
)

from ...core.exchange.export import Choice, export_landmarks
from ...core.io.landmark_files.formats import WRITABLE
from ...core.jobs.job import Job
from ...core.matching.export import export_descriptors, export_patches
from ...core.project.project import Project
from ...core.wording import counted
from ..preferences import settings
from ..state.session import Session
from ..widgets import plain_label, styled
from .export_page import ExportPage
from .export_view import FigurePage, VideoPage
from .file_commands import TABLES, FileCommands

# Exports that other menus offer too: each one's action, title and description, and what it needs first.
ELSEWHERE = [
    ("export_table", "Measurements", "A row for each sequence and measurement.", "Add a measurement first."),
    ("export_curves", "Measurements by frame", "Every measurement on every frame.", "Add a measurement first."),
    ("save_plot", "Plot", "The curves on view, as SVG, PDF or PNG.", "Add a measurement first."),
    ("difference_figure", "Before and after", "Both faces, their map and a section.", "Compare two scans first."),
    ("difference_table", "Change by region", "The distances and volume between two faces.", "Compare two scans first."),
    ("evaluation_plots", "Evaluation plots", "The plots on view, as SVG, PDF or PNG.", "Run an evaluation first."),
    ("evaluation_scores", "Evaluation scores", "Every score of the evaluation on view.", "Run an evaluation first."),
    ("export_aligned", "Aligned coordinates", "Landmarks in the head frame, or Procrustes-aligned.", ""),
    ("export_meshes", "Registered meshes", "The template on every frame, all with the same triangles.", ""),
    ("export_mean_face", "Mean face", "The mean of a group's faces at rest, as a mesh.", ""),
    ("evaluation_report", "Evaluation report", "The evaluation on view, as a web page.", "Run an evaluation first."),
    (
        "case_report",
        "Report on a match",
        "Why a match came out so, as a web page.",
        "Open a match in Why first.",
    ),
]


class ExportCommands:
    """Makes the dialog when it is first wanted, and keeps it, so that it keeps its options."""

    def __init__(
        self, window: QWidget, session: Session, files: FileCommands, pages: QTabWidget, actions: dict[str, QAction]
    ) -> None:
        self._window, self._session, self._files, self._pages, self._actions = window, session, files, pages, actions
        self._dialog: ExportDialog | None = None

    def show(self, title: str = "") -> None:
        self._session.display.hold_still()
        self._dialog = self._dialog or ExportDialog(self._window, self._export_pages())
        self._dialog.open_at(title)

    def _export_pages(self) -> list[ExportPage]:
        session, files = self._session, self._files

        def plain(
            title: str, text: str, kinds: dict[str, str], write: Callable[[Project, Path, str, Job], Path]
        ) -> ExportPage:
            def export() -> None:
                if path := files.ask_to_save(f"Export {title}", kinds):
                    files.write_export(path, write)

            return ExportPage(title, text, export)

        return [
            LandmarksPage(session, files),
            FigurePage(session, files, self._pages),
            VideoPage(session, files, self._pages),
            *(_ActionPage(self._actions[id], *texts) for id, *texts in ELSEWHERE),
            plain(
                "Face-GCN's tensors",
                "Each sequence's patches, as Face-GCN takes them.",
                {".npz": "NumPy arrays"},
                export_patches,
            ),
            plain("PLS descriptors", "The distances, contours and ratios of PLS matching.", TABLES, export_descriptors),
        ]


class ExportDialog(QDialog):
    def __init__(self, parent: QWidget, pages: list[ExportPage]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export")
        self.pages = {page.title: page for page in pages}
        self.kinds, self._stack, self.obstacle = (
            styled(QListWidget(), maximumWidth=190),
            QStackedWidget(),
            plain_label(),
        )
        self.kinds.addItems(list(self.pages))
        self.kinds.setSpacing(2)
        for page in pages:
            self._stack.addWidget(page)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.export_button = buttons.addButton("Export…", QDialogButtonBox.ButtonRole.AcceptRole)
        self.export_button.setDefault(True)
        layout = QGridLayout(self)
        layout.addWidget(self.kinds, 0, 0)
        layout.addWidget(self._stack, 0, 1, 1, 2)
        layout.addWidget(self.obstacle, 1, 0, 1, 2)
        layout.addWidget(buttons, 1, 2)
        layout.setColumnStretch(1, 1)
        self.resize(700, 460)
        self.kinds.setCurrentRow(0)
        self.kinds.currentRowChanged.connect(self._show_page)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.accepted.connect(self._export)

    @property
    def page(self) -> ExportPage:
        return self.pages[self.kinds.currentItem().text()]

    def open_at(self, title: str) -> None:
        """Open at the page with that title, or else at the last one."""
        if title in self.pages and title != self.page.title:
            self.kinds.setCurrentRow(list(self.pages).index(title))
        else:
            self._show_page()
        self.open()

    def _show_page(self) -> None:
        self._stack.setCurrentWidget(self.page)
        self.obstacle.setText(self.page.prepare())
        self.export_button.setEnabled(not self.obstacle.text())

    def _export(self) -> None:
        if not self.obstacle.text():
            self.page.export()


class LandmarksPage(ExportPage):
    def __init__(self, session: Session, files: FileCommands) -> None:
        super().__init__("Landmarks", "Every frame's landmarks, in the scans' own units and axes.", self._export)
        self._session, self._files, self._chosen = session, files, plain_label()
        self.format = QComboBox()
        for name, format in WRITABLE.items():
            self.format.addItem(f"{format.title} ({', '.join(format.suffixes)})", name)
        self.format.setCurrentIndex(max(self.format.findData(settings().value("export_format")), 0))
        self.augmented, self.still_head = QCheckBox("Add the augmented points"), QCheckBox("Cancel head motion")
        self.ras, self._layout_note = QCheckBox("RAS axes in place of LPS"), plain_label()
        self.form.addRow("Points", self._chosen)
        self.form.addRow("Format", self.format)
        for widget in (self._layout_note, self.augmented, self.still_head, self.ras):
            self.form.addRow("", widget)
        self.format.currentIndexChanged.connect(self.prepare)

    def prepare(self) -> str:
        document, format = self._session.document, WRITABLE[self.format.currentData()]
        points = counted(len(document.scheme.points), "point")
        self._chosen.setText(f"{points} of the scheme '{document.scheme.name}', from the set '{document.landmark_set}'")
        self._layout_note.setText(
            "One file holds every frame."
            if format.holds_many
            else "Each frame gets a file, in a folder of the name that you give."
        )
        self.form.setRowVisible(self.ras, format.has_space)
        return ""

    def _export(self) -> None:
        document, name = self._session.document, self.format.currentData()
        format, ticks = WRITABLE[name], (self.augmented.isChecked(), self.still_head.isChecked())
        choice = Choice(document.scheme, document.landmark_set, *ticks, format.has_space and self.ras.isChecked(), name)
        settings().setValue("export_format", name)
        if path := self._files.ask_to_save("Export landmarks", dict.fromkeys(format.suffixes, format.title)):
            self._files.write_export(path, lambda project, path, _, job: export_landmarks(project, path, choice, job))


class _ActionPage(ExportPage):
    def __init__(self, action: QAction, title: str, description: str, needs: str) -> None:
        super().__init__(title, description, action.trigger)
        self._action, self._needs = action, needs

    def prepare(self) -> str:
        return "" if self._action.isEnabled() else self._needs
