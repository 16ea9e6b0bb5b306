"""All that a viewport shows. Nothing in it changes, so a figure can be drawn from it on another thread."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from PySide6.QtGui import QPainter

from ...core.colour_scale import ColourMap
from ..state.view_options import Look
from .canvas import Canvas
from .captions import draw_colour_bar
from .drawable import Drawable
from .tints import draw_colour_map

FULL_TEXT_WIDTH = 400  # pixels; a narrower view has smaller text


@dataclass(frozen=True)
class Picture:
    mesh: Drawable | None = None
    colour_map: ColourMap | None = None
    draw: Callable[[Canvas], None] = lambda _: None  # It draws the rest, over the mesh and the colour map.
    caption: str = ""  # It heads the picture in a figure.
    ghost: Drawable | None = None  # a second, tinted surface, which shows where it stands in front of the first
    coloured: bool = True  # Otherwise the mesh is drawn as clay.
    has_legends: bool = True  # A second view of the same scene needn't repeat the values, legend and colour bar.
    unit: tuple[str, float] | None = "mm", 1.0  # the scale bar's unit and its millimetres; None for no true scale

    def without_legends(self) -> "Picture":
        return replace(self, caption="", has_legends=False)

    def paint(self, canvas: Canvas, look: Look) -> None:
        """Paints everything but the meshes."""
        canvas = replace(canvas, has_legends=self.has_legends)
        font = canvas.painter.font()
        font.setPointSizeF(font.pointSizeF() * max(min(canvas.area.width() / FULL_TEXT_WIDTH, 1), 0.8))
        canvas.painter.setFont(font)
        canvas.painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
        if self.colour_map:
            with canvas.faded(look.map_opacity):
                draw_colour_map(canvas, self.colour_map, look.limits_of(self.colour_map))
        self.draw(canvas)
        if self.colour_map and self.has_legends:
            draw_colour_bar(canvas, self.colour_map, look.limits_of(self.colour_map))
