"""Bosphorus range images (.bnt)."""

import struct
from pathlib import Path

import numpy as np

from ...errors import ScanError
from ...geometry.range_images import grid_triangles
from .limits import CUT_SHORT
from .parts import Part
from .textures import load_image

HEADER = struct.Struct("<HHdH")
MAX_EDGE = 8  # in grid steps; a longer one bridges a jump in depth


def read_bnt(path: Path) -> list[Part]:
    data = path.read_bytes()
    rows, columns, background, name_length = HEADER.unpack_from(data)
    start = HEADER.size + name_length + 4
    if len(data) < start + 5 * 8 * rows * columns:
        raise ScanError(CUT_SHORT)
    x, y, z, u, v = np.frombuffer(data, "<f8", 5 * rows * columns, start).reshape(5, -1)
    vertices = np.column_stack([x, y, z])
    triangles = grid_triangles(rows, columns)
    triangles = triangles[(z[triangles] != background).all(1)]
    if not len(triangles):
        return []
    edges = np.linalg.norm(vertices[triangles] - vertices[np.roll(triangles, 1, axis=1)], axis=2).max(1)
    used, corners = np.unique(triangles[edges <= MAX_EDGE * np.median(edges)], return_inverse=True)
    # The photograph is upright, so whichever way v runs in the file, it must rise with the face.
    rises = np.cov(y[used], v[used])[0, 1] >= 0
    uv = np.column_stack([u, v if rises else 1 - v])[used].clip(0, 1)
    image = load_image(path, data[HEADER.size : start - 4].decode(errors="surrogateescape").strip("\0"))
    return [Part(vertices[used], corners.reshape(-1, 3), uv=uv, materials=[image])]
