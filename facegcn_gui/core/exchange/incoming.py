"""Read a landmark file, or a folder of them, into points on a project's frames."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ..errors import FaceGCNError, ProjectError
from ..io.landmark_files.formats import FORMATS, read_specimens, suffix_of
from ..io.landmark_files.landmark_csv import is_landmark_table, read_landmarks
from ..io.landmark_files.specimen import BETWEEN_SPACES, Specimen
from ..io.units import MM_PER_UNIT
from ..jobs.job import Job
from ..landmarks.recognition import order_by_name, order_by_number, other_side, sides_are_swapped
from ..landmarks.schemes import BUILT_IN, Point, Scheme, anchor_point, built_in_scheme
from ..project.annotations import annotations
from ..project.project import Project
from ..project.records import Frame
from .frame_finder import FrameFinder

SCHEME_OF_COUNT = {68: "ibug68", 83: "bu83", 468: "mediapipe468"}


@dataclass(frozen=True)
class Entry:
    """One point as a file gives it, in the scan's own units and axes."""

    place: np.ndarray
    origin: str  # the file and perhaps the line, for messages
    state: str = ""  # these two are only in the project's own CSV
    author: str = ""


@dataclass
class Incoming:
    scheme: Scheme
    frames: dict[Frame, dict[int, Entry]] = field(default_factory=lambda: defaultdict(dict))

    def points(self, frame: Frame) -> np.ndarray:
        """(points, 3), NaN for what the file lacks."""
        points = np.full((len(self.scheme.points), 3), np.nan)
        for index, entry in self.frames[frame].items():
            points[index] = entry.place
        return points

    def put(self, frame: Frame, index: int, entry: Entry) -> None:
        earlier = self.frames[frame].setdefault(index, entry)
        if not np.array_equal(earlier.place, entry.place, equal_nan=True):
            raise FaceGCNError(f"{entry.origin}: an earlier line puts the same point somewhere else")


@dataclass(frozen=True)
class Source:
    path: Path
    scheme: Scheme | None = None  # None to tell it from the names or the number of points
    frame: str = ""  # SUBJECT/SEQUENCE/FRAME, where the file's name doesn't say
    scan_is_ras: bool = False  # 3D Slicer takes scans to be LPS, and did otherwise before version 4.11
    otherwise: Frame | None = None  # for a file of one frame that fits none by name


def read_incoming(project: Project, source: Source, job: Job) -> Incoming:
    if suffix_of(source.path) == ".csv" and is_landmark_table(source.path):
        return _from_table(project, source)
    finder = FrameFinder(project)
    if source.path.is_dir():
        files = sorted(file for file in source.path.rglob("[!.]*") if suffix_of(file) in FORMATS and file.is_file())
        paired = {file: frame for file in files if (frame := finder.find(file, "", alone=False))}
        if not paired:
            raise FaceGCNError(f"{source.path}: no landmark file here is named after one of the project's scans")
        return from_files(project, paired, source, job)
    specimens, found = read_specimens(source.path), []
    for specimen in specimens:
        alone = len(specimens) == 1
        frame = (
            finder.named(source.frame)
            if source.frame and alone
            else finder.find(source.path, specimen.label, alone=alone)
        )
        frame = frame or (source.otherwise if alone else None)
        if frame is None:
            remedy = "name it with --frame SUBJECT/SEQUENCE/FRAME" if alone else f"no scan is called '{specimen.label}'"
            raise FaceGCNError(f"{source.path}: which frame this is for isn't clear; {remedy}")
        found.append((source.path, frame, specimen))
    return _from_specimens(project, found, source)


def from_files(project: Project, files: dict[Path, Frame], source: Source, job: Job) -> Incoming:
    found = []
    for done, (file, frame) in enumerate(files.items()):
        job.report("Reading landmarks", done, len(files))
        found.append((file, frame, read_specimens(file)[0]))
    return _from_specimens(project, found, source)


