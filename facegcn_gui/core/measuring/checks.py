"""Whether the points behind a measurement were checked by a person, or are flagged by the review."""

from collections import defaultdict
from typing import TypedDict

import numpy as np

from ..landmarks.peers import Peers
from ..landmarks.schemes import built_in_scheme
from ..project.annotations import SequenceAnnotations
from ..workflows.measuring import Measurement
from ..workflows.review import STANDS_FOR, review_sequence

WHOLE_FRAMES = "whole frames"


class Checks(TypedDict):
    """Positions in one sequence, by point key. It is cached as JSON."""

    checked: dict[str, list[int]]  # A person placed, corrected or accepted the point there.
    flagged: dict[str, list[int]]


def sequence_checks(annotated: SequenceAnnotations, peers: Peers) -> Checks:
    checked, flagged = defaultdict[str, list[int]](list), defaultdict[str, list[int]](list)
    position_of = {one.frame.id: position for position, one in enumerate(annotated.frames)}
    for position, frame in enumerate(annotated.frames):
        for key in frame.accepted | set(filter(frame.is_placed, frame.corrections)):
            checked[key].append(position)
    for entry in review_sequence(annotated, peers):
        if entry.is_flag:
            key = WHOLE_FRAMES if entry.code in STANDS_FOR else entry.point.key
            flagged[key] += [position_of[frame.id] for frame in entry.frames]
    return Checks(checked=dict(checked), flagged=dict(flagged))


def is_checked(measurement: Measurement, checks: Checks) -> bool:
    """Whether each of its points has been checked on some frame."""
    return bool(measurement.points) and all(point.key in checks["checked"] for point in measurement.points)


def flagged_frames(measurement: Measurement, checks: Checks, frames: int) -> np.ndarray:
    """A mask (frames,). A point that nobody has checked also takes the flags of the nearest of the 68."""
    mask = np.zeros(frames, bool)
    if flagged := checks["flagged"]:
        core = built_in_scheme("ibug68").points
        nearest = [core[one.nearest_ibug] for one in measurement.points if one.key not in checks["checked"]]
        for key in (WHOLE_FRAMES, *(point.key for point in (*measurement.points, *nearest))):
            mask[flagged.get(key, [])] = True
    return mask
