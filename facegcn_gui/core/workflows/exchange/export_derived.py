"""Export what is made from the landmarks: Face-GCN's tensors, the PLS descriptors and an animation."""

from functools import partial
from pathlib import Path

import numpy as np

from ...io.atomic import replacing
from ...io.tables import write_table
from ...landmarks.augmentation import graph_edges, node_names
from ...landmarks.face_model import has_shape
from ...matching.features.descriptors import RATIOS
from ...project.annotations import annotations
from ...project.project import Project
from ...project.records import Sequence
from ..matches.features import Order, describe
from ..pictures.portraits import portrait, portrait_pose
from ..running.jobs import Job
from ..running.workers import all_in_parallel
from .export import file_for, require_suffix

ANIMATION_PIXELS = 480


def export_patches(project: Project, out: Path, job: Job) -> Path:
    """One .npz for each sequence, in a folder unless there is only one. Returns where they are."""
    require_suffix(out, ".npz")
    sequences, names = project.sequences(), node_names()
    for done, sequence in enumerate(sequences):
        job.report("Exporting patches", done, len(sequences))
        frames, patches = _described(project, sequence, "own-vertices", job)
        with replacing(out if len(sequences) == 1 else file_for(out, sequence)) as temporary:
            np.savez(temporary, patches=patches, frames=frames, names=names, edges=graph_edges())
    return out if len(sequences) == 1 else out.with_suffix("")


def export_descriptors(project: Project, out: Path, job: Job) -> Path:
    require_suffix(out, ".csv")
    sequences, rows = project.sequences(), []
    for done, sequence in enumerate(sequences):
        job.report("Exporting descriptors", done, len(sequences))
        for number, ratios in zip(*_described(project, sequence, "ratios", job), strict=True):
            rows.append([sequence.subject, sequence.session, sequence.name, number, *ratios.tolist()])
    write_table(out, ["subject", "session", "sequence", "frame", *(one.name for one in RATIOS)], rows)
    return out


def export_animation(project: Project, sequence: Sequence, out: Path, job: Job) -> Path:
    """A GIF at the sequence's rate, from a camera that faces its first face and then stays still."""
    require_suffix(out, ".gif")
    frames = annotations(project, sequence)
    faces = [frame for frame in frames if has_shape(frame.core_points())]
    pose = portrait_pose(faces[0]) if faces else None
    draw = partial(portrait, pixels=ANIMATION_PIXELS, with_landmarks=True, pose=pose)
    first, *rest = all_in_parallel(draw, frames, job, "Drawing frames")
    with replacing(out) as temporary:
        first.save(temporary, save_all=True, append_images=rest, duration=max(1000 / sequence.fps, 20), loop=0)
    return out


def _described(project: Project, sequence: Sequence, describer: str, job: Job) -> tuple[list[int], list[np.ndarray]]:
    frames = [one for one in annotations(project, sequence) if has_shape(one.core_points())]
    described = all_in_parallel(describe, [Order(one, (describer,)) for one in frames], job)
    return [one.frame.number for one in frames], [features for [features] in described]
