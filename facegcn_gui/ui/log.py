"""Send what the libraries have to say to the log file, and keep the terminal quiet."""

import logging
from contextlib import suppress

from PySide6.QtCore import qInstallMessageHandler
from vtkmodules.vtkCommonCore import vtkFileOutputWindow, vtkLogger, vtkOutputWindow

from ..core.jobs.log import log_path

MAX_LOG_MB = 2


def start_log() -> None:
    path = log_path()
    handler: logging.Handler = logging.NullHandler()
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.exists() and path.stat().st_size > MAX_LOG_MB * 1e6:
            path.replace(path.with_suffix(".old"))
        handler = logging.FileHandler(path, encoding="utf-8")
    logging.basicConfig(handlers=[handler], format="%(asctime)s %(name)s: %(message)s")
    logging.captureWarnings(True)
    qInstallMessageHandler(lambda _, __, message: logging.getLogger("qt").warning(message))
    vtkLogger.SetStderrVerbosity(vtkLogger.VERBOSITY_OFF)
    vtkOutputWindow.SetInstance(vtkFileOutputWindow(file_name=str(path), append=True, flush=True))
