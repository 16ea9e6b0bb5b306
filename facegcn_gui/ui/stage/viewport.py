"""The OpenGL view of the mesh. `Overlay` draws everything else over it."""

from collections import defaultdict
from dataclasses import replace
from functools import cached_property

import numpy as np
import pyvista
from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QVBoxLayout, QWidget
from pyvistaqt import QtInteractor
from vtkmodules.vtkCommonCore import vtkFloatArray
from vtkmodules.vtkRenderingCore import vtkActor, vtkPolyDataMapper, vtkTexture

from .drawable import Drawable
from .view import View

BACKGROUND = "#23272e"
CLAY = 0.62
GHOST = (0.34, 0.71, 0.91)
ZOOM_PER_NOTCH = 1.2
REST_MS, MAX_TRIANGLES_IN_MOTION = 200, 1_000_000
SOFTWARE_RENDERERS = ("llvmpipe", "softpipe", "software", "swiftshader", "basic render")


class Viewport(QtInteractor):
    view_changed = Signal()

    def __init__(self) -> None:
        super().__init__(auto_update=False, multi_samples=0, lighting="none")
        self.setAcceptDrops(False)  # the window takes them
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # VTK's own keys would quit or restyle the view
        self.set_background(BACKGROUND)
        self.add_light(pyvista.Light(position=(0.15, 0.3, 1), light_type="camera light"))
        self._skin, self._skin_mapper, self._skin_texture = vtkActor(), vtkPolyDataMapper(), vtkTexture()
        self._skin_texture.InterpolateOn()
        self._skin_texture.RepeatOff()
        self._skin_mapper.SetColorModeToDirectScalars()
        self._skin_mapper.SetInputData(pyvista.PolyData())
        self._skin.SetMapper(self._skin_mapper)
        self.renderer.AddActor(self._skin)
        self._ghost = vtkActor(mapper=vtkPolyDataMapper(scalar_visibility=False), visibility=False)
        self._ghost.GetProperty().SetColor(*GHOST)
        self._ghost.GetProperty().SetOpacity(0.6)
        self.renderer.AddActor(self._ghost)
        self._rest = QTimer(self, singleShot=True, interval=REST_MS)
        self._rest.timeout.connect(self.update)
        self._drawn: pyvista.PolyData | None = None
        self._shown: tuple[Drawable | None, bool] = (None, True)
        self._view, self._depth_values = View(), vtkFloatArray()
        self._depth, self._depth_range = np.ones((1, 1), np.float32), (1.0, -1.0)

    @property
    def view(self) -> View:
        return replace(self._view, size=(self.width(), self.height()))

    def look(self, view: View) -> None:
        self.follow(view)
        self.view_changed.emit()

    @property
    def is_moving(self) -> bool:
        return self._rest.isActive()

    @cached_property
    def _is_software(self) -> bool:
        return any(word in self.opengl_facts()["OpenGL renderer"].casefold() for word in SOFTWARE_RENDERERS)

    def opengl_facts(self) -> dict[str, str]:
        lines = (line.partition(" string:") for line in self.GetRenderWindow().ReportCapabilities().splitlines())
        return defaultdict(str, {name: value.strip() for name, _, value in lines})

    def mark_moving(self) -> None:
        """Note that the view or the frame is moving. Until it rests, a slow display draws a lighter mesh."""
        self._rest.start()

    def steer(self, view: View) -> None:
        """Move the camera by one step of a gesture, such as a drag."""
        self.mark_moving()
        self.look(view)

    def follow(self, view: View) -> None:
        self._view = view
        self.update()

    def scroll_zoom(self, event: QWheelEvent) -> None:
        self.steer(
            self.view.zoomed(ZOOM_PER_NOTCH ** (event.angleDelta().y() / 120), np.array(event.position().toTuple()))
        )

    def cover_with(self, overlay: QWidget) -> None:
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(overlay)
        overlay.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)

    def show_ghost(self, mesh: Drawable | None) -> None:
        """Show a second, tinted surface, which is visible where it stands in front of the first."""
        if mesh or self._ghost.GetVisibility():
            self._ghost.GetMapper().SetInputDataObject(mesh.shape if mesh else pyvista.PolyData())
            self._ghost.SetVisibility(mesh is not None)
            self.update()

    def show_mesh(self, mesh: Drawable | None, coloured: bool) -> None:
        if self._shown[0] is mesh and self._shown[1] == coloured:
            return
        self._shown = mesh, coloured
        self._skin.SetVisibility(mesh is not None)
        if mesh:
            textured, painted = coloured and mesh.image is not None, coloured and "rgb" in mesh.shape.point_data
            self._skin_mapper.SetScalarVisibility(painted)
            if textured:
                self._skin_texture.SetInputData(mesh.image)
            self._skin.SetTexture(self._skin_texture if textured else None)  # type: ignore[arg-type]
            look = self._skin.GetProperty()
            look.SetColor([1.0 if textured or painted else CLAY] * 3)
            look.SetAmbient(0.6 if textured or painted else 0.15)
            look.SetDiffuse(0.45 if textured or painted else 0.85)
        self.update()

    def hidden_by_mm(self, projected: np.ndarray) -> np.ndarray:
        """How far each point (..., 3) from `View.project` lies behind the surface drawn over it; NaN for NaN."""
        height, width = self._depth.shape
        # fmax also turns NaN into 0.
        columns = np.minimum(np.fmax(projected[..., 0] * (width / max(self.width(), 1)), 0), width - 1).astype(int)
        rows = np.minimum(np.fmax(projected[..., 1] * (height / max(self.height(), 1)), 0), height - 1).astype(int)
        near, far = self._depth_range
        return near + self._depth[height - 1 - rows, columns] * (far - near) - projected[..., 2]

    def paintGL(self) -> None:
        mesh = self._shown[0]
        if mesh is None or self._closed:
            super().paintGL()
            return
        in_motion = self.is_moving and (mesh.shape.n_cells > MAX_TRIANGLES_IN_MOTION or self._is_software)
        shape = mesh.light if in_motion and mesh.light is not None else mesh.shape
        if shape is not self._drawn:
            self._skin_mapper.SetInputData(shape)
            self._drawn = shape
        view, camera = self.view, self.renderer.GetActiveCamera()
        near = float(view.project(mesh.centre)[2]) + mesh.radius + 1
        self._depth_range = near, near - 2 * mesh.radius - 2
        eye = view.centre + (near + 1) * view.rotation[2]
        camera.ParallelProjectionOn()
        camera.SetParallelScale(view.mm_per_pixel * self.height() / 2)
        camera.SetPosition(*eye)
        camera.SetFocalPoint(*(eye - 100 * view.rotation[2]))
        camera.SetViewUp(*view.rotation[1])
        camera.SetClippingRange(1, 2 * mesh.radius + 3)
        super().paintGL()
        width, height = self.GetRenderWindow().GetSize()
        self.GetRenderWindow().GetZbufferData(0, 0, width - 1, height - 1, self._depth_values)
        self._depth = np.asarray(pyvista.convert_array(self._depth_values)).reshape(height, width)
