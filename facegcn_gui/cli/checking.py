"""The commands that check landmarks."""

import json
from argparse import Namespace
from collections.abc import Callable

from .. import api
from .printing import table
from .progress import Progress


def _review(options: Namespace) -> None:
    with Progress() as job:
        entries = api.review(options.project, landmark_set=options.set, job=job)
    if options.json:
        print(json.dumps([entry.as_json() for entry in entries], indent=2))
    elif entries:
        rows = [(one.sequence.label, one.frame.number, one.span, one.point.title, one.reason) for one in entries]
        print(table(("sequence", "worst", "frames", "point", "reason"), rows))
    else:
        print("Nothing to review.")


def _compare(options: Namespace) -> None:
    agreement = api.compare(options.project, options.other, landmark_set=options.set)
    if options.json:
        print(json.dumps([dict(zip(agreement.columns, row, strict=True)) for row in agreement.rows()], indent=2))
    else:
        print(table(agreement.columns, agreement.rows()), agreement.summary(), sep="\n")


COMMANDS: dict[str, Callable[[Namespace], None]] = {"review": _review, "compare": _compare}
