"""Measure a study, and align its faces."""

from collections.abc import Iterable
from pathlib import Path

from ..core.errors import FaceGCNError
from ..core.io.atomic import require_suffix
from ..core.io.tables import TABLE_SUFFIXES
from ..core.jobs.job import Job
from ..core.measuring.aligned import SHAPE_TYPES, Alignment, Shape, aligned_shapes, write_shapes
from ..core.measuring.definitions import EXAMPLE
from ..core.measuring.figure import FIGURE_TYPES, write_curves
from ..core.measuring.groups import named_sequences
from ..core.measuring.mean_face import MESH_TYPES, mean_face, write_mean_face
from ..core.measuring.resolving import Resolver
from ..core.measuring.saved import add_typed, remove_measurements, require_known, saved_definitions, write_scheme_file
from ..core.measuring.study import Result, measure_study
from ..core.measuring.tables import write_results
from ..core.project.history import Edit
from ..core.project.project import Project
from ..core.project.records import DETECTED
from .projects import AnyPath, opened

Names = str | Iterable[str]


def measure(
    project: AnyPath | Project,
    out: AnyPath | None = None,
    *,
    add: Names = (),
    remove: Names = (),
    only: Names = (),
    sequences: Names = (),
    landmark_set: str | None = None,
    by_frame: bool = False,
    plot: AnyPath | None = None,
    from_onset: bool = False,
    job: Job | None = None,
) -> list[Result]:
    """Take the project's measurements on every sequence.

    Parameters
    ----------
    project
        The `.facegcn` file, or an open `Project`.
    out
        A .csv or .xlsx table to write, with a row for each sequence and measurement.
    add
        Measurements to keep in the project. Each is `KIND:POINT[,POINT…]`, which may start with `NAME=`, or `farkas`
        or `asymmetry` for a standard set, or the path of a scheme file.
    remove
        The names of measurements to take out of the project.
    only
        The names of the measurements that are wanted. By default all.
    sequences
        Those that are wanted, each as SUBJECT, SUBJECT/SESSION/SEQUENCE or COLUMN=VALUE. By default all.
    landmark_set
        The name of an imported set to use in place of the detected landmarks.
    by_frame
        Give `out` a row for each frame instead.
    plot
        A .svg, .pdf or .png file in which to overlay the curves.
    from_onset
        In the plot, start each sequence's time at the onset of its movement.
    job
        Follows the work, receives its warnings, and can cancel it.

    Returns
    -------
    list of Result
        One for each sequence and measurement, with its `times_s`, `values` and `summary`.

    Examples
    --------
    >>> results = measure("study.facegcn", "table.csv", add="displacement:left_mouth_corner")
    >>> results[0].sequence.label, results[0].summary.peak
    """
    job, landmark_set, only = job or Job(), landmark_set or DETECTED, _listed(only)
    for path, suffixes in ((out, TABLE_SUFFIXES), (plot, FIGURE_TYPES)):
        if path:
            require_suffix(Path(path), *suffixes)
    with opened(project) as own:
        chosen = named_sequences(own, _listed(sequences))
        _change_measurements(own, _listed(add), _listed(remove), landmark_set)
        definitions = saved_definitions(own)
        require_known(only, [one.name for one in definitions])
        wanted = [one for one in definitions if not only or one.name in only]
        measurements, problems = Resolver(own, landmark_set).resolve_all(wanted)
        if not measurements and (out or plot or not remove):
            advice = f"{own.path}: it has no measurements yet; add one, such as {EXAMPLE}"
            raise FaceGCNError(next(iter(problems.values()), advice))
        job.warn_of([f"left out {problem}" for problem in problems.values()])
        results = measure_study(own, chosen, measurements, landmark_set, job) if measurements else []
    if out:
        write_results(results, Path(out), by_frame=by_frame)
    if plot:
        write_curves(results, Path(plot), from_onset=from_onset)
    return results


