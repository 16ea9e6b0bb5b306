"""Curves of several sides, visits or people on one time axis, drawn the same for the window and for files."""

import math
from pathlib import Path
from textwrap import fill
from typing import TYPE_CHECKING, Any

import numpy as np

from ..errors import FaceGCNError
from ..io.atomic import replacing, require_suffix
from .study import Result

if TYPE_CHECKING:  # It is slow to import, and tables don't need it.
    from matplotlib.figure import Figure

FIGURE_TYPES = {".svg": "SVG", ".pdf": "PDF", ".png": "PNG"}
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#8c8c8c")  # Okabe and Ito's
DASHES = ("-", "--", ":", "-.")
MAX_CURVES, MAX_LEGEND_ROWS, LABEL_WIDTH = 48, 12, 34
# Text stays text in the files, so that it can be edited, and a name with dollar signs isn't read as a formula.
STYLE: Any = {"text.parse_math": False, "svg.fonttype": "none", "pdf.fonttype": 42, "font.size": 8}


def draw_curves(figure: "Figure", results: list[Result], *, from_onset: bool = False) -> None:
    """Each quantity has its own axes. With `from_onset`, each sequence's time starts at its earliest onset."""
    from matplotlib import rc_context
    from matplotlib.lines import Line2D

    if len(results) > MAX_CURVES:
        raise FaceGCNError(f"one plot can't show {len(results):,} curves; choose up to {MAX_CURVES}")
    titles, labels = ([*dict.fromkeys(names)] for names in zip(*map(_names, results), strict=True))
    styles, key = _styles(titles, labels)
    quantities = list(dict.fromkeys(one.axis for one in results))
    starts = _onsets(results) if from_onset else {}
    with rc_context(STYLE):
        grid = figure.subplots(len(quantities), sharex=True, squeeze=False)
        lanes = dict(zip(quantities, grid[:, 0], strict=True))
        for one in results:
            times, style = one.times_s - starts.get(one.sequence.id, 0), styles[_names(one)]
            lanes[one.axis].plot(times, one.values, marker="o" if len(times) == 1 else "", **style)
            if one.flagged.any():
                lanes[one.axis].plot(times[one.flagged], one.values[one.flagged], "x", color="red", markersize=4)
                key["Flagged for review"] = {"color": "red", "marker": "x", "linestyle": ""}
        for quantity, axes in lanes.items():
            axes.set_ylabel(quantity)
            axes.spines[["top", "right"]].set_visible(False)
        assumed = ", at an assumed frame rate" if any(one.sequence.fps_assumed for one in results) else ""
        lanes[quantities[-1]].set_xlabel(f"Time{' from the onset' if from_onset else ''} (s){assumed}")
        shared = [names[0] for names in (labels, titles) if len(names) == 1]
        lanes[quantities[0]].set_title("; ".join(shared), loc="left", fontsize=9)
        if key:
            handles, texts = [Line2D([], [], **one) for one in key.values()], [fill(one, LABEL_WIDTH) for one in key]
            columns = math.ceil(len(key) / MAX_LEGEND_ROWS)
            figure.legend(handles, texts, loc="outside right upper", frameon=False, ncols=columns)


def write_curves(results: list[Result], path: Path, *, from_onset: bool = False) -> None:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    require_suffix(path, *FIGURE_TYPES)
    figure = Figure((7.5, 1.4 + 1.8 * len({one.axis for one in results})), layout="constrained")
    draw_curves(figure, results, from_onset=from_onset)
    with rc_context(STYLE), replacing(path) as temporary:
        figure.savefig(temporary, dpi=300)


def _names(result: Result) -> tuple[str, str]:
    return result.measurement.title, result.sequence.label


def _styles(titles: list[str], labels: list[str]) -> tuple[dict[tuple[str, str], dict], dict[str, dict]]:
    """Returns each curve's style, and the legend's entries.

    Colours tell the measurements apart and dashes the sequences, unless the sequences have more need of the colours.
    """
    by_sequence = len(labels) > 1 and (len(titles) == 1 or len(labels) > len(DASHES))
    coloured, dashed = (labels, titles) if by_sequence else (titles, labels)
    colours = {name: {"color": COLOURS[at % len(COLOURS)]} for at, name in enumerate(coloured)}
    dashes = {name: {"linestyle": DASHES[at % len(DASHES)]} for at, name in enumerate(dashed)}
    if len(dashed) == 1:  # The dashes are free to tell apart curves that share a colour.
        for at, style in enumerate(colours.values()):
            style["linestyle"] = DASHES[at // len(COLOURS) % len(DASHES)]
    styles = {
        (dash, colour) if by_sequence else (colour, dash): dashes[dash] | colours[colour]
        for colour in coloured
        for dash in dashed
    }
    key = dict(colours) if len(coloured) > 1 else {}
    return styles, key | {name: {"color": "grey", **style} for name, style in dashes.items() if len(dashed) > 1}


def _onsets(results: list[Result]) -> dict[int, float]:
    """By sequence id. One shift for a whole sequence keeps a lag between its two sides in view."""
    onsets: dict[int, float] = {}
    for one in results:
        if np.isfinite(onset := one.summary.onset_s):
            onsets[one.sequence.id] = min(onset, onsets.get(one.sequence.id, onset))
    return onsets
