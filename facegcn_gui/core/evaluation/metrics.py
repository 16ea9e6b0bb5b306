"""Rates and curves from the scores of probes. All rates run from 0 to 1."""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..matching.expressions import level_of
from ..matching.sampling import FrameSelection

ROC_POINTS, RESAMPLES = 60, 1000
Z_95 = 1.96
UNSCORED = "(not scored)"


@dataclass(frozen=True)
class Attempt:
    """One probe in one split."""

    split: int
    pick: FrameSelection
    subject: str
    expression: str
    intensity: float  # NaN for a whole sequence
    is_stranger: bool  # the protocol left their person out of the gallery
    gallery: list[str]
    scores: np.ndarray | None  # None if it couldn't be scored
    threshold: float | None

    @cached_property
    def own_score(self) -> float:
        if self.scores is None or self.subject not in self.gallery:
            return -np.inf
        return float(self.scores[self.gallery.index(self.subject)])

    @cached_property
    def others(self) -> np.ndarray:
        """The scores, with minus infinity for their own."""
        if self.scores is None:
            return np.full(1, -np.inf)
        return np.where(np.array(self.gallery) == self.subject, -np.inf, self.scores)

    @property
    def rank(self) -> float:
        """From 1; a tie goes against the probe. Infinite where it has none."""
        return 1 + int((self.others >= self.own_score).sum()) if np.isfinite(self.own_score) else np.inf

    @property
    def rival(self) -> str:
        return UNSCORED if self.scores is None else self.gallery[self.others.argmax()]

    @property
    def margin(self) -> float:
        """Their own score less the best other's."""
        return self.own_score - float(self.others.max()) if np.isfinite(self.own_score) else -np.inf


def summary(attempts: list[Attempt], false_accepts: float) -> dict[str, Any]:
    """The headline figures, which are None where there is nothing to count."""
    known, strangers = ([one for one in attempts if one.is_stranger == side] for side in (False, True))
    hits, own = np.array([one.rank == 1 for one in known], bool), np.array([one.own_score for one in known])
    intrusions = np.array([one.others.max() for one in strangers])
    result = {
        "rank1": _rate(hits),
        "rank1_interval": _interval(known, hits),
        "probes": len(known),
        "unscored": sum(not np.isfinite(one.own_score) for one in known),
        "stranger_probes": len(strangers),
        "eer": None,
        "identified": None,
        "accepted_rightly": None,
        "strangers_accepted": None,
    }
    if len(known):
        false, true = _roc(attempts)
        result["eer"] = float(np.maximum(false, 1 - true).min())
    if len(strangers):
        result["identified"] = _rate(hits & (own > np.sort(intrusions)[::-1][int(false_accepts * len(intrusions))]))
    if attempts and attempts[0].threshold is not None:
        result["accepted_rightly"] = _rate(hits & (own >= np.array([one.threshold for one in known])))
        result["strangers_accepted"] = _rate(intrusions >= np.array([one.threshold for one in strangers]))
    return result


def details(attempts: list[Attempt]) -> dict[str, Any]:
    known = [one for one in attempts if not one.is_stranger]
    ranks, (false, true) = np.array([one.rank for one in known]), _roc(attempts)
    wanted = np.geomspace(max(false[false > 0].min(initial=1), 1e-6), 1, ROC_POINTS)
    points = np.unique(np.searchsorted(false, wanted * (1 + 1e-9), "right") - 1)
    cells = Counter((one.subject, one.subject if one.rank == 1 else one.rival) for one in known)
    return {
        "cmc": [_rate(ranks <= rank) for rank in range(1, max(len(one.gallery) for one in known) + 1)],
        "roc": {"false_accepts": false[points].tolist(), "true_accepts": true[points].tolist()},
        "confusion": [{"subject": own, "taken_for": other, "count": n} for (own, other), n in sorted(cells.items())],
        "by_expression": _by(known, lambda one: one.expression),
        "by_intensity": _by([one for one in known if one.intensity > 0], lambda one: str(level_of(one.intensity))),
    }


def _rate(flags: np.ndarray) -> float | None:
    return float(np.mean(flags)) if len(flags) else None


def _by(attempts: list[Attempt], key: Callable[[Attempt], str]) -> dict[str, dict[str, float]]:
    groups = defaultdict(list)
    for attempt in attempts:
        groups[key(attempt)].append(attempt.rank == 1)
    return {name: {"rank1": float(np.mean(hits)), "probes": len(hits)} for name, hits in sorted(groups.items())}


def _roc(attempts: list[Attempt]) -> tuple[np.ndarray, np.ndarray]:
    """Of verification, over every pair of a probe and an enrolled person: false and true accepts, rising."""
    genuine = np.sort([one.own_score for one in attempts if not one.is_stranger])
    impostor = np.sort(np.concatenate([one.others[np.isfinite(one.others)] for one in attempts]))
    steps = impostor[np.unique(np.linspace(0, len(impostor) - 1, min(len(impostor), 200)).astype(int))]
    thresholds = np.append(np.unique([*genuine[np.isfinite(genuine)], *steps, *impostor[-200:]]), np.inf)[::-1]
    false, true = (
        1 - np.searchsorted(one, thresholds) / len(one) if len(one) else 0 * thresholds.clip(0, 1)
        for one in (impostor, genuine)
    )
    return false, true


def _interval(attempts: list[Attempt], hits: np.ndarray) -> list[float] | None:
    """95%. A person's probes aren't independent, so it spans Wilson's by sequences and a bootstrap's over people."""
    if not len(hits):
        return None
    rate, count = hits.mean(), len({one.pick.sequence for one in attempts})
    middle = (rate + Z_95**2 / (2 * count)) / (1 + Z_95**2 / count)
    half = Z_95 * np.sqrt(rate * (1 - rate) / count + Z_95**2 / (4 * count**2)) / (1 + Z_95**2 / count)
    person = np.unique([one.subject for one in attempts], return_inverse=True)[1]
    drawn = np.random.default_rng(0).integers(person.max() + 1, size=(RESAMPLES, person.max() + 1))
    low, high = np.percentile(np.bincount(person, hits)[drawn].sum(1) / np.bincount(person)[drawn].sum(1), [2.5, 97.5])
    return [float(max(min(low, middle - half), 0)), float(min(max(high, middle + half), 1))]
