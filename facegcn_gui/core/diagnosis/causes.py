"""What a diagnosis is made of."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import StrEnum
from functools import partial
from itertools import groupby

from ..project.edits import set_for_matching
from ..project.history import Edit
from ..project.records import Sequence
from ..workflows.true_units import in_true_units


class Code(StrEnum):
    """The kinds of cause. Where two are equally likely, the one listed earlier comes first."""

    WRONG_LABEL = "wrong-label"
    NOT_ENROLLED = "not-enrolled"
    MIRRORED = "mirrored"
    WRONG_SCALE = "wrong-scale"
    MISSING_SURFACE = "missing-surface"
    MISPLACED_LANDMARK = "misplaced-landmark"
    LIGHTING = "lighting"
    BAD_NEUTRAL = "bad-neutral"
    EXTREME_EXPRESSION = "extreme-expression"
    LOOK_ALIKE = "look-alike"
    CROPPED_EDGE = "cropped-edge"
    TURNED_HEAD = "turned-head"
    POOR_SCAN = "poor-scan"

    @property
    def heading(self) -> str:
        return self.replace("-", " ").capitalize()


# These make a match hard, but aren't faults in the data.
CONDITIONS = {Code.EXTREME_EXPRESSION, Code.LOOK_ALIKE, Code.CROPPED_EDGE, Code.TURNED_HEAD, Code.POOR_SCAN}


@dataclass(frozen=True)
class Mend:
    title: str  # for its button
    done: str  # begins a sentence about what it would change: "Moved back"
    edit: Callable[[], Edit]  # may read scans


@dataclass(frozen=True)
class Cause:
    code: Code
    text: str
    sequence: Sequence
    strength: float  # 1 is only just worth reporting
    frames: tuple[int, ...] = ()  # their numbers
    landmarks: tuple[int, ...] = ()  # in iBUG-68
    mend: Mend | None = None
    needs_proof: bool = False  # It is only reported if its mend is seen to put the match right.

    def __post_init__(self) -> None:
        object.__setattr__(self, "text", in_true_units(self.text, self.sequence))

    @property
    def is_data_fault(self) -> bool:
        return self.code not in CONDITIONS

    def as_json(self) -> dict[str, object]:
        return {
            "code": self.code,
            "text": self.text,
            "is_data_fault": self.is_data_fault,
            "frames": list(self.frames),
            "landmarks": list(self.landmarks),
            "sequence": self.sequence.label,
            "mend": self.mend and self.mend.title,
        }


def unenrolling(sequence: Sequence) -> Mend:
    return Mend("Take it out of the gallery", "Without it", partial(set_for_matching, [sequence], "enrolled", False))


def ignoring_colour(sequence: Sequence) -> Mend:
    return Mend(
        "Match it without colour", "Without colour", partial(set_for_matching, [sequence], "colour_ignored", True)
    )


def in_frames(numbers: Iterable[int], among: list[int]) -> str:
    """Such as 'in frames 3, 31-58'. A run is of neighbours in `among`, the frames that were looked at."""
    numbers = sorted(numbers)
    runs = [[n for _, n in run] for _, run in groupby(enumerate(numbers), lambda pair: among.index(pair[1]) - pair[0])]
    spans = [str(run[0]) if len(run) == 1 else f"{run[0]}-{run[-1]}" for run in runs]
    listed = ", ".join(spans[:6]) + (" and others" if len(spans) > 6 else "")
    return f"in frames {listed}" if len(numbers) > 1 else f"in frame {listed}"
