"""The commands as functions. Each takes a project as a path or as an open `Project`."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path

from .core.diagnosis import explain as explaining
from .core.diagnosis.explain import Case, Explanation
from .core.errors import FaceGCNError
from .core.evaluation import evaluate as evaluating
from .core.evaluation import reproduce as reproducing
from .core.evaluation import result as evaluation
from .core.evaluation.protocols import Options
from .core.evaluation.result import Evaluation
from .core.exchange import animation, importing
from .core.exchange.export import Choice, export_landmarks, sequence_landmarks
from .core.exchange.incoming import Source
from .core.io.layouts import find_recordings
from .core.jobs.job import Job
from .core.jobs.tuning import one_thread
from .core.landmarks.points import Landmarks
from .core.matching import export as export_derived
from .core.matching import identify as identifying
from .core.matching import training
from .core.matching.expressions import NEUTRAL
from .core.matching.identify import Identification, Verification
from .core.matching.methods.calibration import DEFAULT_FALSE_ACCEPTS
from .core.matching.methods.registry import DEFAULT_METHOD, method_named
from .core.matching.sampling import FRAMES_PER_SEQUENCE, FrameSelection
from .core.matching.trained_model import TrainedModel
from .core.matching.training import Estimate
from .core.project import relinking
from .core.project.edits import set_for_matching
from .core.project.history import joined
from .core.project.project import Project
from .core.reports.report import Privacy, write_report
from .core.workflows import removal as forgetting
from .core.workflows.agreement import Agreement, compare_projects, compare_with_detector
from .core.workflows.detect import Summary, detect_frames
from .core.workflows.review import Entry, review_project
from .demo.run import default_folder, run_headless
from .doctor import Check, run_checks

AnyPath = str | Path


def detect(
    scans: AnyPath,
    project: AnyPath | Project,
    *,
    again: bool = False,
    on_photograph: bool = False,
    job: Job | None = None,
) -> Summary:
    """Add a scan or a folder of scans to a project, creating it if need be, and detect what isn't detected yet."""
    recordings = find_recordings(scans)
    with _opened(project, create=True) as opened:
        sequences = opened.add(recordings)
        frames = [frame for sequence in sequences for frame in opened.frames(sequence)]
        summary = detect_frames(opened, frames, again=again, on_photograph=on_photograph, job=job)
        return replace(summary, warnings=summary.warnings + importing.import_bnd_files(opened, sequences, job or Job()))


def landmarks(
    project: AnyPath | Project,
    sequence: str,
    *,
    scheme: AnyPath | None = None,
    landmark_set: str | None = None,
    augmented: bool = False,
    still_head: bool = False,
) -> dict[int, Landmarks]:
    """SUBJECT/SEQUENCE's landmarks by frame number, corrections included, in the scans' own units and axes."""
    with _opened(project, landmark_set) as opened:
        choice = Choice(opened.scheme(scheme), augmented, still_head)
        found = sequence_landmarks(opened, opened.sequence(sequence), choice, Job())
        return {annotated.frame.number: marks for annotated, marks in found}


def export(
    project: AnyPath | Project,
    out: AnyPath,
    *,
    scheme: AnyPath | None = None,
    landmark_set: str | None = None,
    augmented: bool = False,
    still_head: bool = False,
    ras: bool = False,
    job: Job | None = None,
) -> Path:
    """Write every frame's landmarks in the format of the suffix. Returns the file, or the folder of files."""
    with _opened(project, landmark_set) as opened:
        return export_landmarks(opened, out, Choice(opened.scheme(scheme), augmented, still_head, ras), job)


def export_patches(
    project: AnyPath | Project, out: AnyPath, *, landmark_set: str | None = None, job: Job | None = None
) -> Path:
    """Write Face-GCN's input tensors and graph as .npz."""
    with _opened(project, landmark_set) as opened:
        return export_derived.export_patches(opened, Path(out), job or Job())


