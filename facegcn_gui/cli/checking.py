"""The commands that check landmarks."""

import json
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path

from ..api import checking
from ..core.io.atomic import require_suffix
from .printing import table
from .progress import Progress


def _review(options: Namespace) -> None:
    with Progress() as job:
        entries = checking.review(options.project, scheme=options.scheme, landmark_set=options.set, job=job)
    if options.json:
        print(json.dumps([entry.as_json() for entry in entries], indent=2))
    elif entries:
        rows = [(one.sequence.label, one.frame.number, one.span, one.point.title, one.reason) for one in entries]
        print(table(("sequence", "worst", "frames", "point", "reason"), rows))
    else:
        print("Nothing to review.")


def _sheet(options: Namespace) -> None:
    with Progress() as job:
        path = checking.contact_sheet(
            options.project,
            options.out,
            point=options.point,
            sequence=options.sequence,
            scheme=options.scheme,
            landmark_set=options.set,
            job=job,
        )
    print(f"Wrote {path}")


def _compare(options: Namespace) -> None:
    which = {"scheme": options.scheme, "landmark_set": options.set}
    if options.audit:
        agreement = checking.audit(options.project, **which)
    else:
        agreement = checking.compare(
            options.project, options.other, other_set=options.other_set, with_accepted=options.with_accepted, **which
        )
    if options.out:
        require_suffix(Path(options.out), ".csv", ".xlsx")
        agreement.export(Path(options.out))
    if options.plot:
        from ..core.reports.agreement_chart import write_bland_altman  # matplotlib is slow to load

        write_bland_altman(agreement, Path(options.plot))
    rows = agreement.statistics()
    if options.json:
        print(json.dumps(rows, indent=2))
    else:
        cells = (["-" if cell is None else cell for cell in row.values()] for row in rows)
        print(table(rows[0], cells), agreement.summary(), sep="\n")


COMMANDS: dict[str, Callable[[Namespace], None]] = {"review": _review, "sheet": _sheet, "compare": _compare}
