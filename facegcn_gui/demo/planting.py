"""The demo's one planted failure: a sequence on which the right inner eye corner is put in the wrong place."""

from dataclasses import replace

from ..core.landmarks.schemes import built_in_scheme
from ..core.project import edits
from ..core.project.annotations import annotations
from ..core.project.project import Project
from ..core.project.records import DETECTED
from ..core.project.scan_loading import load_scan
from .cohort import PLANTED

INNER_CORNER, LOWER_LID, NOSE_ROOT = 39, 40, 27
TOWARDS_NOSE = 0.6


def plant_failure(project: Project) -> None:
    """Move the point as if the detector had slipped. Planting again leaves the user's mend in place."""
    for sequence in (one for one in project.catalogue.sequences() if one.name == PLANTED):
        project.history.write(edits.set_for_matching([sequence], "enrolled", False).changes)
        for frame in annotations(project, sequence):
            if frame.stored and (surface := load_scan(frame).surface):
                points = frame.stored.findings.points.copy()
                wrong = points[LOWER_LID] + TOWARDS_NOSE * (points[NOSE_ROOT] - points[LOWER_LID])
                [points[INNER_CORNER]], _ = surface.closest(wrong[None])
                planted = replace(frame.stored, findings=replace(frame.stored.findings, points=points))
                project.history.write(project.sets.storing(frame.frame, DETECTED, built_in_scheme("ibug68"), planted))
