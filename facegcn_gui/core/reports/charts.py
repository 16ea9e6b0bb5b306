"""An evaluation's curves and a match's evidence, drawn the same for the window and for reports."""

from contextlib import AbstractContextManager
from pathlib import Path

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.gridspec import SubplotSpec
from matplotlib.text import Text

from ..errors import FaceGCNError
from ..evaluation.metrics import ConfusionCell
from ..evaluation.result import Evaluation
from ..io.atomic import replacing, require_suffix
from ..matching.methods.matcher import Part
from ..matching.pseudonyms import REAL_NAMES, DisplayNames
from . import PLOT_KINDS
from .curves import draw_curves, draw_scores, label_curves

BLUE = "#3b87c2"
COLOURS = (BLUE, "#e08214", "#2ca05a", "#c9508f", "#8d6cc4", "#a0762d")  # They show on light and dark.
MAX_TICKS, MAX_BARS = 24, 13
MAX_TICK_LENGTH = 14


def plain_text() -> AbstractContextManager[None]:
    """Sets the charts' style, and stops matplotlib from reading a name with dollar signs as a formula."""
    return rc_context({"text.parse_math": False, "font.size": 8, "axes.spines.top": False, "axes.spines.right": False})


def draw_evaluations(
    figure: Figure, evaluations: list[Evaluation], names: DisplayNames = REAL_NAMES
) -> tuple[Axes, list[str]] | None:
    """Draws the curves of all the evaluations on one row, and their scores on another.

    A single evaluation also gets its confusion matrix. Its axes are returned, with the person of each row and column.
    """
    is_single = len(evaluations) == 1
    colours = [COLOURS[at % len(COLOURS)] for at in range(len(evaluations))]
    with plain_text():
        grid = figure.add_gridspec(2, 1)
        cmc, roc, det = _row_of_axes(figure, grid[0], 3)
        below = _row_of_axes(figure, grid[1], len(evaluations) + is_single)
        for evaluation, colour, axes in zip(evaluations, colours, below, strict=False):
            draw_curves(cmc, roc, det, evaluation.details, colour)
            draw_scores(axes, evaluation, colour)
            axes.set_title("Scores" if is_single else evaluation.numbered_title(names), parse_math=False)
        label_curves(cmc, roc, det, [one.details for one in evaluations])
        if is_single:
            return below[1], _draw_confusion(below[1], evaluations[0].details.confusion, names)
        titles = [one.numbered_title(names) for one in evaluations]
        figure.legend(cmc.lines, titles, loc="outside upper center", ncols=min(len(titles), 3), frameon=False)
        return None


def evaluation_figure(evaluations: list[Evaluation], names: DisplayNames = REAL_NAMES) -> Figure:
    figure = Figure((11, 6.5), layout="constrained")
    draw_evaluations(figure, evaluations, names)
    return figure


def _row_of_axes(figure: Figure, place: SubplotSpec, count: int) -> list[Axes]:
    row = place.subgridspec(1, count)
    return [figure.add_subplot(row[at]) for at in range(count)]


def _draw_confusion(axes: Axes, cells: list[ConfusionCell], names: DisplayNames) -> list[str]:
    people = sorted({name for cell in cells for name in (cell.subject, cell.taken_for)}, key=names)
    place, counts = {name: at for at, name in enumerate(people)}, np.zeros((len(people), len(people)))
    for cell in cells:
        counts[place[cell.subject], place[cell.taken_for]] = cell.count
    shares = np.where(counts > 0, 0.35 + 0.65 * counts / counts.sum(1, keepdims=True).clip(1), 0)
    signed = np.ma.masked_equal(shares * (1 - 2 * np.eye(len(people))), 0)
    axes.imshow(signed, cmap="RdBu_r", vmin=-1.4, vmax=1.4, interpolation="nearest")
    ticks = range(0, len(people), -(-len(people) // (MAX_TICKS // 2)))
    labels = [names(people[at])[:MAX_TICK_LENGTH] for at in ticks]
    axes.set_xticks(ticks, labels, rotation=90, parse_math=False)
    axes.set_yticks(ticks, labels, parse_math=False)
    axes.set(title="Confusion", xlabel="Taken for", ylabel="True person")
    return people


def recolour(figure: Figure, paper: str, ink: str) -> None:
    figure.set_facecolor(paper)
    for axes in figure.axes:
        axes.set_facecolor(paper)
        axes.tick_params(colors=ink)
        axes.spines[:].set_color(ink)
    for text in figure.findobj(Text):
        text.set_color(ink)


def write_plots(evaluations: list[Evaluation], path: Path) -> Path:
    require_suffix(path, *PLOT_KINDS)
    if not evaluations:
        raise FaceGCNError("there is no evaluation to draw")
    figure = evaluation_figure(evaluations)
    figure.supxlabel("\n".join(f"{one.title}. {one.basis}." for one in evaluations), parse_math=False, fontsize=8)
    # Text stays text, so that it can be edited for a paper.
    with replacing(path) as temporary, rc_context({"svg.fonttype": "none", "pdf.fonttype": 42}):
        figure.savefig(temporary, dpi=150)
    return path


def largest_parts(parts: list[Part]) -> list[Part]:
    """Returns the largest parts, and the rest merged into one so that the total is unchanged."""
    ordered = sorted(parts, key=lambda part: -abs(part.amount))
    largest, rest = ordered[:MAX_BARS], ordered[MAX_BARS:]
    if rest:
        largest.append(Part(f"the other {len(rest)}", sum(one.amount for one in rest)))
    return largest
