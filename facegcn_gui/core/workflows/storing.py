"""Store what a worker made of a scan. Where the scan has changed, the work on it follows it or is set aside."""

from ..detection.detector import DETECTOR_VERSION
from ..errors import FaceGCNError, ScanError
from ..geometry.alignment import UNMOVED
from ..landmarks.schemes import built_in_scheme
from ..project import earlier_detections
from ..project.history import Change, Edit
from ..project.project import Project
from ..project.records import DETECTED, Failure, Frame, FramePoints, Producer, Provenance
from .examination import Examination, Request


def detection_provenance(route: Producer, content: str) -> Provenance:
    return Provenance(route, DETECTOR_VERSION, content)


def store_examination(project: Project, request: Request, found: Examination | FaceGCNError) -> tuple[Frame, list[str]]:
    """Returns the frame as it is now, and what the user should be told of it."""
    with project.history.together():
        if isinstance(found, FaceGCNError):
            reason = str(found).removeprefix(f"{request.frame.path}: ") if isinstance(found, ScanError) else str(found)
            if frame := project.catalogue.frame(request.frame.id):
                failure = Failure(reason, detection_provenance(request.route or Producer.DETECTOR, ""))
                project.history.write([project.sets.failing(frame, failure)])
            kept = request.known.detection is not None
            return request.frame, [f"{reason}; the earlier landmarks are kept"] if kept else []
        before = project.catalogue.sequence_of(request.frame.id)
        if (frame := _follow_scan(project, request, found)) is None:
            return request.frame, []
        changes = _detection(project, frame, request, found)
        project.history.write(changes)
        if before and frame.id != request.frame.id:
            project.history.write(project.scans.following_unit(before))
    notes = {
        found.warning.removeprefix(f"{frame.path}: "): bool(found.warning),
        "the scan was saved in another place or unit, and its landmarks have followed it": found.move is not None,
        f"{found.failure}; the earlier landmarks are kept": bool(found.failure and found.surface.face is not None),
        "points that had been accepted have moved, and need another look": any(
            one.withdraws_acceptance for one in changes
        ),
    }
    return frame, [note for note, applies in notes.items() if applies]


def _follow_scan(project: Project, request: Request, found: Examination) -> Frame | None:
    """Note the scan's new content, and carry or set aside the work on it. None if the frame has gone meanwhile."""
    scans, write = project.scans, project.history.write
    if (frame := project.catalogue.frame(request.frame.id)) is None or frame.path != request.frame.path:
        return None
    if found.source != request.frame or found.move is not None:
        old, frame = frame, scans.successor(frame)
        if found.source != request.frame:
            write(scans.retiring(old))
        if found.source:
            write(scans.carrying(found.source, frame, found.move or UNMOVED))
    write([scans.noting_version(frame, found.version), scans.noting_surface(frame, found.surface)])
    return frame


def _detection(project: Project, frame: Frame, request: Request, found: Examination) -> list[Change]:
    """The changes that store a detection or a failure. Corrections are left alone."""
    provenance = detection_provenance(request.route or Producer.DETECTOR, found.version.content)
    if found.detection:
        points = FramePoints(found.detection, provenance)
        kept = earlier_detections.keeping(project, frame, DETECTOR_VERSION)
        return [*kept, *project.sets.storing(frame, DETECTED, built_in_scheme("ibug68"), points)]
    return [project.sets.failing(frame, Failure(found.failure, provenance))] if found.failure else []


def store_clicked(project: Project, request: Request, found: Examination) -> None:
    """As `store_examination`, for a detection that a person started and may undo."""
    with project.history.together():
        if frame := _follow_scan(project, request, found):
            project.history.apply(
                Edit("detect from three clicks", _detection(project, frame, request, found), frame.id)
            )
