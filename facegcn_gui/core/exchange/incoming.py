"""Read a landmark file, or a folder of them, into named points on a project's frames."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from ..errors import FaceGCNError, ProjectError
from ..io.landmark_files.formats import FORMAT_OF_SUFFIX, read_specimens, suffix_of
from ..io.landmark_files.landmark_csv import Marks, Row, is_landmark_table, read_landmarks
from ..io.landmark_files.specimen import BETWEEN_SPACES, Specimen
from ..io.scans.formats import READERS
from ..io.scans.space import scan_space
from ..io.scans.textures import IMAGE_SUFFIXES
from ..io.units import MM_PER_UNIT
from ..jobs.job import Job
from ..landmarks import augmentation
from ..landmarks.schemes import Scheme
from ..project.annotations import annotations
from ..project.database import SUFFIX
from ..project.project import Project
from ..project.records import Frame
from .frame_finder import FrameFinder
from .naming import Namer

EXPECTED_BESIDE_SCANS = (*READERS, *IMAGE_SUFFIXES, ".mtl", SUFFIX, f"{SUFFIX}-wal", f"{SUFFIX}-shm")

Paired = tuple[Path, Frame, Specimen]


@dataclass(frozen=True)
class Source:
    path: Path
    scheme: Scheme | None = None  # None to tell it from the names or the number of points
    frame: str = ""  # SUBJECT/SEQUENCE/FRAME, where the file's name doesn't say
    scan_is_ras: bool = False  # for scans whose header doesn't say so; 3D Slicer takes those to be LPS
    otherwise: Frame | None = None  # for a file of one frame that fits none by name


@dataclass(frozen=True, slots=True)
class Entry:
    """One point as a file gives it, in the scan's own units and axes."""

    place: np.ndarray
    origin: str  # the file and perhaps the line, for messages
    marks: Marks | None = None  # these two come only from the project's own table
    exported: np.ndarray | None = None


@dataclass
class Incoming:
    frames: dict[Frame, dict[str, Entry]] = field(default_factory=lambda: defaultdict(dict))  # by the file's names
    indices: dict[str, int] = field(default_factory=dict)  # where the file gives each name an index
    augmented: list[Entry] = field(default_factory=list)  # Face-GCN's extra points, which follow from the others
    skipped: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    guesses: list[str] = field(default_factory=list)

    @property
    def names(self) -> list[str]:
        names = list(dict.fromkeys(name for entries in self.frames.values() for name in entries))
        return sorted(names, key=lambda name: self.indices.get(name, len(names)))


def read_incoming(project: Project, source: Source, namer: Namer, job: Job) -> Incoming:
    finder, skipped = FrameFinder(project), list[str]()
    if source.path.is_dir():
        return from_specimens(_paired_in_folder(finder, source.path, skipped, job), source, namer, skipped)
    if is_landmark_table(source.path):
        return _from_table(project, finder, source, namer)
    return from_specimens(_paired_in_file(finder, source, skipped), source, namer, skipped)


def from_specimens(paired: list[Paired], source: Source, namer: Namer, skipped: list[str]) -> Incoming:
    incoming, uses = Incoming(skipped=skipped, guesses=namer.guesses), Counter(file for file, _, _ in paired)
    for file, frame, specimen in paired:
        if frame in incoming.frames:
            raise FaceGCNError(f"{file}: there are two sets of points for {frame.path.name}")
        if specimen.space and specimen.space != ("RAS" if source.scan_is_ras else scan_space(frame.path) or "LPS"):
            specimen = replace(specimen, points=specimen.points * BETWEEN_SPACES)
        origin = f"{file}: {specimen.label or f'frame {frame.number}'}" if uses[file] > 1 else str(file)
        names = namer.names(specimen, origin, sides_vary=FORMAT_OF_SUFFIX[suffix_of(file)].sides_vary)
        incoming.frames[frame] = {
            name: Entry(place, origin) for name, place in zip(names, specimen.points, strict=True)
        }
        incoming.indices |= dict(zip(names, specimen.indices, strict=False))
        skipped += [f"{file}: {part}" for part in specimen.skipped]
    return incoming


def _paired_in_file(finder: FrameFinder, source: Source, skipped: list[str]) -> list[Paired]:
    file, specimens = source.path, read_specimens(source.path)
    if len(specimens) == 1:
        frame = finder.named(source.frame) if source.frame else _lone_frame(finder, file, specimens[0], alone=True)
        if frame := frame or finder.only_frame or source.otherwise:
            return [(file, frame, specimens[0])]
        raise FaceGCNError(f"{file}: which frame this is for isn't clear; name it with --frame SUBJECT/SEQUENCE/FRAME")
    if any(specimen.label for specimen in specimens) and not source.frame:
        if paired := _paired_by_label(finder, file, specimens, skipped):
            return paired
        raise FaceGCNError(f"{file}: none of its specimens is named after a scan, as '{specimens[0].label}' isn't")
    if frames := finder.take(file, source.frame, len(specimens)):
        return [(file, frame, specimen) for frame, specimen in zip(frames, specimens, strict=True)]
    raise FaceGCNError(
        f"{file}: which frames its {len(specimens)} specimens are for isn't clear; "
        "name a sequence of that many frames with --frame SUBJECT/SEQUENCE"
    )


