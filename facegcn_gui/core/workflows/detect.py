"""Detect landmarks on a project's frames."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from ..detection.detector import Detection, detect_from_clicks, detect_landmarks
from ..detection.photograph import detect_on_photograph
from ..errors import FaceGCNError, NoFaceError, ScanError
from ..io.scans.formats import read_scan
from ..io.units import unit_from_face
from ..jobs.job import Job
from ..jobs.workers import in_parallel, in_worker
from ..project.edits import start_from_clicks
from ..project.project import Project
from ..project.records import Frame, Outcome, scan_stamp


@dataclass(frozen=True)
class Summary:
    detected: int  # in this run
    landmarked: int  # in this run or before
    failures: list[str]  # one line for each frame without landmarks, naming the file and the cause
    warnings: list[str]


@dataclass(frozen=True)
class _Task:
    frame: Frame
    stamp: str
    on_photograph: bool


def detect_frames(
    project: Project,
    frames: Iterable[Frame] | None = None,
    *,
    again: bool = False,
    on_photograph: bool = False,
    job: Job | None = None,
    wanted: Callable[[], Iterable[Frame]] = tuple,
    on_frame: Callable[[Frame], None] | None = None,
) -> Summary:
    """Detect on the frames (all by default) that are new or have changed, or with `again` on every one.

    Each result is stored as it comes, so a stopped run resumes. `wanted` names frames to take next.
    """
    job = job or Job()
    if frames is None:
        frames = (frame for sequence in project.sequences() for frame in project.frames(sequence))
    frames, seen = list(frames), project.attempts()
    pending = _pending(frames, seen, again)
    failures = {frame: seen[frame.id].failure for frame in frames if frame.id in seen}
    total = len(pending)

    def tasks() -> Iterator[_Task]:
        while pending:
            frame = next((frame for frame in wanted() if frame in pending), None) or next(iter(pending))
            yield _Task(frame, pending.pop(frame), on_photograph)

    detected, warnings = 0, []
    if total:
        job.report("Detecting", 0, total)
    for done, (task, result) in enumerate(in_parallel(_detect, tasks(), job), 1):
        if isinstance(result, FaceGCNError):
            failures[task.frame] = str(result) if isinstance(result, ScanError) else f"{task.frame.path}: {result}"
            project.record(task.frame, Outcome(task.stamp, failure=failures[task.frame]))
        else:
            detection, warning = result
            project.record(task.frame, Outcome(task.stamp, detection), unit_from_face(detection.pose.scale))
            detected += 1
            failures[task.frame] = None
            warnings += [warning] if warning else []
        if on_frame:
            on_frame(task.frame)
        job.report("Detecting", done, total)
    failed = [failure for failure in failures.values() if failure]
    return Summary(detected, len(frames) - len(failed), failed, warnings)


def detect_with_clicks(project: Project, frame: Frame, clicks: np.ndarray, job: Job | None = None) -> None:
    """Detect on one frame from both eyes and the nose tip (3, 3), in the scan's units. This can be undone."""
    detection = in_worker(_detect_from_clicks, frame, clicks, job=job or Job())
    project.history.apply(start_from_clicks(frame, Outcome(scan_stamp(frame.path), detection)))
    project.note_unit(frame, unit_from_face(detection.pose.scale))


def _pending(frames: list[Frame], seen: dict[int, Outcome], again: bool) -> dict[Frame, str]:
    """Each with its file's stamp. A scan that is out of reach keeps what was found on it before."""
    stamps = {frame: scan_stamp(frame.path) for frame in frames}
    return {
        frame: stamp
        for frame, stamp in stamps.items()
        if frame.id not in seen or (stamp and (again or stamp != seen[frame.id].scan_stamp))
    }


def _detect(task: _Task) -> tuple[Detection, str]:
    mesh = read_scan(task.frame.path)
    try:
        found = detect_on_photograph(mesh) if task.on_photograph else detect_landmarks(mesh)
        return found, mesh.warning
    except (ValueError, ArithmeticError) as error:  # a degenerate mesh, such as one with no extent
        raise NoFaceError(f"no face was found ({error})") from error


def _detect_from_clicks(frame: Frame, clicks: np.ndarray) -> Detection:
    return detect_from_clicks(read_scan(frame.path), clicks)
