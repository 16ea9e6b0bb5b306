"""Match a sequence without some parts of its face, which then count as missing, just as a hole does."""

import json
from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from ..landmarks.augmentation import average_nodes, node_names
from ..landmarks.face_model import face_model
from ..project.history import Change, Edit
from ..project.records import Sequence
from ..registration.relief import CAMERA, COLUMNS, ROWS
from .features.describers import DESCRIBERS
from .features.regions import REGIONS, region_of


def ignoring(sequences: Iterable[Sequence], parts: Iterable[str]) -> Edit:
    """The edit that sets which parts are ignored. They are named as in a match's evidence."""
    names = sorted(set(parts))
    changes = [Change("sequences", {"id": one.id}, {"ignored_parts": json.dumps(names)}) for one in sequences]
    return Edit("match without some parts" if names else "match the whole face", changes)


@lru_cache(64)
def hidden_features(describers: tuple[str, ...], parts: tuple[str, ...]) -> np.ndarray | None:
    """A mask that broadcasts over one frame's features, and is true for those of the named parts."""
    if not parts:
        return None
    regions = np.isin(REGIONS, parts)
    if columns := [column for name in describers for column in DESCRIBERS[name].columns]:
        on_regions = regions[region_of(face_model().template)]
        return np.array([one.name in parts or on_regions[list(one.landmarks)].mean() > 0.5 for one in columns])
    nodes = (np.isin(node_names(), parts) | regions[region_of(average_nodes())])[:, None, None]
    depths = regions[region_of(CAMERA.from_pixels(np.mgrid[COLUMNS, ROWS].T))]
    masks = {"signature": regions[:, None], "depths": depths, "patches": nodes, "own-vertices": nodes}
    return masks.get(describers[0])
