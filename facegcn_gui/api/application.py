"""Open the window, run the demo, and check the installation."""

from pathlib import Path

from ..core.errors import FaceGCNError
from ..core.jobs.job import Job
from ..core.matching.identify import Identification
from ..demo.run import default_folder, run_headless
from ..doctor_checks import Check, run_checks
from .projects import AnyPath


def open_window(path: AnyPath | None = None) -> None:
    """Show the window, and return when it is closed.

    Parameters
    ----------
    path
        A scan, a folder of scans or a project to open.
    """
    if path and not Path(path).exists():
        raise FaceGCNError(f"{path}: no such file or folder")
    from ..ui.app import run_window

    run_window(lambda session: session.opener.open(Path(path)) if path else None)


def run_demo(*, headless: AnyPath | None = None, job: Job | None = None) -> list[Identification]:
    """Open the window on synthetic heads.

    Parameters
    ----------
    headless
        A folder to write the heads, their landmarks and their matches to instead. The matches are then returned.
    job
        Follows the work, receives its warnings, and can cancel it.
    """
    if headless is not None:
        return run_headless(headless, job=job)
    from ..ui.app import run_window

    run_window(lambda session: session.opener.open_demo(default_folder()))
    return []


def doctor() -> list[Check]:
    """Check the detector, Qt and OpenGL. Each check has a `name`, whether it `passed`, a `finding` and a `remedy`."""
    return run_checks()
