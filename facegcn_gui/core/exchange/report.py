"""What an import did."""

from dataclasses import dataclass, field
from typing import Self

from ..jobs.job import Job
from ..landmarks.schemes import Point
from ..wording import counted
from .incoming import Incoming


@dataclass(frozen=True)
class ImportReport:
    """What an import matched, added, changed and skipped. `str()` gives it as lines for a person."""

    landmark_set: str
    frames: int  # that got points, or that changed
    matched: dict[str, str] = field(default_factory=dict)  # the known point that each of the file's names means
    added: tuple[str, ...] = ()  # unknown names, which are now points of their own
    skipped: tuple[str, ...] = ()  # files, rows and points that were left out, each with the reason
    notes: tuple[str, ...] = ()  # points that are worth a look
    guesses: tuple[str, ...] = ()  # how points without names, or with doubtful sides, were understood
    corrected: int | None = None  # corrections of points that were known before; None for the import of a set
    placed: int = 0  # places that were given to added points, as corrections
    marks: int = 0  # resets and accepted marks that were restored

    @classmethod
    def of(
        cls, incoming: Incoming, landmark_set: str, frames: int, matched: dict[str, Point], added: list[str]
    ) -> Self:
        skipped, notes, guesses = (
            tuple(dict.fromkeys(lines)) for lines in (incoming.skipped, incoming.notes, incoming.guesses)
        )
        return cls(
            landmark_set,
            frames,
            {name: point.name for name, point in matched.items()},
            tuple(added),
            skipped,
            notes,
            guesses,
        )

    def warn(self, job: Job) -> Self:
        """Passes on what was skipped and the notes, which `str()` leaves out."""
        for line in self.skipped:
            job.warn(f"skipped {line}")
        job.warn_of(list(self.notes))
        return self

    @property
    def headline(self) -> str:
        if self.corrected is None:
            parts = [f"{counted(self.frames, 'frame')} imported into the landmark set '{self.landmark_set}'"]
        else:
            parts = [f"{counted(self.corrected, 'point')} corrected"]
        others = {
            f"{counted(self.placed, 'new point')} placed": self.placed,
            f"{counted(self.marks, 'mark')} restored": self.marks,
            f"{len(self.skipped):,} skipped": len(self.skipped),
        }
        return ", ".join(parts + [text for text, count in others.items() if count])

    def __str__(self) -> str:
        lines = [self.headline, *self.guesses]
        if self.matched:
            renamed = [f"{name} as {known}" for name, known in self.matched.items() if name != known]
            lines.append(f"Matched {counted(len(self.matched), 'name')}{': ' if renamed else ''}{', '.join(renamed)}")
        if self.added:
            lines.append(f"Added {counted(len(self.added), 'name')}: {', '.join(self.added)}")
        return "\n".join(lines)


class ImportedSet(tuple[str, int]):
    """The set's name and its number of frames, with the whole story in `report`."""

    report: ImportReport

    @classmethod
    def of(cls, report: ImportReport) -> Self:
        result = cls((report.landmark_set, report.frames))
        result.report = report
        return result


class CorrectionCount(int):
    """How many points were corrected, with the whole story in `report`."""

    report: ImportReport

    @classmethod
    def of(cls, report: ImportReport) -> Self:
        result = cls(report.corrected or 0)
        result.report = report
        return result
