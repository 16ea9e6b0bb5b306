"""Write a project's landmarks for other programs."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from ..errors import FaceGCNError
from ..io.landmark_csv import Row, write_landmarks
from ..io.units import UNKNOWN_UNIT
from ..landmarks.augmentation import augmented_landmarks, skin_paths
from ..landmarks.marks import Landmarks, State
from ..landmarks.schemes import Scheme
from ..project.annotations import FrameAnnotations, annotations
from ..project.project import Project
from ..project.records import Sequence
from .jobs import Job
from .workers import in_parallel


def export_landmarks(
    project: Project, out: str | Path, *, scheme: Scheme, augmented: bool = False, job: Job | None = None
) -> None:
    """Write every frame's landmarks as CSV, in the scans' own units and axes."""
    if Path(out).suffix.lower() != ".csv":
        raise FaceGCNError(f"{out}: landmarks can be exported as .csv")
    write_landmarks(Path(out), _rows(project, scheme, augmented, job or Job()))


def sequence_landmarks(
    project: Project, sequence: Sequence, scheme: Scheme, augmented: bool, job: Job
) -> Iterator[tuple[FrameAnnotations, Landmarks]]:
    """Frame by frame, in the scan's own units. Scans are read only where points must be put on them."""
    frames, place = annotations(project, sequence), partial(_landmarks, scheme=scheme, augmented=augmented)
    if not (augmented or scheme.needs_surface):
        yield from ((frame, place(frame)) for frame in frames)
        return
    for frame, landmarks in in_parallel(place, frames, job):
        if isinstance(landmarks, FaceGCNError):
            raise landmarks
        yield frame, landmarks


def _landmarks(frame: FrameAnnotations, scheme: Scheme, augmented: bool) -> Landmarks:
    surface, mm_per_unit = frame.load() if (augmented or scheme.needs_surface) and not frame.is_empty else (None, 1.0)
    landmarks = frame.landmarks_mm(scheme, surface, mm_per_unit)
    if augmented:
        landmarks += augmented_landmarks(skin_paths(surface, frame.core().points * mm_per_unit) if surface else None)
    return landmarks.scaled(1 / mm_per_unit)


def _rows(project: Project, scheme: Scheme, augmented: bool, job: Job) -> Iterator[Row]:
    tallies = project.tallies().values()
    done, total = 0, sum(tally.frames for tally in tallies)
    for sequence in project.sequences():
        first = project.frames(sequence)[0].number
        for annotated, landmarks in sequence_landmarks(project, sequence, scheme, augmented, job):
            job.report("Exporting", done := done + 1, total)
            number, confidence = annotated.frame.number, landmarks.confidence.round(3).tolist()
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
                    reviewed=landmarks.states[index] == State.CORRECTED,
                )
