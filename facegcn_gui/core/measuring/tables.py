"""The study's two tables: a row for each sequence and measurement, or a row for each frame of those."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from ..io.atomic import require_suffix
from ..io.tables import TABLE_SUFFIXES, write_table
from ..project.records import ASSUMED_FPS, Sequence, attribute_names
from ..wording import counted
from ..workflows.measuring import OF_MOVEMENT
from .study import Result

LABELS = ("subject", "session", "sequence")
NAMING = (*LABELS, "measurement", "unit")
BY_FRAME = ("frame", "time_s", "value", "flagged", "path_flag")
SUMMARY: dict[str, Callable[[Result], object]] = {
    "rest": lambda one: one.summary.rest,
    "peak": lambda one: one.summary.peak,
    "change": lambda one: one.summary.peak - one.summary.rest,
    "peak_time_s": lambda one: float(one.times_s[at]) if (at := one.summary.peak_position) >= 0 else np.nan,
    "peak_speed": lambda one: one.summary.peak_speed,
    "onset_s": lambda one: one.summary.onset_s,
    "duration_s": lambda one: one.summary.duration_s,
    "checked": lambda one: one.checked,
    "flagged": lambda one: bool(one.flagged.any()),
    "rest_frame": lambda one: int(one.frames[one.rest_position]),
    "peak_frame": lambda one: int(one.frames[at]) if (at := one.summary.peak_position) >= 0 else np.nan,
    "frames": lambda one: len(one.frames),
    "measured_frames": lambda one: int(np.count_nonzero(one.values == one.values)),
    "flagged_frames": lambda one: int(np.count_nonzero(one.flagged)),
}
BASIS = ("landmark_set", "fps", "fps_assumed", "unit_assumed")
SMALL = 0.01  # Two decimals would hide a value below this, as lengths in metres are.


def summary_table(results: list[Result]) -> tuple[list[str], Iterator[list[object]]]:
    """Returns the header and the rows."""
    further = further_columns([one.sequence for one in results], [*NAMING, *SUMMARY, *BASIS])
    rows = ([*_naming(one), *(cell(one) for cell in SUMMARY.values()), *_ending(one, further)] for one in results)
    return [*NAMING, *SUMMARY, *BASIS, *further], rows


def frame_table(results: list[Result]) -> tuple[list[str], Iterator[list[object]]]:
    """Returns the header and the rows."""
    further = further_columns([one.sequence for one in results], [*NAMING, *BY_FRAME, *BASIS])

    def rows() -> Iterator[list[object]]:
        for one in results:
            start, end = _naming(one), _ending(one, further)
            columns = (column.tolist() for column in (one.frames, one.times_s, one.values, one.flagged))
            for position, cells in enumerate(zip(*columns, strict=True)):
                yield [*start, *cells, one.path_flags.get(position, ""), *end]

    return [*NAMING, *BY_FRAME, *BASIS, *further], rows()


def write_results(results: list[Result], path: Path, *, by_frame: bool = False) -> None:
    require_suffix(path, *TABLE_SUFFIXES)
    write_table(path, *(frame_table if by_frame else summary_table)(results))


def cell_text(value: object) -> str:
    """A cell as it is shown on screen. Files hold more digits."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return "" if np.isnan(value) else f"{value:.3g}" if 0 < abs(value) < SMALL else f"{value:.2f}"
    return str(value)


def caveats(results: list[Result]) -> list[str]:
    """What a reader of the table should know: what was assumed, and the rows that are empty or flagged."""
    lines = []
    if assumed := {one.sequence.id for one in results if one.sequence.fps_assumed and len(one.frames) > 1}:
        count = counted(len(assumed), "sequence")
        lines.append(f"Times and speeds of {count} assume {ASSUMED_FPS:g} frames a second, as no rate was given.")
    if guessed := {one.sequence: one for one in results if one.rest_position and one.sequence.neutral_frame is None}:
        sequence, result = next(iter(guessed.items()))
        lines.append(
            f"The first frame doesn't look at rest in {counted(len(guessed), 'sequence')}, so a later one is used,"
            f" such as frame {result.frames[result.rest_position]} of {sequence.label}."
        )
    if empty := [one for one in results if np.isnan(one.summary.peak) and _is_measurable(one)]:
        first = f"{empty[0].measurement.name} on {empty[0].sequence.label}"
        lines.append(
            f"No value for {counted(len(empty), 'row')}, such as {first}:"
            " a point is missing on the rest frame, or a ratio's points don't move."
        )
    if flagged := sum(bool(one.flagged.any()) for one in results):
        lines.append(f"Points or frames are flagged for review in {counted(flagged, 'row')}.")
    return lines


def further_columns(sequences: list[Sequence], taken: list[str]) -> dict[str, str]:
    """The scans' own columns, by their titles in a table. One whose name is taken gets 'scan_' before it."""
    titles: dict[str, str] = {}
    for name in attribute_names(sequences):
        title = name
        while title.lower() in map(str.lower, (*taken, *titles)):
            title = f"scan_{title}"
        titles[title] = name
    return titles


def _is_measurable(result: Result) -> bool:
    return len(result.frames) > 1 or result.measurement.kind not in OF_MOVEMENT


def _naming(result: Result) -> list[object]:
    return [*result.sequence.labels, result.measurement.name, result.unit]


def _ending(result: Result, further: dict[str, str]) -> list[object]:
    sequence = result.sequence
    own = (sequence.attributes.get(name, "") for name in further.values())
    return [result.landmark_set, sequence.fps, sequence.fps_assumed, sequence.unit_assumed, *own]
