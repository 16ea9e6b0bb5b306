"""The regions that a comparison can be aligned on, and that its figures are given for."""

from functools import cache

import numpy as np

from ..errors import FaceGCNError
from ..landmarks.template import template
from ..registration.regions import region_mask
from ..wording import listed
from .grid import grid

FACE = "face"
UNCHANGED = "unchanged"  # It stands for whatever skin turns out to be the same on both faces.


@cache
def regions() -> dict[str, np.ndarray]:
    """Each place's share (places,) in the whole face, and then in each region. Hair hides the ears too often."""
    own = {name: mask for name, mask in template().regions.items() if not name.startswith("ear")}
    return {name: grid().from_vertices(mask * 1.0) for name, mask in ({FACE: region_mask(FACE)} | own).items()}


def region_title(name: str) -> str:
    """Such as 'left cheek' for `cheek_left`."""
    part, _, side = name.rpartition("_")
    return f"{side} {part}" if side in ("left", "right") else name.replace("_", " ")


def alignment_title(align_on: str) -> str:
    if align_on == UNCHANGED:
        return "the unchanged skin"
    return f"the {listed([region_title(name.strip()) for name in align_on.split(',')])}"


def alignment_region(align_on: str) -> np.ndarray:
    """Each place's share (places,) in regions such as `forehead,cheek_left`. A name without a side means both."""
    chosen = []
    for name in [FACE] if align_on == UNCHANGED else map(str.strip, align_on.split(",")):
        if not (own := [shares for key, shares in regions().items() if key in (name, f"{name}_left", f"{name}_right")]):
            raise FaceGCNError(f"there is no region '{name}': align on {UNCHANGED}, or some of {', '.join(regions())}")
        chosen += own
    return np.sum(chosen, 0).clip(max=1)
