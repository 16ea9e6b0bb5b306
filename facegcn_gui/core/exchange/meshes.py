"""Write the template as it lies on each frame: meshes that all have the same triangles."""

from pathlib import Path

from ..errors import FaceGCNError
from ..io.scans.writing import SUFFIXES, write_mesh
from ..jobs.job import Job
from ..jobs.workers import each_in_parallel
from ..landmarks.points import chance_within
from ..landmarks.template import template
from ..project.annotations import SequenceAnnotations
from ..project.frame_annotations import FrameAnnotations
from ..project.placement import frame_skin
from ..project.project import Project
from ..project.scan_loading import has_changed, load_scan
from .frame_finder import exported_parts


def export_meshes(project: Project, folder: Path, landmark_set: str, job: Job, format: str = "") -> Path:
    """Writes FOLDER/SUBJECT/SEQUENCE/FRAME.ply for each frame that has a face, in its scan's own units and axes."""
    if (suffix := f".{format or 'ply'}") not in SUFFIXES:
        raise FaceGCNError(f"meshes can't be written as '{format}': choose ply or obj")
    scans, problems = {frame.path for frame in project.catalogue.frames()}, list[str]()
    if any(folder.resolve() in path.parents for path in scans):
        raise FaceGCNError(f"{folder}: it holds the project's scans; export to another folder")
    done = 0
    for sequence in project.catalogue.sequences():
        frames = SequenceAnnotations(project, sequence, landmark_set).frames
        parts = exported_parts(sequence, [one.frame for one in frames])
        tasks = [(one, folder.joinpath(*parts[one.frame][:-1], parts[one.frame][-1] + suffix)) for one in frames]
        for _, problem in each_in_parallel(_write, tasks, job):
            problems += [f"{problem}; it has no mesh"] if problem else []
            job.report("Exporting meshes", done := done + 1, len(scans))
    if len(problems) == done:
        raise FaceGCNError(problems[0] if problems else f"{project.path}: it has no frames to export")
    job.warn_of(problems)
    return folder


def _write(task: tuple[FrameAnnotations, Path]) -> str:
    """Returns what went wrong, if anything did."""
    frame, path = task
    scan = load_scan(frame) if frame.corrections or has_changed(frame.frame) else None
    if (scan and scan.problem) or (skin := frame_skin(frame, scan)) is None:
        return (scan or load_scan(frame)).problem or f"{frame.frame.path}: no face was found"
    confidence = chance_within(skin.error_mm.clip(0.01))
    write_mesh(
        path, skin.vertices / (frame.mm_per_unit or 1), template().triangles, shown=skin.shown, confidence=confidence
    )
    return ""
