"""The faces behind a match, and its evidence as a map on the probe's skin."""

from dataclasses import dataclass

import numpy as np
import scipy

from ..colour_scale import ColourMap
from ..difference.faces import Face, frame_face
from ..difference.grid import nearness
from ..landmarks.augmentation import average_nodes
from ..landmarks.template import template
from ..matching.features.regions import REGIONS, region_of
from ..matching.methods.matcher import Evidence
from ..matching.pseudonyms import REAL_NAMES, DisplayNames
from ..matching.sampling import SampledSequence
from ..registration.regions import region_mask, vertex_areas
from .rerun import Rerun

DISTANCE_RANGE_MM = 5.0  # It is the same for every person, so that their maps can be compared.
BLEND_MM, NODE_SPREAD_MM = 5.0, 6.0


@dataclass(frozen=True)
class ComparedFrame:
    """One frame of a sampled sequence."""

    sampled: SampledSequence
    position: int

    @property
    def number(self) -> int:
        return self.sampled.numbers[self.position]

    def face(self, names: DisplayNames = REAL_NAMES) -> Face:
        """Reads the scan, and flips it if matchers do."""
        sequence = self.sampled.sequence
        is_still = len(self.sampled.frames) == 1 and not self.number
        title = names(sequence) if is_still else f"{names(sequence)}, frame {self.number}"
        return frame_face(self.sampled.frames[self.position], title, mirrored=sequence.mirrored)


def compared_frames(run: Rerun, subject: str | None) -> list[ComparedFrame]:
    """A person's frames in the gallery, or for None the probe's."""
    chosen = [run.probe] if subject is None else [one for one in run.gallery if one.sequence.subject == subject]
    return [ComparedFrame(sampled, position) for sampled in chosen for position in range(len(sampled.frames))]


def calmest(frames: list[ComparedFrame]) -> int:
    return int(np.argmin([compared.sampled.expression_mm[compared.position] for compared in frames]))


def evidence_map(face: Face, evidence: Evidence, pair: tuple[str, ...], position: int | None = None) -> ColourMap:
    """Red speaks for the first of the pair, and blue for the second. The map is in the face's own axes.

    Where the evidence is known for each landmark, it is that of the frame at `position`, or else of all frames.
    """
    places = template().vertices
    if evidence.cells is None:
        amounts = {part.name: part.amount for part in evidence.splits["region"]}
        each = np.array([amounts.get(name, 0) for name in REGIONS])
        values = nearness(BLEND_MM) @ (vertex_areas() * each[region_of(places)]) / (nearness(BLEND_MM) @ vertex_areas())
        title, limit = "Evidence by region", abs(each).max()
    else:
        cells = evidence.cells.sum(0, keepdims=True) if position is None else evidence.cells
        squares = scipy.spatial.distance.cdist(average_nodes()[: cells.shape[1]], places, "sqeuclidean")
        by_frame = cells @ np.exp(-squares / (2 * NODE_SPREAD_MM**2))
        title, limit, values = "Evidence nearby", abs(by_frame).max(), by_frame[position or 0]
    values = np.where(face.skin.shown & region_mask("face", "temple"), values, np.nan)
    ends = f"for {pair[1]}", f"for {pair[0]}"
    return ColourMap(title, "", face.skin.vertices, template().triangles, values, float(limit) or 1.0, True, ends)
