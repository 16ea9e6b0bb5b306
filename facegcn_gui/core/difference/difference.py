"""Align one face with another, and measure the distance and the volume between them."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..colour_scale import ColourMap
from ..errors import FaceGCNError
from ..geometry.alignment import UNMOVED, Similarity
from ..geometry.mesh import Mesh
from ..geometry.normals import triangle_normals, vertex_normals
from ..landmarks.template import template
from ..registration.head_motion import steadied, steadiness
from ..registration.regions import region_mask, vertex_areas
from ..wording import listed
from .aligning import GapFit, quiet_spread
from .faces import Face
from .grid import grid, nearness, smoothed, with_holes_filled
from .heights import heights_mm
from .regions import FACE, UNCHANGED, alignment_region, alignment_title, region_title, regions
from .section import Plane

MAX_ROUNDS, SETTLED_MM = 8, 0.05  # The surfaces are measured afresh until a move changes their gaps by less than this.
NORMAL_SMOOTHING_MM = 2.5
MAX_HOLE_MM2 = 800.0  # A smaller hole is bridged, so that its share of a swelling is counted.
MIN_ALIGNED_MM2 = 600.0
MIN_COVERED_SHARE = 0.4  # A note names the regions of which less was compared.
ERROR_PATCH_MM2 = 600.0  # A scanner's errors are taken to be alike over this much skin.
MIN_NOTED_ERROR_MM3 = 500.0
NEAR_MIDLINE_MM = 15.0
MAP_LIMITS_MM = (1.0, 2.0, 3.0, 5.0, 10.0)


@dataclass(frozen=True)
class RegionFigures:
    """How one region has changed. Distances and the volume are positive where the face has grown."""

    mean_mm: float
    rms_mm: float
    min_mm: float
    max_mm: float
    volume_mm3: float
    area_mm2: float  # of the skin that was compared
    covered: float  # the share of the region that was compared, from 0 to 1


@dataclass(frozen=True, eq=False)
class Difference:
    """How the surface of `after` differs from that of `before`, in the head frame of `before`."""

    before: Face
    after: Face
    aligned_on: str
    after_pose: Similarity  # from its own axes to the head frame
    places: np.ndarray  # (places, 3) on the surface of `before`
    normals: np.ndarray  # (places, 3)
    distances_mm: np.ndarray  # (places,) along the normals; NaN where either face lacks the skin

    @property
    def rms_mm(self) -> float:
        return self.regions[FACE].rms_mm

    @property
    def volume_mm3(self) -> float:
        return self.regions[FACE].volume_mm3

    @cached_property
    def volume_error_mm3(self) -> float:
        """Roughly the standard deviation of the volume, judged by the skin on which the faces agree best."""
        areas = grid().areas_mm2(self.places) * regions()[FACE] * np.isfinite(self.distances_mm)
        spread = quiet_spread(smoothed(self.distances_mm, areas), grid().to_vertices(areas))
        return spread * math.sqrt(areas.sum() * ERROR_PATCH_MM2)

    @cached_property
    def regions(self) -> dict[str, RegionFigures]:
        """The whole face's figures, and then those of each region that both faces show."""
        known, distances = np.isfinite(self.distances_mm), np.nan_to_num(self.distances_mm)
        areas, volumes, found = grid().areas_mm2(self.places), self._volumes_mm3(), {}
        for name, shares in regions().items():
            if (weights := areas * shares * known).any():
                found[name] = RegionFigures(
                    mean_mm=float(np.average(distances, weights=weights)),
                    rms_mm=math.sqrt(np.average(distances**2, weights=weights)),
                    min_mm=float(distances[weights > 0].min()),
                    max_mm=float(distances[weights > 0].max()),
                    volume_mm3=float(volumes @ shares),
                    area_mm2=float(weights.sum()),
                    covered=float(weights.sum() / (areas @ shares)),
                )
        return found

    @property
    def notes(self) -> list[str]:
        """What a reader of the figures must know."""
        notes = [
            f"{face.title} is in no known unit, so its face was taken to be of average size. Set its unit."
            for face in (self.before, self.after)
            if face.frame and not face.frame.has_millimetres
        ]
        compared = {name for name, figures in self.regions.items() if figures.covered > MIN_COVERED_SHARE}
        if lacking := [name for name, shares in regions().items() if name not in compared and _is_in_face(shares)]:
            parts = listed([region_title(name) for name in lacking])
            notes.append(f"Most of the {parts} is missing from one or both, and only the rest is counted.")
        if (error := self.volume_error_mm3) > MIN_NOTED_ERROR_MM3:
            notes.append(
                f"The faces differ a little all over, so the volume is uncertain by about {error / 1000:.1f} cm³."
            )
        return notes

    @property
    def summary(self) -> str:
        return (
            f"The volume changes by {self.volume_mm3 / 1000:+z.2f} cm³ and the RMS distance is {self.rms_mm:.2f} mm,"
            f" aligned on {alignment_title(self.aligned_on)}."
        )

    @cached_property
    def meshes(self) -> tuple[Mesh, Mesh]:
        """Both scans in the head frame."""
        return self.before.mesh_in(self.before.head_pose), self.after.mesh_in(self.after_pose)

    @cached_property
    def skins(self) -> tuple[Mesh, Mesh]:
        """The part of each face that was compared, in the head frame."""
        triangles = grid().triangles[np.isfinite(self.distances_mm)[grid().triangles].all(1)]
        moves = np.nan_to_num(self.distances_mm)[:, None] * self.normals
        return Mesh(self.places, triangles), Mesh(self.places + moves, triangles)

    def middle_of(self, region: str) -> np.ndarray:
        return np.average(self.places, 0, regions()[region] * grid().areas_mm2(self.places))

    def telling_plane(self) -> Plane:
        """The midline if the greatest change is near it, and otherwise a horizontal plane through that change."""
        x, y, _ = self.places[abs(self._smoothed_mm).argmax()].round().tolist()
        return Plane() if abs(x) < NEAR_MIDLINE_MM else Plane(True, y)

    def map_on_after(self, pose: Similarity = UNMOVED) -> ColourMap:
        """The distances as a map on the second face. `pose` leads from the head frame to where that is drawn."""
        largest = abs(self._smoothed_mm).max()
        limit = next((one for one in MAP_LIMITS_MM if one >= largest), MAP_LIMITS_MM[-1])
        ends = "further in", "further out"
        return ColourMap(
            "Distance", "mm", pose(self.skins[1].vertices), grid().triangles, self.distances_mm, limit, True, ends
        )

    def as_json(self) -> dict[str, object]:
        return {
            "before": self.before.title,
            "after": self.after.title,
            "aligned_on": self.aligned_on,
            **vars(self.regions[FACE]),
            "volume_error_mm3": self.volume_error_mm3,
            "regions": {name: vars(figures) for name, figures in self.regions.items() if name != FACE},
            "notes": self.notes,
        }

    @cached_property
    def _smoothed_mm(self) -> np.ndarray:
        """The face's distances at the template's vertices, without their noise. They fade out towards the edge."""
        return smoothed(regions()[FACE] * np.nan_to_num(self.distances_mm), grid().areas_mm2(self.places))

    def _volumes_mm3(self) -> np.ndarray:
        """Each place's share of the prisms between the two surfaces. Simpson's rule is exact for those."""
        triangles = grid().triangles
        starts, moves = self.places[triangles], (self.distances_mm[:, None] * self.normals)[triangles]
        first, middle, last = (triangle_normals(starts + share * moves) / 2 for share in (0, 0.5, 1))
        return grid().shares(np.nan_to_num(((first + 4 * middle + last) / 6 * moves.mean(1)).sum(1)))


