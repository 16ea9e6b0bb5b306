"""The log file, which holds the details of unexpected errors."""

import traceback
from datetime import datetime
from pathlib import Path

from platformdirs import user_log_path

from ..errors import FaceGCNError


def log_path() -> Path:
    return user_log_path("facegcn") / "facegcn.log"


def explained(error: BaseException) -> str:
    """Returns one line about an error for the user. An unexpected error's traceback goes to the log."""
    if isinstance(error, FaceGCNError):
        return str(error)
    cause = " ".join(str(error).split())[:200] or type(error).__name__
    message = f"Something unexpected went wrong ({cause}). Your corrections are safe."
    try:
        log_path().parent.mkdir(parents=True, exist_ok=True)
        with log_path().open("a", encoding="utf-8", errors="backslashreplace") as file:
            print(f"{datetime.now():%Y-%m-%d %H:%M:%S} Unexpected error", file=file)
            traceback.print_exception(error, file=file)
    except OSError:
        return f"{message} The detail couldn't be written to {log_path()}"
    return f"{message} The detail is in {log_path()}"
