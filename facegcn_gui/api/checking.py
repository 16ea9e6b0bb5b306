"""Review landmarks, and compare raters."""

from ..core.jobs.job import Job
from ..core.project.project import Project
from ..core.project.records import DETECTED
from ..core.workflows.agreement import Agreement, compare_projects, compare_with_detector
from ..core.workflows.review import Entry, review_project
from .projects import AnyPath, opened


def review(project: AnyPath | Project, *, landmark_set: str | None = None, job: Job | None = None) -> list[Entry]:
    """List the points and frames that are most likely to be wrong.

    Parameters
    ----------
    project
        The `.facegcn` file, or an open `Project`.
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
        return review_project(own, landmark_set or DETECTED, job)


def compare(
    project: AnyPath | Project, other: AnyPath | Project | None = None, *, landmark_set: str | None = None
) -> Agreement:
    """Measure how far a project's corrections are from another rater's, or from the detector's points.

    Parameters
    ----------
    project
        The `.facegcn` file, or an open `Project`.
    other
        The other rater's project, which is left as it is. By default the detector.
    landmark_set
        The name of an imported set to use in place of the detected landmarks.

    Returns
    -------
    Agreement
        Its `rows()` give the errors by landmark, and its `summary()` one line for all.
    """
    with opened(project) as own:
        if other is None:
            return compare_with_detector(own, landmark_set or DETECTED)
        with opened(other, in_memory=not isinstance(other, Project)) as theirs:
            return compare_projects(own, theirs, landmark_set or DETECTED)
