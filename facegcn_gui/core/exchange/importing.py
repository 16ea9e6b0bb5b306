"""Import landmarks, as a named set or as corrections. A file is taken whole or not at all, as one edit."""

from collections import defaultdict
from pathlib import Path

import numpy as np

from ..errors import CancelledError, FaceGCNError
from ..io.landmark_files.formats import suffix_of
from ..jobs.job import Job
from ..landmarks.points import Findings, State
from ..landmarks.recognition import sides_are_swapped, why_off_surface
from ..landmarks.schemes import Point, built_in_scheme
from ..project.annotations import SequenceAnnotations, annotations
from ..project.edits import add_custom_points, current_author, move_point
from ..project.history import Change, Edit
from ..project.placement import load_scan
from ..project.project import Project
from ..project.records import Frame, FramePoints, Producer, Provenance, Sequence
from .incoming import Entry, Incoming, Source, from_files, read_incoming

UNCHANGED_MM = 0.01
MAX_DISTANCE_MM = 80.0  # of a correction from where the project has the point
MIN_POINTS_TO_CHECK = 5  # corrections against the surface: one or two may rightly be in a hole
BND_SET, BND_TREES = "bnd", "*[Bb][Nn][Dd]*"


def import_set(project: Project, source: Source, name: str = "", job: Job | None = None) -> tuple[str, int]:
    """Returns the set's name, which is the file's by default, and how many frames it got."""
    job = job or Job()
    name = name or source.path.name[: len(source.path.name) - len(suffix_of(source.path))]
    return name, _store(project, read_incoming(project, source, job), name, job)


def import_bnd_files(project: Project, sequences: list[Sequence], job: Job) -> list[str]:
    """Take in BU's annotations for frames that lack them, from beside the scans or from a parallel tree.

    Nobody asked for them, so a fault in a sequence's files is returned as a warning and the rest go on.
    """
    warnings, trees = list[str](), dict[Path, list[Path]]()
    for sequence in sequences:
        known, frames = project.sets.provenances(sequence, BND_SET), project.catalogue.frames(sequence)
        folder = frames[0].path.parent
        for above in folder.parents[1:3]:
            if above not in trees:
                trees[above] = [tree for tree in above.glob(BND_TREES) if tree.is_dir()]
        homes = [folder, *(tree.joinpath(*folder.parts[-2:]) for above in folder.parents[1:3] for tree in trees[above])]
        present = {file.stem: file for home in reversed(homes) for file in home.glob("*.bnd")}
        files = {present[one.path.stem]: one for one in frames if one.path.stem in present and one.id not in known}
        try:
            if files:
                _store(project, from_files(project, files, Source(folder, built_in_scheme("bu83")), job), BND_SET, job)
        except CancelledError:
            raise
        except FaceGCNError as error:
            warnings.append(str(error))
    return warnings


def _store(project: Project, incoming: Incoming, name: str, job: Job) -> int:
    changes = [project.sets.creating(name, incoming.scheme)]
    _check(project, incoming, job)
    for frame in incoming.frames:
        points = FramePoints(
            Findings.of_points(incoming.points(frame)), Provenance(Producer.IMPORT, content=frame.version.content)
        )
        changes += project.sets.storing(frame, name, incoming.scheme, points)
    project.history.apply(Edit(f"import {name}", changes))
    return len(incoming.frames)


def import_corrections(project: Project, source: Source, job: Job | None = None) -> int:
    """Returns how many points were corrected. Rows that only repeat what an export would say aren't corrections."""
    job = job or Job()
    incoming, by_sequence = read_incoming(project, source, job), defaultdict[int, list[Frame]](list)
    _check(project, incoming, job, MIN_POINTS_TO_CHECK)
    for frame in incoming.frames:
        by_sequence[frame.sequence_id].append(frame)
    moves, moved = list[Change](), dict[Point, None]()
    for id, frames in by_sequence.items():
        annotated = SequenceAnnotations(project, project.catalogue.sequence(id))
        positions = {one.frame: place for place, one in enumerate(annotated.frames)}
        for frame in frames:
            for index, entry in incoming.frames[frame].items():
                point, place = incoming.scheme.points[index], None if np.isnan(entry.place[0]) else entry.place
                if _is_correction(entry, point, annotated, positions[frame]):
                    moves += move_point(frame, point, place, entry.author or current_author()).changes
                    moved[point] = None
    known = project.settings.known_points()
    unknown = [point for point in moved if point.ibug is None and known.get(point.key) != point]
    project.history.apply(Edit(f"import {source.path.name}", [*add_custom_points(project, unknown).changes, *moves]))
    return len(moves)


def _first_of_each_sequence(incoming: Incoming) -> list[Frame]:
    """The frame with the most points, the earliest of equals."""
    by_size = sorted(incoming.frames, key=lambda frame: (len(incoming.frames[frame]), -frame.number))
    return list({frame.sequence_id: frame for frame in by_size}.values())


def _check(project: Project, incoming: Incoming, job: Job, fewest: int = 1) -> None:
    """One frame of each sequence is tried against its scan, since a wrong unit or axis is wrong throughout."""
    frames = [frame for frame in _first_of_each_sequence(incoming) if len(incoming.frames[frame]) >= fewest]
    for done, frame in enumerate(frames):
        job.report("Checking landmarks", done, len(frames))
        points, origin = incoming.points(frame), next(iter(incoming.frames[frame].values())).origin
        frames_now = annotations(project, project.catalogue.sequence(frame.sequence_id))
        scan = load_scan(next(one for one in frames_now if one.frame == frame))
        if scan.has_moved:
            raise FaceGCNError(scan.problem)
        # Landmarks may be kept for a scan that is out of reach.
        problem = why_off_surface(points * scan.mm_per_unit, scan.surface) if scan.surface else ""
        if not problem and sides_are_swapped(points, incoming.scheme):
            problem = "the points are mirrored: those named left are on the subject's right"
        if problem:
            raise FaceGCNError(f"{origin}: {problem}")


def _is_correction(entry: Entry, point: Point, annotated: SequenceAnnotations, position: int) -> bool:
    frame, mm_per_unit = annotated.frames[position], annotated.frames[position].mm_per_unit or np.nan
    distance = np.linalg.norm(entry.place * mm_per_unit - point.locate(annotated.whole_faces_mm[position]))
    if distance > MAX_DISTANCE_MM:
        raise FaceGCNError(
            f"{entry.origin}: {point.title} is {distance:.0f} mm from where it was found: check the scheme, "
            f"and that the file is in the scan's own unit ({annotated.sequence.unit}) and axes"
        )
    if entry.state == State.MISSING and np.isnan(entry.place[0]):
        return bool(entry.author)  # without one it is the detector's word, and not a person's
    if entry.state in (State.DETECTED, State.IMPORTED):
        found = frame.stored and frame.stored.findings
        if point.ibug is None or not found:
            return False
        return not np.linalg.norm(entry.place - found.points[point.ibug]) * mm_per_unit < UNCHANGED_MM
    return entry.state != State.PROPAGATED
