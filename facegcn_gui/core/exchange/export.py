"""Write a project's landmarks for other programs."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from ..io.atomic import require_suffix
from ..io.landmark_files.formats import FORMATS, suffix_of, write_specimens
from ..io.landmark_files.landmark_csv import Row, write_landmarks
from ..io.landmark_files.specimen import BETWEEN_SPACES, Specimen
from ..io.units import UNKNOWN_UNIT
from ..jobs.job import Job
from ..jobs.workers import each_in_parallel
from ..landmarks.augmentation import augmented_landmarks, skin_paths
from ..landmarks.points import Landmarks
from ..landmarks.schemes import Scheme
from ..project.annotations import FrameAnnotations, SequenceAnnotations
from ..project.placement import load_scan, needs_scan, place_frame
from ..project.project import Project
from ..project.records import DETECTED, Frame, Sequence
from .frame_finder import frame_label

UNSAFE_IN_NAMES = re.compile(r'[\\/:*?"<>|%\x00-\x1f]|^\.')
WRITABLE = (".csv", *(suffix for suffix, format in FORMATS.items() if format.write))


@dataclass(frozen=True)
class Choice:
    """Which landmarks are wanted."""

    scheme: Scheme
    landmark_set: str = DETECTED
    augmented: bool = False
    still_head: bool = False  # move every frame's points as if the head had stayed as in the neutral frame
    ras: bool = False  # for 3D Slicer's formats, which are LPS otherwise


def export_landmarks(project: Project, out: str | Path, choice: Choice, job: Job | None = None) -> Path:
    """Write every frame's landmarks in the scans' own units and axes, in the format of the suffix.

    A format that holds one frame gets a folder of files unless there is only one. Returns where they are.
    """
    out, job = Path(out), job or Job()
    suffix = require_suffix(out, *WRITABLE)
    if suffix == ".csv":
        write_landmarks(out, _rows(project, choice, job))
        return out
    format, specimens = FORMATS[suffix], {}
    space = "RAS" if choice.ras else "LPS"
    for sequence, _, annotated, landmarks in _everything(project, choice, job):
        points = landmarks.points * BETWEEN_SPACES if format.has_space and choice.ras else landmarks.points
        specimen = Specimen(points, landmarks.names, frame_label(sequence, annotated.frame), space)
        specimens[file_for(out, sequence, annotated.frame)] = specimen
    if format.holds_many or len(specimens) == 1:
        write_specimens(out, list(specimens.values()))
        return out
    for path, specimen in specimens.items():
        write_specimens(path, [specimen])
    return _folder_for(out)


def file_for(out: Path, sequence: Sequence, frame: Frame | None = None) -> Path:
    """OUT/SUBJECT/SEQUENCE/SCAN.suffix, or without a frame OUT/SUBJECT/SEQUENCE.suffix."""
    names = [sequence.subject, sequence.session, sequence.name, frame.path.stem if frame else ""]
    *folders, stem = (UNSAFE_IN_NAMES.sub(lambda found: f"%{ord(found[0]):02X}", name) for name in names if name)
    return _folder_for(out).joinpath(*folders, stem + suffix_of(out))


def _folder_for(out: Path) -> Path:
    return out.with_name(out.name[: -len(suffix_of(out))] or "landmarks")


def sequence_landmarks(
    project: Project, sequence: Sequence, choice: Choice, job: Job, problems: list[str]
) -> Iterator[tuple[FrameAnnotations, Landmarks]]:
    """Frame by frame, in the scan's own units. A line is added to `problems` for each scan that was needed in vain."""
    annotated, place = SequenceAnnotations(project, sequence, choice.landmark_set), partial(_placed, choice=choice)
    reads_scans = any(
        choice.augmented or needs_scan(frame, choice.scheme) for frame in annotated.frames if not frame.is_empty
    )
    placed = (
        each_in_parallel(place, annotated.frames, job)
        if reads_scans
        else ((one, place(one)) for one in annotated.frames)
    )
    for position, (frame, (landmarks, mm_per_unit, problem)) in enumerate(placed):
        if problem:
            problems.append(f"{problem}; the points that depend on it are given as missing")
        if choice.still_head:
            landmarks = replace(landmarks, points=annotated.motion.to_neutral[position](landmarks.points))
        yield frame, landmarks.scaled(1 / mm_per_unit)


def _placed(frame: FrameAnnotations, choice: Choice) -> tuple[Landmarks, float, str]:
    """The points in millimetres, the millimetres in one unit, and what was wrong with the scan."""
    placed = place_frame(frame, choice.scheme, load_scan(frame) if choice.augmented and not frame.is_empty else None)
    landmarks, surface = placed.landmarks, placed.scan.surface
    if choice.augmented:
        landmarks += augmented_landmarks(skin_paths(surface, placed.core) if surface else None)
    return landmarks, placed.scan.mm_per_unit, placed.scan.problem


def _everything(
    project: Project, choice: Choice, job: Job
) -> Iterator[tuple[Sequence, float, FrameAnnotations, Landmarks]]:
    """With each frame's time in seconds."""
    problems: list[str] = []
    done, total = 0, sum(tally.frames for tally in project.catalogue.tallies().values())
    for sequence in project.catalogue.sequences():
        first = project.catalogue.frames(sequence)[0].number
        for annotated, landmarks in sequence_landmarks(project, sequence, choice, job, problems):
            job.report("Exporting", done := done + 1, total)
            yield sequence, round((annotated.frame.number - first) / sequence.fps, 6), annotated, landmarks
    job.warn_of(problems)


def _rows(project: Project, choice: Choice, job: Job) -> Iterator[Row]:
    keys = [point.key for point in choice.scheme.points]
    for sequence, time_s, annotated, landmarks in _everything(project, choice, job):
        confidence = landmarks.confidence.round(3).tolist()
        reviewed = annotated.accepted | set(filter(annotated.is_placed, annotated.corrections))
        for index, (x, y, z) in enumerate(landmarks.points.tolist()):
            yield Row(
                sequence.subject,
                sequence.session,
                sequence.name,
                annotated.frame.number,
                time_s,
                index,
                landmarks.names[index],
                x,
                y,
                z,
                annotated.unit or UNKNOWN_UNIT,
                landmarks.states[index],
                confidence[index],
                landmarks.authors[index],
                reviewed=index < len(keys) and keys[index] in reviewed,
            )
