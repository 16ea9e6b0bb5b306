"""The matchers by name. Each is imported only in the process that runs it, as torch takes seconds to load."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..errors import FaceGCNError
from ..geometry.surface import Surface
from .descriptors import ratios
from .matcher import Matcher
from .patches import patches


@dataclass(frozen=True)
class Method:
    title: str
    score_meaning: str
    describe: Callable[[Surface, np.ndarray], np.ndarray]  # one frame's features, from all 68 points in millimetres
    matcher: Callable[[], Matcher]


def _facegcn() -> Matcher:
    from .facegcn import FaceGCNMatcher

    return FaceGCNMatcher()


def _pls() -> Matcher:
    from .pls import PLSMatcher

    return PLSMatcher()


METHODS = {
    "facegcn": Method("Face-GCN", "the network's share for each person, from 0 to 1", patches, _facegcn),
    "pls": Method("PLS", "minus the distance between predicted neutral faces; 0 is best", ratios, _pls),
}
DEFAULT_METHOD = "facegcn"


def method_named(name: str) -> Method:
    if name not in METHODS:
        raise FaceGCNError(f"there is no method '{name}': choose from {', '.join(METHODS)}")
    return METHODS[name]
