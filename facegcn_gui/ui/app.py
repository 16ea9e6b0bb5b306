"""Start Qt and run the window."""

import logging
import signal
import sys
from collections.abc import Callable
from contextlib import suppress

from PySide6.QtWidgets import QApplication

from ..core.errors import FaceGCNError
from ..core.workflows.workers import log_path, one_thread, stop_workers
from .background import explained
from .doctor import has_display
from .session import Session
from .widgets import styled
from .window import MainWindow


def application() -> QApplication:
    one_thread()  # for as long as the program runs
    existing = QApplication.instance()
    return (
        existing
        if isinstance(existing, QApplication)
        else styled(QApplication(["facegcn"]), applicationName="FaceGCN Studio")
    )


def run_window(start: Callable[[Session], None]) -> None:
    if not has_display():
        raise FaceGCNError("there is no display to open a window on; 'facegcn detect' and 'facegcn export' need none")
    with suppress(OSError):
        log_path().parent.mkdir(parents=True, exist_ok=True)
        logging.getLogger("facegcn").addHandler(logging.FileHandler(log_path(), encoding="utf-8"))
    app, window = application(), MainWindow()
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
