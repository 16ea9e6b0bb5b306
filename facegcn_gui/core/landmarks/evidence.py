"""The signs that a landmark is wrong, and how much of each is normal on a scan of that quality."""

from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from . import ibug
from .face_model import completed
from .outliers import misplacements_mm
from .time_windows import lasts_at_least, windows
from .track import Track

JUMP_WINDOW_S = 0.2  # A jump is measured from the median over this time: five frames at 25 a second.
MOTION_WINDOW_S = 0.36  # The point's own movement over this time is allowed for.
MIN_JUMP_PER_MOTION = 3.0
MIN_DURATION_FOR_JUMPS_S = 0.48  # An expression that is over sooner would look like jumps.
SHUT_SHARE = 0.2  # An eye whose height is less than this share of its width counts as shut.


class Sign(Enum):
    JUMP = auto()  # The point leaves its path and comes back.
    MISFIT = auto()  # It is away from the face that was fitted to the whole sequence.
    ALONE = auto()  # It is away from where the frame's other points put it.
    FEATURE = auto()  # So is the whole eye, brow, nose or corner of the mouth that holds it.
    GROOVE = auto()  # The groove between the lips goes on beyond this corner of the mouth.
    VIEWS = auto()  # The first guess and the refined point are far apart.
    UNSURE = auto()  # The detector expects a large error.


def _by_part(
    *, brows: float = 1.0, brow_ends: float = 1.0, nose_ends: float = 1.0, inner_lips: float = 1.0
) -> np.ndarray:
    """A factor for each point's limit. Nothing on the skin marks a jaw point, so those are always judged leniently."""
    factors = np.ones(ibug.COUNT)
    factors[ibug.JAW], factors[ibug.BROWS], factors[ibug.INNER_LIPS] = 3.0, brows, inner_lips
    factors[ibug.BROWS[[0, -1]]] *= brow_ends
    factors[[ibug.NOSE[0], ibug.NOSE_TIP]] = nose_ends
    return factors


@dataclass(frozen=True)
class Limit:
    """The size at which one sign is enough to flag a point."""

    base_mm: float  # on a flawless scan
    per_level: float  # times the sign's median over the scan's points
    lenience: np.ndarray  # (68,)
    min_level_mm: float = 0.0

    def of(self, seen_mm: np.ndarray) -> np.ndarray:
        """The limits (frames, 68) for frames that show this much (frames, 68) of the sign."""
        levels = np.maximum(level_mm(seen_mm), self.min_level_mm)
        return np.hypot(self.base_mm, self.per_level * levels)[:, None] * self.lenience


# These were chosen on generated scans with planted faults and on five people's Kinect captures. The brows' outer ends
# are often wrong, the nose's ends vary most between faces, and inner lips are often hidden.
LIMITS = {
    Sign.JUMP: Limit(2.4, 4.0, _by_part()),
    Sign.MISFIT: Limit(2.6, 4.0, _by_part()),
    Sign.ALONE: Limit(1.4, 4.5, _by_part(brow_ends=0.72, nose_ends=1.3, inner_lips=1.15), min_level_mm=0.5),
    Sign.FEATURE: Limit(3.0, 5.0, _by_part(brows=1.6)),
    Sign.GROOVE: Limit(3.2, 4.0, _by_part()),
    Sign.VIEWS: Limit(4.5, 3.0, _by_part()),
    Sign.UNSURE: Limit(1.6, 1.35, _by_part(brows=1.5, inner_lips=1.5)),
}

Signs = dict[Sign, np.ndarray]  # each (frames, 68), in millimetres


def level_mm(seen_mm: np.ndarray) -> np.ndarray:
    """Each frame's median (frames,) over its points, without the jaw's."""
    return np.median(seen_mm[:, len(ibug.JAW) :], axis=1)


def signs_on_scans(faces: np.ndarray, expected_error_mm: np.ndarray, disagreement_mm: np.ndarray) -> Signs:
    """What each frame shows by itself. `faces` (frames, 68, 3) may be in any unit, and may lack points."""
    alone, feature = misplacements_mm(completed(faces))
    return {Sign.ALONE: alone, Sign.FEATURE: feature, Sign.VIEWS: disagreement_mm, Sign.UNSURE: expected_error_mm}


def signs_on_surfaces(grooves_mm: np.ndarray) -> Signs:
    """From the depths (frames, 2) of the grooves beyond the mouth's corners."""
    seen = np.zeros((len(grooves_mm), ibug.COUNT))
    seen[:, ibug.MOUTH_CORNERS] = grooves_mm
    return {Sign.GROOVE: seen}


def signs_in_time(track: Track) -> Signs:
    """What the frames show when they are compared with each other."""
    return {Sign.JUMP: _jumps_mm(track), Sign.MISFIT: track.misfit_mm}


def limits_mm(signs: Signs) -> Signs:
    """Each frame's limits, from that frame's own quality."""
    # Features and corners are too few to give a level, so they take that of the single points.
    return {sign: LIMITS[sign].of(signs[Sign.ALONE if sign in (Sign.FEATURE, Sign.GROOVE) else sign]) for sign in signs}


def shut_eyes(faces: np.ndarray) -> np.ndarray:
    """Marks (frames, 68) the points of each eye that is shut or nearly so."""
    shut = np.zeros(faces.shape[:2], bool)
    for eye in (ibug.RIGHT_EYE, ibug.LEFT_EYE):
        heights = np.linalg.norm(faces[:, eye[[1, 2]]] - faces[:, eye[[5, 4]]], axis=2).mean(1)
        shut[:, eye] = (heights < SHUT_SHARE * np.linalg.norm(faces[:, eye[0]] - faces[:, eye[3]], axis=1))[:, None]
    return shut


def _jumps_mm(track: Track) -> np.ndarray:
    """Hampel's test: a jump counts only where it is large beside the point's movement on the frames round it."""
    if not lasts_at_least(track.times_s, MIN_DURATION_FOR_JUMPS_S):
        return np.zeros(track.misfit_mm.shape)
    places = np.where(np.isnan(track.detected), track.steady, track.detected)
    path, around = (
        windows(track.times_s, JUMP_WINDOW_S, "mirror").median(places),
        windows(track.times_s, MOTION_WINDOW_S, "mirror"),
    )
    # One wild point pulls its frame's alignment, and so seems to move all the others.
    jumps = np.linalg.norm(places - path - np.median(places - path, axis=1, keepdims=True), axis=2)
    distances = np.stack([np.linalg.norm(places[frames] - path, axis=2) for frames in around.frames.T], axis=1)
    jumps[jumps < MIN_JUMP_PER_MOTION * around.median_of_samples(distances)] = 0
    jumps[:, ibug.EYES] = np.minimum(jumps, track.misfit_mm)[:, ibug.EYES]  # A blink fits the face, and is no fault.
    jumps[[0, -1]] = 0  # Nothing shows that a point comes back from these, so it may be moving.
    return jumps