def measure_difference(before: Face, after: Face, align_on: str = UNCHANGED) -> Difference:
    """`align_on` is `unchanged`, or the names of regions with commas between them. Neither face is rescaled."""
    region = alignment_region(align_on)
    places, normals = _places_on(before)
    found = _heights(before, before.head_pose, places, normals)
    places, areas = places + np.nan_to_num(found)[:, None] * normals, grid().areas_mm2(places)
    shown = np.isfinite(found) & (grid().from_vertices(before.skin.shown * after.skin.shown * 1.0) == 1)
    shown &= grid().from_vertices(~region_mask("ear") * 1.0) == 1
    origins = np.where(shown[:, None], places, np.nan)
    pose = steadied(after.skin, before.skin).then(before.head_pose)
    gaps = ((grid().from_vertices(pose(after.skin.vertices)) - places) * normals).sum(1)
    for _ in range(MAX_ROUNDS):
        # Where a scan has two layers, as behind a lid, a smooth guess keeps both searches on the same one.
        gaps = _heights(after, pose, origins, normals, grid().from_vertices(smoothed(gaps, areas * shown)))
        if areas @ (region * np.isfinite(gaps)) < MIN_ALIGNED_MM2:
            raise FaceGCNError(f"{before.title} and {after.title} share too little skin to be aligned on '{align_on}'")
        fit = GapFit(places, normals, gaps)
        if align_on == UNCHANGED:
            fit.close(areas * region * grid().from_vertices(steadiness() / vertex_areas()), outlier_spreads=1)
            fit.close_where_unchanged(areas * region)
        else:
            fit.close(areas * region)
        pose, gaps = pose.then(fit.move), gaps + fit.moved_mm
        if abs(fit.moved_mm).max() < SETTLED_MM:
            break
    return Difference(before, after, align_on, pose, places, normals, with_holes_filled(gaps, areas, MAX_HOLE_MM2))


def _is_in_face(shares: np.ndarray) -> bool:
    return bool(regions()[FACE][shares == 1].all())


def _places_on(face: Face) -> tuple[np.ndarray, np.ndarray]:
    """The grid's places on a face's skin and their smoothed normals, in its head frame."""
    vertices = face.head_pose(face.skin.vertices)
    normals = vertex_normals(vertices, template().triangles) * vertex_areas()[:, None]
    normals = grid().from_vertices(nearness(NORMAL_SMOOTHING_MM) @ normals)
    return grid().from_vertices(vertices), normals / np.linalg.norm(normals, axis=1, keepdims=True)


def _heights(
    face: Face, pose: Similarity, origins: np.ndarray, normals: np.ndarray, guesses_mm: np.ndarray | None = None
) -> np.ndarray:
    return heights_mm(face.surface, pose.inverse()(origins), normals @ pose.rotation, guesses_mm)
