"""Compare the surfaces of two faces."""

from contextlib import ExitStack
from pathlib import Path

from ..core.difference.difference import Difference, measure_difference
from ..core.difference.faces import MEAN, Face, group_face, sequence_face
from ..core.difference.regions import UNCHANGED, alignment_region
from ..core.difference.table import write_regions
from ..core.errors import FaceGCNError
from ..core.jobs.job import Job
from ..core.matching.identify import find_probe
from ..core.project.project import Project
from ..core.project.records import DETECTED
from .projects import AnyPath, opened


def difference(
    project: AnyPath | Project,
    before: AnyPath,
    after: AnyPath,
    *,
    before_frame: int | None = None,
    after_frame: int | None = None,
    align_on: str = UNCHANGED,
    landmark_set: str | None = None,
    job: Job | None = None,
) -> Difference:
    """Align two faces, and measure the distance and the volume between their surfaces.

    Parameters
    ----------
    project
        The `.facegcn` file, or an open `Project`.
    before, after
        Each is SUBJECT/SEQUENCE, the path of a scan or of a folder of frames, or a mean face: `mean` for the whole
        project's, or such as `mean:group=control`.
    before_frame, after_frame
        Frame numbers. By default each sequence's frame at rest is taken.
    align_on
        `unchanged` finds the skin that is the same on both. Otherwise it is regions, such as `forehead,nose`.
    landmark_set
        The name of an imported set to use in place of the detected landmarks.
    job
        Follows the work, receives its warnings, and can cancel it.

    Returns
    -------
    Difference
        It has `rms_mm` and `volume_mm3`, which is positive where the face has grown, and the same by `regions`.

    Examples
    --------
    >>> difference("study.facegcn", "P01/before/rest", "P01/after/rest").regions["cheek_left"].volume_mm3
    """
    alignment_region(align_on)  # A wrong name is refused before any scan is read.
    with opened(project) as own:
        first, second = (
            _face(own, name, number, landmark_set or DETECTED, job or Job())
            for name, number in ((before, before_frame), (after, after_frame))
        )
        return measure_difference(first, second, align_on)


def export_difference(result: Difference, out: AnyPath) -> Path:
    """Write the figures of the whole face and of each region, and return the file.

    Parameters
    ----------
    result
        What `difference` gave.
    out
        The .csv or .xlsx file to write.
    """
    return write_regions(result, Path(out))


def plot_difference(
    result: Difference, out: AnyPath, *, profile_mm: float | None = None, across_mm: float | None = None
) -> Path:
    """Draw both faces, the map of their distances and a section through them, and return the file.

    Parameters
    ----------
    result
        What `difference` gave.
    out
        The .png, .svg or .pdf file to write.
    profile_mm, across_mm
        Cut down the face this far to the subject's left of the midline, or across it at this height in the head frame.
        By default the section passes through the greatest change.
    """
    from ..core.difference.figure import write_figure
    from ..core.difference.section import Plane

    if profile_mm is not None and across_mm is not None:
        raise FaceGCNError("a figure has one section, so give either a profile or one across the face")
    planes = [Plane(bool(at), mm) for at, mm in enumerate((profile_mm, across_mm)) if mm is not None]
    return write_figure(result, planes[0] if planes else result.telling_plane(), Path(out))


def _face(project: Project, name: AnyPath, number: int | None, landmark_set: str, job: Job) -> Face:
    kind, _, group = str(name).partition(":")
    if isinstance(name, str) and kind == MEAN and not Path(name).exists():
        return group_face(project, [group] if group else [], landmark_set, job)
    with ExitStack() as stack:
        home, sequence = find_probe(project, name, stack)
        return sequence_face(home, sequence, number, landmark_set if home is project else DETECTED, job)
