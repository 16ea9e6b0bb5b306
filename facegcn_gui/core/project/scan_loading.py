"""Read a frame's scan in millimetres, and check that it is still the one that the project's points are on."""

from dataclasses import dataclass

from ..errors import ScanError
from ..geometry.fingerprint import lies_on
from ..geometry.surface import Surface
from ..io.scans.formats import read_scan
from ..io.units import guess_mm_per_unit
from .frame_annotations import FrameAnnotations
from .records import Frame, KnownSurface
from .scan_version import file_size, scan_version

CHANGED = "the scan has changed since its landmarks were placed; detecting brings the project up to date"


@dataclass(frozen=True)
class Scan:
    """A frame's surface in millimetres, or the reason why there is none."""

    surface: Surface | None
    mm_per_unit: float
    problem: str = ""
    has_moved: bool = False  # the file holds another surface than the one that the project's points are on

    def require_surface(self) -> Surface:
        if self.surface is None:
            raise ScanError(self.problem)
        return self.surface


def load_scan(frame: FrameAnnotations) -> Scan:
    try:
        mesh = read_scan(frame.frame.path)
    except ScanError as error:
        return Scan(None, frame.mm_per_unit or 1.0, str(error))
    mm_per_unit = frame.mm_per_unit or guess_mm_per_unit(mesh.vertices)
    has_points = not frame.is_empty or frame.skin_source is not None
    if has_changed(frame.frame) and has_points and not is_in_place(frame.frame, frame.known, Surface(mesh)):
        return Scan(None, mm_per_unit, f"{frame.frame.path}: {CHANGED}", has_moved=True)
    return Scan(Surface(mesh.scaled(mm_per_unit)), mm_per_unit)


def has_changed(frame: Frame) -> bool:
    """Whether its files may hold something else than when the project last looked at them."""
    known = frame.version
    if known.looks_unchanged(frame.path):
        return False
    return not known.content or scan_version(frame.path, known.companions).content != known.content


def is_in_place(frame: Frame, known: KnownSurface, surface: Surface) -> bool:
    """Whether `surface`, in the file's own units, is the frame's earlier one and hasn't moved."""
    if not len(known.points):  # the scan was never read, so only its size is known
        return frame.version.size in (-1, file_size(frame.path))
    return lies_on(known.points, surface, known.mm_per_unit)
