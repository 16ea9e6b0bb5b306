"""Layers that colour the surface pixel by pixel: colour maps, patches and wireframes.

They are laid over the scan's own texture, and have smooth edges however coarse its mesh is.
"""

import math
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QImage

from ...core.colour_scale import STEPS, ColourMap, Limits
from ...core.geometry.mesh import Mesh
from ...core.geometry.render import Camera, moved, rasterise, render
from .canvas import Canvas
from .drawable import lighting

MAX_PIXELS = 2400  # along a tint's side
ON_SURFACE_MM = 4.0  # A tint's mesh may lie this far behind the scan's.
EDGE_COVERAGE = 0.5, 0.62  # A map fades in between these.
MAX_PATCH_OPACITY = 0.5  # where very many overlap
MAP_AMBIENT = 0.72  # Maps are lit only a little, so that their colours can be read off the scale.


@dataclass(frozen=True)
class _Square:
    """The part of the view that a tint covers."""

    corner: np.ndarray
    side: float
    pixels: int

    @property
    def step(self) -> float:
        return self.side / self.pixels

    def depths(self, canvas: Canvas) -> np.ndarray:
        middles = (np.arange(self.pixels) + 0.5) * self.step
        return canvas.depths.on_grid(self.corner[0] + middles, self.corner[1] + middles)

    def on_surface(self, canvas: Canvas, depth: np.ndarray) -> np.ndarray:
        """Where a mesh with these depths can be seen on the surface."""
        surface = self.depths(canvas)
        return (surface > -np.inf) & (surface - depth < ON_SURFACE_MM)

    def paint(self, canvas: Canvas, colours: np.ndarray, alpha: np.ndarray) -> None:
        """`colours` are packed as Qt's 0xRRGGBB, and `alpha` runs from 0 to 255."""
        pixels = alpha.astype(np.uint32) << 24 | colours
        picture = QImage(pixels.data, self.pixels, self.pixels, QImage.Format.Format_ARGB32)
        canvas.painter.drawImage(QRectF(self.corner[0], self.corner[1], self.side, self.side), picture)


def draw_colour_map(canvas: Canvas, colour_map: ColourMap, limits: Limits) -> None:
    values, coverage = colour_map.feathered
    if (square := _square_round(canvas, colour_map.vertices[coverage > 0])) is None:
        return
    pose, camera = canvas.view.square(square.corner, square.side, square.pixels)
    pose = canvas.pose.then(pose)
    light = lighting(Mesh(colour_map.vertices, colour_map.triangles), pose.rotation)
    # The renderer blends three numbers across each triangle. Colours are looked up afterwards, so bands stay true.
    channels = np.rint(255 * np.column_stack([colour_map.shares(values, limits), light, coverage])).astype(np.uint8)
    drawn = render(Mesh(colour_map.vertices, colour_map.triangles, channels), pose, camera)
    assert drawn.colour is not None
    levels = np.linspace(0, 1, STEPS)
    lit = (colour_map.colours[:, None] * (MAP_AMBIENT + (1 - MAP_AMBIENT) * levels[:, None])).astype(np.uint32)
    packed = lit[..., 0] << 16 | lit[..., 1] << 8 | lit[..., 2]
    alpha = np.interp(levels, EDGE_COVERAGE, [0, 255]).astype(np.uint8).take(drawn.colour[..., 2])
    colours = packed.take(drawn.colour[..., 0].astype(np.uint16) * STEPS + drawn.colour[..., 1])
    square.paint(canvas, colours, alpha * square.on_surface(canvas, drawn.depth))


def draw_wireframe(canvas: Canvas, mesh: Mesh, colour: str, width: float) -> None:
    if (square := _square_round(canvas, mesh.vertices)) is None:
        return
    pose, camera = canvas.view.square(square.corner, square.side, square.pixels)
    places = moved(mesh.vertices, canvas.pose.then(pose))
    depth, triangle, weights = rasterise(places, mesh.triangles, camera)
    seen = np.flatnonzero(square.on_surface(canvas, depth))
    # A corner's weight, times the triangle's height over the opposite edge, is the distance from that edge.
    from_edges = weights.reshape(-1, 3).take(seen, 0) * _heights(places, mesh, camera).take(triangle.take(seen), 0)
    nearest = np.minimum(np.minimum(from_edges[:, 0], from_edges[:, 1]), from_edges[:, 2])
    alpha, line = np.zeros(depth.size, np.uint8), width / square.step
    alpha[seen] = 255 * (line / 2 + 0.5 - nearest).clip(0, min(line, 1))
    square.paint(canvas, _packed(colour), alpha.reshape(depth.shape))


def draw_patches(canvas: Canvas, centres: np.ndarray, radii_mm: np.ndarray, colour: str) -> None:
    """Tints the surface within each radius of its centre. Overlaps are deeper, and the whole has an outline."""
    radii_mm = radii_mm * canvas.pose.scale
    radii = radii_mm / canvas.view.mm_per_pixel
    if (square := _square_round(canvas, centres, radii.max(initial=0) + 2)) is None:
        return
    pitch_mm = square.step * canvas.view.mm_per_pixel
    depth, steps = square.depths(canvas) / np.float32(pitch_mm), np.arange(square.pixels, dtype=np.float32) + 0.5
    middles = (canvas.project(centres) - [*square.corner, 0]) / [square.step, square.step, pitch_mm]
    count, inside = np.zeros(depth.shape, np.float32), np.full(depth.shape, -np.inf, np.float32)
    for (x, y, z), radius in zip(middles.tolist(), (radii_mm / pitch_mm).tolist(), strict=True):
        rows, columns = (slice(max(int(at - radius) - 1, 0), max(int(at + radius) + 2, 0)) for at in (y, x))
        within = radius - np.sqrt(
            (steps[rows, None] - y) ** 2 + (steps[columns] - x) ** 2 + (depth[rows, columns] - z) ** 2
        )
        count[rows, columns] += np.minimum(np.maximum(within, 0), 1)
        np.maximum(inside[rows, columns], within, out=inside[rows, columns])
    outline = (1.2 - abs(inside * square.step - 0.6)).clip(0, 1)
    square.paint(canvas, _packed(colour), 255 * np.maximum(MAX_PATCH_OPACITY * count / (count + 0.8), 0.9 * outline))


def _square_round(canvas: Canvas, places: np.ndarray, margin: float = 1.0) -> _Square | None:
    """None if none of the places is near the view."""
    if not len(places):
        return None
    pixels = canvas.project(places)[:, :2]
    low = np.floor(np.maximum(pixels.min(0) - margin, 0))
    sides = np.ceil(np.minimum(pixels.max(0) + margin, canvas.view.size)) - low
    if not (sides > 0).all():
        return None
    return _Square(low, float(sides.max()), min(math.ceil(sides.max() * canvas.detail), MAX_PIXELS))


def _heights(places: np.ndarray, mesh: Mesh, camera: Camera) -> np.ndarray:
    """Each triangle's heights (triangles, 3) in pixels, from each corner to the opposite edge."""
    corners = (places[:, :2] @ [1, 1j] / camera.pitch)[mesh.triangles]
    edges = np.roll(corners, 1, 1) - np.roll(corners, -1, 1)
    twice_area = abs((edges[:, 0].conj() * edges[:, 1]).imag)
    return (twice_area[:, None] / np.maximum(abs(edges), 1e-9)).astype(np.float32)


def _packed(colour: str) -> np.ndarray:
    return np.array(QColor(colour).rgb() & 0xFFFFFF, np.uint32)
