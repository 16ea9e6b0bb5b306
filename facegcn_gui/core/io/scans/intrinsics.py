"""A depth camera's intrinsics, from the JSON files that Open3D and RealSense write."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ...errors import ScanError
from .companions import note_companions
from .depth_folders import INTRINSICS, NO_INTRINSICS, find_intrinsics

CONFIG = "config.json"  # Open3D's reconstruction keeps the depth scale here


@dataclass(frozen=True)
class Intrinsics:
    focal: tuple[float, float]  # in pixels, across and down
    centre: tuple[float, float]
    size: tuple[int, int] | None  # width and height, where the file gives them
    step_mm: float  # the depth that a value of 1 stands for
    is_distorted: bool


def read_intrinsics(depth_image: Path) -> Intrinsics:
    path = find_intrinsics(depth_image.parent)
    note_companions(f"../{name}" for name in ([path.name] if path else INTRINSICS))
    if not path:
        raise ScanError(NO_INTRINSICS)
    fields = _load(path)
    try:
        (fx, _, cx), (_, fy, cy) = _matrix(fields)[:2]
        scale = float(fields["depth_scale"] if "depth_scale" in fields else _configured_scale(path.with_name(CONFIG)))
        size = (int(fields["width"]), int(fields["height"])) if "width" in fields else None
    except (KeyError, TypeError, ValueError):
        raise ScanError(f"{path.name} needs an intrinsic_matrix of nine numbers, or fx, fy, cx and cy") from None
    if not (np.isfinite([fx, fy, cx, cy, scale]).all() and min(fx, fy, scale) > 0):
        raise ScanError(f"{path.name} needs focal lengths and a depth_scale above zero")
    # Open3D gives the steps in a metre and RealSense the metres in a step. No camera steps by whole metres.
    step_mm = 1000 / scale if scale > 1 else 1000 * scale if scale < 1 else 1.0
    is_distorted = any(np.any(fields.get(key, 0)) for key in ("coeffs", "distortion_coefficients"))
    return Intrinsics((fx, fy), (cx, cy), size, step_mm, is_distorted)


def _load(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes()))
    except (ValueError, TypeError) as error:
        raise ScanError(f"{path.name} isn't valid JSON ({error})") from None


def _configured_scale(config: Path) -> float:
    note_companions([f"../{CONFIG}"])
    return (_load(config) if config.is_file() else {}).get("depth_scale", 1000)


def _matrix(fields: dict[str, Any]) -> np.ndarray:
    if "intrinsic_matrix" not in fields:
        cx, cy = (fields["cx"], fields["cy"]) if "cx" in fields else (fields["ppx"], fields["ppy"])
        return np.array([(fields["fx"], 0, cx), (0, fields["fy"], cy)], float)
    matrix = np.array(fields["intrinsic_matrix"], float).reshape(3, 3)
    return matrix.T if matrix[2, :2].any() else matrix  # Open3D writes it by columns, and people by rows
