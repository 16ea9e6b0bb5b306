"""A surface as VTK draws it, and how it is lit. It is made on the loading thread, so showing a frame is only a swap."""

import math
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import numpy as np
import pyvista
from PIL import Image
from vtkmodules.vtkFiltersCore import vtkTriangleMeshPointNormals

from ...core.geometry.alignment import UNMOVED
from ...core.geometry.mesh import Mesh, Texture
from ...core.geometry.normals import vertex_normals
from ...core.geometry.render import Camera, render
from ...core.geometry.surface import Surface
from ...core.workflows.scene import Scene

LIGHT_CELLS, MIN_TRIANGLES_TO_LIGHTEN = 110, 20_000  # cells along the diagonal
SMALL_TEXTURE_PIXELS = 1024
TOWARDS_LAMP = np.array([0.15, 0.3, 1.0])  # in the camera's axes


@dataclass(frozen=True)
class Material:
    colour: tuple[float, float, float]
    ambient: float
    diffuse: float
    opacity: float = 1.0


OWN_COLOURS = Material((1.0, 1.0, 1.0), 0.6, 0.45)
CLAY = Material((0.62, 0.62, 0.62), 0.15, 0.85)
GHOST = Material((0.34, 0.71, 0.91), 0.0, 1.0, 0.6)


@dataclass(frozen=True)
class Drawable:
    mesh: Mesh
    shape: pyvista.PolyData
    image: pyvista.ImageData | None
    centre: np.ndarray
    radius: float
    light: pyvista.PolyData | None  # stands in for `shape` while things move


_made: WeakKeyDictionary[Surface, Drawable] = WeakKeyDictionary()


def drawable(surface: Surface) -> Drawable:
    if surface not in _made:
        _made[surface] = drawable_mesh(surface.mesh)
    return _made[surface]


def scene_drawable(scene: Scene) -> Drawable | None:
    surface = scene.unwrapped.surface if scene.unwrapped else scene.surface
    return drawable(surface) if surface else None


def drawable_mesh(mesh: Mesh) -> Drawable:
    shape, image, light = _shape(mesh), _image(mesh), None
    if len(mesh.triangles) > MIN_TRIANGLES_TO_LIGHTEN and shape.length:
        coarse = mesh.coarsened(shape.length / LIGHT_CELLS)
        light = _shape(coarse) if len(coarse.triangles) else None
    return Drawable(mesh, shape, image, np.array(shape.center), shape.length / 2, light)


def with_small_texture(full: Drawable) -> Drawable:
    """The same shape in less memory, for frames that are only seen in passing."""
    mesh, texture = full.mesh, full.mesh.texture
    if texture and (factor := math.ceil(max(texture.image.shape) / SMALL_TEXTURE_PIXELS)) > 1:
        mesh = replace(mesh, texture=replace(texture, image=np.asarray(Image.fromarray(texture.image).reduce(factor))))
    return replace(full, mesh=mesh, image=_image(mesh))


def lighting(mesh: Mesh, rotation: np.ndarray) -> np.ndarray:
    """How squarely (vertices,) the lamp shines on each vertex, from 0 to 1, for a camera that is turned so."""
    normals = vertex_normals(mesh.vertices, mesh.triangles)
    return abs(normals @ (TOWARDS_LAMP / np.linalg.norm(TOWARDS_LAMP) @ rotation)).clip(0, 1)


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


def _image(mesh: Mesh) -> pyvista.ImageData | None:
    if mesh.texture is None:
        return None
    height, width = mesh.texture.image.shape[:2]
    image = pyvista.ImageData(dimensions=(width, height, 1))
    image.point_data["rgb"] = mesh.texture.image.reshape(-1, 3)
    return image


def compile_renderer() -> None:
    """Loads the loops that close-ups and tints use, so that the window's thread needn't when they are first drawn."""
    vertices, triangles = np.eye(3, dtype=np.float32), np.array([[0, 1, 2]], np.int32)
    colours = np.zeros((3, 3), np.uint8)
    texture = Texture(colours[None], vertices[:, :2].copy(), triangles)
    for mesh in (Mesh(vertices.astype(float), triangles, colours), Mesh(vertices, triangles, texture=texture)):
        render(mesh, UNMOVED, Camera(4, 1.0)).picture()
        lighting(mesh, np.eye(3))
