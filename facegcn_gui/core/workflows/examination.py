"""What a worker does with one scan: read it, compare it with the surface that the project knew, and detect."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ..detection.detector import detect_from_clicks, detect_landmarks
from ..detection.face_difference import describe_face
from ..detection.mouth_corners import grooves_beyond_corners_mm
from ..detection.photograph import detect_on_photograph
from ..detection.refinement import Detection
from ..errors import NoFaceError, ScanError
from ..geometry.alignment import UNMOVED, Similarity, fit_similarity
from ..geometry.fingerprint import axis_alignments, find_move, fingerprint
from ..geometry.mesh import Mesh
from ..geometry.surface import Surface
from ..io.scans.formats import read_scan
from ..landmarks.face_model import has_shape
from ..project.records import Frame, KnownSurface, Producer
from ..project.scan_loading import is_in_place
from ..project.scan_version import ScanVersion, file_digest, scan_version


@dataclass(frozen=True)
class Request:
    frame: Frame
    known: KnownSurface
    route: Producer | None  # how to detect; None only to read the scan
    detects: bool  # even if the scan hasn't changed
    clicked: frozenset[Frame] = frozenset()  # those whose points a person started, which detection doesn't replace
    set_aside: dict[Frame, KnownSurface] = field(default_factory=dict)  # surfaces that this file held before
    clicks: np.ndarray | None = None  # for the route of three clicks


@dataclass(frozen=True)
class Examination:
    version: ScanVersion
    surface: KnownSurface
    source: Frame | None  # the frame whose surface this is; None if it is a new one
    move: Similarity | None  # from that frame's coordinates, unless it is still in place
    detection: Detection | None
    failure: str | None  # why detection found nothing
    warning: str


def examine(request: Request) -> Examination:
    """Raises `ScanError` if the scan can't be read."""
    frame, digest = request.frame, file_digest(request.frame.path)
    mesh = read_scan(frame.path)
    version, detector = scan_version(frame.path, mesh.companions), _Detector(mesh, request)
    if version.file_digest != digest:
        raise ScanError(f"{frame.path}: it was being written while it was read")
    is_same = (
        version.content == frame.version.content if frame.version.content else frame.version.looks_unchanged(frame.path)
    )
    source, move = (frame, None) if is_same else _earlier_surface(request, mesh, detector)
    known = {frame: request.known, **request.set_aside}[source] if source else KnownSurface()
    # Where the earlier content isn't known, the same surface is taken to be the same scan.
    is_outdated = not is_same and (bool(frame.version.content) or known.detection is None)
    wanted = (request.detects or is_outdated) and source not in request.clicked
    detection, failure = detector.result if wanted else (None, None)
    points = detection.points if detection else None if known.detection is None else (move or UNMOVED)(known.detection)
    surface = KnownSurface(
        fingerprint(mesh),
        face=None if points is None else describe_face(mesh, points),
        second_face=detection.second_face if detection else known.second_face,
        grooves_mm=grooves_beyond_corners_mm(mesh, detection.points, detection.pose) if detection else known.grooves_mm,
    )
    return Examination(version, surface, source, move, detection, failure, mesh.warning)


@dataclass
class _Detector:
    """Detects at most once, and only if the answer is asked for."""

    mesh: Mesh
    request: Request

    @cached_property
    def result(self) -> tuple[Detection | None, str | None]:
        """The detection, or the reason why there is none."""
        try:
            if self.request.clicks is not None:
                return detect_from_clicks(self.mesh, self.request.clicks), None
            routes = {Producer.DETECTOR: detect_landmarks, Producer.PHOTOGRAPH: detect_on_photograph}
            return routes[self.request.route](self.mesh) if self.request.route else None, None
        except NoFaceError as error:
            return None, str(error)
        except (ValueError, ArithmeticError) as error:  # a degenerate mesh, such as one with no extent
            return None, f"no face was found ({error})"


def _earlier_surface(request: Request, mesh: Mesh, detector: _Detector) -> tuple[Frame | None, Similarity | None]:
    surface = Surface(mesh)
    for frame, known in {request.frame: request.known, **request.set_aside}.items():
        if is_in_place(frame, known, surface):
            return frame, None
        if len(known.points) and (
            move := find_move(known.points, surface, known.mm_per_unit, _starts(known, mesh, detector))
        ):
            return frame, move
    return None, None


def _starts(known: KnownSurface, mesh: Mesh, detector: _Detector) -> Iterator[Similarity]:
    """The principal axes serve where the whole surface is there, and the landmarks where it has been cropped."""
    if known.fingerprint is not None:
        yield from axis_alignments(known.fingerprint, mesh)
    if known.detection is not None and (found := detector.result[0]) and has_shape(known.detection + found.points):
        yield fit_similarity(known.detection, found.points)
