"""What a reader finds in a file, and the checks that turn it into a mesh."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ...errors import ScanError
from ...geometry.mesh import Mesh, Texture
from ...geometry.point_clouds import surface_points
from .colours import GREY, on_vertices
from .limits import MIN_CLOUD_POINTS, check_size
from .textures import BLANK, Material, join_images


@dataclass(frozen=True)
class Part:
    """A piece of surface, or a point cloud if it has no triangles."""

    vertices: np.ndarray  # (vertices, 3)
    triangles: np.ndarray = field(default_factory=lambda: np.empty((0, 3), np.int32))
    colours: np.ndarray | None = None  # (vertices, 3) from 0 to 255
    uv: np.ndarray | None = None  # (coordinates, 2)
    uv_triangles: np.ndarray | None = None  # where they differ from `triangles`
    materials: Sequence[Material] = (BLANK,)
    material_of_triangle: np.ndarray | int = 0
    left_out: Sequence[str] = ()  # what the file holds that isn't read, such as "its Sphere node"


def nothing_but(left_out: Sequence[str]) -> Part:
    """A part that only names what a reader had to leave out."""
    return Part(np.empty((0, 3)), left_out=left_out)


def assemble(parts: Sequence[Part]) -> Mesh:
    check_size(sum(len(part.vertices) for part in parts), sum(len(part.triangles) for part in parts))
    left_out = list(dict.fromkeys(name for part in parts for name in part.left_out))
    surfaces = [part for part in parts if len(part.triangles)]
    clouds = [part for part in parts if len(part.vertices) and not len(part.triangles)]
    if left_out and not surfaces and not clouds:
        raise ScanError(f"it holds no triangles, and {' and '.join(left_out)} can't be read")
    mesh = _join_surfaces(surfaces) if surfaces else _surface_clouds(clouds)
    if surfaces and sum(len(part.vertices) for part in clouds) >= MIN_CLOUD_POINTS:
        left_out.append("the point cloud beside its surface")
    if mesh.texture and any(part.colours is not None and not _is_textured(part) for part in surfaces):
        left_out.append("the vertex colours of its untextured parts")
    warnings = list(dict.fromkeys(one.warning for part in surfaces for one in part.materials if one.warning))
    if left_out:
        warnings.append(f"it was read without {' and '.join(left_out)}")
    return replace(mesh, warning="; ".join(warnings))


def _surface_clouds(clouds: Sequence[Part]) -> Mesh:
    count = sum(len(part.vertices) for part in clouds)
    if count < MIN_CLOUD_POINTS:
        raise ScanError(f"it holds no triangles, and {count} points; a point cloud needs {MIN_CLOUD_POINTS:,} or more")
    mesh = surface_points(np.concatenate([part.vertices for part in clouds]), _join_colours(clouds))
    if not len(mesh.triangles):
        raise ScanError("it holds no triangles, and its points don't lie on a surface")
    return mesh


def _join_surfaces(parts: Sequence[Part]) -> Mesh:
    for part in parts:
        check_indices(part.triangles, len(part.vertices), "vertex")
    points = np.concatenate([part.vertices for part in parts], dtype=np.float32)
    if not np.isfinite(points).all():
        raise ScanError(f"vertex {np.argwhere(~np.isfinite(points))[0, 0] + 1} has a coordinate that isn't a number")
    triangles = _renumbered([part.triangles for part in parts], [len(part.vertices) for part in parts])
    if any(_is_textured(part) for part in parts):
        return Mesh(points, triangles, _join_colours(parts), _join_textures(parts))
    if all(part.colours is None for part in parts) and len(_material_colours(parts)) < 2:
        return Mesh(points, triangles)
    return Mesh(points, triangles, _join_colours([_painted(part) for part in parts]))


def _is_textured(part: Part) -> bool:
    return part.uv is not None and len(part.uv) > 0 and any(one.image is not None for one in part.materials)


def _join_textures(parts: Sequence[Part]) -> Texture:
    uv, corners, materials = [], [], list[Sequence[Material]]()
    for part in parts:
        if part.uv is not None and _is_textured(part):
            uv.append(part.uv)
            corners.append(part.triangles if part.uv_triangles is None else part.uv_triangles)
            materials.append(part.materials)
            check_indices(corners[-1], len(part.uv), "texture coordinate")
        else:
            uv.append(np.zeros((1, 2)))
            corners.append(np.zeros_like(part.triangles))
            materials.append([Material(colour=one.colour) for one in part.materials])
    material_of_triangle = [np.broadcast_to(part.material_of_triangle, len(part.triangles)) for part in parts]
    return join_images(
        [material for own in materials for material in own],
        _renumbered(material_of_triangle, [len(own) for own in materials]),
        np.concatenate(uv),
        _renumbered(corners, [len(own) for own in uv]),
    )


def _material_colours(parts: Sequence[Part]) -> set[tuple[float, ...]]:
    return {tuple(one.colour) for part in parts for one in part.materials if one.colour is not None}


def _painted(part: Part) -> Part:
    """The part with its materials' plain colours on its vertices, unless they have their own."""
    if part.colours is not None:
        return part
    palette = np.array([np.full(3, GREY) if one.colour is None else one.colour for one in part.materials])
    colours = palette[np.broadcast_to(part.material_of_triangle, len(part.triangles))]
    return replace(part, colours=on_vertices(colours, part.triangles, len(part.vertices)))


def _join_colours(parts: Sequence[Part]) -> np.ndarray | None:
    """The vertices' colours as uint8, or None for one flat colour, which many tools write in place of none."""
    if all(part.colours is None for part in parts):
        return None
    colours = np.concatenate(
        [np.full(one.vertices.shape, GREY) if one.colours is None else one.colours for one in parts]
    )
    if colours.dtype != np.uint8:
        colours = np.nan_to_num(colours).round().clip(0, 255).astype(np.uint8)
    return None if (colours[1:] == colours[:-1]).all() else colours


def _renumbered(numbers: Sequence[np.ndarray], counts: Sequence[int]) -> np.ndarray:
    """Each part's numbers, made to count on from the parts before it."""
    if len(numbers) == 1:
        return np.require(numbers[0], np.int32, ("C", "W"))
    starts = (np.cumsum(counts) - counts).tolist()
    return np.concatenate([own.astype(np.int32) + start for own, start in zip(numbers, starts, strict=True)])


def check_indices(indices: np.ndarray, count: int, kind: str) -> None:
    if indices.size and not (indices.min() >= 0 and indices.max() < count):
        raise ScanError(f"a face uses a {kind} that the file doesn't have (it has {count})")
