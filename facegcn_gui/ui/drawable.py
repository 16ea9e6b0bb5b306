"""A surface as VTK draws it. It is made on the loading thread, so that showing a frame is only a swap."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
import pyvista
from vtkmodules.vtkFiltersCore import vtkTriangleMeshPointNormals

from ..core.geometry.render import cast_ray
from ..core.geometry.surface import Surface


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
            cast_ray(surface.mesh, np.zeros(3), np.eye(3))  # compiles here what a click will need
        _made[surface] = _make(surface)
    return _made[surface]


def _make(surface: Surface) -> Drawable:
    mesh = surface.mesh.split_at_seams()
    normals = vtkTriangleMeshPointNormals()
    normals.SetInputData(pyvista.PolyData.from_regular_faces(mesh.vertices, mesh.triangles))
    normals.Update()
    shape, image = pyvista.PolyData(normals.GetOutput()), None
    if mesh.texture:
        shape.active_texture_coordinates = mesh.texture.uv * np.float32([1, -1]) + np.float32([0, 1])
        height, width = mesh.texture.image.shape[:2]
        image = pyvista.ImageData(dimensions=(width, height, 1))
        image.point_data["rgb"] = mesh.texture.image.reshape(-1, 3)
    elif mesh.colours is not None:
        shape.point_data["rgb"] = mesh.colours
    return Drawable(shape, image, np.array(shape.center), shape.length / 2)
