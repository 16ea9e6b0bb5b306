"""The measurements behind landmarks.py. Each function runs in a worker."""

from dataclasses import dataclass, replace
from unittest.mock import patch

import numpy as np
from common import as_mesh
from generators import cohort
from scipy.spatial.transform import Rotation

from facegcn_gui.core.detection.detector import detect_landmarks
from facegcn_gui.core.detection.photograph import detect_on_photograph
from facegcn_gui.core.errors import NoFaceError
from facegcn_gui.core.geometry.surface import Surface
from facegcn_gui.core.io.scans.formats import read_scan
from facegcn_gui.core.landmarks.face_model import completed

CHILD_SIZE = 0.75
LIP_SHIFT_MM, LIP_REACH_MM = 5.0, 12.0


@dataclass(frozen=True)
class Take:
    seed: int
    subject: int
    expression: str
    frames: int
    look: str = "texture"  # or "bare", or "photograph" to detect in the texture
    still: bool = False
    palsy: bool = False
    size: float = 1.0

    def scan(self):
        options = {"textured": self.look != "bare", "still": self.still, "palsy": self.palsy}
        return cohort.scan(self.seed, self.subject, self.expression, self.frames, **options)


def detect_take(take):
    """Arrays by frame: found and true points, which are visible, and the expected errors."""
    rows = []
    for frame in take.scan():
        mesh = as_mesh(frame, coloured=False).scaled(take.size)
        try:
            found = detect_on_photograph(mesh) if take.look == "photograph" else detect_landmarks(mesh)
        except NoFaceError:  # all its points count as missing
            rows.append((np.full((68, 3), np.nan), frame.ibug68 * take.size, frame.visible, np.full(68, np.nan)))
            continue
        rows.append((found.points, frame.ibug68 * take.size, frame.visible, found.expected_error_mm))
    return [np.array(column) for column in zip(*rows, strict=True)]


def displaced_lip(take):
    """The share of a 5 mm push that landmarks follow: one spot up, one spot sideways, and the whole lip any way."""
    [frame] = take.scan()
    mesh, spot = as_mesh(frame), [(49, 50, 52, 53)[take.subject % 4]]
    angle = np.random.default_rng([take.seed, take.subject]).uniform(0, 2 * np.pi)
    before, shares = detect_landmarks(mesh).points, []
    for points, way in (
        (spot, (0, 1)),
        (spot, (np.sign(np.cos(angle)), 0)),
        (range(48, 55), (np.cos(angle), np.sin(angle))),
    ):
        push = LIP_SHIFT_MM * np.array([*way, 0])
        distances = np.linalg.norm(mesh.vertices[:, None] - frame.ibug68[points], axis=2).min(1, keepdims=True)
        pushed = mesh.vertices + push * np.exp(-(distances**2) / (2 * LIP_REACH_MM**2))
        after = detect_landmarks(replace(mesh, vertices=pushed.astype(np.float32))).points
        shares.append(np.nanmean((after - before)[points] @ push) / (push @ push))
    return shares


def skin_points(task):
    """A frame's detected 68, its surface, and where some vertices of the generator's model truly lie on it."""
    take, vertices = task
    model, paint = cohort.model(), cohort.paint_albedo

    def paint_then_extend(rng):
        """Once the skin is painted, the generator reports whichever vertices it is given."""
        albedo = paint(rng)
        model["ibug68"] = np.concatenate([model["ibug68"], vertices])
        return albedo

    with patch.dict(model), patch.object(cohort, "paint_albedo", paint_then_extend):
        frames = list(take.scan())
    return [
        (
            completed(detect_landmarks(as_mesh(one)).points),
            Surface(as_mesh(one).without_colour()),
            one.ibug68[68:],
            one.visible[68:],
        )
        for one in frames
    ]


def detect_real(path):
    return detect_landmarks(read_scan(path)).points


def detect_turned(task):
    """Points in millimetres in the scan's own axes, after detecting on a turned, moved and rescaled copy."""
    path, mm_per_unit, seed, unit_mm = task
    mesh, rng = read_scan(path).scaled(mm_per_unit), np.random.default_rng(seed)
    turn, origin = Rotation.random(random_state=rng), rng.normal(0, 500, 3)
    moved = replace(mesh, vertices=((turn.apply(mesh.vertices) + origin) / unit_mm).astype(np.float32))
    try:
        return turn.inv().apply(detect_landmarks(moved).points * unit_mm - origin)
    except NoFaceError:
        return None