def export_descriptors(
    project: AnyPath | Project, out: AnyPath, *, landmark_set: str | None = None, job: Job | None = None
) -> Path:
    """Write every frame's 13 PLS ratios as .csv."""
    with _opened(project, landmark_set) as opened:
        return export_derived.export_descriptors(opened, Path(out), job or Job())


def export_animation(
    project: AnyPath | Project, out: AnyPath, sequence: str, *, landmark_set: str | None = None, job: Job | None = None
) -> Path:
    """Write SUBJECT/SEQUENCE with its landmarks as .gif."""
    with _opened(project, landmark_set) as opened:
        return animation.export_animation(opened, opened.sequence(sequence), Path(out), job or Job())


def import_landmarks(
    project: AnyPath | Project,
    file: AnyPath,
    *,
    name: str = "",
    scheme: AnyPath | None = None,
    frame: str = "",
    scan_is_ras: bool = False,
    job: Job | None = None,
) -> tuple[str, int]:
    """Take a file, or a folder of files, as a landmark set. Returns its name and how many frames it got."""
    with _opened(project) as opened:
        source = Source(Path(file), opened.scheme(scheme) if scheme else None, frame, scan_is_ras)
        return importing.import_set(opened, source, name, job)


def import_corrections(
    project: AnyPath | Project,
    file: AnyPath,
    *,
    scheme: AnyPath | None = None,
    frame: str = "",
    scan_is_ras: bool = False,
    job: Job | None = None,
) -> int:
    """Take a file's points as corrections, which then propagate. Returns how many there were."""
    with _opened(project) as opened:
        source = Source(Path(file), opened.scheme(scheme) if scheme else None, frame, scan_is_ras)
        return importing.import_corrections(opened, source, job)


def relink(project: AnyPath | Project, folder: AnyPath) -> int:
    """Look under a folder for the scans that a project has lost. Returns how many sequences were found."""
    with _opened(project) as opened:
        edit, found = relinking.relink(opened, Path(folder))
        opened.history.apply(edit)
        return found


def remove_subject(project: AnyPath | Project, subject: str) -> None:
    """Remove a person's landmarks from a project, and all that was derived from them. Scans are left alone."""
    with _opened(project) as opened:
        forgetting.remove_subject(opened, subject)


def review(project: AnyPath | Project, *, job: Job | None = None) -> list[Entry]:
    """The points most likely to be wrong, worst first."""
    with _opened(project) as opened:
        return review_project(opened, job)


def compare(project: AnyPath | Project, other: AnyPath | Project | None = None) -> Agreement:
    """A project's corrections against another rater's project, or against the detector."""
    with _opened(project) as opened:
        if other is None:
            return compare_with_detector(opened)
        with _opened(other) as theirs:
            return compare_projects(opened, theirs)


def train(
    project: AnyPath | Project,
    method: str = DEFAULT_METHOD,
    *,
    frames: int = FRAMES_PER_SEQUENCE,
    seed: int = 0,
    landmark_set: str | None = None,
    job: Job | None = None,
) -> TrainedModel:
    """Train a matcher on the gallery, from up to `frames` frames of each sequence."""
    with _opened(project, landmark_set) as opened:
        return training.train(opened, method, frames=frames, seed=seed, job=job)


def estimate_training(
    project: AnyPath | Project,
    method: str = DEFAULT_METHOD,
    *,
    frames: int = FRAMES_PER_SEQUENCE,
    landmark_set: str | None = None,
) -> Estimate:
    """Roughly the `seconds` and `cache_bytes` that `train` would take."""
    with _opened(project, landmark_set) as opened:
        return training.estimate(opened, method_named(method), frames)


