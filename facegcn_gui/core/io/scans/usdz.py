"""USDZ, as phones' scanning apps export it. Pixar's library reads it, and is an extra because of its size."""

import importlib.util
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ...errors import ScanError
from .archives import unpacked
from .colours import from_linear, on_vertices
from .isolated import read_isolated
from .limits import check_nodes, check_size
from .parts import Part, nothing_but
from .polygons import fan_corners, for_each_triangle
from .textures import Material, decode_image, moved_uv, wrapped_uv

LAYER_SUFFIXES = (".usd", ".usda", ".usdc")


class _Paint(NamedTuple):
    """What a material says about colour."""

    file: str = ""
    colour: np.ndarray | None = None
    primvar: str = "st"  # the name of the texture coordinates
    change: tuple[Any, float, Any] = ((1, 1), 0, (0, 0))  # their scale, angle and offset
    wraps: tuple[str, ...] = ("", "")


def read_usdz(path: Path) -> list[Part]:
    if not importlib.util.find_spec("pxr"):
        raise ScanError('USDZ needs an extra: pip install "facegcn-gui[usdz]", or export the scan as GLB or OBJ')
    with unpacked(path) as files:
        layers = [file for file in files.values() if file.suffix.lower() in LAYER_SUFFIXES]
        if not layers:
            raise ScanError("it holds no USD scene")

        @cache
        def image(file: str) -> Material:
            if Path(file).resolve() in files.values():
                return decode_image(Path(file), Path(file).name)
            return Material(warning=f"the texture {Path(file).name} is missing")

        return [
            replace(
                part, materials=[image(paint.file) if paint.file else Material(colour=paint.colour) for paint in paints]
            )
            for part, paints in read_isolated("USD", _read, layers)
        ]


def _read(layers: list[Path]) -> list[tuple[Part, list[_Paint]]]:
    from pxr import Sdf, Tf, Usd, UsdGeom

    try:
        for layer in map(Sdf.Layer.FindOrOpen, map(str, layers)):
            for name in filter(None, layer.GetCompositionAssetDependencies()):
                if Path(layer.ComputeAbsolutePath(name)).resolve() not in layers:
                    raise ScanError(f"it refers to {name[:60]}, which isn't one of the scenes inside it")
        stage = Usd.Stage.Open(str(layers[0]))  # the format puts the main scene first
    except Tf.ErrorException:
        raise ScanError("the USD scene inside it is damaged") from None
    found, left_out, vertices, time = [], [], 0, Usd.TimeCode.EarliestTime()
    for count, prim in enumerate(stage.Traverse(Usd.TraverseInstanceProxies())):
        check_nodes(count)
        shown = UsdGeom.Imageable(prim)
        if not shown or shown.ComputeVisibility(time) == "invisible" or shown.ComputePurpose() in ("guide", "proxy"):
            continue
        if prim.IsA(UsdGeom.Mesh) or prim.IsA(UsdGeom.Points):
            found.append(_shape(prim, time))
            check_size(vertices := vertices + len(found[-1][0].vertices))
            if prim.GetAttribute("points").GetNumTimeSamples() > 1:
                left_out.append("its animation")
        elif prim.IsA(UsdGeom.Gprim) or prim.GetTypeName() in ("PointInstancer", "Skeleton"):
            left_out.append(f"its {prim.GetTypeName()}")
    return [*found, (nothing_but(left_out), [])]


