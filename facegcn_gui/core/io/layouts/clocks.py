"""Find frames that are named by the instant they were captured, as depth cameras' recorders name them."""

import re
from collections import defaultdict
from itertools import pairwise
from pathlib import Path
from statistics import median
from typing import NamedTuple

from .names import without
from .words import DATE

CLOCK = re.compile(
    r"(?<!\d)(?:(?P<unix>[12]\d{9})(?:\.|(?=(?:\d{3})+(?!\d)))"
    rf"|(?P<date>{DATE})[-_T ]?(?P<hour>\d\d)[-_.:]?(?P<minute>\d\d)[-_.:]?(?P<second>\d\d)[-_.]?)"
    r"(?P<fraction>\d{3,9})(?!\d)",
    re.ASCII,
)
COUNTER = re.compile(r"(?:frame[-_]?\d+|^\d+)(?=[-_]|$)", re.I)  # some recorders write one beside the time
MAX_PAUSE_S = 1.0


class Instant(NamedTuple):
    seconds: float
    path: Path
    is_sure: bool  # a number after a time of day may also count the frames of a take that began then


def find_timed_frames(files: dict[str, Path]) -> list[tuple[str, dict[int, Path]]]:
    """Each take's name without the time, and its frames. These are counted from 0, and a dropped frame leaves a gap."""
    instants = defaultdict(list)
    for stem, path in files.items():
        if match := CLOCK.search(stem):
            name = COUNTER.sub("", without(stem, [match.span()])).strip("-_")
            instants[name, match["date"]].append(Instant(_seconds(match), path, bool(match["unix"])))
    takes = []
    for (name, _), found in instants.items():
        found.sort()
        pauses = [at for at in range(1, len(found)) if found[at].seconds - found[at - 1].seconds > MAX_PAUSE_S]
        for start, end in pairwise([0, *pauses, len(found)]):
            run = found[start:end]
            if len(run) > 1 and (run[0].is_sure or int(run[0].seconds) < int(run[-1].seconds)):
                takes.append((name, _number(run)))
    return takes


def _seconds(match: re.Match[str]) -> float:
    whole = int(match["unix"] or 3600 * int(match["hour"]) + 60 * int(match["minute"]) + int(match["second"]))
    return whole + float(f"0.{match['fraction']}")


def _number(run: list[Instant]) -> dict[int, Path]:
    steps = [after.seconds - before.seconds for before, after in pairwise(run)]
    usual = median(steps) or MAX_PAUSE_S
    number, frames = 0, {0: run[0].path}
    for step, instant in zip(steps, run[1:], strict=True):
        number += max(1, round(step / usual))
        frames[number] = instant.path
    return frames