def gallery(project: AnyPath | Project, *, add: Iterable[str] = (), remove: Iterable[str] = ()) -> list[str]:
    """Take subjects or SUBJECT/SEQUENCEs out of the gallery, then put others in. Returns what is enrolled."""
    with _opened(project) as opened:
        edits = [set_for_matching(opened.named(names), "enrolled", on) for names, on in ((remove, False), (add, True))]
        opened.history.apply(joined("change the gallery", edits))
        return [sequence.label for sequence in training.enrolled(opened)]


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
    """Rank the gallery's people for SUBJECT/SEQUENCE, a scan or a folder of frames."""
    with _opened(project, landmark_set) as opened:
        return identifying.identify(opened, probe, method, model=model, false_accepts=false_accepts, job=job)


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
    """Whether two probes show the `same` person."""
    with _opened(project, landmark_set) as opened:
        return identifying.verify(opened, first, second, method, false_accepts=false_accepts, job=job)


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
    """Run a protocol. The result is also kept in the project."""
    with _opened(project, landmark_set) as opened:
        options = Options(seed, repeats, tuple(train), source, target)
        return evaluating.evaluate(
            opened, method, protocol, options, frames=frames, false_accepts=false_accepts, job=job
        )


def evaluations(project: AnyPath | Project) -> list[Evaluation]:
    """Those that the project keeps, oldest first."""
    with _opened(project) as opened:
        return evaluation.evaluations(opened)


def reproduce(
    paper: str, scans: AnyPath, project: AnyPath | Project, *, frames: int = FRAMES_PER_SEQUENCE, job: Job | None = None
) -> Iterator[tuple[str, Evaluation]]:
    """Each experiment of the paper 'face-gcn' or 'pls' on a data set, with its title, as it is finished."""
    reproducing.check_paper(paper)
    recordings = find_recordings(scans)
    with _opened(project, create=True) as opened:
        opened.add(recordings)
        yield from reproducing.reproduce(opened, paper, frames, job or Job())


def explain(
    project: AnyPath | Project,
    sequence: str,
    method: str = DEFAULT_METHOD,
    *,
    landmark_set: str | None = None,
    job: Job | None = None,
) -> Explanation:
    """Identify SUBJECT/SEQUENCE, split the margin into evidence, and rank the likely `causes` of a failure."""
    with _opened(project, landmark_set) as opened:
        return explaining.explain(opened, Case(method_named(method), FrameSelection(opened.sequence(sequence).id)), job)


def report(
    project: AnyPath | Project,
    result: Evaluation | Explanation,
    out: AnyPath,
    *,
    pseudonyms: bool = False,
    faces: bool = True,
    job: Job | None = None,
) -> Path:
    """Write what `evaluate` or `explain` gave as one .html file."""
    what, landmark_set = (
        (result, result.landmark_set)
        if isinstance(result, Evaluation)
        else (result.case, result.rerun.match.landmark_set)
    )
    with _opened(project, landmark_set) as opened:
        return write_report(opened, what, Path(out), Privacy(pseudonyms, faces), job or Job())


def open_window(path: AnyPath | None = None) -> None:
    """Show a scan, a folder or a project. Returns when the window is closed."""
    if path and not Path(path).exists():
        raise FaceGCNError(f"{path}: no such file or folder")
    from .ui.app import run_window

    run_window(lambda session: session.opener.open(Path(path)) if path else None)


def run_demo(*, headless: AnyPath | None = None, job: Job | None = None) -> list[Identification]:
    """Open the window on synthetic heads; or write them, their landmarks and their matches to a folder."""
    if headless is not None:
        return run_headless(headless, job=job)
    from .ui.app import run_window

    run_window(lambda session: session.opener.open_demo(default_folder()))
    return []


def doctor() -> list[Check]:
    """Check the detector, Qt and OpenGL."""
    return run_checks()


@contextmanager
def _opened(project: AnyPath | Project, landmark_set: str | None = None, create: bool = False) -> Iterator[Project]:
    with (
        one_thread(),
        nullcontext(project) if isinstance(project, Project) else Project(project, create=create) as opened,
    ):
        yield opened.using(landmark_set) if landmark_set else opened
