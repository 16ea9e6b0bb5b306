"""What is normal in a project, from a sample of its scans.

A point that is hard on many of a project's scans, such as an eyelid where all eyes are shut, is no news on any of them.
"""

from dataclasses import dataclass

import numpy as np

from .evidence import Sign, Signs, level_mm, limits_mm

MIN_PEOPLE = 5  # With fewer, one person's lasting fault could pass for normal.
SAME_QUALITY = 1.25  # the largest ratio between the expected errors of two scans that count as alike
USUAL_QUANTILE, USUAL_SHARE = 0.75, 0.8  # Limits rise until that many scans are within this share of them.
MAX_LENIENCE = 1.6  # A gross fault is listed however common it is.
POOR_RATIO = 1.5  # of a scan's expected error to that of the scans round it


@dataclass(frozen=True)
class Peers:
    people: np.ndarray  # (scans,) a label for each scan's person
    levels_mm: np.ndarray  # (scans,) the median expected error
    shares: Signs  # each sign as a share of its limit

    @classmethod
    def of(cls, people: list[str], signs: Signs) -> "Peers":
        shares = {sign: signs[sign] / limit for sign, limit in limits_mm(signs).items()}
        return cls(np.array(people), level_mm(signs[Sign.UNSURE]), shares)

    def lenience(self, level_mm: float) -> Signs:
        """The factor (68,) on each sign's limits for a scan with this expected error; none if few are like it."""
        alike = abs(np.log(self.levels_mm / level_mm)) <= np.log(SAME_QUALITY)
        if len(set(self.people[alike])) < MIN_PEOPLE:
            return {}
        return {
            sign: (np.quantile(shares[alike], USUAL_QUANTILE, axis=0) / USUAL_SHARE).clip(1, MAX_LENIENCE)
            for sign, shares in self.shares.items()
        }

    def is_poor(self, level_mm: float) -> bool:
        """Whether a scan with this expected error is much worse than most of the project's."""
        if len(set(self.people)) < MIN_PEOPLE:
            return False
        return bool(level_mm > POOR_RATIO * np.quantile(self.levels_mm, USUAL_QUANTILE))

    def same_as(self, other: "Peers") -> bool:
        own, others = ([one.people, one.levels_mm, *one.shares.values()] for one in (self, other))
        return all(map(np.array_equal, own, others))


NO_PEERS = Peers(np.empty(0, str), np.empty(0), {})
