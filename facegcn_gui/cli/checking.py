"""The commands that define and check landmarks."""

import json
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path

from .. import api
from ..core.errors import FaceGCNError
from ..core.io.atomic import require_suffix
from .printing import table
from .progress import Progress


def _review(options: Namespace) -> None:
    with Progress() as job:
        entries = api.review(options.project, scheme=options.scheme, landmark_set=options.set, job=job)
    if options.json:
        print(json.dumps([entry.as_json() for entry in entries], indent=2))
    elif entries:
        rows = [(one.sequence.label, one.frame.number, one.span, one.point.title, one.reason) for one in entries]
        print(table(("sequence", "worst", "frames", "point", "reason"), rows))
    else:
        print("Nothing to review.")


def _sheet(options: Namespace) -> None:
    with Progress() as job:
        path = api.contact_sheet(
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
        agreement = api.audit(options.project, **which)
    else:
        agreement = api.compare(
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


def _scheme(options: Namespace) -> None:
    name = options.name
    if options.source:
        with Progress() as job:
            name = api.add_scheme(options.project, options.source, name=name, frame=options.frame, job=job).name
    own = api.schemes(options.project)
    if options.out:
        if not name:
            raise FaceGCNError("name the scheme that is to be written")
        print(f"Wrote {api.export_scheme(options.project, name, options.out)}")
    elif name in own:
        rows = [
            (at, one.name, "by hand" if one.is_free else "automatic", one.definition)
            for at, one in enumerate(own[name].points)
        ]
        print(table(("index", "name", "placed", "definition"), rows))
    elif name:
        raise FaceGCNError(f"{options.project}: it has no scheme of its own called '{name}'")
    else:
        counts = [(name, len(one.landmarks), len(one.points) - len(one.landmarks)) for name, one in own.items()]
        print(
            table(("scheme", "landmarks", "semilandmarks"), counts) if own else "The project has no scheme of its own."
        )


COMMANDS: dict[str, Callable[[Namespace], None]] = {
    "scheme": _scheme,
    "review": _review,
    "sheet": _sheet,
    "compare": _compare,
}
