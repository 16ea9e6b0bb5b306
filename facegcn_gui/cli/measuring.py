"""The commands that measure faces."""

from argparse import Namespace
from collections.abc import Callable
from typing import Any

from .. import api
from ..core.errors import FaceGCNError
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


def _align(options: Namespace) -> None:
    if not options.out and not options.mean_face:
        raise FaceGCNError("give -o for the coordinates, --mean-face for the mean face, or both")
    with Project(options.project) as project, Progress() as job:
        common: dict[str, Any] = {"sequences": options.sequence, "landmark_set": options.set, "job": job}
        if options.out:
            choices = {name: getattr(options, name) for name in ("procrustes", "by_frame", "scheme")}
            api.align(project, options.out, **choices, **common)
        if options.mean_face:
            api.export_mean_face(project, options.mean_face, **common)
    print(f"Wrote {' and '.join(filter(None, (options.out, options.mean_face)))}")


COMMANDS: dict[str, Callable[[Namespace], None]] = {"measure": _measure, "align": _align}
