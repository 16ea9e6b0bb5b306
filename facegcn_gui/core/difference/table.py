"""A comparison's figures by region, for people and for files."""

from dataclasses import fields
from pathlib import Path

from ..io.atomic import require_suffix
from ..io.tables import TABLE_SUFFIXES, write_table
from .difference import Difference, RegionFigures
from .regions import region_title

TITLES = ("Region", "Volume, cm³", "Mean, mm", "RMS", "Least", "Most", "Compared")


def shown_rows(difference: Difference) -> list[list[str]]:
    return [
        [
            region_title(name).capitalize(),
            f"{one.volume_mm3 / 1000:+z.2f}",
            f"{one.mean_mm:+z.2f}",
            f"{one.rms_mm:.2f}",
            f"{one.min_mm:+z.1f}",
            f"{one.max_mm:+z.1f}",
            f"{one.covered:.0%}",
        ]
        for name, one in difference.regions.items()
    ]


def write_regions(difference: Difference, path: Path) -> Path:
    require_suffix(path, *TABLE_SUFFIXES)
    header = ["before", "after", "aligned_on", "region", *(one.name for one in fields(RegionFigures))]
    basis = difference.before.title, difference.after.title, difference.aligned_on
    write_table(path, header, ([*basis, name, *vars(one).values()] for name, one in difference.regions.items()))
    return path
