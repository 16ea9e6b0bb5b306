"""The layers that are worked out from the skin: colour maps, arrows of motion, and the unwrapped face."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import scipy

from ..colour_scale import ColourMap
from ..geometry.mesh import Mesh
from ..geometry.normals import vertex_normals
from ..geometry.shading import CLAY
from ..geometry.surface import Surface
from ..landmarks.face_model import head_pose
from ..landmarks.skin import Skin
from ..landmarks.template import template
from ..registration.asymmetry import movement_asymmetry_mm, shape_asymmetry_mm
from ..registration.deformation import movement_mm, stretch_percent
from ..registration.unwrapping import flat_vertices, unwrapped_mesh, unwrapped_places
from .layers import Layer

ARROW_SPACING_MM, MIN_ARROW_MM = 7.0, 1.0


@dataclass(frozen=True)
class MapKind:
    title: str
    values: Callable[[Skin, Skin], np.ndarray]  # from the frame's skin and the rest frame's
    limit: float
    unit: str = "mm"
    ends: tuple[str, str] | None = None  # for a map with a sign


MAPS = {
    Layer.DEFORMATION: MapKind("Moved from neutral", lambda *skins: np.linalg.norm(movement_mm(*skins), axis=1), 10),
    Layer.STRETCH: MapKind("Change in the skin's area", stretch_percent, 30, "%", ("bunched", "stretched")),
    Layer.SHAPE_ASYMMETRY: MapKind("Asymmetry of shape", shape_asymmetry_mm, 3, ends=("lies deeper", "stands out")),
    Layer.MOVEMENT_ASYMMETRY: MapKind(
        "Asymmetry of motion", movement_asymmetry_mm, 5, ends=("moves less", "moves more")
    ),
}


@dataclass(frozen=True)
class Unwrapped:
    surface: Surface
    places: np.ndarray  # of the landmarks


@dataclass(frozen=True)
class SkinLayers:
    """In the unwrapped view, the colour map and the wireframe are flat too."""

    colour_map: ColourMap | None = None
    wireframe: Mesh | None = None
    arrows: np.ndarray | None = None  # (arrows, 2, 3), from the neutral frame to this one
    unwrapped: Unwrapped | None = None


def skin_layers(
    layers: frozenset[Layer], skin: Skin, rest: Skin | None, scan: Mesh, places: np.ndarray, unit: tuple[float, str]
) -> SkinLayers:
    """`places` are the landmarks, and `unit` is a millimetre as users are shown it."""
    is_flat, made = Layer.UNWRAPPED in layers, SkinLayers()
    drawn_on = Mesh(flat_vertices() if is_flat else skin.vertices, template().triangles)
    if is_flat:
        scan = scan if scan.has_colour and Layer.TEXTURE in layers else _lit_from_the_front(scan, skin)
        made = replace(made, unwrapped=Unwrapped(Surface(unwrapped_mesh(scan, skin)), unwrapped_places(places, skin)))
    if Layer.WIREFRAME in layers:
        made = replace(
            made, wireframe=replace(drawn_on, triangles=drawn_on.triangles[skin.shown[drawn_on.triangles].all(1)])
        )
    if rest and (kind := next((MAPS[layer] for layer in MAPS if layer in layers), None)):
        made = replace(made, colour_map=_colour_map(kind, kind.values(skin, rest), drawn_on, unit))
    if rest and Layer.ARROWS in layers and not is_flat:
        heads, moves = skin.vertices[_arrow_vertices()], movement_mm(skin, rest)[_arrow_vertices()]
        made = replace(made, arrows=np.stack([heads - moves, heads], 1)[np.linalg.norm(moves, axis=1) > MIN_ARROW_MM])
    return made


def _colour_map(kind: MapKind, values: np.ndarray, mesh: Mesh, unit: tuple[float, str]) -> ColourMap:
    factor, name = unit if kind.unit == "mm" else (1.0, kind.unit)
    signed, ends = kind.ends is not None, kind.ends or ("", "")
    made = ColourMap(
        kind.title, name, mesh.vertices, mesh.triangles, factor * values, factor * kind.limit, signed, ends
    )
    made.feathered  # noqa: B018  It is worked out here, so that the window's thread needn't.
    return made


def _lit_from_the_front(scan: Mesh, skin: Skin) -> Mesh:
    """The scan with its shading as its colours, since a flat mesh has none of its own."""
    facing = abs(vertex_normals(scan.vertices, scan.triangles) @ head_pose(skin.landmarks).rotation[2])
    return Mesh(scan.vertices, scan.triangles, np.outer(0.25 + 0.7 * facing, CLAY).astype(np.uint8))


@cache
def _arrow_vertices() -> np.ndarray:
    """Vertices that are evenly spread, and the same on both sides."""
    vertices = template().vertices
    tree, is_free, chosen = scipy.spatial.KDTree(vertices), vertices[:, 0] > ARROW_SPACING_MM / 2, []
    for vertex in np.argsort(vertices[:, 0]):
        if is_free[vertex]:
            chosen.append(vertex)
            is_free[tree.query_ball_point(vertices[vertex], ARROW_SPACING_MM)] = False
    return np.concatenate([chosen, template().mirror[chosen]])
