"""Write a project's landmarks for other programs."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from ..errors import FaceGCNError
from ..io.landmark_files.formats import FORMATS, format_to_write, stem_of, suffix_of, write_specimens
from ..io.landmark_files.landmark_csv import COLUMNS, FIRST_FRAME, LAST_FRAME
from ..io.landmark_files.specimen import BETWEEN_SPACES, Specimen
from ..io.scans.space import scan_space
from ..io.tables import write_table
from ..io.units import UNKNOWN_UNIT
from ..jobs.job import Job
from ..jobs.workers import each_in_parallel
from ..landmarks.augmentation import augmented_landmarks, skin_paths
from ..landmarks.curves import write_sliders
from ..landmarks.points import EVERY_FRAME, Correction, Landmarks, State
from ..landmarks.schemes import Scheme
from ..project.annotations import SequenceAnnotations
from ..project.frame_annotations import FrameAnnotations
from ..project.placement import needs_scan, place_frame
from ..project.project import Project
from ..project.records import DETECTED, Sequence, attribute_names
from ..project.scan_loading import load_scan
from .frame_finder import exported_parts, frame_label, sequence_parts

Placed = list[tuple[FrameAnnotations, Landmarks]]


@dataclass(frozen=True)
class Choice:
    """Which landmarks are wanted."""

    scheme: Scheme
    landmark_set: str = DETECTED
    augmented: bool = False
    still_head: bool = False  # move every frame's points as if the head had stayed as in the neutral frame
    ras: bool = False  # for 3D Slicer's formats, which are LPS otherwise
    format: str = ""  # a name in `FORMATS`; by default the usual one for the suffix


def export_landmarks(project: Project, out: str | Path, choice: Choice, job: Job | None = None) -> Path:
    """Writes every frame's landmarks in the scans' own units and axes, and returns where they are.

    A format that holds one frame gets a folder of files unless there is only one.
    """
    out, job = Path(out), job or Job()
    format, sequences = format_to_write(out, choice.format), project.catalogue.sequences()
    if format.write is None:
        write_table(out, [*COLUMNS, *_sequence_header(sequences)], _rows(project, choice, job))
        return out
    specimens, space = dict[Path, Specimen](), "RAS" if choice.ras else "LPS"
    for sequence, placed in _everything(project, choice, job):
        parts = exported_parts(sequence, [frame.frame for frame, _ in placed])
        for frame, landmarks in placed:
            turned = format.has_space and space != (scan_space(frame.frame.path) or "LPS")
            points = landmarks.points * BETWEEN_SPACES if turned else landmarks.points
            label = frame_label(sequence, frame.frame)
            specimens[_file_in_folder(out, parts[frame.frame])] = Specimen(points, landmarks.names, label, space)
    if not specimens:
        raise FaceGCNError(f"{project.path}: it has no frames to export")
    is_one_file = format.holds_many or len(specimens) == 1
    files = {out: list(specimens.values())} if is_one_file else {path: [one] for path, one in specimens.items()}
    if scans := {path.resolve() for path in files} & {frame.path for frame in project.catalogue.frames()}:
        raise FaceGCNError(f"{min(scans)}: that is one of the project's scans; export under another name")
    for path, own in files.items():
        write_specimens(path, own, choice.format)
    write_sliders(choice.scheme, out)
    if format == FORMATS["wide"] and attribute_names(sequences):
        _write_classifiers(project, out.with_stem(f"{out.stem}_classifiers"))
    return out if is_one_file else _folder_for(out)


def file_for(out: Path, sequence: Sequence) -> Path:
    """Returns OUT/SUBJECT/SEQUENCE.suffix, for an export with a file for each sequence."""
    return _file_in_folder(out, sequence_parts(sequence))


def _file_in_folder(out: Path, parts: tuple[str, ...]) -> Path:
    return _folder_for(out).joinpath(*parts[:-1], parts[-1] + suffix_of(out))


def _folder_for(out: Path) -> Path:
    return out.with_name(stem_of(out) or "landmarks")


def _write_classifiers(project: Project, out: Path) -> None:
    """MorphoJ takes groups and other labels from a table of their own."""
    sequences = project.catalogue.sequences()
    further = attribute_names(sequences)
    rows = (
        [frame_label(sequence, frame), *sequence.labels, frame.number, *_sequence_cells(sequence, further)]
        for sequence in sequences
        for frame in project.catalogue.frames(sequence)
    )
    write_table(out, ["id", *COLUMNS[:4], *_sequence_header(sequences)], rows)


def sequence_landmarks(
    project: Project, sequence: Sequence, choice: Choice, job: Job, problems: list[str]
) -> Iterator[tuple[FrameAnnotations, Landmarks]]:
    """Yields each frame's points in the scan's own units. Each scan that can't be used adds a line to `problems`."""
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
    """Returns the points in millimetres, the millimetres in one unit, and what was wrong with the scan."""
    placed = place_frame(frame, choice.scheme, load_scan(frame) if choice.augmented and not frame.is_empty else None)
    landmarks, surface = placed.landmarks, placed.scan.surface
    if choice.augmented:
        landmarks += augmented_landmarks(skin_paths(surface, placed.core) if surface else None)
    return landmarks, placed.scan.mm_per_unit, placed.scan.problem


