"""Where each landmark goes during a sequence, with the head's motion left out."""

from dataclasses import dataclass

import numpy as np

from ..geometry.alignment import Similarity
from ..jobs.job import Job
from ..landmarks.schemes import Scheme
from ..project.annotations import SequenceAnnotations
from ..project.placement import frame_skin
from ..project.skins import Tracking
from ..registration.head_motion import steadied
from .tracking import known_paths, untracked


@dataclass(frozen=True)
class Trails:
    sequence: SequenceAnnotations
    scheme: Scheme
    places: np.ndarray  # (frames, points, 3) in millimetres, with the head as it is on the neutral frame
    to_neutral: list[Similarity]

    def is_of(self, sequence: SequenceAnnotations, scheme: Scheme) -> bool:
        """Whether they may be drawn there. They may be from before the last edit, until newer ones are ready."""
        same_frames = len(sequence.frames) == len(self.places) and sequence.sequence.id == self.sequence.sequence.id
        return same_frames and scheme is self.scheme


def find_trails(sequence: SequenceAnnotations, scheme: Scheme, job: Job) -> Trails:
    """It doesn't wait for tracking. Until all frames are tracked, the head's motion is judged by the landmarks."""
    to_neutral = list(sequence.motion.to_neutral)
    rest = frame_skin(sequence.frames[sequence.motion.neutral], None, Tracking.IF_READY)
    if rest and not any(untracked(sequence.frames)):
        for position, frame in enumerate(sequence.frames):
            job.check()
            if skin := frame_skin(frame, None, Tracking.IF_READY):
                to_neutral[position] = steadied(skin, rest)
    paths = known_paths(sequence, scheme.without_rules())
    return Trails(
        sequence, scheme, np.array([move(own) for move, own in zip(to_neutral, paths, strict=True)]), to_neutral
    )
