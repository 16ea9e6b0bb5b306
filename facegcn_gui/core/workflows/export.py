"""Write a project's landmarks for other programs."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from ..errors import FaceGCNError
from ..io.landmark_csv import Row, write_landmarks
from ..io.units import UNKNOWN_UNIT
from ..landmarks.augmentation import augmented_landmarks, skin_paths
from ..landmarks.marks import Landmarks
from ..landmarks.schemes import Scheme
from ..project.annotations import FrameAnnotations, SequenceAnnotations
from ..project.project import Project
from ..project.records import Sequence
from .jobs import Job
from .workers import in_parallel


@dataclass(frozen=True)
class Choice:
    """Which landmarks are wanted."""

    scheme: Scheme
    augmented: bool = False
    still_head: bool = False  # move every frame's points as if the head had stayed as in the neutral frame


def export_landmarks(project: Project, out: str | Path, choice: Choice, job: Job | None = None) -> None:
    """Write every frame's landmarks as CSV, in the scans' own units and axes."""
    if Path(out).suffix.lower() != ".csv":
        raise FaceGCNError(f"{out}: landmarks can be exported as .csv")
    write_landmarks(Path(out), _rows(project, choice, job or Job()))


def sequence_landmarks(
    project: Project, sequence: Sequence, choice: Choice, job: Job
) -> Iterator[tuple[FrameAnnotations, Landmarks]]:
    """Frame by frame, in the scan's own units. Scans are read only where points must be put on them."""
    annotated, place = SequenceAnnotations(project, sequence), partial(_landmarks, choice=choice)
    reads_scans = any(_needs_surface(frame, choice) for frame in annotated.frames)
    placed = (
        in_parallel(place, annotated.frames, job) if reads_scans else ((one, place(one)) for one in annotated.frames)
    )
    for position, (frame, landmarks) in enumerate(placed):
        if isinstance(landmarks, FaceGCNError):
            raise landmarks
        if choice.still_head:
            landmarks = replace(landmarks, points=annotated.motion.to_neutral[position](landmarks.points))
        yield frame, landmarks


def _needs_surface(frame: FrameAnnotations, choice: Choice) -> bool:
    return not frame.is_empty and (choice.augmented or choice.scheme.needs_surface or frame.has_propagated)


def _landmarks(frame: FrameAnnotations, choice: Choice) -> Landmarks:
    surface, mm_per_unit = frame.load() if _needs_surface(frame, choice) else (None, 1.0)
    frame = frame.settled_on(surface, mm_per_unit)
    landmarks = frame.landmarks_mm(choice.scheme, surface, mm_per_unit)
    if choice.augmented:
        landmarks += augmented_landmarks(skin_paths(surface, frame.core().points * mm_per_unit) if surface else None)
    return landmarks.scaled(1 / mm_per_unit)


def _rows(project: Project, choice: Choice, job: Job) -> Iterator[Row]:
    keys = [point.key for point in choice.scheme.points]
    tallies = project.tallies().values()
    done, total = 0, sum(tally.frames for tally in tallies)
    for sequence in project.sequences():
        first = project.frames(sequence)[0].number
        for annotated, landmarks in sequence_landmarks(project, sequence, choice, job):
            job.report("Exporting", done := done + 1, total)
            number, confidence = annotated.frame.number, landmarks.confidence.round(3).tolist()
            reviewed = annotated.accepted | set(filter(annotated.is_placed, annotated.corrections))
            for index, (x, y, z) in enumerate(landmarks.points.tolist()):
                yield Row(
                    sequence.subject,
                    sequence.session,
                    sequence.name,
                    number,
                    round((number - first) / sequence.fps, 6),
                    index,
                    landmarks.names[index],
                    x,
                    y,
                    z,
                    sequence.unit or UNKNOWN_UNIT,
                    landmarks.states[index],
                    confidence[index],
                    landmarks.authors[index],
                    reviewed=index < len(keys) and keys[index] in reviewed,
                )
