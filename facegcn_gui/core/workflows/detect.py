"""Bring a project's frames up to date with their scans, and detect landmarks on them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

import numpy as np

from ..errors import NoFaceError
from ..jobs.job import Job
from ..jobs.workers import in_parallel, in_worker
from ..project.earlier_detections import forgetting_later
from ..project.history import Edit
from ..project.project import Project
from ..project.records import Failure, Frame, Producer, Provenance, Sequence
from ..project.relinking import find_moved_scans, relinking
from ..project.scan_version import scan_version
from ..wording import about_files
from .examination import Examination, Request, examine
from .grouping import confirm_by_faces
from .review import flag_lines
from .storing import detection_provenance, store_clicked, store_examination


@dataclass(frozen=True)
class Summary:
    """What came of detecting."""

    detected: int  # frames that got landmarks in this run
    landmarked: int  # frames that have landmarks, from this run or before
    failures: list[str]  # one line for each frame without landmarks, naming the file and the cause
    warnings: list[str]  # one line for each thing that was skipped, carried over, set aside or remarks
    overview: list[str] = field(default_factory=list)  # how the scans were understood, as lines of text


def detect_frames(
    project: Project,
    frames: Iterable[Frame] | None = None,
    *,
    again: bool = False,
    route: Producer | None = Producer.DETECTOR,
    confirms: bool = True,
    job: Job | None = None,
    wanted: Callable[[], Iterable[Frame]] = tuple,
    on_frame: Callable[[Frame], None] | None = None,
    on_note: Callable[[str], None] = lambda _: None,
) -> Summary:
    """Detect on the frames (all by default) that are new or have changed, or with `again` on every one.

    Each result is stored as it comes, so a stopped run resumes. With no `route` scans are only checked for changes.
    `confirms` lets the faces confirm or split each new sequence. `wanted` names frames to take next.
    `on_note` hears at once of each split, and of the first scan with each other warning, as a stopped run returns none.
    """
    job, catalogue = job or Job(), project.catalogue
    frames = _up_to_date(project, catalogue.frames() if frames is None else list(frames), job)
    pending = _requests(project, frames, again, route)
    total, remaining = len(pending), Counter(frame.sequence_id for frame in pending)
    paths = {frame.path for frame in pending}

    def requests() -> Iterator[Request]:
        while pending:
            yield pending.pop(next((frame for frame in wanted() if frame in pending), None) or next(iter(pending)))

    detected, notes, remarks = 0, defaultdict[str, list[Frame]](list), list[str]()
    if total:
        job.report("Detecting", 0, total)
    for done, (request, result) in enumerate(in_parallel(examine, requests(), job), 1):
        frame, own_notes = store_examination(project, request, result)
        detected += isinstance(result, Examination) and result.detection is not None
        for note in own_notes:
            if not notes[note]:
                on_note(about_files([frame.path], note))
            notes[note].append(frame)
        remaining[request.frame.sequence_id] -= 1
        if confirms and not remaining[request.frame.sequence_id]:
            for remark in confirm_by_faces(project, frame.sequence_id):
                remarks.append(remark)
                on_note(remark)
        if on_frame:
            on_frame(frame)
        job.report("Detecting", done, total)
    for id in sorted({frame.sequence_id for frame in frames} - remaining.keys()) if confirms else ():
        remarks += confirm_by_faces(project, id)
    landmarked, failures, missing = _outcomes(project, {frame.path for frame in frames})
    examined = {frame.sequence_id for frame in project.catalogue.frames() if frame.path in paths} if paths else set()
    remarks += flag_lines(project, [one for one in catalogue.sequences() if one.id in examined])
    notes["the scan is missing; its landmarks are kept, and relinking finds it if it has moved"] = missing
    return Summary(
        detected,
        landmarked,
        failures,
        [about_files([one.path for one in own], note) for note, own in notes.items() if own] + remarks,
    )


def detect_with_clicks(project: Project, frame: Frame, clicks: np.ndarray, job: Job | None = None) -> None:
    """Detect on one frame from both eyes and the nose tip (3, 3), in the scan's units. This can be undone."""
    known = project.scans.surfaces(frame.sequence_id)[frame.id]
    request = Request(project.catalogue.frame(frame.id) or frame, known, Producer.THREE_CLICKS, True, clicks=clicks)
    found = in_worker(examine, request, job=job or Job())
    if found.detection is None:
        raise NoFaceError(found.failure)
    store_clicked(project, request, found)


