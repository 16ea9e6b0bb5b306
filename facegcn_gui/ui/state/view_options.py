"""What the user has chosen to see on the scan, and how it should look."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from PySide6.QtCore import Signal

from ...core.colour_scale import ColourMap, Limits
from ...core.matching.features.patches import PATCH_POINTS
from ...core.workflows.layers import MAP_LAYERS, Layer
from ...core.workflows.measuring import Measurement
from ...core.workflows.trails import Trails
from .part import Field, Part

DEFAULT_LAYERS = frozenset({Layer.TEXTURE, Layer.DETECTED, Layer.CORRECTED, Layer.CLOSE_UP})
MAP_OPACITY = 0.85


@dataclass(frozen=True)
class Style:
    opacity: float = 1.0
    size: float = 1.0  # a factor for the size of markers and the width of lines


@dataclass(frozen=True)
class Look:
    """The options that drawing needs, as they stood at one moment."""

    layers: frozenset[Layer] = DEFAULT_LAYERS
    styles: Mapping[Layer, Style] = field(default_factory=dict)
    limits: Mapping[tuple[str, str], Limits] = field(default_factory=dict)
    map_opacity: float = MAP_OPACITY
    only_selected_patch: bool = False
    trails: Trails | None = None

    def style(self, layer: Layer) -> Style:
        return self.styles.get(layer, Style())

    def limits_of(self, colour_map: ColourMap) -> Limits:
        return self.limits.get((colour_map.title, colour_map.unit), colour_map.limits)


class ViewOptions(Part):
    map_shown = Signal()  # A viewport has come into view, or shows another colour map.

    layers = Field[frozenset[Layer]](DEFAULT_LAYERS)
    styles = Field[Mapping[Layer, Style]]({})
    limits = Field[Mapping[tuple[str, str], Limits]]({})  # those that the user has set, by a map's title and unit
    map_opacity = Field(MAP_OPACITY)
    patch_points = Field(PATCH_POINTS)
    only_selected_patch = Field(False)
    profile = Field(False)  # whether a profile stands beside the main view
    measurements = Field[tuple[Measurement, ...]](())
    trails = Field[Trails | None](None)  # of the sequence on screen, once their layer has been on
    blind = Field(False)  # whether an audit is hiding the landmarks

    @property
    def look(self) -> Look:
        return Look(self.layers, self.styles, self.limits, self.map_opacity, self.only_selected_patch, self.trails)

    def toggle(self, layer: Layer) -> None:
        """Show or hide a layer. One colour map takes another's place."""
        self.layers = (self.layers - (MAP_LAYERS - {layer}) if layer in MAP_LAYERS else self.layers) ^ {layer}

    def toggle_profile(self) -> None:
        self.profile = not self.profile

    def set_style(self, layer: Layer, style: Style) -> None:
        self.styles = {**self.styles, layer: style}

    def set_limits(self, colour_map: ColourMap, limits: Limits) -> None:
        self.limits = {**self.limits, (colour_map.title, colour_map.unit): limits}

    def reset(self) -> None:
        """Go back to the first view's layers and their look."""
        with self._batch:
            self.layers, self.styles, self.limits, self.map_opacity = DEFAULT_LAYERS, {}, {}, MAP_OPACITY
            self.patch_points, self.only_selected_patch, self.profile = PATCH_POINTS, False, False
