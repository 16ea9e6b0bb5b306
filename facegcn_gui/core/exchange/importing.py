"""Import landmarks as a named set. An import is one edit, so it is made whole or not at all."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from ..errors import CancelledError, FaceGCNError
from ..io.landmark_files.formats import read_specimens, stem_of
from ..jobs.job import Job
from ..landmarks.points import Findings
from ..landmarks.schemes import BUILT_IN, Point, Scheme, built_in_scheme
from ..project.history import Edit
from ..project.project import Project
from ..project.records import FramePoints, Producer, Provenance, Sequence
from .checking import anchored, detections_of, leave_missing, stray_points
from .incoming import Incoming, Source, from_specimens, read_incoming
from .naming import Namer
from .report import ImportReport

BND_SET, BND_TREES = "bnd", "*[Bb][Nn][Dd]*"


def import_set(project: Project, source: Source, name: str = "", job: Job | None = None) -> ImportReport:
    """The set is named after the file by default. What is skipped also goes to `job.warn`."""
    job, name = job or Job(), name or stem_of(source.path) or source.path.resolve().name
    namer = Namer(project, source.scheme, name)
    return _store(project, read_incoming(project, source, namer, job), namer, name, job).warn(job)


def import_bnd_files(project: Project, sequences: list[Sequence], job: Job) -> list[str]:
    """Takes in BU's annotations for frames that lack them, from beside the scans or from a parallel tree.

    Nobody asked for them, so a fault in a sequence's files is returned as a warning and the rest go on.
    """
    warnings, trees = list[str](), dict[Path, list[Path]]()
    for sequence in sequences:
        known, frames = project.sets.provenances(sequence, BND_SET), project.catalogue.frames(sequence)
        if not frames:
            continue
        folder = frames[0].path.parent
        for above in folder.parents[1:3]:
            if above not in trees:
                trees[above] = [tree for tree in above.glob(BND_TREES) if tree.is_dir()]
        homes = [folder, *(tree.joinpath(*folder.parts[-2:]) for above in folder.parents[1:3] for tree in trees[above])]
        present = {file.stem: file for home in reversed(homes) for file in home.glob("*.bnd")}
        files = {present[one.path.stem]: one for one in frames if one.path.stem in present and one.id not in known}
        try:
            if files:
                paired = [(file, frame, read_specimens(file)[0]) for file, frame in files.items()]
                namer = Namer(project, built_in_scheme("bu83"), BND_SET)
                incoming = from_specimens(paired, Source(folder), namer, [])
                warnings += _store(project, incoming, namer, BND_SET, job, frames_to_check=1).skipped
        except CancelledError:
            raise
        except FaceGCNError as error:
            warnings.append(str(error))
    return warnings


def _store(
    project: Project, incoming: Incoming, namer: Namer, name: str, job: Job, frames_to_check: int | None = None
) -> ImportReport:
    names, detections = incoming.names, detections_of(project, incoming.frames)
    matched = namer.match(names)
    checked = [detections[frame] for frame in incoming.frames][:frames_to_check]
    leave_missing(incoming, stray_points(incoming, checked, matched, job))
    points = {one: matched.get(one) or anchored(one, incoming, detections) for one in names}
    scheme = _whole_scheme(points, incoming, namer)
    if scheme is None:
        # A file that numbers its names defines a protocol, whose names are kept even where the points are known.
        points = {one: replace(point, name=one) if incoming.indices else point for one, point in points.items()}
        chosen = namer.chosen.points if namer.chosen else ()
        scheme = Scheme(name, tuple(dict.fromkeys((*chosen, *points.values()))))

    changes, filled = [project.sets.creating(name, scheme)], 0
    for frame, entries in incoming.frames.items():
        places = np.full((len(scheme.points), 3), np.nan)
        for one, entry in entries.items():
            places[scheme.index_of[points[one].name]] = entry.place
        if np.isfinite(places).any():
            stored = FramePoints(Findings.of_points(places), Provenance(Producer.IMPORT, content=frame.version.content))
            changes += project.sets.storing(frame, name, scheme, stored)
            filled += 1
    if not filled:
        raise FaceGCNError(f"{entry.origin}: every point is missing")
    project.history.apply(Edit(f"import {name}", changes))
    return ImportReport.of(incoming, name, filled, matched, [one for one in names if one not in matched])


def _whole_scheme(points: dict[str, Point], incoming: Incoming, namer: Namer) -> Scheme | None:
    """Returns the known scheme that the set takes, with the points that the file lacks left missing."""
    for scheme in filter(None, (namer.chosen, namer.existing)):
        if all(point.name in scheme.index_of for point in points.values()):
            return scheme
    for scheme in () if namer.chosen else map(built_in_scheme, BUILT_IN):
        if not set(points.values()) <= set(scheme.points):
            continue
        indices = incoming.indices
        is_protocol = sorted(indices.values()) == list(range(len(indices))) and len(indices) < len(scheme.points)
        if not indices or (indices.items() <= scheme.index_of.items() and not is_protocol):
            return scheme
    return None
