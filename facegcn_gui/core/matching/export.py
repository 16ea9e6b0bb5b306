"""Export what matchers read: Face-GCN's tensors and the PLS descriptors."""

from pathlib import Path

import numpy as np

from ..descriptors.lengths import RATIOS
from ..exchange.export import file_for
from ..io.atomic import replacing, require_suffix
from ..io.tables import write_table
from ..jobs.job import Job
from ..jobs.workers import all_in_parallel
from ..landmarks.augmentation import graph_edges, node_names
from ..landmarks.face_model import has_shape
from ..project.annotations import annotations
from ..project.project import Project
from ..project.records import Sequence
from .extraction import FeatureRequest, describe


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


def _described(project: Project, sequence: Sequence, describer: str, job: Job) -> tuple[list[int], list[np.ndarray]]:
    frames = [one for one in annotations(project, sequence) if has_shape(one.core_points())]
    described = all_in_parallel(describe, [FeatureRequest(one, (describer,)) for one in frames], job)
    return [one.frame.number for one in frames], [features for [features] in described]
