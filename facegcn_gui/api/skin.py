"""Follow the skin, export it, and place a lab's own points by example."""

from pathlib import Path

from ..core.exchange import meshes
from ..core.jobs.job import Job
from ..core.landmarks.skin import Skin
from ..core.learning.placing import Placing, learn_scheme, plan_placing, worked_on_scheme
from ..core.learning.steadying import plan_steadying
from ..core.project.annotations import SequenceAnnotations
from ..core.project.estimates import forgetting_estimates
from ..core.project.project import Project
from ..core.project.records import DETECTED
from ..core.workflows.tracking import sequence_skins
from .projects import AnyPath, opened


def skins(project: AnyPath | Project, sequence: str, *, job: Job | None = None) -> dict[int, Skin]:
    """Get the template as it lies on each frame of a sequence, tracking what hasn't been tracked.

    Parameters
    ----------
    project
        The `.facegcn` file, or an open `Project`.
    sequence
        SUBJECT/SEQUENCE or SUBJECT/SESSION/SEQUENCE.
    job
        Follows the work, receives its warnings, and can cancel it.

    Returns
    -------
    dict of Skin
        By frame number, for the frames that have a face. Each has `vertices` (5597, 3) in millimetres in the scan's
        axes, and for each vertex whether it is `shown` and its expected `error_mm`. All have the same `triangles`.

    Examples
    --------
    >>> frames = skins("study.facegcn", "P01/smile")
    >>> moved = frames[30].vertices - frames[0].vertices
    """
    with opened(project) as own:
        annotated = SequenceAnnotations(own, own.catalogue.sequence(sequence))
        found = zip(annotated.frames, sequence_skins(annotated, job or Job()), strict=True)
        return {frame.frame.number: skin for frame, skin in found if skin}


def export_meshes(
    project: AnyPath | Project,
    folder: AnyPath,
    *,
    landmark_set: str | None = None,
    format: str = "ply",
    job: Job | None = None,
) -> Path:
    """Write the template as it lies on every frame, in the scans' own units and axes, and return the folder.

    Parameters
    ----------
    project
        The `.facegcn` file, or an open `Project`.
    folder
        It gets a file for each frame. All have the same vertices in the same order.
    landmark_set
        The set whose corrections pull the meshes. By default the detected one.
    format
        `ply`, which also holds `shown` and `confidence` for each vertex, or `obj`.
    job
        Follows the work, receives its warnings, and can cancel it.
    """
    with opened(project) as own:
        return meshes.export_meshes(own, Path(folder), landmark_set or DETECTED, job or Job(), format)


def place(
    project: AnyPath | Project,
    *,
    scheme: AnyPath | None = None,
    landmark_set: str | None = None,
    dry_run: bool = False,
    job: Job | None = None,
) -> Placing:
    """Learn from the points that people have corrected, accepted or imported, and give them to the other frames.

    Parameters
    ----------
    project
        The `.facegcn` file, or an open `Project`.
    scheme
        The points to learn. By default an imported set's own, or else every point that has examples.
    landmark_set
        The name of an imported set to use in place of the detected landmarks.
    dry_run
        Only say what would be gained.
    job
        Follows the work, receives its warnings, and can cancel it.

    Returns
    -------
    Placing
        Its `lessons` give, by the points' names, the number of `people` among the examples, and the mean error
        `before_mm` and `after_mm` on each person when they are left out. `learnt` and `tracked` count sequences.
    """
    with opened(project) as own:
        job, name = job or Job(), landmark_set or DETECTED
        points = own.settings.scheme(scheme) if scheme else worked_on_scheme(own, name)
        lessons = learn_scheme(own, points, name, job)
        if dry_run:
            return Placing(lessons)
        own.history.apply((placing := plan_placing(own, points, name, lessons, job)).edit)
        return placing


def steady(project: AnyPath | Project, sequences: list[str] | None = None, *, job: Job | None = None) -> int:
    """Make the detected 68 follow the tracked skin, which removes their jitter. Returns how many points that moves.

    Parameters
    ----------
    project
        The `.facegcn` file, or an open `Project`.
    sequences
        Each as SUBJECT/SEQUENCE or SUBJECT/SESSION/SEQUENCE. By default all.
    job
        Follows the work, receives its warnings, and can cancel it.
    """
    with opened(project) as own:
        chosen = [*map(own.catalogue.sequence, sequences)] if sequences else own.catalogue.sequences()
        own.history.apply(edit := plan_steadying(own, chosen, job or Job()))
        return len([*edit.changes])


def unplace(project: AnyPath | Project, *, landmark_set: str | None = None) -> int:
    """Take back what `place` and `steady` did, except where a person has accepted it. Returns how many points go.

    Parameters
    ----------
    project
        The `.facegcn` file, or an open `Project`.
    landmark_set
        The name of an imported set to use in place of the detected landmarks.
    """
    with opened(project) as own:
        own.history.apply(edit := forgetting_estimates(own, landmark_set or DETECTED))
        return len([*edit.changes])
