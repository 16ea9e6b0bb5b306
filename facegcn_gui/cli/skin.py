"""The commands that place points by example and by tracking."""

from argparse import Namespace
from collections.abc import Callable

from ..api import skin
from ..core.learning.report import HEADER, lesson_rows, outcome
from ..core.wording import counted
from .printing import table
from .progress import Progress


def _place(options: Namespace) -> None:
    if options.undo:
        print(
            f"{options.project}: {counted(skin.unplace(options.project, landmark_set=options.set), 'point')} taken back"
        )
        return
    with Progress() as job:
        placing = skin.place(
            options.project, scheme=options.scheme, landmark_set=options.set, dry_run=options.dry_run, job=job
        )
    print(table(HEADER, lesson_rows(placing.lessons)))
    print(f"{options.project}: {'nothing was written' if options.dry_run else outcome(placing)}")


def _steady(options: Namespace) -> None:
    with Progress() as job:
        points = skin.steady(options.project, options.sequences, job=job)
    print(f"{options.project}: {counted(points, 'point')} steadied")


COMMANDS: dict[str, Callable[[Namespace], None]] = {"place": _place, "steady": _steady}
