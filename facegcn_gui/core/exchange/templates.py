"""Make one of the project's own schemes from a landmark file, which serves as its template."""

import numpy as np

from ..errors import FaceGCNError
from ..jobs.job import Job
from ..landmarks.points import State
from ..landmarks.scheme_editing import with_free_key, with_points
from ..landmarks.schemes import Point, Scheme, anchor_point
from ..project.edits import move_point
from ..project.frame_annotations import FrameAnnotations
from ..project.history import joined
from ..project.placement import frame_skin
from ..project.project import Project
from ..project.records import Frame
from ..project.scheme_edits import save_scheme, used_keys
from .checking import detections_of, leave_missing, stray_points
from .incoming import Incoming, Source, read_incoming
from .naming import Namer

MAX_TEMPLATE_SCANS = 10  # A point is anchored by its median place on this many of the file's scans.
BY_A_PERSON = ("", State.CORRECTED, State.IMPORTED)  # the states that a row of the project's own table may have


def scheme_from_landmarks(project: Project, source: Source, name: str, author: str, job: Job) -> Scheme:
    """Stores a scheme with the file's names and order. The file's points become corrections of their scans."""
    save_scheme(project, "", Scheme(name, ()))  # This refuses a bad name before the slow work.
    namer = Namer(project, None, "")
    incoming = read_incoming(project, source, namer, job)
    frames, known = detections_of(project, incoming.frames), namer.match(incoming.names)
    leave_missing(incoming, stray_points(incoming, [frames[frame] for frame in incoming.frames], known, job))
    places, used, points = _average_places(incoming, frames, job), used_keys(project), dict[str, Point]()
    for one in incoming.names:
        if one in places:
            points[one] = with_free_key(
                Point(one, known[one].definition if one in known else "", at=(places[one],)), used
            )
            used.add(points[one].key)
        else:
            incoming.skipped.append(f"{source.path}: {one} is left out, as it is on no scan whose face has been found")
    if not points:
        raise FaceGCNError(f"{source.path}: none of its points is on a scan whose face has been found")
    scheme = with_points(Scheme(name, ()), points.values())
    moves = [
        move_point(frame, points[one], entry.place, author)
        for frame, entries in incoming.frames.items()
        for one, entry in entries.items()
        if one in points and np.isfinite(entry.place[0]) and (not entry.marks or entry.marks.state in BY_A_PERSON)
    ]
    project.history.apply(joined(f"start the scheme {name}", [save_scheme(project, "", scheme), *moves]))
    job.warn_of(incoming.skipped + incoming.notes)
    return scheme


def _average_places(
    incoming: Incoming, frames: dict[Frame, FrameAnnotations], job: Job
) -> dict[str, tuple[float, float, float]]:
    """Returns each point's place on the average face, by its name."""
    found = dict[str, list[tuple[float, float, float]]]()
    for done, (frame, entries) in enumerate(incoming.frames.items()):
        job.report("Anchoring", done, len(incoming.frames))
        wanted = [one for one in entries if len(found.get(one, ())) < MAX_TEMPLATE_SCANS]
        wanted = [one for one in wanted if np.isfinite(entries[one].place[0])]
        if wanted and (skin := frame_skin(frames[frame])):
            mm_per_unit = frames[frame].mm_per_unit or 1
            for one in wanted:
                found.setdefault(one, []).extend(anchor_point(one, "", entries[one].place * mm_per_unit, skin).at)
    return {one: tuple(np.median(own, 0).round(2).tolist()) for one, own in found.items()}
