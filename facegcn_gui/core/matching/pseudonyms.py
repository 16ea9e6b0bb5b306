"""The names that reports and messages give to people and sequences."""

import random
from collections.abc import Iterable

from ..project.records import DETECTED, Sequence
from .expressions import CODES, expression_of


class DisplayNames:
    """Writes people's real names in reports. Call it with a subject or a sequence."""

    def __call__(self, which: str | Sequence) -> str:
        return which if isinstance(which, str) else which.label

    def label(self, id: int, subject: str, label: str) -> str:
        return label

    def expression(self, name: str) -> str:
        return name

    def data_set(self, name: str) -> str:
        """This is a file's name, which may hold bytes that aren't text. Those are escaped."""
        return name.encode(errors="backslashreplace").decode()

    def landmark_set(self, name: str) -> str:
        return name


class Pseudonyms(DisplayNames):
    """Writes "Person 3" and the like in place of names. The numbers are drawn afresh for each report.

    A sequence keeps its name only if that is one of the six expressions, or neutral.
    """

    def __init__(self, subjects: Iterable[str]) -> None:
        everyone = sorted(set(subjects))
        random.SystemRandom().shuffle(everyone)
        self._people = {subject: f"Person {number}" for number, subject in enumerate(everyone, 1)}
        self._sequences: dict[int, int] = {}

    def __call__(self, which: str | Sequence) -> str:
        return (
            self._people.get(which, "nobody")
            if isinstance(which, str)
            else self.label(which.id, which.subject, which.label)
        )

    def label(self, id: int, subject: str, label: str) -> str:
        number = self._sequences.setdefault(id, len(self._sequences) + 1)
        return f"{self(subject)}/{self.expression(label.rpartition('/')[2])} {number}"

    def expression(self, name: str) -> str:
        expression = expression_of(name)[0]
        return expression if expression in CODES.values() else "sequence"

    def data_set(self, name: str) -> str:
        return "the data set"

    def landmark_set(self, name: str) -> str:
        return name if name == DETECTED else "imported"


REAL_NAMES = DisplayNames()
