"""Review landmarks, draw contact sheets, and compare raters."""

from pathlib import Path

from ..core.errors import FaceGCNError
from ..core.jobs.job import Job
from ..core.landmarks.schemes import Scheme
from ..core.project.project import Project
from ..core.project.records import DETECTED
from ..core.workflows.agreement import Agreement
from ..core.workflows.comparing import audit_result, compare_raters, compare_with_detector
from ..core.workflows.contact_sheet import list_tiles, write_sheet
from ..core.workflows.review import Entry, Reviewer, review_project
from .projects import AnyPath, opened


def review(
    project: AnyPath | Project,
    *,
    scheme: AnyPath | None = None,
    landmark_set: str | None = None,
    job: Job | None = None,
) -> list[Entry]:
    """List the points and frames that are most likely to be wrong.

    Parameters
    ----------
    project
        The `.facegcn` file, or an open `Project`.
    scheme
        A built-in scheme, one of the project's own, or a scheme file. By default the set's own.
    landmark_set
        The name of an imported set to use in place of the detected landmarks.
    job
        Follows the work, receives its warnings, and can cancel it.

    Returns
    -------
    list of Entry
        Worst first. Each has a `sequence`, a `frame`, a `point`, a `reason` and a `score_mm`.
    """
    with opened(project) as own:
        return review_project(own, landmark_set or DETECTED, job, _scheme(own, scheme))


def contact_sheet(
    project: AnyPath | Project,
    out: AnyPath,
    *,
    point: str | None = None,
    sequence: str | None = None,
    scheme: AnyPath | None = None,
    landmark_set: str | None = None,
    job: Job | None = None,
) -> Path:
    """Draw every scan with its points, or one landmark's close-up on every scan, with the oddest first.

    Parameters
    ----------
    project
        The `.facegcn` file, or an open `Project`.
    out
        The `.png` file to write.
    point
        The landmark to show close up. By default whole faces are shown.
    sequence
        Draw every frame of this sequence. By default each sequence is shown by its oddest frame.
    scheme, landmark_set, job
        As for `review`.

    Examples
    --------
    >>> contact_sheet("study.facegcn", "nasion.png", point="nasion", scheme="farkas")
    """
    with opened(project) as own:
        job, landmark_set = job or Job(), landmark_set or DETECTED
        points = _scheme(own, scheme) or own.sets.scheme(landmark_set)
        if (index := points.find(point) if point else None) is None and point:
            raise FaceGCNError(f"the scheme '{points.name}' has no point '{point}'")
        frames_of = own.catalogue.sequence(sequence) if sequence else None
        tiles = list_tiles(Reviewer(own, landmark_set, points, job), index, frames_of)
        return write_sheet(tiles, points, index, Path(out), job)


def compare(
    project: AnyPath | Project,
    other: AnyPath | Project | None = None,
    *,
    other_set: str | None = None,
    scheme: AnyPath | None = None,
    landmark_set: str | None = None,
    with_accepted: bool = False,
) -> Agreement:
    """Measure how far a project's points are from another rater's, from a second pass, or from the automatic ones.

    Two raters are compared only on the points that both placed, by hand or by importing them.

    Parameters
    ----------
    project
        The `.facegcn` file, or an open `Project`.
    other
        The other rater's project, which is left as it is.
    other_set
        The landmark set that holds the other rater's points, such as 'second pass'. Without this or `other`,
        corrections are compared with the automatic points.
    scheme
        Compare only this scheme's points. By default every point counts.
    landmark_set
        The name of an imported set to use in place of the detected landmarks.
    with_accepted
        Also count the points that one rater accepted and the other placed.

    Returns
    -------
    Agreement
        Its `rows()` give the errors by landmark, `statistics()` adds the technical error of measurement, the bias and
        the ICC, and `summary()` is one line for all.

    Examples
    --------
    >>> print(compare("study.facegcn", other_set="second pass", scheme="Our protocol").summary())
    """
    with opened(project) as own:
        ours, points = landmark_set or DETECTED, _scheme(own, scheme)
        if other is None and other_set is None:
            return compare_with_detector(own, ours, points)
        with opened(other or own, in_memory=not isinstance(other or own, Project)) as theirs:
            return compare_raters(own, ours, theirs, other_set or ours, points, with_accepted=with_accepted)


def audit(project: AnyPath | Project, *, scheme: AnyPath | None = None, landmark_set: str | None = None) -> Agreement:
    """Measure how far the landmarks are from the clicks of the blind audits that were made in the window.

    The parameters and the result are as for `compare`. The summary has 95% intervals.
    """
    with opened(project) as own:
        return audit_result(own, landmark_set or DETECTED, _scheme(own, scheme))


def _scheme(project: Project, name: AnyPath | None) -> Scheme | None:
    return project.settings.scheme(name) if name else None
