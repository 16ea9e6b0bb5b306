"""Scan files don't say what unit they are in. The size of the face does."""

import numpy as np

MM_PER_UNIT = {"mm": 1.0, "cm": 10.0, "in": 25.4, "m": 1000.0}
UNKNOWN_UNIT = "unknown"
FACE_SIZES = (0.55, 1.3)  # from an infant's to the largest adult's, against the average adult's
TYPICAL_SCAN_MM = 300


def unit_from_face(average_mm_per_unit: float) -> tuple[str, float]:
    """The unit and its millimetres, given what a unit would be were the face of average size.

    A scan at no usual scale, as from photogrammetry, is taken to be of average size.
    """
    for unit, millimetres in MM_PER_UNIT.items():
        if FACE_SIZES[0] < millimetres / average_mm_per_unit < FACE_SIZES[1]:
            return unit, millimetres
    return UNKNOWN_UNIT, average_mm_per_unit


def guess_mm_per_unit(vertices: np.ndarray) -> float:
    """From a scan's extent, until its face has been found."""
    extent = float((vertices.max(0) - vertices.min(0)).max()) or 1.0
    return float(10 ** np.round(np.log10(TYPICAL_SCAN_MM / extent)))
