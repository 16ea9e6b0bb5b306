"""Read a sequence's expression and intensity level from its name."""

import re

import numpy as np

NEUTRAL = "neutral"
CODES = {"AN": "angry", "DI": "disgust", "FE": "fear", "HA": "happy", "SA": "sad", "SU": "surprise", "NE": NEUTRAL}
SPELLINGS = {"anger": "angry", "happiness": "happy", "sadness": "sad", "n_n": NEUTRAL}
LEVELS = 4


def expression_of(name: str) -> tuple[str, int | None]:
    """A sequence's expression, and its level where the name is BU-3DFE's."""
    if (coded := re.fullmatch(r"([A-Z]{2})0([0-4])", name)) and coded[1] in CODES:
        return CODES[coded[1]], int(coded[2])
    plain = re.sub(r"^e_|( \(\d+\)|_\d+)$", "", name.casefold())
    return SPELLINGS.get(plain, plain), None


def level_of(intensity: float) -> int:
    """An intensity's level, from 1 to 4 as in BU-3DFE. It is 0 for a frame without a face."""
    return int(np.clip(np.ceil(intensity * LEVELS), 1, LEVELS)) if np.isfinite(intensity) else 0
