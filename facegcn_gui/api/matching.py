"""Train matchers, and identify and verify people."""

from collections.abc import Iterable
from pathlib import Path

from ..core.jobs.job import Job
from ..core.matching import export, training
from ..core.matching import identify as identifying
from ..core.matching.gallery import enrolled
from ..core.matching.identify import Identification, Verification
from ..core.matching.methods.calibration import DEFAULT_FALSE_ACCEPTS
from ..core.matching.methods.registry import DEFAULT_METHOD, method_named
from ..core.matching.sampling import FRAMES_PER_SEQUENCE, Sampling
from ..core.matching.trained_model import TrainedModel
from ..core.matching.training import Estimate
from ..core.project.edits import set_for_matching
from ..core.project.history import joined
from ..core.project.project import Project
from ..core.project.records import DETECTED
from .projects import AnyPath, opened


def gallery(project: AnyPath | Project, *, add: Iterable[str] = (), remove: Iterable[str] = ()) -> list[str]:
    """Change who is enrolled, and return the labels of the enrolled sequences.

    Parameters
    ----------
    project
        The `.facegcn` file, or an open `Project`.
    add, remove
        Subjects, or sequences as SUBJECT/SEQUENCE. Those in `remove` are taken out first.
    """
    with opened(project) as own:
        parts = [
            set_for_matching(own.catalogue.named(names), "enrolled", on) for names, on in ((remove, False), (add, True))
        ]
        own.history.apply(joined("change the gallery", parts))
        return [sequence.label for sequence in enrolled(own)]


def train(
    project: AnyPath | Project,
    method: str = DEFAULT_METHOD,
    *,
    frames: int = FRAMES_PER_SEQUENCE,
    seed: int = 0,
    landmark_set: str | None = None,
    job: Job | None = None,
) -> TrainedModel:
    """Train a matcher on the gallery. The model that is returned can be saved, and passed to `identify`.

    Parameters
    ----------
    project
        The `.facegcn` file, or an open `Project`.
    method
        `best`, `surface`, `facegcn`, `pls`, `mlr`, `mlp` or `baseline`, with any variants after plus signs.
    frames
        The most frames that stand for each sequence.
    seed
        Makes the training repeatable.
    landmark_set
        The name of an imported set to use in place of the detected landmarks.
    job
        Follows the work, receives its warnings, and can cancel it.
    """
    with opened(project) as own:
        return training.train(own, method, sampling=Sampling(landmark_set or DETECTED, frames), seed=seed, job=job)


def estimate_training(
    project: AnyPath | Project,
    method: str = DEFAULT_METHOD,
    *,
    frames: int = FRAMES_PER_SEQUENCE,
    landmark_set: str | None = None,
) -> Estimate:
    """Say roughly how many `seconds` and `cache_bytes` `train` would take.

    Parameters
    ----------
    project
        The `.facegcn` file, or an open `Project`.
    method
        `best`, `surface`, `facegcn`, `pls`, `mlr`, `mlp` or `baseline`, with any variants after plus signs.
    frames
        The most frames that stand for each sequence.
    landmark_set
        The name of an imported set to use in place of the detected landmarks.
    """
    with opened(project) as own:
        return training.estimate(own, method_named(method), Sampling(landmark_set or DETECTED, frames))


def identify(
    project: AnyPath | Project,
    probe: AnyPath,
    method: str = DEFAULT_METHOD,
    *,
    model: TrainedModel | None = None,
    false_accepts: float = DEFAULT_FALSE_ACCEPTS,
    landmark_set: str | None = None,
    job: Job | None = None,
) -> Identification:
    """Rank the gallery's people for a probe. Whatever is lacking is detected and trained first.

    Parameters
    ----------
    project
        The `.facegcn` file, or an open `Project`.
    probe
        SUBJECT/SEQUENCE, or the path of a scan or of a folder of frames.
    method
        `best`, `surface`, `facegcn`, `pls`, `mlr`, `mlp` or `baseline`, with any variants after plus signs.
    model
        A trained model, whose own method and gallery are then used.
    false_accepts
        How often a stranger may be taken for someone, from 0 to 1, for the methods that can answer "unknown".
    landmark_set
        The name of an imported set to use in place of the detected landmarks.
    job
        Follows the work, receives its warnings, and can cancel it.

    Returns
    -------
    Identification
        Its `decision` is a subject, or None if nobody is named. `too_poor` is then true if the scans can't say
        that the person is unknown. Its `candidates` each have a `subject` and a `score`.

    Examples
    --------
    >>> identify("study.facegcn", "visitor.obj").decision
    """
    with opened(project) as own:
        name = landmark_set or DETECTED
        return identifying.identify(
            own, probe, method, model=model, false_accepts=false_accepts, landmark_set=name, job=job
        )


def verify(
    project: AnyPath | Project,
    first: AnyPath,
    second: AnyPath,
    method: str = DEFAULT_METHOD,
    *,
    false_accepts: float = DEFAULT_FALSE_ACCEPTS,
    landmark_set: str | None = None,
    job: Job | None = None,
) -> Verification:
    """Say whether two probes show one person. The result has `same`, `too_poor`, `score` and `threshold`.

    Parameters
    ----------
    project
        The `.facegcn` file, or an open `Project`.
    first, second
        Each is SUBJECT/SEQUENCE, or the path of a scan or of a folder of frames.
    method
        `best` or `surface`.
    false_accepts
        How often a stranger may be taken for someone, from 0 to 1, for the methods that can answer "unknown".
    landmark_set
        The name of an imported set to use in place of the detected landmarks.
    job
        Follows the work, receives its warnings, and can cancel it.
    """
    with opened(project) as own:
        name = landmark_set or DETECTED
        return identifying.verify(own, first, second, method, false_accepts=false_accepts, landmark_set=name, job=job)


def export_patches(
    project: AnyPath | Project, out: AnyPath, *, landmark_set: str | None = None, job: Job | None = None
) -> Path:
    """Write Face-GCN's input tensors and graph, and return the file or the folder of files.

    Parameters
    ----------
    project
        The `.facegcn` file, or an open `Project`.
    out
        The .npz file to write. Several sequences get a folder of that name.
    landmark_set
        The name of an imported set to use in place of the detected landmarks.
    job
        Follows the work, receives its warnings, and can cancel it.
    """
    with opened(project) as own:
        return export.export_patches(own, Path(out), landmark_set or DETECTED, job or Job())


def export_descriptors(
    project: AnyPath | Project, out: AnyPath, *, landmark_set: str | None = None, job: Job | None = None
) -> Path:
    """Write every frame's 13 PLS ratios, and return the file.

    Parameters
    ----------
    project
        The `.facegcn` file, or an open `Project`.
    out
        The .csv or .xlsx file to write.
    landmark_set
        The name of an imported set to use in place of the detected landmarks.
    job
        Follows the work, receives its warnings, and can cancel it.
    """
    with opened(project) as own:
        return export.export_descriptors(own, Path(out), landmark_set or DETECTED, job or Job())
