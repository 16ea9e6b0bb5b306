"""The export dialog's pages for figures and videos of whatever is on view."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from PIL import Image
from PIL.ImageQt import toqpixmap
from PySide6.QtCore import QPoint, QSignalBlocker, QSize, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QCheckBox, QComboBox, QLabel, QSpinBox, QTabWidget

from ...core.errors import FaceGCNError
from ...core.exchange.video import VIDEO_KINDS, write_video
from ...core.io.atomic import replacing
from ...core.jobs.job import Job
from ..stage.figure import Background, FigureOptions, Pane, as_image, blank_figure, draw_figure
from ..stage.film import TURN_FPS, TURN_FRAMES, Shot, playing, turning
from ..stage.overlay import selected
from ..stage.viewport import visible_viewports
from ..state.background import Latest, Task
from ..state.session import Session
from ..widgets import row_of, styled
from .export_page import ExportPage
from .file_commands import FileCommands

FIGURE, VIDEO = "Figure of the view", "Video of the view"
PICTURE_KINDS = {".png": "PNG", ".tif": "TIFF"}
MIN_PIXELS, MAX_PIXELS, MAX_VIDEO_PIXELS = 200, 6000, 3840
DOTS_PER_INCH = 300
PREVIEW = QSize(400, 250)
PLAY, TURN = "Play the sequence", "Turn from side to side"


class _ViewPage(ExportPage):
    """The options that figures and videos share, and their preview."""

    def __init__(self, title: str, description: str, session: Session, files: FileCommands, pages: QTabWidget) -> None:
        super().__init__(title, description, self._export)
        self._session, self._files, self._pages = session, files, pages
        self._panes, self._fitted_to = list[Pane](), QSize()
        self.pixels = [
            styled(QSpinBox(), minimum=MIN_PIXELS, maximum=MAX_PIXELS, singleStep=100, keyboardTracking=False)
            for _ in range(2)
        ]
        self.background = QComboBox()
        self.scale_bar, self.captions = (styled(QCheckBox(text), checked=True) for text in ("Scale bar", "Captions"))
        self.preview = styled(QLabel(), minimumSize=PREVIEW, alignment=Qt.AlignmentFlag.AlignCenter)
        self._previewer = Latest(lambda draw: draw(), self, session.errors)
        self.form.addRow("Pixels", row_of(self.pixels[0], QLabel("by"), self.pixels[1]))
        self.form.addRow("Background", self.background)
        self.form.addRow("", row_of(self.scale_bar, self.captions))
        self.form.addRow(self.preview)
        self._previewer.answered.connect(lambda picture: self.preview.setPixmap(toqpixmap(picture)))
        for signal in (self.background.activated, self.scale_bar.toggled, self.captions.toggled):
            signal.connect(self._show_preview)
        for box in self.pixels:
            box.valueChanged.connect(self._show_preview)

    @property
    def options(self) -> FigureOptions:
        size = self.pixels[0].value(), self.pixels[1].value()
        background = Background(self.background.currentText())
        return FigureOptions(size, background, self.scale_bar.isChecked(), self.captions.isChecked())

    def _take_view(self, width: int) -> None:
        """Unless the view has the shape that it last had, the size is set to its shape at this width."""
        self._panes = [Pane(one.picture, one.view) for one in visible_viewports(self._pages)]
        size = self._pages.currentWidget().size()
        if self._panes:
            size = QSize(sum(pane.view.size[0] for pane in self._panes), self._panes[0].view.size[1])
        if size != self._fitted_to:
            self._fitted_to = size
            for box, pixels in zip(
                self.pixels, (width, 2 * round(width * size.height() / size.width() / 2)), strict=True
            ):
                with QSignalBlocker(box):
                    box.setValue(pixels)
        for widget in (self.scale_bar, self.captions):
            widget.setEnabled(bool(self._panes))
        self.preview.clear()
        self._show_preview()

    def _show_preview(self) -> None:
        size = QSize(*self.options.size).scaled(PREVIEW, Qt.AspectRatioMode.KeepAspectRatio)
        self._previewer.request(self._drawing(replace(self.options, size=(size.width(), size.height()))))

    def _drawing(self, options: FigureOptions) -> Callable[[], Image.Image]:
        """A function that draws what is on view, and that may be called on any thread."""
        if self._panes:
            return partial(draw_figure, self._panes, self._session.options.look, options)
        page, figure = self._pages.currentWidget(), blank_figure(options)
        with QPainter(figure) as painter:
            zoom = min(options.size[0] / page.width(), options.size[1] / page.height())
            painter.scale(zoom, zoom)
            page.render(painter, QPoint())
        return partial(as_image, figure, options)

    def _export(self) -> None:
        raise NotImplementedError

    def _start(self, title: str, write: Callable[[Job], Path]) -> None:
        self._session.tasks.start(Task(title, write, lambda path: self._files.announce(f"Wrote {path}")))


class FigurePage(_ViewPage):
    def __init__(self, session: Session, files: FileCommands, pages: QTabWidget) -> None:
        super().__init__(FIGURE, "What is on view now, with its layers, as a PNG or a TIFF.", session, files, pages)
        self.background.addItems([one.value for one in Background])

    def prepare(self) -> str:
        self._take_view(2400)
        return ""

    def _export(self) -> None:
        project, draw = self._session.project, self._drawing(self.options)
        assert project

        def write(path: Path, _: Job) -> Path:
            with replacing(path) as temporary:
                draw().save(temporary, dpi=(DOTS_PER_INCH, DOTS_PER_INCH))
            return path

        if path := self._files.ask_to_save("Save the figure", PICTURE_KINDS):
            if path.parent.resolve() in {frame.path.parent for frame in project.catalogue.frames()}:
                raise FaceGCNError(f"{path}: beside the scans it could replace a texture; choose another folder")
            self._start("Drawing the figure", partial(write, path))


class VideoPage(_ViewPage):
    def __init__(self, session: Session, files: FileCommands, pages: QTabWidget) -> None:
        description = "What is on view now, with its layers, as an MP4 or a GIF. If a loop is set, only that is played."
        super().__init__(VIDEO, description, session, files, pages)
        self.background.addItems([Background.DARK.value, Background.WHITE.value])
        self.motion = QComboBox()
        self.form.insertRow(1, "Motion", self.motion)
        for box in self.pixels:
            box.setMaximum(MAX_VIDEO_PIXELS)

    def prepare(self) -> str:
        self._take_view(1000)
        can_play = self._pages.currentIndex() == 0 and len(self._session.playback.frames) > 1
        motions = [PLAY, TURN] if can_play and not self._session.options.blind else [TURN]
        if self.motion.count() != len(motions):
            self.motion.clear()
            self.motion.addItems(motions)
        return "" if self._panes else "No face is on view."

    def _export(self) -> None:
        session, options, look = self._session, self.options, self._session.options.look
        panes, count, fps = self._panes, TURN_FRAMES, float(TURN_FPS)
        play: Callable[[Job], Iterator[Shot]] | None = None
        if self.motion.currentText() == PLAY and (scene := session.display.scene):
            first, last = session.playback.loop or (0, len(session.playback.frames) - 1)
            request, held = replace(scene.request, layers=look.layers), replace(selected(session), held_place=None)
            play = partial(playing, panes, request, range(first, last + 1), look, held)
            count, fps = last - first + 1, scene.request.sequence.sequence.fps

        def pictures(job: Job) -> Iterator[tuple[int, Image.Image | str]]:
            for done, (number, shown) in enumerate(play(job) if play else turning(panes)):
                job.report("Drawing frames", done, count)
                yield number, shown if isinstance(shown, str) else draw_figure(shown, look, options)

        if path := self._files.ask_to_save("Save the video", VIDEO_KINDS):
            self._start("Drawing frames", lambda job: write_video(path, pictures(job), fps, job))
