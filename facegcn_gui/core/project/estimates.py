"""The changes that store and remove estimates: points that were learnt, steadied, or are followed from an import."""

from collections.abc import Iterable

import numpy as np

from ..landmarks.points import State
from ..landmarks.schemes import Point
from .annotations import SequenceAnnotations
from .frame_annotations import FrameAnnotations
from .history import Change, Edit
from .project import Project


def storing_estimate(frame: FrameAnnotations, point: Point, place: np.ndarray, state: State, error_mm: float) -> Change:
    """`place` is in the scan's own units."""
    values = dict(zip("xyz", place.tolist(), strict=True), state=str(state), error_mm=float(error_mm))
    return Change("estimates", _key(frame.frame.id, frame.landmark_set, point.key), values)


def clearing_estimates(
    project: Project, annotated: SequenceAnnotations, points: Iterable[Point], state: State | None = None
) -> list[Change]:
    """Removes a sequence's estimates of these points: those in one state, or all."""
    keys, name = {point.key for point in points}, annotated.landmark_set
    return [
        Change("estimates", _key(frame_id, name, key), None)
        for (frame_id, key), estimate in project.sets.estimates(annotated.sequence, name).items()
        if key in keys and state in (None, estimate.state)
    ]


def forgetting_estimates(project: Project, landmark_set: str) -> Edit:
    """Removes a set's estimates, except those of a point that someone has accepted in that sequence."""
    changes = []
    for sequence in project.catalogue.sequences():
        accepted = {key for keys in project.sets.accepted(sequence, landmark_set).values() for key in keys}
        rows = (row for row in project.sets.estimates(sequence, landmark_set) if row[1] not in accepted)
        changes += [Change("estimates", _key(frame_id, landmark_set, key), None) for frame_id, key in rows]
    return Edit("take back learnt and steadied points", changes)


def _key(frame_id: int, landmark_set: str, point: str) -> dict[str, object]:
    return {"frame_id": frame_id, "landmark_set": landmark_set, "point": point}
