"""A surface as VTK draws it. It is made on the loading thread, so that showing a frame is only a swap."""

from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import numpy as np
import pyvista
from vtkmodules.vtkFiltersCore import vtkTriangleMeshPointNormals

from ...core.colour_scale import coloured
from ...core.geometry.alignment import UNMOVED
from ...core.geometry.mesh import Mesh
from ...core.geometry.render import Camera, render
from ...core.geometry.surface import Surface
from ...core.workflows.scene import Scene

DEFORMATION_RANGE_MM = 10.0
LIGHT_CELLS, MIN_TRIANGLES_TO_LIGHTEN = 110, 20_000  # cells along the diagonal


@dataclass(frozen=True)
class Drawable:
    shape: pyvista.PolyData
    image: pyvista.ImageData | None
    centre: np.ndarray
    radius: float
    light: pyvista.PolyData | None  # stands in for `shape` while things move


_made: WeakKeyDictionary[Surface | Scene, Drawable] = WeakKeyDictionary()


def drawable(surface: Surface) -> Drawable:
    if surface not in _made:
        if not _made:
            render(surface.mesh, UNMOVED, Camera(1, 1.0))  # This compiles the renderer, so the first click needn't.
        _made[surface] = drawable_mesh(surface.mesh)
    return _made[surface]


def scene_drawable(scene: Scene) -> Drawable | None:
    if scene.surface is None or scene.deformation_mm is None:
        return drawable(scene.surface) if scene.surface else None
    if scene not in _made:
        colours = coloured(scene.deformation_mm / DEFORMATION_RANGE_MM)
        _made[scene] = drawable_mesh(replace(scene.surface.mesh, colours=colours, texture=None))
    return _made[scene]


def drawable_mesh(mesh: Mesh) -> Drawable:
    shape, image, light = _shape(mesh), None, None
    if mesh.texture:
        height, width = mesh.texture.image.shape[:2]
        image = pyvista.ImageData(dimensions=(width, height, 1))
        image.point_data["rgb"] = mesh.texture.image.reshape(-1, 3)
    if len(mesh.triangles) > MIN_TRIANGLES_TO_LIGHTEN and shape.length:
        coarse = mesh.coarsened(shape.length / LIGHT_CELLS)
        light = _shape(coarse) if len(coarse.triangles) else None
    return Drawable(shape, image, np.array(shape.center), shape.length / 2, light)


def _shape(mesh: Mesh) -> pyvista.PolyData:
    mesh = mesh.split_at_seams()
    normals = vtkTriangleMeshPointNormals()
    normals.SetInputData(pyvista.PolyData.from_regular_faces(mesh.vertices, mesh.triangles))
    normals.Update()
    shape = pyvista.PolyData(normals.GetOutput())
    if mesh.texture:
        shape.active_texture_coordinates = (mesh.texture.uv * [1, -1] + [0, 1]).astype(np.float32)
    elif mesh.colours is not None:
        shape.point_data["rgb"] = mesh.colours
    return shape
