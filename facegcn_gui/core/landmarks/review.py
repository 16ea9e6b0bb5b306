"""Which points of a sequence are most likely to be wrong, and why."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from . import ibug
from .time_windows import ROUNDING, frame_interval_s, lasts_at_least, windows
from .track import Track

MIN_SCORE_MM = 1.1
FLAGGED_MM = 4.0
RUN_SHARE = 0.7  # a run is the frames that are at least this share as bad as its worst
LENIENCE = np.where(np.isin(range(ibug.COUNT), ibug.JAW), 2.5, 1.0)  # nothing on the skin marks a jaw point
JUMP_WINDOW_S = 0.2  # a jump is measured from the median over this time: five frames at 25 a second
MIN_DURATION_FOR_JUMPS_S = 0.48  # an expression that is over sooner would look like jumps
RUN_WINDOW_S = 0.12  # scores are evened out over this time, so that a brief dip doesn't split a run
MAX_MISSING_IN_RUN_S = 0.2  # a run ends where more than this is missing
MAX_INTERVAL_IN_RUN_S = 1.0  # frames that are always further apart than this count as having gaps between them


class Reason(StrEnum):
    JUMP = "jump"
    SHAPE = "shape"
    HOLE = "hole"
    VIEWS = "views"
    UNSURE = "unsure"
    NO_FACE = "no-face"  # this one and those after it concern whole frames
    SET_ASIDE = "set-aside"
    SOMEONE_ELSE = "someone-else"
    UNIT = "unit"
    SECOND_FACE = "second-face"


# Chosen on generated sequences with planted faults, of other seeds than the benchmark's.
ALLOWANCE_MM = {Reason.JUMP: 0.4, Reason.SHAPE: 0.5, Reason.VIEWS: 1.2}
WEIGHT = {Reason.JUMP: 1.6, Reason.SHAPE: 1.0, Reason.VIEWS: 0.5}
WORDS = {
    Reason.JUMP: "jumped {:.0f} mm",
    Reason.SHAPE: "{:.0f} mm from where this face's shape puts it",
    Reason.HOLE: "on the edge of a hole",
    Reason.VIEWS: "two views disagree by {:.0f} mm",
    Reason.UNSURE: "hard to place; may be {:.1f} mm off",
}


@dataclass(frozen=True)
class Doubt:
    """One point over a run of frames, which are positions in the track."""

    index: int
    first: int
    last: int
    worst: int
    score_mm: float  # roughly, the likely error
    reason: Reason
    words: str


def evidence_mm(
    track: Track, expected_error_mm: np.ndarray, disagreement_mm: np.ndarray, at_rim: np.ndarray
) -> dict[Reason, np.ndarray]:
    """For each reason, the size (frames, 68) of what was seen."""
    jumps = np.zeros(expected_error_mm.shape)
    if lasts_at_least(track.times_s, MIN_DURATION_FOR_JUMPS_S):
        places = np.where(np.isnan(track.detected), track.steady, track.detected)
        steps = places - np.apply_along_axis(windows(track.times_s, JUMP_WINDOW_S, "mirror").median, 0, places)
        # One wild point pulls its frame's alignment, and so seems to move all the others.
        jumps = np.linalg.norm(steps - np.median(steps, axis=1, keepdims=True), axis=2)
        jumps[:, ibug.UPPER_LIDS] = np.minimum(jumps, track.misfit_mm)[:, ibug.UPPER_LIDS]  # a blink is no fault
    return {
        Reason.JUMP: jumps,
        Reason.SHAPE: track.misfit_mm,
        Reason.HOLE: at_rim * (0.3 * expected_error_mm + track.doubt_mm),
        Reason.VIEWS: disagreement_mm,
        Reason.UNSURE: expected_error_mm,
    }


def likely_errors_mm(evidence: dict[Reason, np.ndarray]) -> np.ndarray:
    """Each reason's part (reasons, frames, 68) of the likely error, less what good detections also show."""
    parts = [
        WEIGHT.get(why, 1) * np.maximum(seen / LENIENCE - ALLOWANCE_MM.get(why, 0), 0) for why, seen in evidence.items()
    ]
    return np.array(parts)


def find_doubts(evidence: dict[Reason, np.ndarray], settled: np.ndarray, times_s: np.ndarray) -> list[Doubt]:
    """Returns the doubts, worst first.

    `settled` (frames, 68) marks the points that need no look: corrected, accepted or missing. `times_s` is the track's.
    """
    parts, reasons, doubts = likely_errors_mm(evidence), list(evidence), []
    nearby = windows(times_s, RUN_WINDOW_S, "nearest")
    long_gaps = (
        np.diff(times_s) > min(frame_interval_s(times_s), MAX_INTERVAL_IN_RUN_S) + MAX_MISSING_IN_RUN_S + ROUNDING
    )
    for index, scores in enumerate(np.where(settled, 0, np.linalg.norm(parts, axis=0)).T):
        while scores.max() >= MIN_SCORE_MM:
            worst = int(scores.argmax())
            run = _run_around(worst, nearby.median(scores) + scores >= 2 * RUN_SHARE * scores[worst], long_gaps)
            reason = reasons[int((parts[:, worst, index] * _precedence(reasons)).argmax())]
            words = WORDS[reason].format(evidence[reason][worst, index])
            doubts.append(Doubt(index, int(run[0]), int(run[-1]), worst, float(scores[worst]), reason, words))
            scores[run] = 0
    return sorted(doubts, key=lambda doubt: -doubt.score_mm)


def _run_around(frame: int, is_bad: np.ndarray, long_gaps: np.ndarray) -> np.ndarray:
    """The unbroken run of bad frames that holds `frame`. `long_gaps` (frames - 1,) marks the steps that end a run."""
    runs = np.append(0, np.cumsum(long_gaps | ~is_bad[1:] | ~is_bad[:-1]))
    return np.flatnonzero(runs == runs[frame])


def _precedence(reasons: list[Reason]) -> np.ndarray:
    """A reason that a person can see for themselves is given before mere uncertainty."""
    return np.array([{Reason.UNSURE: 0.6, Reason.SHAPE: 0.8, Reason.HOLE: 1.2}.get(why, 1) for why in reasons])
