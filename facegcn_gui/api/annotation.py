"""Read, import and export landmarks."""

from dataclasses import replace
from pathlib import Path

from ..core.exchange import animation, corrections, importing
from ..core.exchange.export import Choice, export_landmarks, sequence_landmarks
from ..core.exchange.incoming import Source
from ..core.exchange.report import CorrectionCount, ImportedSet
from ..core.jobs.job import Job
from ..core.landmarks.points import Landmarks
from ..core.project.project import Project
from ..core.project.records import DETECTED
from .projects import AnyPath, opened


def landmarks(
    project: AnyPath | Project,
    sequence: str,
    *,
    scheme: AnyPath | None = None,
    landmark_set: str | None = None,
    augmented: bool = False,
    still_head: bool = False,
    job: Job | None = None,
) -> dict[int, Landmarks]:
    """Get one sequence's landmarks, corrections included, in the scans' own units and axes.

    Parameters
    ----------
    project
        The `.facegcn` file, or an open `Project`.
    sequence
        SUBJECT/SEQUENCE or SUBJECT/SESSION/SEQUENCE.
    scheme
        `ibug68`, `bu83`, `farkas`, `mediapipe468`, `custom` or a scheme file. By default the set's own.
    landmark_set
        The name of an imported set to use in place of the detected landmarks.
    augmented
        Add Face-GCN's 37 augmented points after the scheme's.
    still_head
        Move each frame's points as if the head had stayed as it is on the neutral frame.
    job
        Follows the work, receives its warnings, and can cancel it.

    Returns
    -------
    dict of Landmarks
        By frame number. Each has `points` (points, 3), which are NaN where missing, and for each point its entry in
        `names`, `states`, `confidence` and `authors`.

    Examples
    --------
    >>> nose_tip = landmarks("study.facegcn", "P01/smile")[0].points[30]
    """
    with opened(project) as own:
        job, problems, choice = job or Job(), list[str](), _choice(own, scheme, landmark_set, augmented, still_head)
        found = sequence_landmarks(own, own.catalogue.sequence(sequence), choice, job, problems)
        by_number = {annotated.frame.number: points for annotated, points in found}
        job.warn_of(problems)
        return by_number


def export(
    project: AnyPath | Project,
    out: AnyPath,
    *,
    scheme: AnyPath | None = None,
    landmark_set: str | None = None,
    augmented: bool = False,
    still_head: bool = False,
    ras: bool = False,
    format: str = "",
    job: Job | None = None,
) -> Path:
    """Write every frame's landmarks, and return the file or the folder of files.

    Parameters
    ----------
    project
        The `.facegcn` file, or an open `Project`.
    out
        The file to write. Its suffix gives the format, unless `format` does.
    scheme
        `ibug68`, `bu83`, `farkas`, `mediapipe468`, `custom` or a scheme file. By default the set's own.
    landmark_set
        The name of an imported set to use in place of the detected landmarks.
    augmented
        Add Face-GCN's 37 augmented points after the scheme's.
    still_head
        Move each frame's points as if the head had stayed as it is on the neutral frame.
    ras
        Write 3D Slicer's formats as RAS, and not as LPS.
    format
        Chooses among formats that share a suffix: `wide` or `slicer-table` for .csv, and `morphologika` for .txt.
    job
        Follows the work, receives its warnings, and can cancel it.
    """
    with opened(project) as own:
        return export_landmarks(
            own, out, replace(_choice(own, scheme, landmark_set, augmented, still_head), ras=ras, format=format), job
        )


def export_animation(
    project: AnyPath | Project, out: AnyPath, sequence: str, *, landmark_set: str | None = None, job: Job | None = None
) -> Path:
    """Write a sequence with its landmarks as an animation, and return the file.

    Parameters
    ----------
    project
        The `.facegcn` file, or an open `Project`.
    out
        The .gif or .mp4 file to write.
    sequence
        SUBJECT/SEQUENCE or SUBJECT/SESSION/SEQUENCE.
    landmark_set
        The name of an imported set to use in place of the detected landmarks.
    job
        Follows the work, receives its warnings, and can cancel it.
    """
    with opened(project) as own:
        chosen = own.catalogue.sequence(sequence)
        return animation.export_animation(own, chosen, Path(out), landmark_set or DETECTED, job or Job())


def import_landmarks(
    project: AnyPath | Project,
    file: AnyPath,
    *,
    name: str = "",
    scheme: AnyPath | None = None,
    frame: str = "",
    scan_is_ras: bool = False,
    job: Job | None = None,
) -> ImportedSet:
    """Take landmarks in as a set beside the detected one.

    Parameters
    ----------
    project
        The `.facegcn` file, or an open `Project`.
    file
        A landmark file, or a folder of them.
    name
        The set's name. By default the file's.
    scheme
        Which points the file holds. By default that is told from their names or their number.
    frame
        SUBJECT/SEQUENCE/FRAME, where the file's name doesn't say which frame it is for.
    scan_is_ras
        For 3D Slicer's files: the scan is in RAS, though its header doesn't say so.
    job
        Follows the work, receives its warnings, and can cancel it.

    Returns
    -------
    tuple
        The set's name and how many frames it got. Its `report` has the names that were `matched` and `added`, what
        was `skipped`, its `guesses`, and `notes` on points that are worth a look.
    """
    with opened(project) as own:
        source = Source(Path(file), own.settings.scheme(scheme) if scheme else None, frame, scan_is_ras)
        return ImportedSet.of(importing.import_set(own, source, name, job))


def import_corrections(
    project: AnyPath | Project,
    file: AnyPath,
    *,
    scheme: AnyPath | None = None,
    frame: str = "",
    scan_is_ras: bool = False,
    landmark_set: str | None = None,
    job: Job | None = None,
) -> CorrectionCount:
    """Take a file's points as corrections, which then propagate.

    Parameters
    ----------
    project
        The `.facegcn` file, or an open `Project`.
    file
        A landmark file, or a folder of them.
    scheme
        Which points the file holds. By default that is told from their names or their number.
    frame
        SUBJECT/SEQUENCE/FRAME, where the file's name doesn't say which frame it is for.
    scan_is_ras
        For 3D Slicer's files: the scan is in RAS, though its header doesn't say so.
    landmark_set
        The set to correct. By default the one that a table was exported from, or else the detected one.
    job
        Follows the work, receives its warnings, and can cancel it.

    Returns
    -------
    int
        How many points were corrected. Its `report` is as for `import_landmarks`.
    """
    with opened(project) as own:
        source = Source(Path(file), own.settings.scheme(scheme) if scheme else None, frame, scan_is_ras)
        return CorrectionCount.of(corrections.import_corrections(own, source, landmark_set or "", job))


def _choice(
    project: Project, scheme: AnyPath | None, landmark_set: str | None, augmented: bool, still_head: bool
) -> Choice:
    own = project.sets.scheme(landmark_set or DETECTED)
    return Choice(project.settings.scheme(scheme) if scheme else own, landmark_set or DETECTED, augmented, still_head)
