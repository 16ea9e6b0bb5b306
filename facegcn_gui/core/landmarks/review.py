"""Which points of a sequence are probably wrong, and why."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

import numpy as np

from . import ibug
from .evidence import Sign, Signs, level_mm, limits_mm
from .outliers import FEATURES
from .peers import NO_PEERS, POOR_RATIO, Peers
from .time_windows import ROUNDING, frame_interval_s, windows

FLAGGED_MM = 4.0  # the score of a point with one sign at its limit
MIN_SCORE_MM = 3.4  # for an entry
MAX_SCORE_MM = 99.0
NORMAL_SHARE = 0.5  # A sign that is under this share of its limit counts for nothing.
RUN_SCORE_MM = 2.8  # A run goes on for as long as its point scores this much,
RUN_SHARE = 0.3  # and this share of its worst score.
RUN_WINDOW_S = 0.2  # Scores are evened out over this time, so that a brief dip doesn't split a run.
MAX_MISSING_IN_RUN_S = 0.2  # A run ends where more than this is missing.
MAX_INTERVAL_IN_RUN_S = 1.0  # Frames that are always further apart than this count as having gaps between them.
MANY_WRONG, MANY_JUMPS = 15, 6  # This many points make one entry of their frame.
OWN_USUAL_RATIO = 1.9  # A point's expected error reaches its limit at this many times its median in the sequence.


class Reason(StrEnum):
    JUMP = "jump"
    SHAPE = "shape"
    FEATURE = "feature"
    MOUTH = "mouth"
    HOLE = "hole"
    VIEWS = "views"
    UNSURE = "unsure"
    SWAPPED = "swapped"
    MISSING = "missing"
    NO_FACE = "no-face"  # This one and those after it concern whole frames.
    POOR_SCAN = "poor-scan"
    UNUSUAL_SHAPE = "unusual-shape"
    OUT_OF_STEP = "out-of-step"
    SET_ASIDE = "set-aside"
    SOMEONE_ELSE = "someone-else"
    UNIT = "unit"
    SECOND_FACE = "second-face"


# These signs all measure the point's place, so only the largest of them counts.
OF_PLACE = (Sign.JUMP, Sign.MISFIT, Sign.ALONE, Sign.FEATURE, Sign.GROOVE)
# What a person can see for themselves is given as the reason before mere uncertainty.
PRECEDENCE = {Sign.JUMP: 1.8, Sign.FEATURE: 1.5, Sign.UNSURE: 0.9, Sign.VIEWS: 0.9}
WORDS = {
    Sign.JUMP: (Reason.JUMP, "jumped {mm:.0f} mm"),
    Sign.MISFIT: (Reason.SHAPE, "{mm:.0f} mm from where this face's shape puts it"),
    Sign.ALONE: (Reason.SHAPE, "{mm:.0f} mm from where the face's other points put it"),
    Sign.FEATURE: (Reason.FEATURE, "the whole {feature} is {mm:.0f} mm from where the rest of the face puts it"),
    Sign.GROOVE: (Reason.MOUTH, "the mouth seems to go on beyond this corner"),
    Sign.VIEWS: (Reason.VIEWS, "two views disagree by {mm:.0f} mm"),
    Sign.UNSURE: (Reason.UNSURE, "unusually hard to place; may be {mm:.1f} mm off"),
}
FEATURE_OF = {int(index): name for name, points in FEATURES.items() for index in points}


@dataclass(frozen=True)
class Doubt:
    """One point over a run of frames, which are positions in the track."""

    index: int
    first: int
    last: int
    worst: int
    score_mm: float  # on a good scan, roughly the likely error
    reason: Reason
    words: str


@dataclass(frozen=True)
class Review:
    """One sequence's signs, judged against its own quality and against the project's scans of that quality."""

    signs: Signs
    times_s: np.ndarray  # (frames,) rising
    at_rim: np.ndarray  # (frames, 68) bool
    trust: Signs  # for some signs, the factor (frames, 68) on the limit; infinite where the sign says nothing
    peers: Peers = NO_PEERS

    @cached_property
    def _levels_mm(self) -> np.ndarray:
        return level_mm(self.signs[Sign.UNSURE])

    @cached_property
    def _shares(self) -> Signs:
        """Each sign as a share of its limit."""
        lenience = self.peers.lenience(float(np.median(self._levels_mm)))
        limits = {sign: np.median(own, 0) * lenience.get(sign, 1) for sign, own in limits_mm(self.signs).items()}
        limits[Sign.UNSURE] = np.minimum(limits[Sign.UNSURE], OWN_USUAL_RATIO * np.median(self.signs[Sign.UNSURE], 0))
        return {sign: seen / limits[sign] / self.trust.get(sign, 1) for sign, seen in self.signs.items()}

    @cached_property
    def scores_mm(self) -> np.ndarray:
        """(frames, 68). Independent signs add up as independent errors do."""
        of_place = np.max([shares for sign, shares in self._shares.items() if sign in OF_PLACE], axis=0)
        parts = np.array([of_place, self._shares[Sign.VIEWS], self._shares[Sign.UNSURE]])
        excess = np.linalg.norm(np.maximum(parts - NORMAL_SHARE, 0), axis=0)
        return np.minimum(FLAGGED_MM * (NORMAL_SHARE + excess), MAX_SCORE_MM)

    def bad_frames(self) -> dict[int, tuple[Reason, str]]:
        """The frames that are wrong as a whole, by position."""
        inner, usual = slice(len(ibug.JAW), None), float(np.median(self._levels_mm))
        tests = {
            (Reason.OUT_OF_STEP, "many points jump and come back; the frame may be damaged or out of order"): (
                (self._shares[Sign.JUMP][:, inner] >= 1).sum(1) >= MANY_JUMPS
            ),
            (Reason.POOR_SCAN, "many points are probably wrong; part of the face may be covered or missing"): (
                (self.scores_mm[:, inner] >= FLAGGED_MM).sum(1) >= MANY_WRONG
            ),
            (Reason.POOR_SCAN, "the scan is much poorer than the rest of its sequence"): (
                self._levels_mm > POOR_RATIO * usual
            ),
            (Reason.POOR_SCAN, "the scan is much poorer than most in this project"): (
                np.full(len(self.times_s), self.peers.is_poor(usual))
            ),
        }
        return {int(frame): why for why, is_bad in reversed(tests.items()) for frame in np.flatnonzero(is_bad)}

    def doubts(self, settled: np.ndarray, listed: np.ndarray) -> list[Doubt]:
        """Returns the doubts, worst first.

        `settled` (frames, 68) marks the points that need no look. `listed` (frames,) marks the frames that have an
        entry of their own: a run may pass through them, but none starts there.
        """
        scores = np.where(settled, 0, self.scores_mm)
        evened = np.maximum(scores, windows(self.times_s, RUN_WINDOW_S, "nearest").median(scores) * ~settled)
        starts = np.where(listed[:, None], 0, scores)
        found = [
            Doubt(index, first, last, worst, float(scores[worst, index]), *self._reason(worst, index))
            for index in np.flatnonzero(starts.max(0) >= MIN_SCORE_MM).tolist()
            for first, last, worst in self._runs(starts[:, index], evened[:, index])
        ]
        return sorted(found, key=lambda doubt: -doubt.score_mm)

    def _runs(self, starts: np.ndarray, evened: np.ndarray) -> Iterator[tuple[int, int, int]]:
        """Yields the first, last and worst frame of each of one point's runs."""
        longest_s = min(frame_interval_s(self.times_s), MAX_INTERVAL_IN_RUN_S) + MAX_MISSING_IN_RUN_S + ROUNDING
        long_gaps, left = np.diff(self.times_s) > longest_s, np.ones(len(starts), bool)
        while starts[worst := int((starts * left).argmax())] >= MIN_SCORE_MM and left[worst]:
            is_bad = left & (evened >= max(RUN_SCORE_MM, RUN_SHARE * starts[worst]))
            runs = np.append(0, np.cumsum(long_gaps | ~is_bad[1:] | ~is_bad[:-1]))
            run = np.flatnonzero(runs == runs[worst])
            left[run] = False
            yield int(run[0]), int(run[-1]), worst

    def _reason(self, frame: int, index: int) -> tuple[Reason, str]:
        sign = max(self._shares, key=lambda sign: self._shares[sign][frame, index] * PRECEDENCE.get(sign, 1))
        if sign is Sign.UNSURE and self.at_rim[frame, index]:
            return Reason.HOLE, "on the edge of a hole"
        reason, words = WORDS[sign]
        return reason, words.format(mm=self.signs[sign][frame, index], feature=FEATURE_OF.get(index))
