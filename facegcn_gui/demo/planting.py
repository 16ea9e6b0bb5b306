"""The demo's one planted failure: a sequence on which the right inner eye corner is put in the wrong place."""

from dataclasses import replace

from ..core.project import edits
from ..core.project.annotations import annotations
from ..core.project.history import History
from ..core.project.project import Project
from .cohort import PLANTED

INNER_CORNER, LOWER_LID, NOSE_ROOT = 39, 40, 27
TOWARDS_NOSE = 0.6


def plant_failure(project: Project) -> None:
    """As if the detector had slipped. Planting again changes nothing, and leaves the user's mend in place."""
    for sequence in (one for one in project.sequences() if one.name == PLANTED):
        History(project.database).apply(edits.set_for_matching([sequence], "enrolled", False))
        for frame in annotations(project, sequence):
            if frame.outcome and (found := frame.outcome.findings):
                points = found.points.copy()
                wrong = points[LOWER_LID] + TOWARDS_NOSE * (points[NOSE_ROOT] - points[LOWER_LID])
                [points[INNER_CORNER]], _ = frame.load()[0].closest(wrong[None])
                project.record(frame.frame, replace(frame.outcome, findings=replace(found, points=points)))
