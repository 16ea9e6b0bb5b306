"""The OpenGL view of a picture's meshes. Its overlay paints everything else."""

from collections import defaultdict
from dataclasses import replace
from functools import cached_property

import numpy as np
from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QShowEvent, QWheelEvent
from PySide6.QtWidgets import QVBoxLayout, QWidget
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkCommonCore import vtkFloatArray
from vtkmodules.vtkCommonDataModel import vtkPolyData
from vtkmodules.vtkRenderingCore import vtkActor, vtkLight, vtkPolyDataMapper, vtkRenderer, vtkTexture

from ..state.view_options import Look, ViewOptions
from .canvas import Canvas
from .drawable import CLAY, GHOST, OWN_COLOURS, TOWARDS_LAMP, Drawable, Material
from .picture import Picture
from .view import DepthMap, View
from .vtk_widget import VtkWidget

BACKGROUND = "#23272e"
ZOOM_PER_NOTCH = 1.2
REST_MS, MAX_TRIANGLES_IN_MOTION = 200, 1_000_000
TINT_PIXELS_IN_MOTION = 320  # along the view's shorter side
SOFTWARE_RENDERERS = ("llvmpipe", "softpipe", "software", "swiftshader", "basic render")


class Viewport(VtkWidget):
    view_changed = Signal()

    def __init__(self, options: ViewOptions | None = None) -> None:
        super().__init__()
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # VTK's own keys would quit or restyle the view
        self.renderer, lamp = vtkRenderer(), vtkLight()
        self.renderer.SetBackground(QColor(BACKGROUND).getRgbF()[:3])  # type: ignore[index]
        lamp.SetLightTypeToCameraLight()
        lamp.SetPosition(*TOWARDS_LAMP)
        self.renderer.AddLight(lamp)
        self.GetRenderWindow().SetMultiSamples(0)
        self.GetRenderWindow().AddRenderer(self.renderer)
        self.GetRenderWindow().GetInteractor().SetInteractorStyle(None)
        self.GetRenderWindow().GetInteractor().Initialize()
        self._skin, self._skin_mapper, self._skin_texture = vtkActor(), vtkPolyDataMapper(), vtkTexture()
        self._skin_texture.InterpolateOn()
        self._skin_texture.RepeatOff()
        self._skin_mapper.SetColorModeToDirectScalars()
        self._skin_mapper.SetInputData(vtkPolyData())
        self._skin.SetMapper(self._skin_mapper)
        self.renderer.AddActor(self._skin)
        self._ghost = vtkActor(mapper=vtkPolyDataMapper(scalar_visibility=False), visibility=False)
        _give_material(self._ghost, GHOST)
        self.renderer.AddActor(self._ghost)
        self._rest = QTimer(self, singleShot=True, interval=REST_MS)
        self._rest.timeout.connect(self.update)
        self._drawn: vtkPolyData | None = None
        self._options, self.picture = options, Picture()
        self._view, self._depth_values = View(), vtkFloatArray()
        self._depth_mm = np.full((1, 1), -np.inf, np.float32)
        self._cover = QVBoxLayout(self)
        self._cover.setContentsMargins(0, 0, 0, 0)
        self.overlay: QWidget = PictureOverlay(self)
        self._cover.addWidget(self.overlay)
        if options:
            options.changed.connect(self._repaint_overlay)

    @property
    def view(self) -> View:
        return replace(self._view, size=(self.width(), self.height()))

    @property
    def depths(self) -> DepthMap:
        return DepthMap(self.view, self._depth_mm)

    @property
    def is_moving(self) -> bool:
        return self._rest.isActive()

    @cached_property
    def _is_software(self) -> bool:
        return any(word in self.opengl_facts()["OpenGL renderer"].casefold() for word in SOFTWARE_RENDERERS)

    def opengl_facts(self) -> dict[str, str]:
        lines = (line.partition(" string:") for line in self.GetRenderWindow().ReportCapabilities().splitlines())
        return defaultdict(str, {name: value.strip() for name, _, value in lines})

    def look(self, view: View) -> None:
        self.follow(view)
        self.view_changed.emit()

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
        """Put an overlay of one's own in place of the plain one."""
        self._cover.replaceWidget(self.overlay, overlay)
        self.overlay.hide()
        self.overlay.deleteLater()
        self.overlay = overlay
        overlay.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)

    def show_picture(self, picture: Picture) -> None:
        before, self.picture = self.picture, picture
        if before.mesh is not picture.mesh or before.coloured != picture.coloured:
            self._show_mesh(picture.mesh, picture.coloured)
        if before.ghost is not picture.ghost:
            self._ghost.GetMapper().SetInputDataObject(picture.ghost.shape if picture.ghost else vtkPolyData())
            self._ghost.SetVisibility(picture.ghost is not None)
            self.update()
        if self._options and before.colour_map is not picture.colour_map:
            self._options.map_shown.emit()
        self.overlay.update()

    def paint_picture(self, painter: QPainter) -> Canvas:
        """Paints what lies over the meshes, and returns the canvas for anything more."""
        quick = min(TINT_PIXELS_IN_MOTION / max(min(self.view.size), 1), 1)
        canvas = Canvas(painter, self.depths, quick if self.is_moving else self.devicePixelRatioF())
        self.picture.paint(canvas, self._options.look if self._options else Look())
        return canvas

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if self._options:
            self._options.map_shown.emit()

    def paintGL(self) -> None:
        mesh = self.picture.mesh
        if mesh is None:
            super().paintGL()
            return
        in_motion = self.is_moving and (mesh.shape.n_cells > MAX_TRIANGLES_IN_MOTION or self._is_software)
        shape = mesh.light if in_motion and mesh.light is not None else mesh.shape
        if shape is not self._drawn:
            self._skin_mapper.SetInputData(shape)
            self._drawn = shape
        view, camera = self.view, self.renderer.GetActiveCamera()
        near = float(view.project(mesh.centre)[2]) + mesh.radius + 1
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
        shares = vtk_to_numpy(self._depth_values).reshape(height, width)[::-1]
        self._depth_mm = near - shares * (2 * mesh.radius + 2)
        self._depth_mm[shares == 1] = -np.inf

    def _repaint_overlay(self) -> None:
        self.overlay.update()

    def _show_mesh(self, mesh: Drawable | None, coloured: bool) -> None:
        self._skin.SetVisibility(mesh is not None)
        if mesh:
            textured, painted = coloured and mesh.image is not None, coloured and "rgb" in mesh.shape.point_data
            self._skin_mapper.SetScalarVisibility(painted)
            if textured:
                self._skin_texture.SetInputData(mesh.image)
            self._skin.SetTexture(self._skin_texture if textured else None)  # type: ignore[arg-type]
            _give_material(self._skin, OWN_COLOURS if textured or painted else CLAY)
        self.update()


