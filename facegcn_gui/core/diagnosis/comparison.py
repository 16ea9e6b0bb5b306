"""The faces of a match side by side, in one frame of reference."""

from dataclasses import dataclass, replace

import numpy as np
import scipy

from ..colour_scale import coloured_by_sign
from ..geometry.alignment import UNMOVED, Similarity
from ..geometry.mesh import Mesh
from ..geometry.surface import Surface
from ..landmarks.face_model import head_pose, rigid_head_pose
from ..matching.extraction import FeatureRequest, load_face
from ..matching.features.regions import REGIONS, region_of
from ..matching.features.surface_distance import aligning, steady_depths
from ..matching.methods.matcher import Evidence
from ..matching.sampling import SampledSequence
from ..registration.relief import relief
from ..registration.skin import skin_model
from .rerun import Rerun

DISTANCE_RANGE_MM = 5.0
OTHER_SIDE_MM = 20.0  # a vertex this far behind the other face is the back of the head
ON_FACE_MM = 9.0  # from the model's skin


@dataclass(frozen=True)
class ComparedFrame:
    """One frame of a sampled sequence."""

    sampled: SampledSequence
    position: int

    @property
    def number(self) -> int:
        return self.sampled.numbers[self.position]


@dataclass(frozen=True)
class Face:
    """A mesh and its landmarks in the probe's head frame, at their own size."""

    mesh: Mesh
    points: np.ndarray  # (68, 3)

    def moved(self, move: Similarity) -> "Face":
        return Face(replace(self.mesh, vertices=move(self.mesh.vertices).astype(np.float32)), move(self.points))

    def painted(self, colours: np.ndarray) -> Mesh:
        return Mesh(self.mesh.vertices, self.mesh.triangles, colours)


def compared_frames(run: Rerun, subject: str | None) -> list[ComparedFrame]:
    """A person's frames in the gallery, or for None the probe's."""
    chosen = [run.probe] if subject is None else [one for one in run.gallery if one.sequence.subject == subject]
    return [ComparedFrame(sampled, position) for sampled in chosen for position in range(len(sampled.frames))]


def calmest(frames: list[ComparedFrame]) -> int:
    return int(np.argmin([compared.sampled.expression_mm[compared.position] for compared in frames]))


def aligned_face(compared: ComparedFrame, onto: Face | None = None) -> Face:
    """Load a face and align it: by its landmarks, and then by the skin that expression moves least."""
    sequence = compared.sampled.sequence
    surface, points = load_face(FeatureRequest(compared.sampled.frames[compared.position], (), sequence.mirrored))
    face = Face(surface.mesh, points).moved(rigid_head_pose(points))
    if onto is None:
        return face
    return face.moved(aligning(*(steady_depths(Surface(one.mesh), one.points) for one in (face, onto))))


def signed_distances_mm(face: Face, other: Face) -> np.ndarray:
    """(vertices,): above 0 where `face` stands in front of `other`; NaN where they don't overlap."""
    vertices = face.mesh.vertices
    found, normals = relief(other.mesh.without_colour(), UNMOVED).surface_at(vertices)
    ahead = vertices[:, 2] - found[:, 2]
    return np.where(abs(ahead) < OTHER_SIDE_MM, ahead * normals[:, 2], np.nan)


def distance_map(face: Face, other: Face) -> Mesh:
    return face.painted(coloured_by_sign(signed_distances_mm(face, other) / DISTANCE_RANGE_MM))


def evidence_map(face: Face, evidence: Evidence) -> Mesh:
    """Each region is red where it speaks for the first of the two people, and blue for the second."""
    amounts = {part.name: part.amount for part in evidence.splits["region"]}
    shares = np.array([amounts.get(name, np.nan) for name in REGIONS])
    places = head_pose(face.points)(face.mesh.vertices)
    on_face = (scipy.spatial.KDTree(skin_model().mean[:, :2]).query(places[:, :2])[0] < ON_FACE_MM) & (
        places[:, 2] > -85
    )
    largest = np.nanmax(abs(shares), initial=1e-12)
    return face.painted(coloured_by_sign(np.where(on_face, shares[region_of(places)] / largest, np.nan)))