def share_measurements(project: AnyPath | Project, out: AnyPath, *, landmark_set: str | None = None) -> Path:
    """Write a scheme file with the project's landmarks and measurements, for `measure(add=…)` in another project.

    Parameters
    ----------
    project
        The `.facegcn` file, or an open `Project`.
    out
        The .json file to write.
    landmark_set
        The name of an imported set whose scheme is wanted in place of the 68 points.
    """
    with opened(project) as own:
        write_scheme_file(own, own.sets.scheme(landmark_set or DETECTED), Path(out), landmark_set or DETECTED)
    return Path(out)


def align(
    project: AnyPath | Project,
    out: AnyPath | None = None,
    *,
    procrustes: bool = False,
    by_frame: bool = False,
    sequences: Names = (),
    scheme: AnyPath | None = None,
    landmark_set: str | None = None,
    job: Job | None = None,
) -> list[Shape]:
    """Give each sequence's landmarks at rest in its head frame: +x to the subject's left, +y up and +z forwards.

    Parameters
    ----------
    project
        The `.facegcn` file, or an open `Project`.
    out
        A .csv, .xlsx, .tps, .nts or .npz file to write.
    procrustes
        Go on to align them by generalised Procrustes analysis, each at a centroid size of 1.
    by_frame
        Give every frame, with the head held still.
    sequences
        Those that are wanted, each as SUBJECT, SUBJECT/SESSION/SEQUENCE or COLUMN=VALUE. By default all.
    scheme
        `ibug68`, `bu83`, `farkas`, `mediapipe468`, `custom` or a scheme file. By default the set's own.
    landmark_set
        The name of an imported set to use in place of the detected landmarks.
    job
        Follows the work, receives its warnings, and can cancel it.

    Returns
    -------
    list of Shape
        Each has its `sequence`, `frame`, `points` and `centroid_size`.
    """
    if out:
        require_suffix(Path(out), *SHAPE_TYPES)
    with opened(project) as own:
        set_scheme = own.sets.scheme(landmark_set := landmark_set or DETECTED)
        alignment = Alignment(own.settings.scheme(scheme) if scheme else set_scheme, landmark_set, procrustes, by_frame)
        shapes = aligned_shapes(own, named_sequences(own, _listed(sequences)), alignment, job or Job())
    if out:
        write_shapes(shapes, Path(out))
    return shapes


def export_mean_face(
    project: AnyPath | Project,
    out: AnyPath,
    *,
    sequences: Names = (),
    landmark_set: str | None = None,
    job: Job | None = None,
) -> Path:
    """Write the mean of the people's faces at rest as a mesh, in the head frame and in millimetres.

    Parameters
    ----------
    project
        The `.facegcn` file, or an open `Project`.
    out
        The .ply or .obj file to write.
    sequences
        Those to average, each as SUBJECT, SUBJECT/SESSION/SEQUENCE or COLUMN=VALUE. By default all.
    landmark_set
        The name of an imported set to use in place of the detected landmarks.
    job
        Follows the work, receives its warnings, and can cancel it.
    """
    require_suffix(Path(out), *MESH_TYPES)
    with opened(project) as own:
        skin = mean_face(own, named_sequences(own, _listed(sequences)), job or Job(), landmark_set or DETECTED)
        write_mean_face(own, skin, Path(out))
    return Path(out)


def _change_measurements(project: Project, add: list[str], remove: list[str], landmark_set: str) -> None:
    """Makes one edit of them all, so a mistake in one leaves the project as it was."""
    if not add and not remove:
        return
    history = project.history
    with history.together():
        opposites = history.write(remove_measurements(project, remove).changes)
        for text in add:
            opposites = history.write(add_typed(project, text, landmark_set).changes) + opposites
    if opposites:
        history.note(Edit("change the measurements", opposites))


def _listed(names: Names) -> list[str]:
    return [str(one) for one in ([names] if isinstance(names, str | Path) else names)]
