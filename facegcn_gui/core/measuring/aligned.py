"""A study's landmarks in one frame of reference, for shape statistics: each head's own frame, or Procrustes's."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ..errors import FaceGCNError
from ..exchange.frame_finder import frame_label
from ..geometry.alignment import fit_similarities
from ..io.atomic import require_suffix
from ..io.landmark_files.formats import write_specimens
from ..io.landmark_files.specimen import Specimen
from ..io.tables import TABLE_SUFFIXES, write_table
from ..jobs.job import Job
from ..landmarks.schemes import Scheme
from ..project.annotations import SequenceAnnotations
from ..project.project import Project
from ..project.records import Frame, Sequence
from ..workflows.measuring import FILE_UNITS
from ..workflows.tracking import sequence_paths
from .each_sequence import each_sequence
from .moving_face import MovingFace
from .tables import LABELS, further_columns

SHAPE_TYPES = {".csv": "CSV", ".xlsx": "Excel workbook", ".tps": "TPS", ".nts": "NTS", ".npz": "NumPy arrays"}
MIN_POINTS = 3
MAX_ROUNDS, SETTLED = 50, 1e-9


@dataclass(frozen=True)
class Shape:
    """One frame's landmarks, aligned.

    Attributes
    ----------
    sequence, frame
        Where it is from.
    names, points
        The points' names, and their places (points, 3), which are NaN where missing.
    centroid_size, unit
        The root of the summed squares of the points' distances from their centre, before any scaling, and its unit.
    """

    sequence: Sequence
    frame: Frame
    names: tuple[str, ...]
    points: np.ndarray
    centroid_size: float
    unit: str


@dataclass(frozen=True)
class Alignment:
    scheme: Scheme
    landmark_set: str
    procrustes: bool = False  # Otherwise each is in its head frame, at its own size.
    by_frame: bool = False  # Otherwise each sequence gives only its rest frame.


def aligned_shapes(project: Project, sequences: list[Sequence], alignment: Alignment, job: Job) -> list[Shape]:
    """Frames with fewer than three points are left out, and named in a warning."""

    def in_head_frame(sequence: Sequence) -> list[Shape]:
        return _in_head_frame(SequenceAnnotations(project, sequence, alignment.landmark_set), alignment, job.quiet())

    shapes, problems = list[Shape](), []
    for own in each_sequence(in_head_frame, sequences, job, "Aligning"):
        for shape in own:
            if np.isfinite(shape.points[:, 0]).sum() >= MIN_POINTS:
                shapes.append(shape)
            else:
                problems.append(f"{frame_label(shape.sequence, shape.frame)} is left out: it lacks a face or points")
    if not shapes:
        raise FaceGCNError(f"{project.path}: none of those frames has a face with {MIN_POINTS} or more of the points")
    job.warn_of(problems)
    points, sizes = procrustes(np.array([one.points for one in shapes]))
    if not alignment.procrustes:
        job.warn_of([f"{one.sequence.label} is in its files' own unit" for one in shapes if one.unit == FILE_UNITS])
    return [
        replace(one, points=fitted if alignment.procrustes else one.points, centroid_size=size)
        for one, fitted, size in zip(shapes, points, sizes.tolist(), strict=True)
    ]


def procrustes(shapes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Generalised Procrustes analysis of (shapes, points, 3). Returns them centred at size 1, and their sizes.

    They must start roughly aligned, and the mean keeps that orientation. A missing point stays NaN. For the centre and
    the size it is taken to be where the mean shape has it, so that shapes with and without it can be compared.
    """
    known = np.isfinite(shapes[..., 0])
    used = known.any(0)
    given, known = np.nan_to_num(shapes[:, used]), known[:, used]
    mean = _centred_to_size_one(given.sum(0) / known.sum(0)[:, None])[0]
    for _ in range(MAX_ROUNDS):
        rotations, scales, centres, goals = fit_similarities(given, mean, known * 1.0)
        fitted = scales[:, None, None] * (given - centres[:, None]) @ rotations.transpose(0, 2, 1) + goals[:, None]
        fitted, sizes = _centred_to_size_one(np.where(known[..., None], fitted, mean))
        earlier, mean = mean, _centred_to_size_one(fitted.mean(0))[0]
        if abs(mean - earlier).max() < SETTLED:
            break
    result = np.full(shapes.shape, np.nan)
    result[:, used] = np.where(known[..., None], fitted, np.nan)
    return result, sizes / scales


def write_shapes(shapes: list[Shape], path: Path) -> None:
    """A table has the labels, the size and the scans' own columns before the coordinates."""
    labels = [frame_label(one.sequence, one.frame) for one in shapes]
    if require_suffix(path, *SHAPE_TYPES) not in TABLE_SUFFIXES:
        write_specimens(path, [Specimen(one.points, one.names, id) for one, id in zip(shapes, labels, strict=True)])
        return
    start = ["id", *LABELS, "frame", "centroid_size", "unit"]
    coordinates = [f"{name}_{axis}" for name in shapes[0].names for axis in "xyz"]
    further = further_columns([one.sequence for one in shapes], start + coordinates)

    def row(shape: Shape, label: str) -> list[object]:
        own = [shape.sequence.attributes.get(name, "") for name in further.values()]
        places = shape.points.ravel().tolist()
        return [label, *shape.sequence.labels, shape.frame.number, shape.centroid_size, shape.unit, *own, *places]

    write_table(path, [*start, *further, *coordinates], map(row, shapes, labels))


def _in_head_frame(annotated: SequenceAnnotations, alignment: Alignment, job: Job) -> list[Shape]:
    if not annotated.frames:
        return []
    face, paths = MovingFace(annotated, job), sequence_paths(annotated, alignment.scheme, job)
    shapes = []
    for at in range(len(paths)) if alignment.by_frame else [face.rest]:
        frame = annotated.frames[at]
        per_mm, unit = (1, "mm") if frame.has_millimetres else (1 / (frame.mm_per_unit or 1), FILE_UNITS)
        points = face.to_head[at](paths[at]) * per_mm
        shapes.append(Shape(annotated.sequence, frame.frame, alignment.scheme.names, points, np.nan, unit))
    return shapes


def _centred_to_size_one(shapes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    centred = shapes - shapes.mean(-2, keepdims=True)
    sizes = np.linalg.norm(centred, axis=(-2, -1))
    return centred / sizes[..., None, None], sizes
