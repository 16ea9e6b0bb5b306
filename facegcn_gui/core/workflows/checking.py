"""Sign scans off, and tell which have been. A scan is checked once a person has placed or accepted all its points."""

from dataclasses import replace

from ..landmarks.review import Reason
from ..landmarks.schemes import Scheme
from ..project.annotations import annotations
from ..project.edits import set_accepted
from ..project.history import Edit
from ..project.project import Project
from ..project.records import Sequence
from .review_entry import STANDS_FOR

# Whoever has looked at every point has also seen these. Other faults of whole frames need an answer of their own.
SEEN_WITH_THE_POINTS = (Reason.NO_FACE, Reason.POOR_SCAN, Reason.OUT_OF_STEP, Reason.UNUSUAL_SHAPE)


def checked_shares(project: Project, sequence_ids: list[int], landmark_set: str, scheme: Scheme) -> dict[int, float]:
    """Returns, by sequence id, the share of its points that a person has placed or accepted. It is 1 once checked."""
    counts = project.sets.checked_counts(sequence_ids, landmark_set, scheme)
    tallies = project.catalogue.tallies([id for id in sequence_ids if counts[id]])
    return {id: counts[id] and counts[id] / (tallies[id].frames * len(scheme.index_of_key)) for id in sequence_ids}


def sign_off(
    project: Project, sequence: Sequence, landmark_set: str, scheme: Scheme, author: str, *, signed: bool = True
) -> Edit:
    """Accepts all of the scheme's points on a sequence, or takes that back. Frames that await detection are left."""
    frames = [one for one in annotations(project, sequence, landmark_set) if not one.is_empty or one.failure]
    points = (*scheme.points, *(STANDS_FOR[reason] for reason in SEEN_WITH_THE_POINTS))
    changing = [(one.frame, point) for one in frames for point in points if (point.key in one.accepted) != signed]
    title = f"sign {sequence.label} off" if signed else f"mark {sequence.label} as unchecked"
    edit = set_accepted(title, changing, author, signed, landmark_set=landmark_set)
    return replace(edit, frame_id=frames[0].frame.id if frames else None)
