"""An evaluation's CMC, ROC and DET curves, and the histograms of its scores."""

import numpy as np
import scipy
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from ..evaluation.metrics import Details, pair_scores
from ..evaluation.result import Evaluation

DET_TICKS = np.array([0.001, 0.01, 0.05, 0.2, 0.5])
DET_RANGE = (0.0005, 0.7)
BINS = 40
GREY = "#8a8a8a"


def draw_curves(cmc: Axes, roc: Axes, det: Axes, details: Details, colour: str) -> None:
    cmc.plot(range(1, len(details.cmc) + 1), details.cmc, ".-", color=colour, clip_on=False)
    false, true = np.array(details.roc.false_accepts), np.array(details.roc.true_accepts)
    roc.step(false[false > 0], true[false > 0], where="post", color=colour, clip_on=False)
    det.step(_deviates(false), _deviates(1 - true), where="post", color=colour, clip_on=False)


def label_curves(cmc: Axes, roc: Axes, det: Axes, drawn: list[Details]) -> None:
    lowest = min(one.cmc[0] for one in drawn)
    cmc.set(
        title="Identification (CMC)", xlabel="Rank", ylabel="Probes within that rank", ylim=(max(lowest - 0.1, 0), 1)
    )
    cmc.xaxis.set_major_locator(MaxNLocator("auto", integer=True))
    lowest = min(np.min(line.get_ydata(), initial=1) for line in roc.lines)
    roc.set(
        title="Verification (ROC)",
        xlabel="False accepts",
        ylabel="True accepts",
        xscale="log",
        ylim=(max(lowest - 0.1, 0), 1),
    )
    roc.xaxis.set_major_formatter(_as_percent)
    roc.minorticks_off()
    for axes in (cmc, roc):
        axes.yaxis.set_major_formatter(_as_percent)
    limits = _deviates(np.array(DET_RANGE))
    det.set(title="Errors traded (DET)", xlabel="False accepts", ylabel="False rejects", xlim=limits, ylim=limits)
    for axis in (det.xaxis, det.yaxis):
        axis.set_ticks(_deviates(DET_TICKS), [_as_percent(rate) for rate in DET_TICKS])


def draw_scores(axes: Axes, evaluation: Evaluation, colour: str) -> None:
    """Each histogram is scaled to its own count, as impostor pairs far outnumber genuine ones."""
    if evaluation.kept_scores is None:
        axes.text(0.5, 0.5, "Run it again to see its scores.", ha="center", transform=axes.transAxes)
        axes.set_axis_off()
        return
    genuine, impostor = pair_scores(evaluation.attempts)
    edges = np.histogram_bin_edges(np.concatenate([genuine, impostor]), BINS)
    for name, scores, fill in (("Other people", impostor, GREY), ("The same person", genuine, colour)):
        shares = np.histogram(scores, edges)[0] / max(len(scores), 1)
        axes.stairs(shares, edges, fill=True, alpha=0.65, color=fill, label=f"{name} ({len(scores):,})")
    axes.set(xlabel="Score", ylabel="Share of pairs", ylim=(0, 1.55 * axes.get_ylim()[1]))  # The legend goes above.
    axes.yaxis.set_major_formatter(_as_percent)
    axes.legend(frameon=False, loc="upper right", borderaxespad=0, labelspacing=0.2)


def _deviates(rates: np.ndarray) -> np.ndarray:
    """A DET plot's scale, on which normally distributed scores give a straight line."""
    return scipy.special.ndtri(rates.clip(*DET_RANGE))


def _as_percent(rate: float, position: float = 0) -> str:
    return f"{100 * rate:g}%"
