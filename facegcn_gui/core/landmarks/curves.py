"""Space semilandmarks evenly along the skin, between the landmarks that their curve passes through."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from ..geometry.geodesics import geodesics
from ..geometry.surface import Surface
from ..io.tables import write_table
from .points import Correction, Landmarks, State, with_corrections
from .scheme_parts import Curve, places_along
from .schemes import Scheme

BY_HAND = (State.CORRECTED, State.PROPAGATED, State.IMPORTED)  # A person placed the point, on this frame or another.


def with_semilandmarks(scheme: Scheme, landmarks: Landmarks, surface: Surface | None, count: int) -> Landmarks:
    """Puts the semilandmarks on their curves, and returns the first `count` points of a scheme `with_whole_curves`.

    A semilandmark that a person has placed stays where it is, and the curve bends to pass through it.
    """
    placed = {}
    for curve in scheme.curves:
        through, own = ([scheme.index_of_key[one.key] for one in part] for part in (curve.through, curve.semilandmarks))
        fixed = {step: landmarks.points[index] for step, index in enumerate(own) if landmarks.states[index] in BY_HAND}
        places = _spaced(curve, landmarks.points[through], fixed, surface)
        error_mm = np.fmax.reduce(landmarks.expected_error_mm[through])
        automatic = Correction(np.full(3, np.nan), "", State.DETECTED, error_mm)
        for step, index in enumerate(own):
            if step not in fixed and not landmarks.authors[index]:  # Its author marked it as missing.
                placed[index] = replace(automatic, place=places[step])
    return Landmarks(*(values[:count] for values in vars(with_corrections(landmarks, placed)).values()))


def write_sliders(scheme: Scheme, beside: Path) -> None:
    """Writes the table that geomorph needs in order to slide the semilandmarks, if the scheme has any."""
    if rows := _sliders(scheme):
        write_table(
            beside.with_name(f"{beside.name.partition('.')[0]}_sliders.csv"), ("before", "slide", "after"), rows
        )


def _sliders(scheme: Scheme) -> list[tuple[int, int, int]]:
    """Returns each semilandmark between its neighbours, counting from 1, as geomorph's `curves` argument wants them."""
    rows = []
    for line in scheme.outlines:
        triples = zip(line, line[1:], line[2:], strict=False)
        rows += [(before + 1, own + 1, after + 1) for before, own, after in triples if scheme.points[own].curve]
    return rows


def _spaced(curve: Curve, through: np.ndarray, fixed: dict[int, np.ndarray], surface: Surface | None) -> np.ndarray:
    """Returns the semilandmarks (count, 3), which are NaN where the curve can't be traced."""
    fixed_shares, missing = curve.shares[list(fixed)], np.full((curve.count, 3), np.nan)
    if surface is None or not (traced := _trace(surface, through)):
        return missing
    order = np.argsort([*(traced[1] / traced[1][-1]), *fixed_shares], kind="stable")
    if fixed and not (traced := _trace(surface, np.array([*through, *fixed.values()])[order])):
        return missing
    line, to_stops = traced
    to_fixed = to_stops[order.argsort()][len(through) :]
    return places_along(line, np.interp(curve.shares, [0, *fixed_shares, 1], [0, *to_fixed, to_stops[-1]]))


def _trace(surface: Surface, stops: np.ndarray) -> tuple[np.ndarray, np.ndarray] | None:
    """Returns the shortest line along the skin through `stops`, and the distance along it to each of them."""
    paths = geodesics(surface, stops, np.column_stack([np.arange(len(stops) - 1), np.arange(1, len(stops))]))
    to_stops = np.cumsum([0, *(path.length_mm for path in paths)])
    if any(path.flag for path in paths) or not to_stops[-1] > 0:
        return None
    return np.concatenate([path.points for path in paths]), to_stops