def _from_specimens(project: Project, found: list[tuple[Path, Frame, Specimen]], source: Source) -> Incoming:
    def in_scan_axes(specimen: Specimen) -> np.ndarray:
        agrees = specimen.space in ("", "RAS" if source.scan_is_ras else "LPS")
        return specimen.points if agrees else specimen.points * BETWEEN_SPACES

    scheme = source.scheme or _recognised(project, found[0][2])
    if scheme is None:
        own: dict[str, Point] = {}
        for _, frame, specimen in found:
            fresh = {
                name: place
                for name, place in zip(_own_names(specimen), in_scan_axes(specimen), strict=True)
                if name not in own
            }
            own |= _anchored(project, frame, fresh) if fresh else {}
        scheme = Scheme(source.path.name, tuple(own.values()))

    incoming = Incoming(scheme)
    for file, frame, specimen in found:
        if frame in incoming.frames:
            raise FaceGCNError(f"{file}: there are two sets of points for {frame.path.name}")
        order, points = _order(specimen, scheme), in_scan_axes(specimen)
        if order is None:
            raise FaceGCNError(
                f"{file}: its {len(points)} points don't match the {len(scheme.points)} of {scheme.name}"
            )
        # Sources disagree on which side BU's files list first, so the points themselves decide.
        if suffix_of(file) == ".bnd" and scheme.name == "bu83" and sides_are_swapped(points, scheme):
            order = other_side(scheme).tolist()
        incoming.frames[frame] = {index: Entry(place, str(file)) for index, place in zip(order, points, strict=True)}
    return incoming


def _known_schemes(project: Project) -> list[Scheme]:
    built_in, custom = [built_in_scheme(name) for name in BUILT_IN], project.settings.custom_points()
    extended = [Scheme(one.name, one.points + tuple(p for p in custom if p not in one.points)) for one in built_in]
    return built_in + extended + [project.sets.scheme(name) for name in project.sets.names()[1:]]


def _recognised(project: Project, specimen: Specimen) -> Scheme | None:
    fitting = [scheme for scheme in _known_schemes(project) if order_by_name(specimen.names, scheme)]
    by_count = SCHEME_OF_COUNT.get(len(specimen.points))
    return (
        fitting[0]
        if fitting
        else built_in_scheme(by_count)
        if by_count and _order(specimen, built_in_scheme(by_count))
        else None
    )


def _order(specimen: Specimen, scheme: Scheme) -> list[int] | None:
    count = len(scheme.points)
    order = order_by_name(specimen.names, scheme) or order_by_name(_own_names(specimen), scheme)
    if order or len(specimen.points) != count:
        return order
    return order_by_number(specimen.names, count) if any(specimen.names) else list(range(count))


def _own_names(specimen: Specimen) -> tuple[str, ...]:
    names = specimen.names
    if len(set(names) - {""}) == len(specimen.points):
        return names
    return tuple(f"point_{number}" for number in range(1, len(specimen.points) + 1))


def _anchored(project: Project, frame: Frame, places: dict[str, np.ndarray]) -> dict[str, Point]:
    """Points of no known scheme are tied to the face where they lie, so that they can be located on any other."""
    [core] = [
        one.core_points()
        for one in annotations(project, project.catalogue.sequence(frame.sequence_id))
        if one.frame == frame
    ]
    try:
        return {
            name: anchor_point(name, "Imported", np.where(np.isnan(place), np.nanmean(core, 0), place), core, np.inf)
            for name, place in places.items()
        }
    except FaceGCNError as error:
        raise ProjectError(
            f"{frame.path}: points of no known scheme can be imported only once its face is found"
        ) from error


def _from_table(project: Project, source: Source) -> Incoming:
    rows = [row for row in read_landmarks(source.path) if row.state != "augmented"]
    named = tuple(dict.fromkeys(row.name for row in rows))
    fitting = (scheme for scheme in _known_schemes(project) if order_by_name(named, scheme))
    incoming = Incoming(source.scheme or next(fitting, built_in_scheme("ibug68")))
    scheme, sequences = incoming.scheme, dict[str, tuple[float | None, dict[int, Frame]]]()
    for row in rows:
        origin = f"{source.path}: line {row.line}"
        try:
            if row.sequence not in sequences:
                sequence = project.catalogue.sequence(row.sequence)
                sequences[row.sequence] = (
                    sequence.mm_per_unit,
                    {one.number: one for one in project.catalogue.frames(sequence)},
                )
        except ProjectError as error:
            raise FaceGCNError(f"{origin}: {str(error).removeprefix(f'{project.path}: ')}") from error
        mm_per_unit, frames = sequences[row.sequence]
        index = scheme.index_of.get(row.name, row.index)
        if row.frame not in frames:
            raise FaceGCNError(f"{origin}: {row.sequence} has no frame {row.frame}")
        if index >= len(scheme.points):
            raise FaceGCNError(
                f"{origin}: {scheme.name} has no point {index}; they count from 0 to {len(scheme.points) - 1}"
            )
        factor = MM_PER_UNIT[row.unit] / mm_per_unit if row.unit in MM_PER_UNIT and mm_per_unit else 1
        incoming.put(frames[row.frame], index, Entry(np.array(row.place) * factor, origin, row.state, row.author))
    if not rows:
        raise FaceGCNError(f"{source.path}: it holds no points")
    return incoming
