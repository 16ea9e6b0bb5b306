"""Lay a head out on a flat image: the skin round a cylinder, and tiles for the eyes, teeth and tongue."""

from dataclasses import dataclass

import numpy as np

from ..core.geometry.alignment import UNMOVED
from ..core.geometry.mesh import Mesh
from ..core.geometry.render import Camera, render
from .heads import EYE, SKIN, TEETH, TONGUE, HeadModel

PIXELS_PER_MM = 2.7
WIDTH, SKIN_HEIGHT, TILE = 1536, 800, 128
HEIGHT = SKIN_HEIGHT + TILE
CROWN_MM = 125  # above the eyes
AXIS_MM = 80  # behind the eyes
EYE_TILE_MM, MOUTH_TILE_MM = 32, 70


@dataclass(frozen=True)
class Unwrapping:
    uv: np.ndarray
    triangles: np.ndarray
    landmark_pixels: np.ndarray  # (68, 2) pixels of the iBUG points


def tile_centre(part: int) -> np.ndarray:
    return np.array([(part - 0.5) * TILE, SKIN_HEIGHT + TILE / 2])


def unwrap(model: HeadModel) -> Unwrapping:
    # Half-shut eyes and parted lips give the lids and each lip room of their own.
    rest = model.mean + model.movement(model.strengths({"eyeBlink": 0.4, "jawOpen": 0.1}))
    rest = rest - rest[model.ibug68[36:48]].mean(0)
    x, y, z = rest.T
    skin = np.column_stack([(0.5 + np.arctan2(x, z + AXIS_MM) / (2 * np.pi)) * WIDTH, (CROWN_MM - y) * PIXELS_PER_MM])
    skin[:, 1] = skin[:, 1].clip(1, SKIN_HEIGHT - 2)

    eye_offsets = np.column_stack([abs(x), y]) - np.column_stack([abs(x), y])[model.part == EYE].mean(0)
    mouth_offsets = (rest - rest[model.ibug68[60:]].mean(0))[:, :2]
    tiles = {
        EYE: eye_offsets / EYE_TILE_MM,
        TEETH: mouth_offsets / MOUTH_TILE_MM,
        TONGUE: mouth_offsets / MOUTH_TILE_MM,
    }
    pixels = [skin] + [
        tile_centre(part) + TILE * (offsets * [1, -1]).clip(-0.48, 0.48) for part, offsets in tiles.items()
    ]

    front = render(Mesh(rest, model.triangles[model.part[model.triangles[:, 0]] == SKIN]), UNMOVED, Camera(300, 300))
    lips_z = rest[model.ibug68[60:], 2].min()
    in_mouth = (np.hypot(*mouth_offsets.T) < 45) & (z < lips_z + 4) & (z > -AXIS_MM + 10)
    in_mouth &= (front.lift(rest)[:, 2] - z > 5) | (np.hypot(*(mouth_offsets / [20, 5]).T) < 1)
    in_mouth &= mouth_offsets[:, 1] > -30
    part = model.part[model.triangles[:, 0]].astype(int)
    part[(part == SKIN) & in_mouth[model.triangles].all(1)] = TONGUE
    corners = model.triangles + part[:, None] * len(rest)

    # Triangles across the back of the head take a copy of their left corners on the right.
    pixels.append(np.column_stack([np.full(len(rest), WIDTH), skin[:, 1]]))
    columns = skin[model.triangles, 0]
    corners[((np.ptp(columns, axis=1) > WIDTH / 2) & (part == SKIN))[:, None] & (columns < WIDTH / 2)] += 4 * len(rest)
    used, corners = np.unique(corners, return_inverse=True)
    uv = np.concatenate(pixels)[used] / [WIDTH, -HEIGHT] + [0, 1]
    return Unwrapping(uv.astype(np.float32), corners.reshape(-1, 3).astype(np.int32), skin[model.ibug68])
