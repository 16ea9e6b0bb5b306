"""What the user has chosen to see on the scan."""

from ...core.matching.features.patches import PATCH_POINTS
from ...core.workflows.measuring import Measurement
from ...core.workflows.scene import Layer
from .part import Field, Part

DEFAULT_LAYERS = frozenset({Layer.TEXTURE, Layer.DETECTED, Layer.CORRECTED, Layer.AUGMENTED, Layer.CLOSE_UP})


class ViewOptions(Part):
    layers = Field[frozenset[Layer]](DEFAULT_LAYERS)
    patch_points = Field(PATCH_POINTS)
    only_selected_patch = Field(False)
    measurements = Field[tuple[Measurement, ...]](())
    blind = Field(False)  # whether an audit is hiding the landmarks

    def toggle(self, layer: Layer) -> None:
        self.layers ^= {layer}

    def measure(self, measurement: Measurement) -> None:
        if measurement not in self.measurements:
            self.measurements += (measurement,)

    def clear_measurements(self) -> None:
        self.measurements = ()
