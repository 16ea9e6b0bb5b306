"""`facegcn`. The work is imported only once the arguments have been read, so help is instant."""

import io
import os
import sys
from pathlib import Path

from ..core.errors import FaceGCNError
from .arguments import parser


def main(arguments: list[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a name may hold letters that the output's encoding lacks
    options = parser().parse_args(arguments)
    try:
        Path.home()
    except RuntimeError:  # the user has no home folder, as in some containers
        os.environ["HOME"] = os.devnull  # libraries then find it unwritable, and go on without their caches
    # If this process is killed, loky's helper tidies up after it, and would report that as a leak.
    os.environ.setdefault("PYTHONWARNINGS", "ignore:resource_tracker")
    try:
        from ..core.jobs.tuning import tune_memory
        from ..core.jobs.workers import start_workers

        tune_memory()
        if options.command == "detect":
            start_workers("facegcn_gui.core.workflows.examination")
        from .commands import run

        return run(options)
    except FaceGCNError as error:
        print(f"facegcn: {error}", file=sys.stderr)
        return 1
    except BrokenPipeError:  # as when the output goes to `head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except Exception as error:  # the user gets one line, and the log gets the rest
        from ..core.jobs.log import explained

        print(f"facegcn: {explained(error)}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("facegcn: stopped; finished work is kept", file=sys.stderr)
        return 130


def open_main() -> int:
    return main(["open", *sys.argv[1:]])