def _everything(project: Project, choice: Choice, job: Job) -> Iterator[tuple[Sequence, Placed]]:
    problems: list[str] = []
    done, total = 0, sum(tally.frames for tally in project.catalogue.tallies().values())
    for sequence in project.catalogue.sequences():
        placed = []
        for frame in sequence_landmarks(project, sequence, choice, job, problems):
            job.report("Exporting", done := done + 1, total)
            placed.append(frame)
        yield sequence, placed
    job.warn_of(problems)


def _sequence_header(sequences: list[Sequence]) -> list[str]:
    """Names the columns that a table ends with. A user's column gets 'scan_' before a name that is taken."""
    header = ["fps_assumed", "unit_assumed"]
    for name in attribute_names(sequences):
        while name.lower() in ("id", *COLUMNS, *map(str.lower, header)):
            name = f"scan_{name}"
        header.append(name)
    return header


def _sequence_cells(sequence: Sequence, further: list[str]) -> list[object]:
    return [sequence.fps_assumed, sequence.unit_assumed, *(sequence.attributes.get(name, "") for name in further)]


def _rows(project: Project, choice: Choice, job: Job) -> Iterator[list[object]]:
    """Yields the landmark table's rows, in the order of `COLUMNS`."""
    keys, further = [point.key for point in choice.scheme.points], attribute_names(project.catalogue.sequences())
    for sequence, placed in _everything(project, choice, job):
        stored = project.sets.corrections(sequence, choice.landmark_set)
        ending = [choice.landmark_set, choice.still_head, *_sequence_cells(sequence, further)]
        for frame, landmarks in placed:
            number, unit = frame.frame.number, frame.unit or UNKNOWN_UNIT
            start = [*sequence.labels, number, round((number - placed[0][0].frame.number) / sequence.fps, 6)]
            confidence = landmarks.confidence.round(3).tolist()
            for index, place in enumerate(landmarks.points.tolist()):
                key = keys[index] if index < len(keys) else ""  # Augmented points have none.
                yield [
                    *start,
                    index,
                    landmarks.names[index],
                    *place,
                    unit,
                    landmarks.states[index],
                    confidence[index],
                    landmarks.authors[index],
                    *_manual_work(stored.get((frame.frame.id, key)), key in frame.accepted),
                    *place,
                    *ending,
                ]


def _manual_work(stored: Correction | None, accepted: bool) -> tuple[object, ...]:
    """Returns the cells from `reviewed` to `accepted`."""
    if stored is None or stored.state != State.CORRECTED:
        return accepted, "", "", False, stored is not None, accepted
    first = FIRST_FRAME if stored.reach[0] == EVERY_FRAME[0] else stored.reach[0]
    last = LAST_FRAME if stored.reach[1] == EVERY_FRAME[1] else stored.reach[1]
    return True, first, last, stored.locked, False, accepted