def _lone_frame(finder: FrameFinder, file: Path, specimen: Specimen, *, alone: bool) -> Frame | None:
    """A label that is a bare number usually only counts specimens, so the file's name is then tried first."""
    labelled, named = finder.by_label(specimen.label, file), finder.by_file_name(file, alone=alone)
    return (named or labelled) if specimen.label.isdigit() else (labelled or named)


def _paired_by_label(finder: FrameFinder, file: Path, specimens: list[Specimen], skipped: list[str]) -> list[Paired]:
    frames = [finder.by_label(specimen.label, file) for specimen in specimens]
    pairs = list(zip(frames, specimens, strict=True))
    skipped += [f"{file}: no one scan is called '{specimen.label}'" for frame, specimen in pairs if not frame]
    return [(file, frame, specimen) for frame, specimen in pairs if frame]


def _paired_in_folder(finder: FrameFinder, folder: Path, skipped: list[str], job: Job) -> list[Paired]:
    scans = {frame.path for frames in finder.frames.values() for frame in frames}
    visible = (file for file in folder.rglob("*") if not any(part[0] == "." for part in file.relative_to(folder).parts))
    files = [file for file in visible if file.is_file() and file.resolve() not in scans]
    paired = dict[Frame, Paired]()
    # Of two files for one frame, the one with less added to its name is taken.
    for done, file in enumerate(sorted(files, key=lambda file: (len(file.name), file))):
        job.report("Reading landmarks", done, len(files))
        if not suffix_of(file) and file.name.lower().endswith(EXPECTED_BESIDE_SCANS):
            continue
        try:
            for found in _paired_among_others(finder, file, skipped):
                if (first := paired.setdefault(found[1], found)) is not found:
                    skipped.append(f"{file}: {first[0].name} already gives the points of {found[1].path.name}")
        except FaceGCNError as error:
            skipped.append(str(error))
    if not paired:
        cause = f" ({skipped[0]})" if skipped else ""
        raise FaceGCNError(f"{folder}: no landmark file here can be paired with one of the project's scans{cause}")
    return sorted(paired.values(), key=lambda found: found[0])


def _paired_among_others(finder: FrameFinder, file: Path, skipped: list[str]) -> list[Paired]:
    if is_landmark_table(file):
        raise FaceGCNError(f"{file}: a landmark table must be imported by itself")
    specimens = read_specimens(file)
    if len(specimens) > 1 and not any(specimen.label for specimen in specimens):
        return _paired_in_file(finder, Source(file), skipped)
    if len(specimens) > 1:
        return _paired_by_label(finder, file, specimens, skipped)
    if frame := _lone_frame(finder, file, specimens[0], alone=False):
        return [(file, frame, specimens[0])]
    raise FaceGCNError(f"{file}: it isn't named after exactly one of the project's scans")


def _from_table(project: Project, finder: FrameFinder, source: Source, namer: Namer) -> Incoming:
    rows, incoming = read_landmarks(source.path), Incoming(guesses=namer.guesses)
    by_sequence = defaultdict[tuple[str, str, str], list[Row]](list)
    for row in rows:
        by_sequence[row.sequence].append(row)
    by_index = namer.scheme_for_indices([*dict.fromkeys(row.name for row in rows)])
    for labels, own in by_sequence.items():
        try:
            sequence = finder.sequence(*labels)
        except ProjectError as error:
            cause = str(error).removeprefix(f"{project.path}: ")
            raise FaceGCNError(f"{source.path}: line {own[0].line}: {cause}") from error
        frames = {one.frame.number: one for one in annotations(project, sequence)}
        for row in own:
            origin = f"{source.path}: line {row.line}"
            if row.frame not in frames:
                raise FaceGCNError(f"{origin}: {sequence.label} has no frame {row.frame}")
            frame = frames[row.frame]
            converts = row.unit in MM_PER_UNIT and frame.has_millimetres
            factor = MM_PER_UNIT[row.unit] / (frame.mm_per_unit or 1) if converts else 1
            exported = None if row.exported is None else np.array(row.exported) * factor
            entry = Entry(np.array(row.place) * factor, origin, row.marks, exported)
            if row.marks.state == "augmented" or (row.marks.state == "missing" and row.name in augmentation.NAMES):
                incoming.augmented.append(entry)
                continue
            name = row.name or _name_at(row.index, by_index, origin)
            incoming.indices.setdefault(name, row.index)
            earlier = incoming.frames[frame.frame].setdefault(name, entry)
            if earlier is not entry and not np.array_equal(earlier.place, entry.place, equal_nan=True):
                raise FaceGCNError(f"{origin}: an earlier line puts the same point somewhere else")
    if not incoming.frames:
        raise FaceGCNError(f"{source.path}: it holds no points")
    return incoming


def _name_at(index: int, scheme: Scheme, origin: str) -> str:
    if index >= len(scheme.points):
        raise FaceGCNError(
            f"{origin}: {scheme.name} has no point {index}; they count from 0 to {len(scheme.points) - 1}"
        )
    return scheme.points[index].name
