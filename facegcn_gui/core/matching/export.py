"""Export what matchers read: Face-GCN's tensors and the PLS descriptors."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ..descriptors.lengths import RATIOS
from ..errors import FaceGCNError
from ..exchange.export import file_for
from ..io.atomic import replacing, require_suffix
from ..io.tables import TABLE_SUFFIXES, write_table
from ..jobs.job import Job
from ..jobs.workers import in_parallel
from ..landmarks.augmentation import graph_edges, node_names
from ..landmarks.face_model import has_shape
from ..project.annotations import annotations
from ..project.project import Project
from ..project.records import Sequence, attribute_names
from .extraction import FeatureRequest, describe
from .methods.registry import method_named


def export_patches(project: Project, out: Path, landmark_set: str, job: Job) -> Path:
    """Write what the default Face-GCN reads: one .npz for each sequence, in a folder unless there is only one."""
    require_suffix(out, ".npz")
    sequences, names = project.catalogue.sequences(), node_names()
    for sequence, frames, patches in _described(project, landmark_set, "facegcn", job):
        with replacing(out if len(sequences) == 1 else file_for(out, sequence)) as temporary:
            np.savez(temporary, patches=patches, frames=frames, names=names, edges=graph_edges())
    return out if len(sequences) == 1 else out.with_suffix("")


def export_descriptors(project: Project, out: Path, landmark_set: str, job: Job) -> Path:
    require_suffix(out, *TABLE_SUFFIXES)
    further = attribute_names(project.catalogue.sequences())
    rows = (
        [*sequence.labels, number, *ratios.tolist(), *(sequence.attributes.get(name, "") for name in further)]
        for sequence, numbers, described in _described(project, landmark_set, "pls", job)
        for number, ratios in zip(numbers, described, strict=True)
    )
    write_table(out, ["subject", "session", "sequence", "frame", *(one.name for one in RATIOS), *further], rows)
    return out


def _described(
    project: Project, landmark_set: str, method: str, job: Job
) -> Iterator[tuple[Sequence, list[int], list[np.ndarray]]]:
    """Each sequence with the numbers and features of its frames. A scan that can't be read is named and passed over."""
    sequences, problems = project.catalogue.sequences(), []
    for done, sequence in enumerate(sequences):
        job.report("Exporting", done, len(sequences))
        requests = [
            FeatureRequest(one, method_named(method).describers, sequence.mirrored, sequence.colour_ignored)
            for one in annotations(project, sequence, landmark_set)
            if has_shape(one.core_points())
        ]
        numbers, features = [], []
        for request, result in in_parallel(describe, requests, job):
            if isinstance(result, FaceGCNError):
                problems.append(f"{result}; it is left out")
            else:
                numbers.append(request.frame.frame.number)
                features.append(result[0])
        yield sequence, numbers, features
    job.warn_of(problems)
