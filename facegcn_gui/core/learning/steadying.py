"""Replace the detector's jitter in a sequence by the movement of the tracked skin."""

import numpy as np

from ..jobs.job import Job
from ..landmarks.placing import on_surface
from ..landmarks.points import State
from ..landmarks.schemes import built_in_scheme
from ..project.annotations import SequenceAnnotations
from ..project.estimates import storing_estimate
from ..project.history import Change, Edit
from ..project.project import Project
from ..project.records import Sequence
from ..project.scan_loading import load_scan
from ..project.skins import tracked_skin
from ..workflows.tracking import track_frames


def plan_steadying(project: Project, sequences: list[Sequence], job: Job) -> Edit:
    """The edit that ties each of the 68 to its usual place on the skin, unless it was corrected, accepted or learnt."""
    changes = [change for one in sequences for change in _steadied(SequenceAnnotations(project, one), job)]
    return Edit("steady the landmarks", changes)


def _steadied(annotated: SequenceAnnotations, job: Job) -> list[Change]:
    frames, reference = [annotated.frames[at] for at in annotated.tracked], annotated.reference
    if reference is None or len(frames) < 2:
        return []
    track_frames(frames, job)
    if (scan := load_scan(reference)).surface is None or (start := tracked_skin(reference, scan)) is None:
        job.warn(f"{scan.problem}; {annotated.sequence.label} isn't steadied")
        return []
    skins = ((one.skin_source.core_mm, skin) for one in frames if one.skin_source and (skin := tracked_skin(one)))
    offsets = np.ma.median(np.ma.masked_invalid([(core - skin.landmarks) @ skin.turn.T for core, skin in skins]), 0)
    places = on_surface(scan.surface, start.landmarks + offsets.filled(np.nan) @ start.turn) / scan.mm_per_unit
    errors = np.median([found.expected_error_mm for found in annotated.findings.values()], 0)
    taken = {key for frame in annotated.frames for key in (*frame.corrections, *frame.accepted)}
    return [
        storing_estimate(reference, point, place, State.STEADIED, error)
        for point, place, error in zip(built_in_scheme("ibug68").points, places, errors, strict=True)
        if point.key not in taken and np.isfinite(place[0])
    ]
