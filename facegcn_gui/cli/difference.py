"""The command that compares two scans."""

import json
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path

from .. import api
from ..core.difference.table import TITLES, shown_rows
from ..core.io.atomic import require_suffix
from ..core.io.tables import TABLE_SUFFIXES
from ..core.measuring.figure import FIGURE_TYPES
from .printing import table, warn
from .progress import Progress


def _difference(options: Namespace) -> None:
    for path, suffixes in ((options.out, TABLE_SUFFIXES), (options.figure, FIGURE_TYPES)):
        if path:
            require_suffix(Path(path), *suffixes)
    with Progress() as job:
        found = api.difference(
            options.project,
            options.before,
            options.after,
            before_frame=options.before_frame,
            after_frame=options.after_frame,
            align_on=options.align_on,
            landmark_set=options.set,
            job=job,
        )
    warn(found.notes)
    if options.out:
        api.export_difference(found, options.out)
    if options.figure:
        api.plot_difference(found, options.figure, profile_mm=options.profile, across_mm=options.across)
    heading = f"From {found.before.title} to {found.after.title}. {found.summary}"
    print(json.dumps(found.as_json()) if options.json else f"{heading}\n{table(TITLES, shown_rows(found))}")


COMMANDS: dict[str, Callable[[Namespace], None]] = {"difference": _difference}
