"""Draws pictures at any size, without OpenGL, so that figures and videos can be made in the background."""

from dataclasses import dataclass, replace
from enum import Enum
from itertools import product

import numpy as np
from PIL import Image
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QImage, QPainter

from ...core.geometry.mesh import Mesh
from ...core.geometry.render import render
from ..state.view_options import Look
from .canvas import Canvas
from .captions import SCALE_BAR_HEIGHT, draw_heading, draw_scale_bar
from .drawable import CLAY, GHOST, OWN_COLOURS, Material, lighting
from .picture import Picture
from .view import DepthMap, View
from .viewport import BACKGROUND

TILE = 1024  # Meshes are drawn in squares of at most this many pixels, which bounds the memory that it takes.
MIN_VIEW_PIXELS = 420  # A smaller view is drawn as if it were this large, or its text would crowd the figure.
MAX_PIXELS_TO_SMOOTH = 1_500_000  # Smaller figures are drawn at twice the size, so that outlines aren't jagged.


class Background(Enum):
    WHITE = "White"
    TRANSPARENT = "Transparent"
    DARK = "Dark"


FILLS = {Background.WHITE: "white", Background.TRANSPARENT: "transparent", Background.DARK: BACKGROUND}


@dataclass(frozen=True)
class FigureOptions:
    size: tuple[int, int]  # in pixels
    background: Background = Background.WHITE
    scale_bar: bool = True
    captions: bool = True


@dataclass(frozen=True)
class Pane:
    """A viewport's picture and camera."""

    picture: Picture
    view: View


def draw_figure(panes: list[Pane], look: Look, options: FigureOptions) -> Image.Image:
    """The panes side by side. Markers and text keep the size, beside the face, that they have on screen."""
    figure = blank_figure(options)
    width, height = options.size[0] // len(panes), options.size[1]
    for number, pane in enumerate(panes):
        zoom = min(width, height) / max(min(pane.view.size), MIN_VIEW_PIXELS)
        view = replace(pane.view, size=(round(width / zoom), round(height / zoom)))
        surfaces, depth_mm = _draw_meshes(pane.picture, view, zoom * (1 + (width * height < MAX_PIXELS_TO_SMOOTH)))
        with QPainter(figure) as painter:
            painter.translate(number * width, 0)
            painter.scale(zoom, zoom)
            canvas = Canvas(painter, DepthMap(view, depth_mm), zoom, options.background is not Background.DARK)
            painter.setClipRect(canvas.area)
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            rows, columns = depth_mm.shape
            painter.drawImage(QRectF(canvas.area), QImage(surfaces.data, columns, rows, QImage.Format.Format_RGBA8888))
            if options.scale_bar and pane.picture.unit and view.size[0] < view.size[1]:
                canvas.room_at_bottom(SCALE_BAR_HEIGHT)  # In a narrow view the other captions must go above it.
            pane.picture.paint(canvas, look)
            if options.captions and pane.picture.caption:
                draw_heading(canvas, pane.picture.caption)
            if options.scale_bar and pane.picture.unit:
                draw_scale_bar(canvas, *pane.picture.unit)
    return as_image(figure, options)


def blank_figure(options: FigureOptions) -> QImage:
    figure = QImage(*options.size, QImage.Format.Format_ARGB32_Premultiplied)
    figure.fill(QColor(FILLS[options.background]))
    return figure


def as_image(figure: QImage, options: FigureOptions) -> Image.Image:
    plain = figure.convertToFormat(QImage.Format.Format_RGBA8888)
    image = Image.frombytes("RGBA", options.size, bytes(plain.constBits()))
    return image if options.background is Background.TRANSPARENT else image.convert("RGB")


def _draw_meshes(picture: Picture, view: View, zoom: float) -> tuple[np.ndarray, np.ndarray]:
    """The lit surfaces (rows, columns, 4), clear where there is none, and the depths of the first."""
    assert picture.mesh
    own = picture.mesh.mesh
    has_colour = picture.coloured and own.has_colour
    colours, depth_mm = _draw_mesh(
        own if has_colour else own.without_colour(), OWN_COLOURS if has_colour else CLAY, view, zoom
    )
    if picture.ghost:
        ghost, ghost_mm = _draw_mesh(picture.ghost.mesh.without_colour(), GHOST, view, zoom)
        ghost[..., 3] = np.where(ghost_mm > depth_mm, 255 * GHOST.opacity, 0)
        colours = np.array(Image.alpha_composite(Image.fromarray(colours), Image.fromarray(ghost)))
    return colours, depth_mm


def _draw_mesh(mesh: Mesh, material: Material, view: View, zoom: float) -> tuple[np.ndarray, np.ndarray]:
    columns, rows = (round(side * zoom) for side in view.size)
    colours, depth_mm = np.zeros((rows, columns, 4), np.uint8), np.empty((rows, columns), np.float32)
    light = (material.ambient + material.diffuse * lighting(mesh, view.rotation))[:, None] * material.colour
    brightest = material.ambient + material.diffuse
    lit = Mesh(mesh.vertices, mesh.triangles, np.rint(255 * light / brightest).astype(np.uint8))
    side = min(rows, columns, TILE)
    for top, left in product(range(0, rows, side), range(0, columns, side)):
        pose, camera = view.square(np.array([left, top]) / zoom, side / zoom, side)
        drawn, tile = render(lit, pose, camera), np.s_[top : top + side, left : left + side]
        assert drawn.colour is not None
        paint = render(mesh, pose, camera).colour if mesh.has_colour else None
        shaded = drawn.colour * np.float32(brightest / 255) * (np.uint8(255) if paint is None else paint)
        fitting = np.s_[: rows - top, : columns - left]
        colours[tile][..., :3], depth_mm[tile] = np.minimum(shaded[fitting], 255), drawn.depth[fitting]
    colours[..., 3] = np.isfinite(depth_mm) * np.uint8(255)
    return colours, np.fmax(depth_mm, -np.inf)
