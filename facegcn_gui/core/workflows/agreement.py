"""How far apart two placements of the same points are, by landmark and in all."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..io.tables import write_table
from ..landmarks.points import CONFIDENT_MM
from ..landmarks.reliability import BlandAltman, intraclass_correlation, technical_error
from ..landmarks.schemes import Scheme
from ..wording import counted

MIN_POINTS_FOR_INTERVALS = 5
AXES = "xyz"  # of the head: to the subject's left, up and forwards


@dataclass(frozen=True)
class Agreement:
    """Pairs of placements. Each pair is one landmark on one frame, placed twice."""

    title: str
    scheme: Scheme
    indices: np.ndarray  # (pairs,) in the scheme
    distances: np.ndarray  # (pairs,)
    places: np.ndarray  # (pairs, 2, 3) along the head's own axes; NaN where no face was found to give those
    unit: str = "mm"
    skipped: int = 0  # frames whose scans differ, can't be read, or lack the millimetres that others have
    unpaired: int = 0  # points that only one side placed
    is_random_sample: bool = False

    @property
    def columns(self) -> tuple[str, ...]:
        return "index", "name", "points", *(self._with_unit(name) for name in ("mean", "median", "largest"))

    def rows(self) -> list[tuple[int, str, int, float, float, float]]:
        """Returns one row for each landmark, as `columns`."""
        rows = []
        for index in np.unique(self.indices).tolist():
            own = self.distances[self.indices == index]
            mean, median, largest = (round(float(of(own)), self._digits) for of in (np.mean, np.median, np.max))
            rows.append((index, self.scheme.points[index].name, len(own), mean, median, largest))
        return rows

    def statistics(self) -> list[dict[str, object]]:
        """Returns `rows` by column name, with the technical error, and each axis's bias and ICC. None means too few."""
        return [dict(zip(self.columns, row, strict=True)) | self._reliability(row[0]) for row in self.rows()]

    def along_axes(self, index: int | None = None) -> tuple[np.ndarray, np.ndarray]:
        """Returns the means and the differences (pairs, 3) for a Bland-Altman plot, of one landmark or of all.

        Each mean is measured from its landmark's average place, so that landmarks can share a plot.
        """
        wanted = np.isfinite(self.places).all((1, 2)) & (True if index is None else self.indices == index)
        places, indices = self.places[wanted], self.indices[wanted]
        means = places.mean(1)
        for own in (indices == one for one in np.unique(indices)):
            means[own] -= means[own].mean(0)
        return means, places[:, 0] - places[:, 1]

    def summary(self) -> str:
        """Returns one line. Only a random sample has intervals, as points that someone chose to correct are biased."""
        errors, style = self.distances, ".2f" if self.unit == "mm" else ".3g"
        near = int((errors <= CONFIDENT_MM).sum())
        average = f"mean {errors.mean():{style}} {self.unit}"
        share = f"{near / len(errors):.0%} within {CONFIDENT_MM:g} mm"
        if self.is_random_sample and len(errors) >= MIN_POINTS_FOR_INTERVALS:
            from scipy.stats import binomtest, bootstrap

            low, high = bootstrap([errors], np.mean, method="percentile", random_state=0).confidence_interval
            average += f" (95% interval {low:{style}} to {high:{style}})"
            low, high = binomtest(near, len(errors)).proportion_ci(method="wilson")
            share += f" (95% interval {low:.0%} to {high:.0%})"
        figures = [counted(len(errors), "point"), average, *([share] if self.unit == "mm" else [])]
        parts = [f"{self.title}: {', '.join(figures)}, technical error {technical_error(errors):{style}} {self.unit}"]
        if self.unpaired:
            parts.append(f"left out: {counted(self.unpaired, 'point')} that only one of them placed")
        if self.skipped:
            parts.append(f"{counted(self.skipped, 'frame')} couldn't be compared")
        return "; ".join(parts)

    def export(self, path: Path) -> None:
        """Writes `statistics` as CSV, or as an Excel workbook."""
        rows = self.statistics()
        write_table(path, rows[0], (["" if cell is None else cell for cell in row.values()] for row in rows))

    @property
    def _digits(self) -> int:
        return 2 if self.unit == "mm" else 6

    def _with_unit(self, name: str) -> str:
        return f"{name}_{self.unit.replace(' ', '_')}"

    def _reliability(self, index: int) -> dict[str, float | None]:
        places = self.places[(self.indices == index) & np.isfinite(self.places).all((1, 2))]
        figures = {self._with_unit("tem"): round(technical_error(self.distances[self.indices == index]), self._digits)}
        for axis, differences in zip(AXES, (places[:, 0] - places[:, 1]).T, strict=True):
            figures[self._with_unit(f"bias_{axis}")] = round(BlandAltman.of(differences).bias, self._digits)
        for axis, ratings in zip(AXES, places.transpose(2, 0, 1), strict=True):
            figures[f"icc_{axis}"] = round(intraclass_correlation(ratings), 3)
        return {name: None if np.isnan(value) else value for name, value in figures.items()}
