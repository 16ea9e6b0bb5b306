"""What a project holds, as values."""

from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

import numpy as np

from ..geometry.fingerprint import samples_of
from ..io.layouts.recordings import Labels
from ..io.units import MM_PER_UNIT, UNKNOWN_UNIT, guess_mm_per_unit, unit_from_face
from ..landmarks.points import Findings, State
from .scan_version import ScanVersion

ASSUMED_FPS = 25.0
DETECTED = "detected"  # the landmark set that every project has
EARLIER = "earlier detection"  # the set that keeps what a better detector has replaced
MAX_SIZE_RATIO = 1.6  # between two sightings of one face; the closest two units differ by 2.5


@dataclass(frozen=True)
class Sequence:
    """One take, or one still scan."""

    id: int
    subject: str
    session: str
    name: str
    given_fps: float | None = None  # these three are None until the user gives them
    given_unit: str | None = None
    given_mm_per_unit: float | None = None  # for scans in no usual unit
    face_scale: float | None = None  # the millimetres that one unit would be, were the face of average size
    neutral_frame: int | None = None  # frame numbers, where the user has chosen them
    apex_frame: int | None = None
    enrolled: bool = True
    mirrored: bool = False  # its scans are mirror images, which matchers flip back
    colour_ignored: bool = False  # by matchers
    ignored_parts: tuple[str, ...] = ()  # The regions, landmarks and descriptors that matchers treat as missing.
    confirmed: bool = True  # False while only the files' names say that its frames belong together
    attributes: dict[str, str] = field(default_factory=dict, hash=False)  # further columns, such as group or age

    @property
    def label(self) -> str:
        return str(self.labels)

    @property
    def labels(self) -> Labels:
        return Labels(self.subject, self.session, self.name)

    @property
    def fps(self) -> float:
        return self.given_fps or ASSUMED_FPS

    @property
    def fps_assumed(self) -> bool:
        return self.given_fps is None

    @property
    def unit_assumed(self) -> bool:
        return self.given_unit is None

    @property
    def unit(self) -> str:
        """The unit of the scan files. It is empty until a face has been found or the user gives one."""
        return self.given_unit or (unit_from_face(self.face_scale)[0] if self.face_scale else "")

    @property
    def mm_per_unit(self) -> float | None:
        """Where the unit is unknown, this makes the face of average size; see `has_millimetres`."""
        given = self.given_mm_per_unit or MM_PER_UNIT.get(self.given_unit or "")
        return given or (unit_from_face(self.face_scale)[1] if self.face_scale else None)

    @property
    def has_millimetres(self) -> bool:
        """Whether true lengths are known. If not, users are shown lengths in the files' own unit."""
        return self.given_unit is not None or self.unit not in ("", UNKNOWN_UNIT)

    def without_manual_edits(self) -> "Sequence":
        """As it would be had nobody set anything but its labels, its rate and its place in the gallery."""
        return Sequence(
            self.id,
            self.subject,
            self.session,
            self.name,
            self.given_fps,
            face_scale=self.face_scale,
            enrolled=self.enrolled,
        )


@dataclass(frozen=True)
class Frame:
    id: int
    sequence_id: int
    number: int  # as in the file's name
    path: Path
    version: ScanVersion = field(default_factory=ScanVersion, compare=False)


class Producer(StrEnum):
    """What made a frame's points."""

    DETECTOR = "detector"
    PHOTOGRAPH = "photograph"
    THREE_CLICKS = "three clicks"
    IMPORT = "import"


@dataclass(frozen=True)
class Provenance:
    producer: Producer
    version: int = 1  # of the detector
    content: str = ""  # of the scan at the time; empty if that wasn't known


@dataclass(frozen=True)
class FramePoints:
    """A landmark set's points on one frame, before anyone has corrected them."""

    findings: Findings  # in the order of the set's scheme
    provenance: Provenance

    @property
    def state(self) -> State:
        return State.IMPORTED if self.provenance.producer == Producer.IMPORT else State.DETECTED


@dataclass(frozen=True)
class Failure:
    """An attempt at detection that gave no points. It never replaces points that were found before."""

    reason: str
    provenance: Provenance


@dataclass(frozen=True)
class KnownSurface:
    """What a project remembers of a frame's surface and its face, in the scan's own units."""

    fingerprint: np.ndarray | None = None  # None until the scan has been read
    detection: np.ndarray | None = None  # (68, 3)
    face_scale: float | None = None
    face: np.ndarray | None = None  # as `describe_face` gives it
    second_face: bool = False
    grooves_mm: tuple[float, float] = (0.0, 0.0)  # beyond the detected right and left corners of the mouth

    @property
    def points(self) -> np.ndarray:
        """(points, 3): all that are known to have been on the surface. There may be none."""
        samples = np.empty((0, 3)) if self.fingerprint is None else samples_of(self.fingerprint)
        points = samples if self.detection is None else np.concatenate([samples, self.detection])
        return points[np.isfinite(points[:, 0])]

    @property
    def mm_per_unit(self) -> float:
        """Roughly, from the size of the face or else of the scan."""
        return self.face_scale or guess_mm_per_unit(self.points)


@dataclass(frozen=True)
class Tally:
    frames: int
    landmarked: int
    failed: int


def attribute_names(sequences: list[Sequence]) -> list[str]:
    """The further columns that any of these sequences has."""
    return list(dict.fromkeys(name for sequence in sequences for name in sequence.attributes))


def sizes_differ(first: float | None, second: float | None) -> bool:
    """Whether two scales are too far apart to be of one face in one unit."""
    return bool(first and second and max(first / second, second / first) > MAX_SIZE_RATIO)
