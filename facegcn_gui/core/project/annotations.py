"""A sequence's landmarks as they stand: its detections with people's corrections laid over them."""

from dataclasses import dataclass

import numpy as np

from ..geometry.surface import Surface
from ..io.scans import read_scan
from ..io.units import guess_mm_per_unit
from ..landmarks import ibug
from ..landmarks.marks import Correction, Landmarks, State, automatic, with_corrections
from ..landmarks.placing import scheme_landmarks
from ..landmarks.schemes import Scheme, built_in_scheme
from .project import Project
from .records import Frame, Outcome, Sequence


@dataclass(frozen=True)
class FrameAnnotations:
    """All that is needed to work on one frame, away from the project."""

    frame: Frame
    mm_per_unit: float | None
    outcome: Outcome | None
    corrections: dict[str, Correction]  # by point key

    @property
    def is_empty(self) -> bool:
        return not self.corrections and (self.outcome is None or self.outcome.points is None)

    def core(self) -> Landmarks:
        """The 68, in the scan's units."""
        points = built_in_scheme("ibug68").points
        detected, errors = np.full((ibug.COUNT, 3), np.nan), np.full(ibug.COUNT, np.nan)
        if self.outcome and self.outcome.points is not None and self.outcome.expected_error_mm is not None:
            detected, errors = self.outcome.points, self.outcome.expected_error_mm
        landmarks = automatic(tuple(point.name for point in points), detected, errors, State.DETECTED)
        own = {
            index: self.corrections[point.key] for index, point in enumerate(points) if point.key in self.corrections
        }
        return with_corrections(landmarks, own)

    def load(self) -> tuple[Surface, float]:
        """The scan in millimetres, and how many of them one of its own units is."""
        mesh = read_scan(self.frame.path)
        mm_per_unit = self.mm_per_unit or guess_mm_per_unit(mesh.vertices)
        return Surface(mesh.scaled(mm_per_unit)), mm_per_unit

    def landmarks_mm(self, scheme: Scheme, surface: Surface | None, mm_per_unit: float) -> Landmarks:
        corrections = {key: correction.scaled(mm_per_unit) for key, correction in self.corrections.items()}
        return scheme_landmarks(scheme, self.core().scaled(mm_per_unit), corrections, surface)


def annotations(project: Project, sequence: Sequence) -> list[FrameAnnotations]:
    """One for each frame, in order."""
    sequence = project.sequence(sequence.id)  # its unit may have been found since
    frames, outcomes = project.frames(sequence), project.outcomes(sequence)
    corrections: dict[int, dict[str, Correction]] = {frame.id: {} for frame in frames}
    for (frame_id, key), correction in project.corrections(sequence).items():
        corrections[frame_id][key] = correction
    return [
        FrameAnnotations(frame, sequence.mm_per_unit, outcomes.get(frame.id), corrections[frame.id]) for frame in frames
    ]
