"""Turn sequences into what a matcher takes, computing only what the cache lacks."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from ..errors import FaceGCNError
from ..landmarks.face_model import completed, has_shape
from ..landmarks.motion import expression_mm
from ..matching.matcher import Sample
from ..matching.methods import METHODS
from ..project.annotations import FrameAnnotations, annotations
from ..project.cache import digest, recall, remember, trim
from ..project.project import Project
from ..project.records import DETECTED, Sequence, scan_stamp
from .detect import detect_frames
from .jobs import Job
from .workers import in_parallel

FRAMES_PER_SEQUENCE = 8


@dataclass(frozen=True)
class Excerpt:
    """The frames that stand for a sequence."""

    sequence: Sequence
    frames: list[FrameAnnotations]
    keys: list[str]  # each changes with its scan, its unit or any of its landmarks


def excerpts(project: Project, sequences: list[Sequence], job: Job) -> list[Excerpt]:
    """For those sequences that show a face. Detects first where that hasn't been done."""
    if project.landmark_set == DETECTED:
        detect_frames(project, [frame for one in sequences for frame in _spread(project.frames(one))], job=job)
    found = []
    for sequence in sequences:
        everything = annotations(project, sequence)
        frames = _with_faces(_spread(everything)) or _spread(_with_faces(everything))
        numbers = {sequence.neutral_frame, *(one.frame.number for one in frames)}
        frames = _with_faces(one for one in everything if one.frame.number in numbers)
        keys = [
            digest(one.frame.path, scan_stamp(one.frame.path), one.mm_per_unit, one.core().points) for one in frames
        ]
        if frames:
            found.append(Excerpt(sequence, frames, keys))
    return found


def samples(chosen: list[Excerpt], method: str, folder: Path, job: Job) -> list[Sample]:
    """`folder` is the cache's."""
    frames = {digest(method, key): frame for one in chosen for key, frame in zip(one.keys, one.frames, strict=True)}
    known = {key: stored for key in frames if (stored := recall(folder, key))}
    lacking = [key for key in frames if key not in known]
    described = in_parallel(partial(describe, method=method), (frames[key] for key in lacking), job)
    for done, (key, (_, features)) in enumerate(zip(lacking, described, strict=True), 1):
        if isinstance(features, FaceGCNError):
            raise features
        known[key] = {"features": features}
        remember(folder, key, known[key])
        job.report("Measuring faces", done, len(lacking))
    if lacking:
        trim(folder)

    def sample(excerpt: Excerpt) -> Sample:
        features = np.stack([known[digest(method, key)]["features"] for key in excerpt.keys])
        expression = expression_mm(np.array([completed(one.core().points) for one in excerpt.frames]))
        expression[[one.frame.number == excerpt.sequence.neutral_frame for one in excerpt.frames]] = 0
        return Sample(features, expression)

    return [sample(excerpt) for excerpt in chosen]


def _spread(items: list) -> list:
    places = np.linspace(0, len(items), min(len(items), FRAMES_PER_SEQUENCE), endpoint=False)
    return [items[int(place)] for place in places]


def _with_faces(frames: Iterable[FrameAnnotations]) -> list[FrameAnnotations]:
    return [frame for frame in frames if has_shape(frame.core().points)]


def describe(frame: FrameAnnotations, method: str) -> np.ndarray:
    surface, mm_per_unit = frame.load()
    points = completed(frame.settled_on(surface, mm_per_unit).core().points * mm_per_unit)
    return METHODS[method].describe(surface, points)
