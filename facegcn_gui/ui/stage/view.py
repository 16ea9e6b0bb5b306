"""The viewport's camera. It is orthographic, so that lengths on screen compare."""

from dataclasses import dataclass, field, replace

import numpy as np
import scipy

from ...core.geometry.alignment import Similarity
from ...core.geometry.render import Camera

DEGREES_PER_PIXEL = 0.35
MIN_SPAN_MM, MAX_SPAN_MM = 4.0, 5000.0


@dataclass(frozen=True)
class View:
    """A camera. Its pixels are Qt's, which count from the top left and keep their size at any screen scaling."""

    rotation: np.ndarray = field(default_factory=lambda: np.eye(3))  # rows: right, up, towards the viewer
    centre: np.ndarray = field(default_factory=lambda: np.zeros(3))
    span_mm: float = 280.0  # across the shorter side
    size: tuple[int, int] = (1, 1)

    @property
    def mm_per_pixel(self) -> float:
        return self.span_mm / max(min(self.size), 1)

    def project(self, points: np.ndarray) -> np.ndarray:
        """Returns (..., 3): x and y in pixels, and the depth in millimetres towards the viewer."""
        zoom = 1 / self.mm_per_pixel
        return (points - self.centre) @ self.rotation.T * [zoom, -zoom, 1] + [self.size[0] / 2, self.size[1] / 2, 0]

    def unproject(self, pixel: np.ndarray) -> np.ndarray:
        right, down = (pixel - np.array(self.size) / 2) * self.mm_per_pixel
        return self.centre + right * self.rotation[0] - down * self.rotation[1]

    def square(self, corner: np.ndarray, side: float, pixels: int) -> tuple[Similarity, Camera]:
        """The pose and camera with which `render` draws a square of this view. Its depths are those of `project`."""
        middle = self.unproject(corner + side / 2)
        return Similarity(self.rotation, 1.0, -self.rotation @ middle), Camera(pixels, side * self.mm_per_pixel)

    def orbited(self, pixels: np.ndarray) -> "View":
        turn = scipy.spatial.transform.Rotation.from_rotvec(
            DEGREES_PER_PIXEL * np.array([pixels[1], pixels[0], 0]), degrees=True
        )
        return replace(self, rotation=turn.as_matrix() @ self.rotation)

    def panned(self, pixels: np.ndarray) -> "View":
        return replace(self, centre=self.unproject(np.array(self.size) / 2 - pixels))

    def zoomed(self, factor: float, at: np.ndarray) -> "View":
        """A zoomed view, in which whatever is under the pixel `at` stays there."""
        closer = replace(self, span_mm=float(np.clip(self.span_mm / factor, MIN_SPAN_MM, MAX_SPAN_MM)))
        return replace(closer, centre=self.centre + self.unproject(at) - closer.unproject(at))


@dataclass(frozen=True)
class DepthMap:
    """How near the surface is in each part of a view."""

    view: View
    depth_mm: np.ndarray  # (rows, columns) at any resolution, top row first; minus infinity where there is no surface

    def hidden_by_mm(self, projected: np.ndarray) -> np.ndarray:
        """How far each point (..., 3) from `View.project` lies behind the surface drawn over it; NaN for NaN."""
        return self.depth_mm[self._cells(projected[..., 1], 0), self._cells(projected[..., 0], 1)] - projected[..., 2]

    def on_grid(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """The depths (len(y), len(x)) under a grid of the view's pixels."""
        return self.depth_mm[self._cells(y, 0)][:, self._cells(x, 1)]

    def _cells(self, pixels: np.ndarray, axis: int) -> np.ndarray:
        count = self.depth_mm.shape[axis]
        # fmax also turns NaN into 0.
        return np.minimum(np.fmax(pixels * (count / max(self.view.size[1 - axis], 1)), 0), count - 1).astype(int)
