"""Generated people's descriptors, which fill out a training set that has few people, or one scan of each."""

import numpy as np

from ...shipped import shipped_arrays

FULL_TRAINING_SET = 80  # people with more than one scan, as in the paper
SCANS_EACH = 9  # The first is neutral.


def generated_descriptors(describers: tuple[str, ...], centre: np.ndarray, people: int, seed: int) -> np.ndarray:
    """Returns descriptors (people, SCANS_EACH, columns) of people who vary round `centre`, and of their scans."""
    shipped, rng = shipped_arrays("descriptor_variation.npz"), np.random.default_rng(seed)
    between, within = (np.hstack([shipped[f"{kind} {name}"] for name in describers]) for kind in ("between", "within"))
    changes = rng.normal(size=(people, SCANS_EACH, len(within))) @ within
    changes[:, 0] = 0
    return centre + rng.normal(size=(people, 1, len(between))) @ between + changes
