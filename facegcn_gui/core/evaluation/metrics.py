"""Rates and curves from the scores of probes. All rates run from 0 to 1."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..matching.expressions import level_of
from ..matching.sampling import FrameSelection

ROC_POINTS, RESAMPLES = 60, 1000
CONFIDENCE = 0.95
UNSCORED = "(not scored)"


@dataclass(frozen=True)
class Attempt:
    """One probe in one split."""

    split: int
    probe: FrameSelection
    subject: str
    expression: str
    intensity: float  # NaN for a whole sequence
    is_stranger: bool  # the protocol left their person out of the gallery
    gallery: list[str]
    scores: np.ndarray | None  # None if it couldn't be scored
    threshold: float | None
    too_poor: bool = False  # Nobody is named, and the scan is too poor to say that its person is unknown.

    @property
    def is_scored(self) -> bool:
        return bool(np.isfinite(self.own_score))

    @cached_property
    def own_score(self) -> float:
        if self.scores is None or self.subject not in self.gallery:
            return -np.inf
        return float(self.scores[self.gallery.index(self.subject)])

    @cached_property
    def others(self) -> np.ndarray:
        """The scores against everyone else. The probe's own person scores minus infinity."""
        if self.scores is None:
            return np.full(1, -np.inf)
        return np.where(np.array(self.gallery) == self.subject, -np.inf, self.scores)

    @property
    def rank(self) -> float:
        """The true person's rank, from 1. A tie goes against the probe, and an unscored probe's rank is infinite."""
        return 1 + int((self.others >= self.own_score).sum()) if np.isfinite(self.own_score) else np.inf

    @property
    def rival(self) -> str:
        """The wrong person who scored highest."""
        return UNSCORED if self.scores is None else self.gallery[self.others.argmax()]

    @property
    def margin(self) -> float:
        """The true person's score minus the rival's."""
        return self.own_score - float(self.others.max()) if np.isfinite(self.own_score) else -np.inf


@dataclass(frozen=True)
class Summary:
    """The headline figures. A rate is None where there is nothing to count."""

    rank1: float | None
    rank1_interval: tuple[float, float] | None
    probes: int  # of enrolled people
    unscored: int  # probes that count as misses because they couldn't be scored
    stranger_probes: int
    eer: float | None  # the equal error rate of verification
    identified: float | None  # rank-1 at the threshold that admits the wanted share of these strangers
    accepted_rightly: float | None  # rank-1 at the method's own threshold
    strangers_accepted: float | None  # at the method's own threshold


@dataclass(frozen=True)
class Roc:
    false_accepts: list[float]
    true_accepts: list[float]


@dataclass(frozen=True)
class ConfusionCell:
    subject: str
    taken_for: str
    count: int


@dataclass(frozen=True)
class GroupRate:
    rank1: float
    probes: int


@dataclass(frozen=True)
class Details:
    """The curves, and rank-1 broken down by group."""

    cmc: list[float]  # the share of probes at rank 1 or better, at rank 2 or better, and so on
    roc: Roc
    confusion: list[ConfusionCell]  # empty cells are left out
    by_expression: dict[str, GroupRate]
    by_intensity: dict[str, GroupRate]  # by level, from "1" to "4"


def summary(attempts: list[Attempt], false_accepts: float) -> Summary:
    known, strangers = ([one for one in attempts if one.is_stranger == side] for side in (False, True))
    hits, own = np.array([one.rank == 1 for one in known], bool), np.array([one.own_score for one in known])
    stranger_scores = np.array([one.others.max() for one in strangers])
    eer = identified = accepted_rightly = strangers_accepted = None
    if known:
        false, true = _roc(attempts)
        eer = float(np.maximum(false, 1 - true).min())
    if strangers:
        threshold = np.sort(stranger_scores)[::-1][int(false_accepts * len(strangers))]
        identified = _rate(hits & (own > threshold))
    if any(one.threshold is not None for one in attempts):  # An unscored probe has none, and is never accepted.
        accepted_rightly = _rate(hits & (own >= np.array([one.threshold for one in known], float)))
        strangers_accepted = _rate(stranger_scores >= np.array([one.threshold for one in strangers], float))
    return Summary(
        rank1=_rate(hits),
        rank1_interval=_interval(known, hits) if known else None,
        probes=len(known),
        unscored=sum(not one.is_scored for one in known),
        stranger_probes=len(strangers),
        eer=eer,
        identified=identified,
        accepted_rightly=accepted_rightly,
        strangers_accepted=strangers_accepted,
    )


