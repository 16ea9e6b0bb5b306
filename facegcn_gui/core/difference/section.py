"""The outline in which a plane cuts a face."""

from dataclasses import dataclass

import numpy as np

from ..geometry.mesh import Mesh


@dataclass(frozen=True)
class Plane:
    """A plane in the head frame. The default is the midsagittal plane, which gives the profile."""

    horizontal: bool = False
    offset_mm: float = 0.0  # towards the subject's left, or for a horizontal plane upwards

    @property
    def title(self) -> str:
        if self.horizontal:
            return f"Across, at height {self.offset_mm:z.0f} mm"
        if not self.offset_mm:
            return "Profile along the midline"
        return f"Profile {abs(self.offset_mm):.0f} mm to the {'right' if self.offset_mm < 0 else 'left'}"

    def cut(self, mesh: Mesh) -> np.ndarray:
        """The line segments (segments, 2, 3) in which it meets a mesh that is in the head frame."""
        levels = (mesh.vertices[:, int(self.horizontal)] - self.offset_mm)[mesh.triangles]
        below = levels < 0
        crossed, corner = (below != np.roll(below, -1, axis=1)).nonzero()
        following = (corner + 1) % 3
        starts, ends = (mesh.vertices[mesh.triangles[crossed, at]] for at in (corner, following))
        shares = levels[crossed, corner] / (levels[crossed, corner] - levels[crossed, following])
        return (starts + shares[:, None] * (ends - starts)).reshape(-1, 2, 3)

    def flattened(self, places: np.ndarray) -> np.ndarray:
        """Places (..., 3) as they are plotted (..., 2): a profile faces right, and a horizontal section faces up."""
        return places[..., [0, 2] if self.horizontal else [2, 1]]
