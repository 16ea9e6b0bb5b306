"""The commands that measure faces."""

from argparse import Namespace
from collections.abc import Callable

from .. import api
from ..core.measuring.tables import caveats, cell_text, frame_table, summary_table
from ..core.project.project import Project
from .printing import table, warn
from .progress import Progress

LAST_PRINTED = "flagged"  # A terminal has no room for the columns after it.


def _measure(options: Namespace) -> None:
    names = ("add", "remove", "only", "by_frame", "plot", "from_onset")
    choices = {name: getattr(options, name) for name in names} | {"sequences": options.sequence}
    with Project(options.project) as project, Progress() as job:
        results = api.measure(project, options.out, **choices, landmark_set=options.set, job=job)
        if options.share:
            api.share_measurements(project, options.share, landmark_set=options.set)
    warn(caveats(results))
    if written := [name for name in (options.out, options.plot, options.share) if name]:
        print(f"Wrote {' and '.join(written)}")
    elif results:
        header, rows = (frame_table if options.by_frame else summary_table)(results)
        width = header.index(LAST_PRINTED) + 1
        print(table(header[:width], (map(cell_text, row[:width]) for row in rows)))


COMMANDS: dict[str, Callable[[Namespace], None]] = {"measure": _measure}
