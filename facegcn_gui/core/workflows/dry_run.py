"""Settle a study's grouping from a sample of its faces, for a dry run."""

import numpy as np

from ..jobs.job import Job
from ..project import edits
from ..project.annotations import annotations
from ..project.project import Project
from ..project.records import Frame
from .detect import Summary, detect_frames
from .grouping import shows_one_take

SAMPLED_PAIRS = 4  # of neighbouring frames


def sample_faces(project: Project, frames: list[Frame], job: Job) -> Summary:
    """Detect only enough to settle the grouping: a few frames of each proposed sequence, or all in doubt."""
    ids = {frame.sequence_id for frame in frames}
    proposed = [one for one in project.catalogue.sequences() if one.id in ids and not one.confirmed]
    sample = [frame for one in proposed for frame in _neighbouring_pairs(project.catalogue.frames(one))]
    detect_frames(project, sample, confirms=False, job=job)
    doubtful = []
    for sequence in proposed:
        faces = [one for one in annotations(project, sequence) if one.stored]
        if shows_one_take(faces):
            project.history.write(edits.confirm_grouping(sequence).changes)
        else:
            doubtful += project.catalogue.frames(sequence)
    return detect_frames(project, doubtful, job=job)


def _neighbouring_pairs(frames: list[Frame]) -> list[Frame]:
    starts = np.linspace(0, max(len(frames) - 2, 0), SAMPLED_PAIRS).astype(int).tolist()
    return list(dict.fromkeys(frame for start in starts for frame in frames[start : start + 2]))
