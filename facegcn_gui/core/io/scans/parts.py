"""What a reader finds in a file, and the checks that turn it into a mesh."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from ...errors import ScanError
from ...geometry.mesh import Mesh
from .limits import check_size
from .textures import join_images


@dataclass(frozen=True)
class Part:
    vertices: np.ndarray  # (vertices, 3)
    triangles: np.ndarray  # (triangles, 3)
    colours: np.ndarray | None = None  # (vertices, 3) from 0 to 255
    uv: np.ndarray | None = None  # (coordinates, 2)
    uv_triangles: np.ndarray | None = None  # where they differ from `triangles`
    images: Sequence[tuple[np.ndarray | None, str]] = field(default=((None, ""),))  # as `load_image` returns them
    image_of_triangle: np.ndarray | int = 0


def assemble(parts: Sequence[Part]) -> Mesh:
    check_size(sum(len(part.vertices) for part in parts), sum(len(part.triangles) for part in parts))
    parts = [part for part in parts if len(part.triangles)]
    if not parts:
        raise ScanError("it holds no triangles (point clouds must be meshed first)")
    vertices, triangles, colours, uv, uv_triangles, image_of_triangle = (list[np.ndarray]() for _ in range(6))
    images: list[tuple[np.ndarray | None, str]] = []
    vertex_count = uv_count = 0
    for part in parts:
        _check_indices(part.triangles, len(part.vertices), "vertex")
        mapped = part.uv is not None and len(part.uv) > 0
        own_uv, corners = np.zeros((1, 2)), np.zeros_like(part.triangles)
        if mapped and part.uv is not None:
            own_uv, corners = part.uv, part.triangles if part.uv_triangles is None else part.uv_triangles
            _check_indices(corners, len(own_uv), "texture coordinate")
        vertices.append(part.vertices)
        triangles.append(part.triangles + vertex_count)
        colours.append(np.full(part.vertices.shape, 190) if part.colours is None else part.colours)
        uv.append(own_uv)
        uv_triangles.append(corners + uv_count)
        image_of_triangle.append(np.broadcast_to(part.image_of_triangle, len(part.triangles)) + len(images))
        images += part.images if mapped else [(None, part.images[0][1])]
        vertex_count, uv_count = vertex_count + len(part.vertices), uv_count + len(own_uv)

    points = np.concatenate(vertices).astype(np.float32)
    if not np.isfinite(points).all():
        raise ScanError(f"vertex {np.argwhere(~np.isfinite(points))[0, 0] + 1} has a coordinate that isn't a number")
    texture = join_images(
        [image for image, _ in images],
        np.concatenate(image_of_triangle),
        np.concatenate(uv),
        np.concatenate(uv_triangles).astype(np.int32),
    )
    return Mesh(
        points,
        np.concatenate(triangles).astype(np.int32),
        _telling(np.concatenate(colours)) if any(part.colours is not None for part in parts) else None,
        texture,
        next((warning for _, warning in images if warning), ""),
    )


def _telling(colours: np.ndarray) -> np.ndarray | None:
    """None for one flat colour, which many tools write in place of none."""
    return None if (colours == colours[0]).all() else np.nan_to_num(colours).round().clip(0, 255).astype(np.uint8)


def _check_indices(indices: np.ndarray, count: int, kind: str) -> None:
    if indices.min() < 0 or indices.max() >= count:
        raise ScanError(f"a face uses a {kind} that the file doesn't have (it has {count})")


def fan_corners(starts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """(triangles, 3) positions in a flat list of polygon corners, given where each polygon starts and its size."""
    counts = np.maximum(sizes - 2, 0)
    first = np.repeat(starts, counts)
    turn = np.arange(len(first)) - np.repeat(np.cumsum(counts) - counts, counts)
    return np.column_stack([first, first + turn + 1, first + turn + 2])
