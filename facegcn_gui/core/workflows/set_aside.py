"""Bring back work that was set aside when its scan was replaced by another surface."""

from collections.abc import Iterable
from functools import partial

import numpy as np

from ..errors import ProjectError
from ..geometry.alignment import UNMOVED, fit_similarity
from ..landmarks import ibug
from ..landmarks.face_model import has_shape
from ..project.annotations import annotations
from ..project.frame_annotations import FrameAnnotations
from ..project.history import Change, Edit
from ..project.project import Project
from ..project.records import Frame, KnownSurface, Sequence
from ..project.scan_loading import Scan, load_scan


def restore_set_aside(
    project: Project, sequences: list[Sequence], only: Iterable[Frame] | None = None
) -> tuple[Edit, int]:
    """The edit that puts set-aside points on today's scans, and how many frames that concerns.

    The old face is laid on the new one by its detected landmarks, and each point then moves to the closest surface.
    """
    changes, wanted, restored = list[Change](), None if only is None else set(only), list[Frame]()
    for sequence in sequences:
        earlier = project.catalogue.frames(sequence, set_aside=True)
        surfaces = project.scans.surfaces(sequence.id) if earlier else {}
        for frame in annotations(project, sequence) if earlier else ():
            own = [one for one in earlier if one.number == frame.frame.number]
            if own and (wanted is None or frame.frame in wanted):
                onto = partial(_onto, frame, load_scan(frame))
                for old in own:  # oldest first, so that the newest work wins
                    changes += project.scans.restoring(old, frame.frame, partial(onto, surfaces[old.id]))
                restored.append(frame.frame)
    if not restored:
        raise ProjectError(f"{project.path}: no work has been set aside there")
    return Edit("restore set-aside work", changes, restored[0].id), len(restored)


def _onto(frame: FrameAnnotations, scan: Scan, old: KnownSurface, points: np.ndarray) -> np.ndarray:
    new, move = frame.known.detection, UNMOVED
    if new is not None and old.detection is not None and has_shape(new + old.detection):
        move = fit_similarity(old.detection, new, ibug.STEADINESS)
    return scan.require_surface().closest(move(points) * scan.mm_per_unit)[0] / scan.mm_per_unit
