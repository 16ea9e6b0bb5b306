"""Evaluate matchers, explain their failures, and write reports."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from ..core.diagnosis import explain as explaining
from ..core.diagnosis.explain import Explanation
from ..core.diagnosis.rerun import Case, case_in
from ..core.errors import FaceGCNError
from ..core.evaluation import comparing
from ..core.evaluation import evaluate as evaluating
from ..core.evaluation import reproduce as reproducing
from ..core.evaluation import result as results
from ..core.evaluation.comparing import Comparison
from ..core.evaluation.protocols import DEFAULT_PROTOCOL, Options
from ..core.evaluation.result import Evaluation
from ..core.evaluation.score_files import write_scores
from ..core.io.layouts.grouping import find_scans
from ..core.jobs.job import Job
from ..core.matching.expressions import NEUTRAL
from ..core.matching.methods.calibration import DEFAULT_FALSE_ACCEPTS
from ..core.matching.methods.registry import DEFAULT_METHOD, method_named
from ..core.matching.sampling import FRAMES_PER_SEQUENCE, FrameSelection, Sampling
from ..core.project.project import Project
from ..core.project.records import DETECTED
from ..core.reports.report import Privacy, write_report
from ..core.workflows.adding import add_scans
from .projects import AnyPath, opened


def evaluate(
    project: AnyPath | Project,
    method: str = DEFAULT_METHOD,
    protocol: str | None = None,
    *,
    scores: AnyPath | None = None,
    embeddings: AnyPath | None = None,
    seed: int = 0,
    repeats: int | None = None,
    train: Iterable[str] = (),
    source: str = "",
    target: str = NEUTRAL,
    frames: int = FRAMES_PER_SEQUENCE,
    false_accepts: float = DEFAULT_FALSE_ACCEPTS,
    landmark_set: str | None = None,
    job: Job | None = None,
) -> Evaluation:
    """Measure a matcher under a protocol. The result is also kept in the project.

    Parameters
    ----------
    project
        The `.facegcn` file, or an open `Project`.
    method
        `best`, `surface`, `facegcn`, `pls`, `mlr`, `mlp` or `baseline`, with any variants after plus signs.
    protocol
        `cross-emotion`, `subject-split`, `one-shot`, `open-set` or `cross-session`. The first is the default, but
        `scores` of some probes against a gallery are by default taken as they are given.
    scores, embeddings
        A .csv, .xlsx or .npz file from another matcher, to evaluate in place of `method`.
    seed
        Makes the splits and the training repeatable.
    repeats
        How many splits to average over. By default 10 for `subject-split`, 3 for `open-set`, and otherwise 1.
    train
        The expressions that `cross-emotion` trains on.
    source, target
        The expressions that `subject-split` probes with and enrols, as EXPRESSION or EXPRESSION:LEVEL.
    frames
        The most frames that stand for each sequence.
    false_accepts
        How often a stranger may be taken for someone, from 0 to 1, for the methods that can answer "unknown".
    landmark_set
        The name of an imported set to use in place of the detected landmarks.
    job
        Follows the work, receives its warnings, and can cancel it.

    Returns
    -------
    Evaluation
        It has `rank1`, the other figures in `summary`, and all as JSON values in `record`.
    """
    if sum(map(bool, (scores, embeddings, method != DEFAULT_METHOD))) > 1:
        raise FaceGCNError("give only one of a method, scores and embeddings")
    options, sampling = Options(seed, repeats, tuple(train), source, target), Sampling(landmark_set or DETECTED, frames)
    with opened(project) as own:
        if path := scores or embeddings:
            return evaluating.evaluate_imported(
                own,
                Path(path),
                protocol,
                options,
                embeddings=not scores,
                sampling=sampling,
                false_accepts=false_accepts,
                job=job,
            )
        return evaluating.evaluate(
            own, method, protocol or DEFAULT_PROTOCOL, options, sampling=sampling, false_accepts=false_accepts, job=job
        )


def evaluations(project: AnyPath | Project, numbers: Iterable[int] = ()) -> list[Evaluation]:
    """List the evaluations that a project keeps, oldest first.

    Parameters
    ----------
    project
        The `.facegcn` file, or an open `Project`.
    numbers
        The numbers of those that are wanted. By default all are.
    """
    with opened(project) as own:
        return results.numbered(own, chosen) if (chosen := list(numbers)) else results.evaluations(own)


def compare_evaluations(evaluations: Iterable[Evaluation]) -> Comparison:
    """List the probes whose true person ranks first in some evaluations and not in others.

    Parameters
    ----------
    evaluations
        Two or more evaluations of one project.

    Returns
    -------
    Comparison
        It has `shared_probes`, and `disagreements`, each with its `probe` and its `outcomes` in words.
    """
    return comparing.compare_evaluations(list(evaluations))


def plot_evaluations(evaluations: Iterable[Evaluation], out: AnyPath) -> Path:
    """Draw evaluations on one CMC, ROC and DET plot, with their genuine and impostor scores, and return the file.

    Parameters
    ----------
    evaluations
        One or more evaluations. A single one also gets its confusion matrix.
    out
        The .svg, .pdf or .png file to write.
    """
    from ..core.reports.charts import write_plots

    return write_plots(list(evaluations), Path(out))


def export_scores(evaluation: Evaluation, out: AnyPath) -> Path:
    """Write every probe's score against every person in its gallery, and return the file.

    Parameters
    ----------
    evaluation
        What `evaluate` gave, or one of `evaluations`.
    out
        The .csv, .xlsx or .npz file to write. `evaluate` reads it back as `scores`.
    """
    return write_scores(evaluation, Path(out))


def reproduce(
    paper: str, scans: AnyPath, project: AnyPath | Project, *, frames: int = FRAMES_PER_SEQUENCE, job: Job | None = None
) -> Iterator[tuple[str, Evaluation]]:
    """Rerun a paper's experiments on a data set, and yield each one's title and evaluation as it is finished.

    Parameters
    ----------
    paper
        `face-gcn` or `pls`.
    scans
        The data set's folder.
    project
        The `.facegcn` file, or an open `Project`.
    frames
        The most frames that stand for each sequence.
    job
        Follows the work, receives its warnings, and can cancel it.
    """
    reproducing.check_paper(paper)
    job, found = job or Job(), find_scans(scans)
    with opened(project, create=True) as own:
        job.warn_of([f"{path}: {reason}" for path, reason in add_scans(own, found, job).left_out])
        yield from reproducing.reproduce(own, paper, frames, job)


def explain(
    project: AnyPath | Project,
    sequence: str,
    method: str = DEFAULT_METHOD,
    *,
    evaluation: Evaluation | None = None,
    landmark_set: str | None = None,
    job: Job | None = None,
) -> Explanation:
    """Identify a sequence, say what `decided` the match, and rank the likely `causes` of a failure.

    Parameters
    ----------
    project
        The `.facegcn` file, or an open `Project`.
    sequence
        SUBJECT/SEQUENCE or SUBJECT/SESSION/SEQUENCE.
    method
        `best`, `surface`, `facegcn`, `pls`, `mlr`, `mlp` or `baseline`, with any variants after plus signs.
    evaluation
        Explain the sequence's match in this evaluation, with its own matcher or imported scores, and its gallery.
    landmark_set
        The name of an imported set to use in place of the detected landmarks.
    job
        Follows the work, receives its warnings, and can cancel it.
    """
    with opened(project) as own:
        if evaluation:
            return explaining.explain(own, case_in(evaluation, own.catalogue.sequence(sequence)), job)
        probe = FrameSelection(own.catalogue.sequence(sequence).id)
        return explaining.explain(
            own, Case(method_named(method), probe, sampling=Sampling(landmark_set or DETECTED)), job
        )


def report(
    project: AnyPath | Project,
    result: Evaluation | Explanation,
    out: AnyPath,
    *,
    pseudonyms: bool = False,
    faces: bool = True,
    job: Job | None = None,
) -> Path:
    """Write a result as one web page, pictures included, and return the file.

    Parameters
    ----------
    project
        The `.facegcn` file, or an open `Project`.
    result
        What `evaluate` or `explain` gave.
    out
        The .html file to write.
    pseudonyms
        Replace people's names.
    faces
        Include pictures of faces.
    job
        Follows the work, receives its warnings, and can cancel it.
    """
    with opened(project) as own:
        what = result if isinstance(result, Evaluation) else result.case
        return write_report(own, what, Path(out), Privacy(pseudonyms, faces), job or Job())
