"""A sequence's skins and points, with the template laid on each frame by itself."""

from functools import partial

import numpy as np

from ..jobs.job import Job
from ..jobs.workers import all_in_parallel
from ..landmarks.face_model import has_shape
from ..landmarks.schemes import Scheme
from ..landmarks.skin import Skin
from ..project.annotations import FrameAnnotations, SequenceAnnotations
from ..project.placement import load_scan, needs_scan, place_frame
from ..registration.register import register


def frame_skin(frame: FrameAnnotations) -> Skin | None:
    if not has_shape(frame.core_points()) or (scan := load_scan(frame)).surface is None:
        return None
    return register(scan.surface, frame.core_points() * scan.mm_per_unit)


def sequence_skins(annotated: SequenceAnnotations, job: Job) -> list[Skin | None]:
    return all_in_parallel(frame_skin, annotated.frames, job)


def sequence_paths(annotated: SequenceAnnotations, scheme: Scheme, job: Job) -> np.ndarray:
    place, frames = partial(_places, scheme=scheme), annotated.frames
    reads_scans = any(needs_scan(frame, scheme) for frame in frames)
    return np.array(all_in_parallel(place, frames, job) if reads_scans else [*map(place, frames)])


def _places(frame: FrameAnnotations, scheme: Scheme) -> np.ndarray:
    return place_frame(frame, scheme).landmarks.points