def details(attempts: list[Attempt]) -> Details:
    known = [one for one in attempts if not one.is_stranger]
    ranks, (false, true) = np.array([one.rank for one in known]), _roc(attempts)
    wanted = np.geomspace(max(false[false > 0].min(initial=1), 1e-6), 1, ROC_POINTS)
    points = np.unique(np.searchsorted(false, wanted * (1 + 1e-9), "right") - 1)
    cells = Counter((one.subject, one.subject if one.rank == 1 else one.rival) for one in known)
    return Details(
        cmc=[float(np.mean(ranks <= rank)) for rank in range(1, max(len(one.gallery) for one in known) + 1)],
        roc=Roc(false[points].tolist(), true[points].tolist()),
        confusion=[ConfusionCell(own, other, count) for (own, other), count in sorted(cells.items())],
        by_expression=_rates_by(known, lambda one: one.expression),
        by_intensity=_rates_by([one for one in known if one.intensity > 0], lambda one: str(level_of(one.intensity))),
    )


def _rate(flags: np.ndarray) -> float | None:
    return float(np.mean(flags)) if len(flags) else None


def _rates_by(attempts: list[Attempt], key: Callable[[Attempt], str]) -> dict[str, GroupRate]:
    groups = defaultdict(list)
    for attempt in attempts:
        groups[key(attempt)].append(attempt.rank == 1)
    return {name: GroupRate(float(np.mean(hits)), len(hits)) for name, hits in sorted(groups.items())}


def pair_scores(attempts: list[Attempt]) -> tuple[np.ndarray, np.ndarray]:
    """The genuine scores, of probes against their own people, and the impostor scores, against everyone else."""
    own = np.array([one.own_score for one in attempts if not one.is_stranger])
    others = np.concatenate([one.others for one in attempts])
    return own[np.isfinite(own)], others[np.isfinite(others)]


def _roc(attempts: list[Attempt]) -> tuple[np.ndarray, np.ndarray]:
    """The rising rates of false and true accepts, over every pair of a probe and an enrolled person.

    A probe that couldn't be scored is rejected at every threshold.
    """
    from sklearn.metrics import roc_curve

    genuine, impostor = pair_scores(attempts)
    scored_share = len(genuine) / sum(not one.is_stranger for one in attempts)
    if not len(genuine) or not len(impostor):  # roc_curve needs both kinds of pair
        return np.array([0.0, min(len(impostor), 1)]), np.array([0.0, scored_share])
    is_genuine = np.repeat([True, False], [len(genuine), len(impostor)])
    false, true, _ = roc_curve(is_genuine, np.concatenate([genuine, impostor]), drop_intermediate=False)
    return false, true * scored_share


def _interval(attempts: list[Attempt], hits: np.ndarray) -> tuple[float, float]:
    """The 95% interval of rank-1.

    One person's probes aren't independent, so it covers both Wilson's interval with each sequence as one trial and a
    bootstrap's over people.
    """
    from scipy.stats import binomtest, bootstrap

    sequences = len({one.probe.sequence for one in attempts})
    successes = int(hits.sum()) * sequences / len(hits)  # a fraction where sequences give several probes each
    low = binomtest(math.floor(successes), sequences).proportion_ci(CONFIDENCE, "wilson").low
    high = binomtest(math.ceil(successes), sequences).proportion_ci(CONFIDENCE, "wilson").high
    person = np.unique([one.subject for one in attempts], return_inverse=True)[1]
    if person.max() > 0:
        over_people = bootstrap(
            (np.bincount(person, hits), np.bincount(person)),
            lambda hit_counts, probe_counts, axis: hit_counts.sum(axis) / probe_counts.sum(axis),
            paired=True,
            n_resamples=RESAMPLES,
            confidence_level=CONFIDENCE,
            method="percentile",
            rng=np.random.default_rng(0),
        ).confidence_interval
        low, high = min(low, over_people.low), max(high, over_people.high)
    return float(low), float(high)
