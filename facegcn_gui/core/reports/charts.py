"""An evaluation's curves and a match's evidence, drawn the same for the window and for reports."""

from contextlib import AbstractContextManager
from pathlib import Path

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from ..evaluation.metrics import ConfusionCell
from ..evaluation.result import Evaluation
from ..io.atomic import replacing, require_suffix
from ..matching.methods.matcher import Part
from ..matching.pseudonyms import REAL_NAMES, DisplayNames

BLUE = "#3b87c2"  # shows on light and dark
MAX_TICKS, MAX_BARS = 24, 13
MAX_TICK_LENGTH = 14


def plain_text() -> AbstractContextManager[None]:
    """Sets the charts' style, and stops matplotlib from reading a name with dollar signs as a formula."""
    return rc_context({"text.parse_math": False, "font.size": 8, "axes.spines.top": False, "axes.spines.right": False})


def draw_evaluation(figure: Figure, evaluation: Evaluation, names: DisplayNames = REAL_NAMES) -> tuple[Axes, list[str]]:
    """Returns the confusion matrix's axes, and the person of each of its rows and columns."""
    details = evaluation.details
    with plain_text():
        cmc, roc, confusion = figure.subplots(1, 3)
        cmc.plot(range(1, len(details.cmc) + 1), details.cmc, ".-", color=BLUE, clip_on=False)
        cmc.set(
            title="CMC", xlabel="Rank", ylabel="Probes at that rank or better", ylim=(max(details.cmc[0] - 0.1, 0), 1)
        )
        cmc.xaxis.set_major_locator(MaxNLocator(integer=True))
        false, true = np.array(details.roc.false_accepts), np.array(details.roc.true_accepts)
        roc.step(false[false > 0], true[false > 0], where="post", color=BLUE, clip_on=False)
        roc.set(
            title=f"ROC; equal error rate {evaluation.summary.eer:.2%}", xlabel="False accepts", ylabel="True accepts"
        )
        roc.set(xscale="log", ylim=(max(true[false > 0].min(initial=1) - 0.1, 0), 1))
        roc.xaxis.set_major_formatter(lambda rate, _: f"{100 * rate:g}%")
        roc.minorticks_off()
        for axes in (cmc, roc):
            axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        return confusion, _draw_confusion(confusion, details.confusion, names)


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
        for text in (axes.title, axes.xaxis.label, axes.yaxis.label):
            text.set_color(ink)


def write_plots(evaluation: Evaluation, path: Path) -> None:
    require_suffix(path, ".png", ".svg", ".pdf")
    figure = Figure((11, 3.8), layout="constrained")
    draw_evaluation(figure, evaluation)
    figure.suptitle(f"{evaluation.title}. {evaluation.basis}", parse_math=False, fontsize=9)
    with replacing(path) as temporary:
        figure.savefig(temporary, dpi=150)


def largest_parts(parts: list[Part]) -> list[Part]:
    """Returns the largest parts, and the rest merged into one so that the total is unchanged."""
    ordered = sorted(parts, key=lambda part: -abs(part.amount))
    largest, rest = ordered[:MAX_BARS], ordered[MAX_BARS:]
    if rest:
        largest.append(Part(f"the other {len(rest)}", sum(one.amount for one in rest)))
    return largest
