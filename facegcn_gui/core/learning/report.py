"""What learning found, in words."""

import math

from ..wording import counted
from .conventions import MIN_PEOPLE, Lesson
from .placing import Lessons, Placing

HEADER = ("point", "people", "error now", "once learnt", "what is learnt")


def lesson_rows(lessons: Lessons) -> list[tuple[str, ...]]:
    return [
        (name, str(one.people), _millimetres(one.before_mm), _millimetres(one.after_mm), _verdict(one))
        for name, one in lessons.items()
    ]


def outcome(placing: Placing) -> str:
    learnt = sum(one.convention is not None for one in placing.lessons.values())
    parts = [f"{counted(learnt, 'point')} placed by example on {counted(placing.learnt, 'scan')} or sequences"]
    if placing.tracked:
        parts.append(f"imported points are followed through {counted(placing.tracked, 'sequence')}")
    return "; ".join(parts) if placing.learnt else parts[-1] if placing.tracked else "no point was moved"


def _millimetres(error: float) -> str:
    return "-" if math.isnan(error) else f"{error:.1f} mm"


def _verdict(lesson: Lesson) -> str:
    if lesson.convention:
        return "its place" if lesson.convention.pattern is None else "its place, shape and colour"
    return f"nothing: it needs {MIN_PEOPLE} people" if lesson.people < MIN_PEOPLE else "nothing: no clear gain"
