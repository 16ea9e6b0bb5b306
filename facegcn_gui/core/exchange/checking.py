"""Try imported points against their scans, and tie new ones to the face."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

import numpy as np

from ..errors import FaceGCNError
from ..io.landmark_files.specimen import MISSING
from ..jobs.job import Job
from ..jobs.workers import Result, Task, each_in_parallel
from ..landmarks.face_model import has_shape
from ..landmarks.points import State
from ..landmarks.recognition import (
    MIN_POINTS_FOR_SHAPE,
    OFF_SURFACE_MM,
    sides_are_swapped,
    surface_distances,
    why_off_surface,
)
from ..landmarks.schemes import Point, Scheme, anchor_point
from ..landmarks.skin import estimated_skin
from ..project.annotations import annotations
from ..project.frame_annotations import FrameAnnotations
from ..project.placement import frame_skin
from ..project.project import Project
from ..project.records import Frame
from ..project.scan_loading import load_scan
from ..wording import counted
from .incoming import Entry, Incoming

STRAY_MM = 20.0  # Nearer than this, a point may rightly be in a hole or just beyond the scan's edge.
ORIGIN_MM = 0.5  # Further from the surface than this, 0 0 0 is a placeholder for a missing point.
MAX_FRAMES_WITHOUT_WORKERS = 8


def on_each(
    function: Callable[[Task], Result], tasks: list[Task], job: Job, *, in_workers: bool = True
) -> Iterator[tuple[Task, Result]]:
    """Starting the workers costs more than reading a few scans does."""
    if in_workers and len(tasks) > MAX_FRAMES_WITHOUT_WORKERS:
        return each_in_parallel(function, tasks, job, "Checking landmarks")
    return ((task, function(task)) for task in tasks)


def detections_of(project: Project, frames: Iterable[Frame]) -> dict[Frame, FrameAnnotations]:
    sequences = map(project.catalogue.sequence, dict.fromkeys(frame.sequence_id for frame in frames))
    return {one.frame: one for sequence in sequences for one in annotations(project, sequence)}


def stray_points(
    incoming: Incoming, frames: list[FrameAnnotations], known: dict[str, Point], job: Job, min_points: int = 1
) -> list[tuple[Frame, str]]:
    """Returns the frame and name of each point that is far from its scan, and reports every doubtful one.

    Where a frame has `min_points` and most are off the surface, or they are mirrored, it raises with the cause.
    """
    tasks = [(frame, np.array([entry.place for entry in incoming.frames[frame.frame].values()])) for frame in frames]
    tasks = [(frame, points) for frame, points in tasks if np.isfinite(points).any()]
    strays, unread = [], []
    for (frame, points), (distances, cause) in on_each(_tried, tasks, job):
        entries = incoming.frames[frame.frame]
        origin = next(iter(entries.values())).origin
        if distances is None:
            unread.append(cause)
            distances, cause = np.full(len(points), np.nan), ""
        if cause and np.isfinite(distances).sum() >= min_points:
            raise FaceGCNError(f"{origin}: {cause}")
        is_stray = distances > np.where(points.any(1), STRAY_MM, ORIGIN_MM)
        kept = {name: entry for (name, entry), stray in zip(entries.items(), is_stray, strict=True) if not stray}
        if _is_mirrored(kept, known):
            raise FaceGCNError(f"{origin}: the points are mirrored: those named left are on the subject's right")
        for (name, entry), gap in zip(entries.items(), distances, strict=True):
            if name not in kept:
                strays.append((frame.frame, name))
                where = "" if entry.place.any() else "at 0 0 0, "
                incoming.skipped.append(f"{entry.origin}: {name} is {where}{gap:,.0f} mm from the scan's surface")
            elif gap > OFF_SURFACE_MM:
                incoming.notes.append(f"{entry.origin}: {name} was kept, though it is {gap:.0f} mm from the surface")
    if unread:
        incoming.notes.append(f"{counted(len(unread), 'scan')} couldn't be read to check the points ({unread[0]})")
    return strays


def _tried(task: tuple[FrameAnnotations, np.ndarray]) -> tuple[np.ndarray | None, str]:
    """Returns each point's distance in millimetres and why most are off; or None and why the scan is out of reach."""
    frame, points = task
    scan = load_scan(frame)
    if scan.has_moved:
        raise FaceGCNError(scan.problem)
    if scan.surface is None:
        return None, scan.problem
    points_mm = points * scan.mm_per_unit
    return surface_distances(points_mm, scan.surface), why_off_surface(points_mm, scan.surface)


def _is_mirrored(entries: dict[str, Entry], known: dict[str, Point]) -> bool:
    names = [name for name in entries if name in known]
    scheme = Scheme("", tuple(known[name] for name in names))
    return bool(names) and sides_are_swapped(np.array([entries[name].place for name in names]), scheme)


def require_same_face(frame: FrameAnnotations, entries: dict[str, Entry], known: dict[str, Point]) -> None:
    """Raises if a table's detected points show that it was exported from another scan, or before this one moved."""
    found = frame.uncorrected_core().points
    gaps = [
        np.linalg.norm((entry.place if entry.exported is None else entry.exported) - found[known[name].ibug])
        for name, entry in entries.items()
        if entry.marks and entry.marks.state == State.DETECTED and name in known and known[name].ibug is not None
    ]
    gaps_mm = [gap * (frame.mm_per_unit or 1) for gap in gaps if np.isfinite(gap)]
    if len(gaps_mm) >= MIN_POINTS_FOR_SHAPE and np.median(gaps_mm) > OFF_SURFACE_MM:
        raise FaceGCNError(
            f"{next(iter(entries.values())).origin}: its face is {np.median(gaps_mm):.0f} mm from the one in "
            f"{frame.frame.path.name}: the table is from another scan, or from before this one was moved"
        )


def leave_missing(incoming: Incoming, strays: list[tuple[Frame, str]]) -> None:
    for frame, name in strays:
        incoming.frames[frame][name] = replace(incoming.frames[frame][name], place=np.array(MISSING))


def anchored(name: str, incoming: Incoming, detections: dict[Frame, FrameAnnotations]) -> Point:
    """Ties an unknown point to the face where it first lies, so that it can be found on any other."""
    face = None
    for frame, entries in incoming.frames.items():
        scale, entry = detections[frame].mm_per_unit or 1, entries.get(name)
        core = detections[frame].core_points() * scale
        if has_shape(core):
            face = core
            if entry and np.isfinite(entry.place[0]):
                return anchor_point(
                    name, "Imported", entry.place * scale, frame_skin(detections[frame]) or estimated_skin(core)
                )
    if face is None:
        path = next(iter(incoming.frames)).path
        raise FaceGCNError(f"{path}: an unknown point, such as '{name}', can be imported only once the face is found")
    incoming.notes.append(f"{name} has no place on any face, so where it belongs isn't known")
    return anchor_point(name, "Imported without a place", np.nanmean(face, 0), estimated_skin(face))
