"""One entry of the review queue."""

from dataclasses import dataclass

from ..landmarks.review import FLAGGED_MM, Reason
from ..landmarks.schemes import Point
from ..project.annotations import SOMEONE_ELSE
from ..project.records import Frame, Sequence
from .true_units import in_true_units

WHOLE_FRAME = Point("whole_frame", "Stands for a frame without a face, so that it can be accepted")
# Each kind of entry about whole frames is accepted apart from the others, under a point that stands for it.
STANDS_FOR = {
    Reason.NO_FACE: WHOLE_FRAME,
    Reason.POOR_SCAN: Point("poor_scan", "Stands for a scan on which most points are in doubt"),
    Reason.UNUSUAL_SHAPE: Point("unusual_shape", "Stands for a scan whose points make a shape unlike the others'"),
    Reason.OUT_OF_STEP: Point("frame_out_of_step", "Stands for a frame that is unlike those on both sides of it"),
    Reason.SET_ASIDE: Point("changed_scan", "Stands for work that was set aside"),
    Reason.SOMEONE_ELSE: SOMEONE_ELSE,
    Reason.UNIT: Point("another_unit", "Stands for a frame whose face is of the wrong size for its unit"),
    Reason.SECOND_FACE: Point("second_face", "Stands for a scan with more than one face"),
}


@dataclass(frozen=True)
class Entry:
    """One point, or whole frames, that a person should look at. A run of frames is one entry."""

    sequence: Sequence
    frame: Frame  # the worst of the run
    frames: tuple[Frame, ...]
    point: Point
    score_mm: float
    code: Reason
    reason: str
    swapped_with: Point | None = None

    def __post_init__(self) -> None:
        if self.is_about_point:  # Other entries may quote a file's name.
            object.__setattr__(self, "reason", in_true_units(self.reason, self.sequence))

    @property
    def is_about_point(self) -> bool:
        return self.code not in STANDS_FOR

    @property
    def is_flag(self) -> bool:
        """Whether it is probably wrong, and not merely worth a look."""
        return self.score_mm >= FLAGGED_MM

    @property
    def span(self) -> str:
        first, last = self.frames[0].number, self.frames[-1].number
        return str(first) if first == last else f"{first}-{last}"

    def as_json(self) -> dict[str, object]:
        return {
            "subject": self.sequence.subject,
            "session": self.sequence.session,
            "sequence": self.sequence.name,
            "frame": self.frame.number,
            "frames": [frame.number for frame in self.frames],
            "index": self.point.ibug,
            "name": self.point.name,
            "reason": self.reason,
            "code": self.code,
            "score_mm": round(self.score_mm, 2),
        }
