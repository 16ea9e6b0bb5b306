"""Lengths in sentences. A scan of unknown unit is never given millimetres."""

import re

from ..project.frame_annotations import FrameAnnotations
from ..project.records import Sequence
from .measuring import FILE_UNITS
from .scene import Scene

MILLIMETRES = re.compile(r"(\d+(?:\.\d+)?) mm\b")


def in_true_units(text: str, scan: Scene | Sequence | FrameAnnotations) -> str:
    """Where the scan's unit is unknown, the text with each length such as '4 mm' turned into the file's own unit."""
    known = scan.request.annotations if isinstance(scan, Scene) else scan
    if known.has_millimetres:
        return text
    return MILLIMETRES.sub(lambda length: f"{float(length[1]) / (scan.mm_per_unit or 1):.3g} {FILE_UNITS}", text)
