"""A surface as VTK draws it. It is made on the loading thread, so that showing a frame is only a swap."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
import pyvista
from vtkmodules.vtkFiltersCore import vtkTriangleMeshPointNormals

from ..core.geometry.alignment import UNMOVED
from ..core.geometry.mesh import Mesh
from ..core.geometry.render import Camera, render
from ..core.geometry.surface import Surface
from ..core.workflows.colour_scale import coloured
from ..core.workflows.scene import Scene

DEFORMATION_RANGE_MM = 10.0


@dataclass(frozen=True)
class Drawable:
    shape: pyvista.PolyData
    image: pyvista.ImageData | None
    centre: np.ndarray
    radius: float


_made: WeakKeyDictionary[Surface, Drawable] = WeakKeyDictionary()


def drawable(surface: Surface) -> Drawable:
    if surface not in _made:
        if not _made:
            render(surface.mesh, UNMOVED, Camera(1, 1.0))  # compiles here what a click will need
        _made[surface] = drawable_mesh(surface.mesh)
    return _made[surface]


def scene_drawable(scene: Scene) -> Drawable | None:
    if scene.surface is None or scene.deformation_mm is None:
        return drawable(scene.surface) if scene.surface else None
    mesh = scene.surface.mesh
    return drawable_mesh(Mesh(mesh.vertices, mesh.triangles, coloured(scene.deformation_mm / DEFORMATION_RANGE_MM)))


def drawable_mesh(mesh: Mesh) -> Drawable:
    mesh = mesh.split_at_seams()
    normals = vtkTriangleMeshPointNormals()
    normals.SetInputData(pyvista.PolyData.from_regular_faces(mesh.vertices, mesh.triangles))
    normals.Update()
    shape, image = pyvista.PolyData(normals.GetOutput()), None
    if mesh.texture:
        shape.active_texture_coordinates = (mesh.texture.uv * [1, -1] + [0, 1]).astype(np.float32)
        height, width = mesh.texture.image.shape[:2]
        image = pyvista.ImageData(dimensions=(width, height, 1))
        image.point_data["rgb"] = mesh.texture.image.reshape(-1, 3)
    elif mesh.colours is not None:
        shape.point_data["rgb"] = mesh.colours
    return Drawable(shape, image, np.array(shape.center), shape.length / 2)
