"""Bring scans into a project, and look after them there."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from ..core.exchange.importing import import_bnd_files
from ..core.io.atomic import require_suffix
from ..core.io.layouts.grouping import find_scans
from ..core.io.tables import TABLE_SUFFIXES
from ..core.jobs.job import Job
from ..core.project import edits, removal
from ..core.project.earlier_detections import restore_detections
from ..core.project.project import Project
from ..core.project.records import Producer
from ..core.workflows import adding, set_aside
from ..core.workflows.detect import Summary, detect_frames
from ..core.workflows.dry_run import sample_faces
from ..core.workflows.opening import remember_project
from ..core.workflows.overview import detector_notice, overview
from ..core.workflows.scan_table import apply_table, scan_rows, write_scan_table
from .projects import AnyPath, opened


def detect(
    scans: AnyPath,
    project: AnyPath | Project,
    *,
    again: bool = False,
    on_photograph: bool = False,
    layout: str | None = None,
    fps: float | None = None,
    unit: str | None = None,
    readmit: bool = False,
    dry_run: bool = False,
    job: Job | None = None,
) -> Summary:
    """Add scans to a project, creating it if need be, and detect landmarks on those that are new or have changed.

    Parameters
    ----------
    scans
        A scan, a folder of frames or a whole study.
    project
        The `.facegcn` file, or an open `Project`.
    again
        Also redo finished frames. Corrections, and frames that were started from three clicks, are kept.
    on_photograph
        Detect in the texture photograph, as the Face-GCN paper does.
    layout
        A pattern that names the parts of each path below `scans`, such as `{subject}/{session}/{sequence}_{frame}`.
    fps
        The frame rate. Without one, 25 frames a second is assumed.
    unit
        `mm`, `cm`, `in` or `m`. Without one, it is judged by the size of the face.
    readmit
        Also take in the scans of people who were removed from the project.
    dry_run
        Only work out how the scans would be grouped, and write nothing.
    job
        Follows the work, receives its warnings, and can cancel it.

    Returns
    -------
    Summary
        The counts `detected` and `landmarked`, and the lines `failures`, `warnings` and `overview`.

    Examples
    --------
    >>> print(*detect("scans", "study.facegcn", fps=60).overview, sep="; ")
    """
    job, found = job or Job(), find_scans(scans, layout)
    edits.check_rate_and_unit(fps, unit)
    with opened(project, create=True, in_memory=dry_run) as own:
        added = adding.add_scans(own, found, job, by_layout=layout is not None, readmit=readmit)
        ids = {frame.sequence_id for frame in added.frames}
        if fps is not None or unit is not None:
            sequences = [one for one in own.catalogue.sequences() if one.id in ids]
            own.history.apply(edits.set_rate_and_unit(own, sequences, fps, unit))
        if dry_run:
            summary = sample_faces(own, added.frames, job)
        else:
            remember_project(own.path)
            route = Producer.PHOTOGRAPH if on_photograph else Producer.DETECTOR
            summary = detect_frames(own, added.frames, again=again, route=route, job=job)
            paths = {frame.path for frame in added.frames}
            ids = {frame.sequence_id for frame in own.catalogue.frames() if frame.path in paths}
            summary.warnings.extend(
                import_bnd_files(own, [one for one in own.catalogue.sequences() if one.id in ids], job)
            )
        lines = overview(own, added.left_out) + detector_notice(own)
        return replace(summary, warnings=added.notes + summary.warnings, overview=lines)


def scans(
    project: AnyPath | Project,
    *,
    apply: AnyPath | None = None,
    fps: float | None = None,
    unit: str | None = None,
    out: AnyPath | None = None,
) -> list[dict[str, object]]:
    """List a project's scans, after making any changes that are asked for. No correction is lost by regrouping.

    Parameters
    ----------
    project
        The `.facegcn` file, or an open `Project`.
    apply
        A table (.csv or .xlsx) as `out` writes it, whose labels, rates, units and further columns are taken over.
    fps, unit
        The frame rate and the unit of the whole project.
    out
        A .csv or .xlsx file to write the table to.

    Returns
    -------
    list of dict
        Each file's `file`, `subject`, `session`, `sequence`, `frame`, `fps`, `unit`, `status` and further columns.
    """
    edits.check_rate_and_unit(fps, unit)
    if out is not None:
        require_suffix(Path(out), *TABLE_SUFFIXES)
    with opened(project) as own:
        if apply is not None:
            own.history.apply(apply_table(own, Path(apply)))
        if fps is not None or unit is not None:
            own.history.apply(edits.set_rate_and_unit(own, own.catalogue.sequences(), fps, unit))
        rows = scan_rows(own)
        if out is not None:
            write_scan_table(Path(out), rows)
        return rows


def relink(project: AnyPath | Project, folder: AnyPath, *, job: Job | None = None) -> int:
    """Find the scans that a project has lost, by their content, and return how many sequences that concerns.

    Parameters
    ----------
    project
        The `.facegcn` file, or an open `Project`.
    folder
        Where to look, subfolders included.
    job
        Follows the work, receives its warnings, and can cancel it.
    """
    with opened(project) as own:
        edit, found = adding.relink(own, Path(folder), job or Job())
        own.history.apply(edit)
        return found


def restore(project: AnyPath | Project, names: Iterable[str] = (), *, detections: bool = False) -> int:
    """Put work that was set aside onto the scans that replaced it, and return how many frames that concerns.

    Parameters
    ----------
    project
        The `.facegcn` file, or an open `Project`.
    names
        Subjects, or sequences as SUBJECT/SEQUENCE. By default the whole project.
    detections
        Instead, undo `detect(again=True)` where it replaced the landmarks of an earlier detector.
    """
    with opened(project) as own:
        restoring = restore_detections if detections else set_aside.restore_set_aside
        edit, frames = restoring(own, own.catalogue.named(names) or own.catalogue.sequences())
        own.history.apply(edit)
        return frames


def remove_subject(project: AnyPath | Project, subject: str) -> None:
    """Remove a person from a project, with all that was derived from them. Their scans stay on disk.

    Parameters
    ----------
    project
        The `.facegcn` file, or an open `Project`.
    subject
        The person's name in the project.
    """
    with opened(project) as own:
        removal.remove_subject(own, subject)
