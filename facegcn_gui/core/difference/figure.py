"""The before-and-after figure: both faces, the map of their distances, and a section through them."""

from pathlib import Path

import numpy as np
from matplotlib import rc_context
from matplotlib.cm import ScalarMappable
from matplotlib.collections import LineCollection
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure, SubFigure

from ..colour_scale import Limits
from ..io.atomic import replacing, require_suffix
from ..measuring.figure import FIGURE_TYPES, STYLE
from .difference import Difference
from .pictures import CAMERA, face_picture
from .section import Plane

COLOURS = {"First": "#3b87c2", "Second": "#e0702a"}  # They show on light and on dark.
SECTION_MARGIN_MM, SCALE_BAR_MM = 8.0, 50.0


def write_figure(difference: Difference, plane: Plane, path: Path, limits: Limits | None = None) -> Path:
    """`limits` are the distances that get the first and last colours."""
    require_suffix(path, *FIGURE_TYPES)
    colour_map, half, (before, after) = difference.map_on_after(), CAMERA.span / 2, difference.meshes
    limits = limits or colour_map.limits
    pictures = [
        (f"First: {difference.before.title}", face_picture(before)),
        (f"Second: {difference.after.title}", face_picture(after)),
        ("From the first to the second", face_picture(after.without_colour(), colour_map, limits)),
    ]
    with rc_context(STYLE):
        figure = Figure((11.5, 3.8), layout="constrained")
        cells = figure.add_gridspec(1, 2, width_ratios=[3.2, 1])
        left, right = figure.add_subfigure(cells[0]), figure.add_subfigure(cells[1])
        faces = left.subplots(1, 3)
        for axes, (title, picture) in zip(faces, pictures, strict=True):
            axes.imshow(picture, extent=(-half, half, -half, half))
            axes.set(title=title, xlim=(-0.82 * half, 0.82 * half), ylim=(-1.12 * half, half))
            axes.set_axis_off()
        faces[0].plot([-SCALE_BAR_MM / 2, SCALE_BAR_MM / 2], [-1.11 * half] * 2, color="black")
        faces[0].text(0, -1.08 * half, f"{SCALE_BAR_MM:g} mm", ha="center")
        faces[2].add_collection(LineCollection(list(plane.cut(difference.skins[1])[..., :2]), color="black", lw=0.4))
        shares = colour_map.shares(np.linspace(*limits, len(colour_map.colours)), limits)
        scale = ScalarMappable(cmap=ListedColormap(colour_map.colours[(shares * (len(shares) - 1)).astype(int)] / 255))
        scale.set_clim(*limits)
        left.colorbar(scale, ax=faces[2], shrink=0.7, label="Distance in mm; red is further out")
        draw_section(right, difference, plane)
        figure.supxlabel(" ".join([difference.summary, *difference.notes]), size=9, wrap=True)
        with replacing(path) as temporary:
            figure.savefig(temporary, dpi=200)
    return path


def draw_section(figure: Figure | SubFigure, difference: Difference, plane: Plane) -> None:
    """Draws the outlines of both faces' compared skin in the plane."""
    shown = plane.flattened(difference.places[np.isfinite(difference.distances_mm)])
    (left, bottom), (right, top) = shown.min(0) - SECTION_MARGIN_MM, shown.max(0) + SECTION_MARGIN_MM
    across, up = ("To the subject's left, mm", "Forwards, mm") if plane.horizontal else ("Forwards, mm", "Up, mm")
    with rc_context(STYLE):
        axes = figure.subplots()
        for mesh, (label, colour) in zip(difference.skins, COLOURS.items(), strict=True):
            axes.add_collection(LineCollection(list(plane.flattened(plane.cut(mesh))), color=colour, lw=1, label=label))
        axes.set(title=plane.title, xlabel=across, ylabel=up, xlim=(left, right), ylim=(bottom, top), aspect=1)
        axes.spines[["top", "right"]].set_visible(False)
        figure.legend(loc="outside lower center", ncols=2, frameon=False)
