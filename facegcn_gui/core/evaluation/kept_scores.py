"""An evaluation's attempts as JSON values, so that a project keeps every score with its record."""

from base64 import b64decode, b64encode
from typing import Any

import numpy as np

from ..matching.sampling import FrameSelection
from .metrics import Attempt

FIELDS = ("split", "probe", "subject", "expression", "is_stranger", "threshold", "too_poor")


def packed(attempts: list[Attempt]) -> dict[str, Any]:
    rows = [
        [one.intensity, *(np.full(len(one.gallery), np.nan) if one.scores is None else one.scores)] for one in attempts
    ]
    return {
        "galleries": {str(one.split): one.gallery for one in attempts},
        "attempts": [[getattr(one, name) for name in FIELDS] for one in attempts],
        "numbers": b64encode(np.concatenate(rows).astype("<f8").tobytes()).decode(),
    }


def unpacked(kept: dict[str, Any]) -> list[Attempt]:
    numbers, start, attempts = np.frombuffer(b64decode(kept["numbers"]), "<f8"), 0, []
    for row in kept["attempts"]:
        own = dict(zip(FIELDS, row, strict=True))
        gallery = kept["galleries"][str(own["split"])]
        intensity, scores = float(numbers[start]), numbers[start + 1 : (start := start + 1 + len(gallery))]
        own |= {"probe": FrameSelection(*own["probe"]), "scores": None if np.isnan(scores).all() else scores}
        attempts.append(Attempt(**own, intensity=intensity, gallery=gallery))
    return attempts
