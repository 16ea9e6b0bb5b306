"""Evaluate matchers, explain their failures, and write reports."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from ..core.diagnosis import explain as explaining
from ..core.diagnosis.explain import Case, Explanation
from ..core.evaluation import evaluate as evaluating
from ..core.evaluation import reproduce as reproducing
from ..core.evaluation import result as results
from ..core.evaluation.protocols import Options
from ..core.evaluation.result import Evaluation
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
    protocol: str = "cross-emotion",
    *,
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
        `cross-emotion`, `subject-split`, `one-shot` or `cross-session`.
    seed
        Makes the splits and the training repeatable.
    repeats
        How many splits to average over. By default 10 for `subject-split`, and otherwise 1.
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
    with opened(project) as own:
        options, sampling = (
            Options(seed, repeats, tuple(train), source, target),
            Sampling(landmark_set or DETECTED, frames),
        )
        return evaluating.evaluate(
            own, method, protocol, options, sampling=sampling, false_accepts=false_accepts, job=job
        )


def evaluations(project: AnyPath | Project) -> list[Evaluation]:
    """List the evaluations that a project keeps, oldest first.

    Parameters
    ----------
    project
        The `.facegcn` file, or an open `Project`.
    """
    with opened(project) as own:
        return results.evaluations(own)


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
    landmark_set: str | None = None,
    job: Job | None = None,
) -> Explanation:
    """Identify a sequence, split the margin into `evidence`, and rank the likely `causes` of a failure.

    Parameters
    ----------
    project
        The `.facegcn` file, or an open `Project`.
    sequence
        SUBJECT/SEQUENCE or SUBJECT/SESSION/SEQUENCE.
    method
        `best`, `surface`, `facegcn`, `pls`, `mlr`, `mlp` or `baseline`, with any variants after plus signs.
    landmark_set
        The name of an imported set to use in place of the detected landmarks.
    job
        Follows the work, receives its warnings, and can cancel it.
    """
    with opened(project) as own:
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