def undoing_detection(project: Project, sequence: Sequence) -> Edit:
    """The edit that would put a sequence's detections back as they are now."""
    return Edit("detect again", project.sets.restoring_detections(sequence) + forgetting_later(project, sequence))


def _up_to_date(project: Project, frames: list[Frame], job: Job) -> list[Frame]:
    """Follow files that have swapped names, and note the new dates of those whose content is the same."""
    suspects = [frame for frame in frames if frame.version.content and not frame.version.looks_unchanged(frame.path)]
    changes, is_changed = [], False
    for done, frame in enumerate(suspects):
        job.report("Checking scans", done, len(suspects))
        version = scan_version(frame.path, frame.version.companions)
        if version.content == frame.version.content:
            changes.append((frame, project.scans.noting_version(frame, version)))
        is_changed |= version.file_digest not in ("", frame.version.file_digest)
    if changes:
        project.history.write(change for frame, change in changes if project.catalogue.frame(frame.id))
    if is_changed and (moved := find_moved_scans(project, [], job)):
        project.history.write(relinking(project, moved, {}))
    if not suspects:
        return frames
    paths = {frame.path for frame in frames}
    return [frame for frame in project.catalogue.frames() if frame.path in paths]


def _requests(project: Project, frames: list[Frame], again: bool, route: Producer | None) -> dict[Frame, Request]:
    """What there is to do. A scan that is out of reach keeps what was found on it before."""
    by_sequence, requests = defaultdict[int, list[Frame]](list), {}
    for frame in frames:
        by_sequence[frame.sequence_id].append(frame)
    for sequence in (one for one in project.catalogue.sequences() if one.id in by_sequence):
        made, failed = project.sets.provenances(sequence), project.sets.failures(sequence)
        wanted = {}
        for frame in by_sequence[sequence.id]:
            before, own_route = made.get(frame.id), route
            if route and before and before.producer == Producer.PHOTOGRAPH and not again:
                own_route = Producer.PHOTOGRAPH  # a changed scan is redone in the way that the user chose for it
            detects = bool(own_route) and _needs_detection(frame, before, failed.get(frame.id), own_route, again)
            is_known = frame.version.content and frame.version.looks_unchanged(frame.path)
            if (detects or not is_known) and frame.path.exists():
                wanted[frame] = own_route, detects
        surfaces = project.scans.surfaces(sequence.id) if wanted else {}
        earlier = project.catalogue.frames(sequence, set_aside=True) if wanted else []
        for frame, (own_route, detects) in wanted.items():
            set_aside = {one: surfaces[one.id] for one in earlier if one.number == frame.number}
            clicked = frozenset(filter(project.scans.is_from_clicks, (frame, *set_aside)))
            requests[frame] = Request(frame, surfaces[frame.id], own_route, detects, clicked, set_aside)
    return {frame: requests[frame] for frame in frames if frame in requests}


def _needs_detection(
    frame: Frame, made: Provenance | None, failure: Failure | None, route: Producer | None, again: bool
) -> bool:
    """Whether to detect on an unchanged scan. A failure stands only for the same route, version and content."""
    if made and made.producer == Producer.THREE_CLICKS:
        return False
    if again:
        return True
    if made and made.content in ("", frame.version.content):
        return False
    return not (
        failure
        and route
        and frame.version.content
        and failure.provenance == detection_provenance(route, frame.version.content)
    )


def _outcomes(project: Project, paths: set[Path]) -> tuple[int, list[str], list[Frame]]:
    """How many of these files have landmarks, why the others don't, and which of the former are missing."""
    landmarked, failures, missing = 0, [], []
    frames = [frame for frame in project.catalogue.frames() if frame.path in paths]
    for id, own in groupby(frames, lambda frame: frame.sequence_id):
        sequence = project.catalogue.sequence(id)
        made, failed = project.sets.provenances(sequence), project.sets.failures(sequence)
        for frame in own:
            landmarked += frame.id in made
            if frame.id in made:
                missing += [] if frame.path.exists() else [frame]
            elif frame.id in failed or not frame.path.exists():
                failures.append(
                    f"{frame.path}: {failed[frame.id].reason if frame.path.exists() else 'the scan is missing'}"
                )
    return landmarked, failures, missing