def _shape(prim: Any, time: Any) -> tuple[Part, list[_Paint]]:
    from pxr import UsdGeom

    def values(name: str) -> np.ndarray:
        return np.array((prim.HasAttribute(name) and prim.GetAttribute(name).Get(time)) or [])

    matrix = np.array(UsdGeom.Xformable(prim).ComputeLocalToWorldTransform(time))  # it acts on rows
    points = values("points").reshape(-1, 3) @ matrix[:3, :3] + matrix[3, :3]
    sizes, indices = values("faceVertexCounts").astype(np.int64), values("faceVertexIndices").astype(np.int64)
    if sizes.sum() != len(indices) or sizes.min(initial=0) < 0:
        raise ScanError("a mesh's faceVertexCounts don't add up to its faceVertexIndices")
    corners = fan_corners(np.cumsum(sizes) - sizes, sizes)
    if (prim.GetAttribute("orientation").Get() == "leftHanded") != (np.linalg.det(matrix) < 0):
        corners = corners[:, ::-1]
    triangles, faces = indices[corners], for_each_triangle(np.arange(len(sizes)), sizes)

    def primvar(name: str) -> tuple[np.ndarray, np.ndarray] | None:
        """Its values, and which of them each corner of each triangle has."""
        found = UsdGeom.PrimvarsAPI(prim).FindPrimvarWithInheritance(name)
        if not found or not found.HasAuthoredValue():
            return None
        owners = {"faceVarying": corners, "uniform": faces[:, None].repeat(3, 1), "constant": 0 * corners}
        return np.array(found.ComputeFlattened(time)), owners.get(found.GetInterpolation(), triangles)

    part, paints, paint_of_face = Part(points, triangles), [_paint(prim)], np.zeros(len(sizes), int)
    if colours := primvar("displayColor"):
        palette = from_linear(colours[0])
        if len(triangles):
            part = replace(part, colours=on_vertices(palette[colours[1]], triangles, len(points)))
        elif len(palette) == len(points):
            part = replace(part, colours=palette)
    for subset in UsdGeom.Subset.GetGeomSubsets(UsdGeom.Imageable(prim), "face"):
        paint_of_face[np.array(subset.GetIndicesAttr().Get(time) or [], int)] = len(paints)
        paints.append(_paint(subset.GetPrim()))
    used, numbers = np.unique(paint_of_face[faces], return_inverse=True)
    paints, uv, uv_triangles = [paints[number] for number in used], np.zeros((1, 2)), np.zeros_like(triangles)
    for number, paint in enumerate(paints):
        if paint.file and (mapping := primvar(paint.primvar)):
            uv_triangles[numbers == number] = len(uv) + mapping[1][numbers == number]
            uv = np.concatenate([uv, wrapped_uv(moved_uv(mapping[0][:, :2], *paint.change), paint.wraps)])
        elif paint.file:
            paints[number], part = _Paint(), replace(part, left_out=["a texture that has no coordinates"])
    return replace(part, uv=uv, uv_triangles=uv_triangles, material_of_triangle=numbers), paints


def _paint(prim: Any) -> _Paint:
    """Follow the prim's UsdPreviewSurface back to its image, and from there to the coordinates that it reads."""
    from pxr import UsdShade

    material = UsdShade.MaterialBindingAPI(prim).ComputeBoundMaterial()[0]
    surface = material.ComputeSurfaceSource()[0] if material else None
    if not surface:
        return _Paint()
    texture = _source(surface, "diffuseColor") or _source(surface, "emissiveColor")
    file = _value(texture, "file", None) if texture else None
    if not file:
        colour = _value(surface, "diffuseColor", None)
        return _Paint(colour=None if colour is None else from_linear(np.array(colour)))
    wraps = tuple(_value(texture, axis, "") for axis in ("wrapS", "wrapT"))
    paint, reader = _Paint(file.resolvedPath or file.path, wraps=wraps), _source(texture, "st")
    if reader and reader.GetIdAttr().Get() == "UsdTransform2d":
        scale, offset = tuple(_value(reader, "scale", (1, 1))), tuple(_value(reader, "translation", (0, 0)))
        paint = paint._replace(change=(scale, np.radians(_value(reader, "rotation", 0)), offset))
        reader = _source(reader, "in")
    return paint._replace(primvar=str(_value(reader, "varname", "st"))) if reader else paint


def _attribute(shader: Any, name: str) -> Any:
    """The attribute that gives one of a shader's inputs its value, wherever it is connected to."""
    given = shader.GetInput(name)
    return next(iter(given.GetValueProducingAttributes()), None) if given else None


def _value(shader: Any, name: str, default: Any) -> Any:
    attribute = _attribute(shader, name)
    return default if attribute is None or attribute.Get() is None else attribute.Get()


def _source(shader: Any, name: str) -> Any:
    """The shader whose output feeds an input, or None."""
    from pxr import UsdShade

    attribute = _attribute(shader, name)
    return UsdShade.Shader(attribute.GetPrim()) if attribute and attribute.GetNamespace() == "outputs" else None
