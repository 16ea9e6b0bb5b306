"""Each command: call the API and print what came of it."""

import json
from argparse import Namespace
from collections.abc import Callable

from .. import api
from ..core.errors import FaceGCNError
from ..core.jobs.workers import stop_workers
from ..core.matching.methods.registry import method_named
from ..core.project.project import Project
from ..core.project.records import DETECTED
from ..core.workflows.agreement import COLUMNS
from ..demo.run import default_folder
from ..doctor import has_display
from . import matching
from .printing import table, warn
from .progress import Progress


def run(options: Namespace) -> int:
    try:
        return COMMANDS[options.command](options) or 0
    finally:
        stop_workers()


def _open(options: Namespace) -> None:
    api.open_window(options.path)


def _demo(options: Namespace) -> None:
    folder = options.headless or (None if has_display() else default_folder())
    with Progress() as job:
        matches = api.run_demo(headless=folder, job=job)
    for match in matches:
        print(f"{method_named(match.method).title} takes {match.probe} to be {match.decision or 'unknown'}.")
    if folder:
        print(f"The synthetic scans, landmarks.csv, matches.json and pictures are in {folder}")


def _detect(options: Namespace) -> None:
    with Progress() as job:
        summary = api.detect(
            options.scans, options.project, again=options.again, on_photograph=options.photograph, job=job
        )
    if summary.failures and not summary.landmarked:
        others = len(summary.failures) - 1
        raise FaceGCNError(summary.failures[0] + (f"; {others} more frames failed too" if others else ""))
    warn(summary.warnings)
    warn(summary.failures)
    counts = f"{summary.landmarked} frames have landmarks ({summary.detected} new), {len(summary.failures)} failed"
    print(f"{options.project}: {counts}")


def _export(options: Namespace) -> None:
    with Project(options.project) as opened, Progress() as job:
        project = opened.using(options.set or DETECTED)
        if options.patches:
            written = api.export_patches(project, options.out, job=job)
        elif options.descriptors:
            written = api.export_descriptors(project, options.out, job=job)
        elif options.animation:
            written = api.export_animation(project, options.out, options.animation, job=job)
        else:
            choices = {name: getattr(options, name) for name in ("scheme", "augmented", "still_head", "ras")}
            written = api.export(project, options.out, **choices, job=job)
        lacking = sum(tally.frames - tally.landmarked for tally in project.tallies().values())
    if lacking and not options.set:
        warn([f"{lacking} frames have no detection"])
    print(f"Wrote {written} from the landmark set '{project.landmark_set}'")


def _import(options: Namespace) -> None:
    choices = {name: getattr(options, name) for name in ("scheme", "frame", "scan_is_ras")}
    with Progress() as job:
        if options.corrections:
            done = f"{api.import_corrections(options.project, options.file, **choices, job=job)} points corrected"
        else:
            name, frames = api.import_landmarks(options.project, options.file, name=options.set, **choices, job=job)
            done = f"{frames} frames imported into the landmark set '{name}'"
    print(f"{options.project}: {done}")


def _relink(options: Namespace) -> None:
    print(f"{options.project}: {api.relink(options.project, options.folder)} sequences found again")


def _remove(options: Namespace) -> None:
    api.remove_subject(options.project, options.subject)
    print(f"{options.project}: {options.subject} removed; their scans are still on disk")


def _review(options: Namespace) -> None:
    with Progress() as job:
        entries = api.review(options.project, job=job)
    if options.json:
        print(json.dumps([entry.as_json() for entry in entries], indent=2))
    elif entries:
        rows = [(one.sequence.label, one.frame.number, one.span, one.point.title, one.reason) for one in entries]
        print(table(("sequence", "worst", "frames", "point", "reason"), rows))
    else:
        print("Nothing to review.")


def _compare(options: Namespace) -> None:
    agreement = api.compare(options.project, options.other)
    if options.json:
        print(json.dumps([dict(zip(COLUMNS, row, strict=True)) for row in agreement.rows()], indent=2))
    else:
        print(table(COLUMNS, agreement.rows()), agreement.summary(), sep="\n")


def _doctor(_: Namespace) -> int:
    checks = api.doctor()
    for check in checks:
        print(f"{'ok     ' if check.passed else 'PROBLEM'} {check.name}: {check.finding}")
        if not check.passed:
            print(f"        {check.remedy}")
    return int(not all(check.passed for check in checks))


COMMANDS: dict[str, Callable[[Namespace], int | None]] = {
    "open": _open,
    "demo": _demo,
    "detect": _detect,
    "export": _export,
    "import": _import,
    "relink": _relink,
    "remove": _remove,
    "review": _review,
    "compare": _compare,
    "doctor": _doctor,
    **matching.COMMANDS,
}
