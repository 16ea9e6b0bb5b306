"""Each command: call the API and print what came of it."""

import json
from argparse import Namespace
from collections.abc import Callable
from itertools import groupby
from operator import itemgetter
from typing import Any

from .. import api
from ..core.errors import FaceGCNError
from ..core.jobs.workers import stop_workers
from ..core.matching.methods.registry import method_named
from ..core.project.project import Project
from ..core.project.records import DETECTED
from ..core.wording import counted
from ..core.workflows.overview import overview
from ..demo.run import default_folder
from ..doctor_checks import has_display
from . import checking, difference, matching, measuring, skin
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
        print(f"The synthetic scans, landmarks.csv, measurements.csv, matches.json and pictures are in {folder}")


def _detect(options: Namespace) -> None:
    choices = {name: getattr(options, name) for name in ("again", "layout", "fps", "unit", "readmit", "dry_run")}
    with Progress() as job:
        summary = api.detect(options.scans, options.project, on_photograph=options.photograph, **choices, job=job)
    if summary.failures and not summary.landmarked and not options.dry_run:
        others = len(summary.failures) - 1
        raise FaceGCNError(summary.failures[0] + (f"; {counted(others, 'more frame')} failed too" if others else ""))
    warn(summary.warnings)
    warn(summary.failures)
    print(*summary.overview, sep="\n")
    counts = f"{summary.landmarked} frames have landmarks ({summary.detected} new), {len(summary.failures)} failed"
    print(f"{options.project}: {'nothing was written' if options.dry_run else counts}")


def _scans(options: Namespace) -> None:
    with Project(options.project) as project:
        rows = api.scans(project, apply=options.apply, fps=options.fps, unit=options.unit, out=options.out)
        lines = overview(project, [])
    if options.json:
        print(json.dumps(rows))
    elif options.out or options.apply or options.fps or options.unit:
        print(*lines, *([f"Wrote {options.out}"] if options.out else []), sep="\n")
    else:
        takes = [list(own) for _, own in groupby(rows, itemgetter("subject", "session", "sequence"))]
        columns = [name for name in (rows[0] if rows else ()) if name not in ("file", "frame", "status")]
        cells = ([*(own[0][name] or "" for name in columns), len(own), own[0]["file"]] for own in takes)
        print(table((*columns, "frames", "first file"), cells), lines[0], sep="\n")


def _export(options: Namespace) -> None:
    landmark_set = options.set or DETECTED
    with Project(options.project) as project, Progress() as job:
        common: dict[str, Any] = {"landmark_set": landmark_set, "job": job}
        if options.patches:
            written = api.export_patches(project, options.out, **common)
        elif options.descriptors:
            written = api.export_descriptors(project, options.out, **common)
        elif options.meshes:
            written = api.export_meshes(project, options.out, format=options.format, **common)
        elif options.animation:
            written = api.export_animation(project, options.out, options.animation, **common)
        else:
            choices = {name: getattr(options, name) for name in ("scheme", "augmented", "still_head", "ras", "format")}
            written = api.export(project, options.out, **choices, **common)
        lacking = sum(tally.frames - tally.landmarked for tally in project.catalogue.tallies().values())
    if lacking and not options.set:
        warn([f"{counted(lacking, 'frame')} without a detection"])
    print(f"Wrote {written} from the landmark set '{landmark_set}'")


def _import(options: Namespace) -> None:
    choices = {name: getattr(options, name) for name in ("scheme", "frame", "scan_is_ras")}
    with Progress() as job:
        if options.corrections:
            report = api.import_corrections(
                options.project, options.file, landmark_set=options.set, **choices, job=job
            ).report
        else:
            report = api.import_landmarks(options.project, options.file, name=options.set, **choices, job=job).report
    print(f"{options.project}: {report}")


def _relink(options: Namespace) -> None:
    with Progress() as job:
        found = api.relink(options.project, options.folder, job=job)
    print(f"{options.project}: {counted(found, 'sequence')} found again")


def _restore(options: Namespace) -> None:
    frames = counted(api.restore(options.project, options.names, detections=options.detections), "frame")
    if options.detections:
        print(f"{options.project}: the earlier detections of {frames} are back")
    else:
        print(f"{options.project}: the work on {frames} is back; check it on the new scans")


def _remove(options: Namespace) -> None:
    api.remove_subject(options.project, options.subject)
    print(f"{options.project}: {options.subject} removed; their scans are still on disk")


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
    "scans": _scans,
    "export": _export,
    "import": _import,
    "relink": _relink,
    "restore": _restore,
    "remove": _remove,
    "doctor": _doctor,
    **skin.COMMANDS,
    **checking.COMMANDS,
    **measuring.COMMANDS,
    **difference.COMMANDS,
    **matching.COMMANDS,
}