class PictureOverlay(QWidget):
    """Paints the viewport's picture. A drag turns the view, a drag with the right button or Shift pans it."""

    def __init__(self, viewport: Viewport) -> None:
        super().__init__(viewport)
        self._viewport, self._last = viewport, np.zeros(2)
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)

    def paintEvent(self, _: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self._viewport.paint_picture(painter)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._last = np.array(event.position().toTuple())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        pixel, view = np.array(event.position().toTuple()), self._viewport.view
        orbits = event.buttons() == Qt.MouseButton.LeftButton and not event.modifiers()
        self._viewport.steer(view.orbited(pixel - self._last) if orbits else view.panned(pixel - self._last))
        self._last = pixel

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        event.accept()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._viewport.scroll_zoom(event)


def visible_viewports(parent: QWidget) -> list[Viewport]:
    """Those that show a mesh just now, from left to right."""
    shown = [one for one in parent.findChildren(Viewport) if one.isVisible() and one.picture.mesh]
    return sorted(shown, key=lambda one: one.mapToGlobal(one.rect().topLeft()).x())


def _give_material(actor: vtkActor, material: Material) -> None:
    look = actor.GetProperty()
    look.SetColor(*material.colour)
    look.SetAmbient(material.ambient)
    look.SetDiffuse(material.diffuse)
    look.SetOpacity(material.opacity)
