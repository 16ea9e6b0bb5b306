"""Bland-Altman plots of two raters' landmarks, one for each of the head's axes."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from ..io.atomic import replacing, require_suffix
from ..landmarks.reliability import BlandAltman
from ..workflows.agreement import Agreement
from .charts import BLUE, plain_text

TITLES = ("x, to the subject's left", "y, up", "z, forwards")
LINE = "#d55e00"


def draw_bland_altman(figure: Figure, agreement: Agreement, index: int | None = None) -> None:
    """Draws one landmark's pairs, or all pairs. The lines are the bias and the 95% limits of agreement."""
    means, differences = agreement.along_axes(index)
    digits = ".2f" if agreement.unit == "mm" else ".3g"
    with plain_text():
        panels = figure.subplots(1, 3, sharey=True)
        for axes, title, across, up in zip(panels, TITLES, means.T, differences.T, strict=True):
            spread = BlandAltman.of(up)
            axes.plot(across, up, ".", color=BLUE, alpha=0.7)
            if np.isfinite(spread.sd):
                axes.axhline(spread.bias, color=LINE, linewidth=1)
                for limit in spread.limits:
                    axes.axhline(limit, color=LINE, linewidth=1, linestyle="--")
                low, high = spread.limits
                title += f"\nbias {spread.bias:{digits}}, limits {low:{digits}} to {high:{digits}}"
            axes.set(title=title, xlabel=f"Mean of both, from the average place ({agreement.unit})")
        panels[0].set_ylabel(f"First minus second ({agreement.unit})")


def write_bland_altman(agreement: Agreement, path: Path, index: int | None = None) -> None:
    require_suffix(path, ".png", ".svg", ".pdf")
    figure = Figure((11, 3.8), layout="constrained")
    draw_bland_altman(figure, agreement, index)
    which = "all landmarks" if index is None else agreement.scheme.points[index].title
    figure.suptitle(f"{agreement.title}: {which}", parse_math=False, fontsize=9)
    with replacing(path) as temporary:
        figure.savefig(temporary, dpi=150)
