"""How alike the project's faces are, and what counts as alike among scans of this quality."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..matching.methods.best import likeness, same_person_likeness
from ..matching.sampling import SampledSequence

MAX_COMPARED = 120  # sequences, from which the project's usual likenesses are learnt
MIN_PEOPLE = 3  # with several scans each; fewer say little about what is usual
CLEAR_GAP = 0.15
POSSIBLE_SHARE = 0.6  # of the way from strangers' likeness to that at which scans are alike


@dataclass(frozen=True)
class Levels:
    """Levels of likeness. A depth camera's scans of one person are less alike, and those of strangers more."""

    alike: float  # Above it, two scans probably show one person.
    possible: float  # Above it, they may.
    unlike: float  # Below it, they hardly can.
    gap: float  # A difference this large is not down to chance.
    twins: float  # Different people seldom reach it.


class Likenesses:
    """Compares the calmest frames of sequences by `best`'s signatures, whichever method made the match."""

    def __init__(self, sequences: list[SampledSequence], signatures: np.ndarray) -> None:
        self._signatures, self._known = signatures, dict[int, np.ndarray]()
        self._rows = {one.sequence.id: row for row, one in enumerate(sequences)}
        self._subjects = np.array([one.sequence.subject for one in sequences])

    def between(self, sampled: SampledSequence, others: list[SampledSequence]) -> np.ndarray:
        """One sequence's likeness (others,) to each of several."""
        row = self._rows[sampled.sequence.id]
        if row not in self._known:
            self._known[row] = likeness(self._signatures[row], self._signatures)
        return self._known[row][self._rows_of(others)]

    def of_signature(self, signature: np.ndarray, others: list[SampledSequence]) -> np.ndarray:
        return likeness(signature, self._signatures[self._rows_of(others)])

    @cached_property
    def levels(self) -> Levels:
        shipped = same_person_likeness(int(np.clip(len(set(self._subjects)), 10, 100)))
        rows = self._some_rows()
        subjects, signatures = self._subjects[rows], self._signatures[rows]
        if (np.unique(subjects, return_counts=True)[1] > 1).sum() < MIN_PEOPLE:
            return Levels(shipped, POSSIBLE_SHARE * shipped, POSSIBLE_SHARE * shipped, CLEAR_GAP, shipped)
        scores = np.concatenate([likeness(one, signatures[:at]) for at, one in enumerate(signatures)])
        same = np.concatenate([one == subjects[:at] for at, one in enumerate(subjects)])
        (own, own_spread), (stranger, stranger_spread) = _usual(scores[same]), _usual(scores[~same])
        alike = max(min(shipped, (own + stranger) / 2), stranger + stranger_spread)
        possible = stranger + POSSIBLE_SHARE * (alike - stranger)
        return Levels(
            alike=alike,
            possible=possible,
            unlike=min(possible, own - 3 * own_spread),
            gap=float(np.clip((own - stranger) / 2, stranger_spread, CLEAR_GAP)),
            twins=max(shipped, stranger + 3 * stranger_spread),
        )

    def _rows_of(self, chosen: list[SampledSequence]) -> list[int]:
        return [self._rows[one.sequence.id] for one in chosen]

    def _some_rows(self) -> np.ndarray:
        """A few scans each of as many people as there is room for."""
        people = [np.flatnonzero(self._subjects == name) for name in np.unique(self._subjects)]
        each = max(MAX_COMPARED // len(people), 3)
        return np.concatenate([rows[:: -(-len(rows) // each)] for rows in people])[:MAX_COMPARED]


def _usual(scores: np.ndarray) -> tuple[float, float]:
    """Their middle and their standard deviation, both estimated so that a few wrong labels don't matter."""
    low, middle, high = np.percentile(scores, [25, 50, 75])
    return float(middle), float((high - low) / 1.35)
