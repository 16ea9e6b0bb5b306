"""What learning needs to know of one frame. No small correction changes it, so examples and other scans compare."""

from dataclasses import dataclass

import numpy as np

from ..geometry.alignment import Similarity, fit_similarity
from ..landmarks.placing import automatic_points
from ..landmarks.schemes import Scheme
from ..landmarks.skin import Skin
from ..landmarks.template import template, template_model
from ..project.frame_annotations import FrameAnnotations
from ..project.scan_loading import Scan
from ..project.skins import tracked_skin
from .appearance import Appearance, appearance

BLUNDER_MM = 8.0  # A correction this large mends a failure of the detector, and the skin follows it.


@dataclass(frozen=True)
class Observation:
    """Places are in millimetres, in the scan's axes."""

    skin: Skin
    pose: Similarity  # to the head frame
    automatic: np.ndarray  # (points, 3) the scheme's points without any correction
    appearance: Appearance | None


def observe(frame: FrameAnnotations, scan: Scan, scheme: Scheme, *, with_appearance: bool) -> Observation | None:
    """None if the frame has no face or its scan can't be read."""
    if frame.skin_source is None or scan.surface is None or (skin := tracked_skin(frame, scan)) is None:
        return None
    detected, corrected = frame.skin_source.core_mm, frame.placed_core() * scan.mm_per_unit
    is_blunder = np.linalg.norm(corrected - detected, axis=1, keepdims=True) > BLUNDER_MM
    skin = skin.pulled(np.where(is_blunder, corrected, np.nan), scan.surface)
    face = template_model().samples[: -len(detected)]
    pose = fit_similarity(skin.vertices[face], template().vertices[face], skin.shown[face] + 0.1)
    automatic = automatic_points(scheme, detected, np.zeros(len(detected)), scan.surface, skin)[0]
    return Observation(skin, pose, automatic, appearance(scan.surface.mesh, pose) if with_appearance else None)
