"""Start Qt and run the window."""

import gc
import signal
import sys
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QEvent, QObject
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication

from ..core.errors import FaceGCNError
from ..core.jobs.log import explained
from ..core.jobs.tuning import one_thread, tune_memory
from ..core.jobs.workers import stop_workers
from ..doctor_checks import has_display
from .log import start_log
from .preferences import set_theme, theme
from .state.session import Session
from .widgets import styled
from .window import MainWindow


class _FileOpener(QObject):
    """macOS sends a double-clicked file as an event, and not as an argument."""

    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._session = window.session

    def eventFilter(self, _: QObject, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent):
            self._session.opener.open(Path(event.file()))
        return isinstance(event, QFileOpenEvent)


def application() -> QApplication:
    sys.setswitchinterval(0.001)  # so that a busy background thread gives way to the window sooner
    tune_memory()
    gc.freeze()  # a search for garbage through all that was imported would stall the window for a tenth of a second
    one_thread()  # The limit stays for as long as the program runs.
    existing = QApplication.instance()
    return (
        existing
        if isinstance(existing, QApplication)
        else styled(QApplication(["facegcn"]), applicationName="FaceGCN Studio", desktopFileName="facegcn")
    )


def run_window(start: Callable[[Session], None]) -> None:
    if not has_display():
        raise FaceGCNError("there is no display to open a window on; 'facegcn detect' and 'facegcn export' need none")
    start_log()
    app = application()
    set_theme(theme())
    window = MainWindow()
    if sys.platform == "darwin":
        app.installEventFilter(_FileOpener(window))
    hook, sys.excepthook = sys.excepthook, lambda _, error, __: window.report(explained(error))
    interrupt = signal.signal(signal.SIGINT, signal.SIG_DFL)  # every edit is already stored
    try:
        window.show()
        start(window.session)
        app.exec()
    finally:
        sys.excepthook = hook
        signal.signal(signal.SIGINT, interrupt)
        stop_workers()
