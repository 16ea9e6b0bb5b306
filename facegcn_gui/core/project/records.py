"""What a project holds, as values."""

from dataclasses import dataclass, field
from pathlib import Path

from ..landmarks.points import Findings

ASSUMED_FPS = 25.0
DETECTED = "detected"  # the landmark set that every project has


@dataclass(frozen=True)
class Sequence:
    id: int
    subject: str
    session: str
    name: str
    fps: float
    fps_assumed: bool
    unit: str  # of the scan files; empty until a face has been found or the user gives one
    mm_per_unit: float | None
    unit_assumed: bool
    neutral_frame: int | None  # frame numbers, where the user has chosen them
    apex_frame: int | None
    enrolled: bool = True
    mirrored: bool = False  # its scans are mirror images, which matchers flip back
    colour_ignored: bool = False  # by matchers

    @property
    def label(self) -> str:
        return "/".join(part for part in (self.subject, self.session, self.name) if part)


@dataclass(frozen=True)
class Frame:
    id: int
    sequence_id: int
    number: int  # as in the file's name
    path: Path
    landmark_set: str = field(default=DETECTED, compare=False)  # the one that edits of this frame go to


@dataclass(frozen=True)
class Outcome:
    """What detection made of one frame."""

    scan_stamp: str
    findings: Findings | None = None
    failure: str | None = None


@dataclass(frozen=True)
class Tally:
    frames: int
    landmarked: int
    failed: int


def scan_stamp(path: Path) -> str:
    """Changes when the file does."""
    try:
        status = path.stat()
    except OSError:
        return ""
    return f"{status.st_size}:{status.st_mtime_ns}"
