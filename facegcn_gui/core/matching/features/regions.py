"""The named regions of a face, by which signatures and evidence are split."""

from functools import cache

import numpy as np
import scipy

from ...landmarks.face_model import face_model

# Each is the skin nearest to the middle of some of the 68 points, raised by so many millimetres.
_MIDDLES = {
    "right forehead": ([19], 22),
    "left forehead": ([24], 22),
    "middle forehead": ([21, 22], 16),
    "right brow": ([18, 19], 0),
    "left brow": ([24, 25], 0),
    "right eye": ([36, 39], -2),
    "left eye": ([42, 45], -2),
    "nose bridge": ([27, 28], 0),
    "nose": ([30, 33], 5),
    "right cheekbone": ([1, 36], -4),
    "left cheekbone": ([15, 45], -4),
    "right cheek": ([41, 48, 31, 2], 0),
    "left cheek": ([46, 54, 35, 14], 0),
    "upper lip": ([51], 0),
    "lower lip": ([57], 2),
    "right jaw": ([4, 48], -3),
    "left jaw": ([12, 54], -3),
    "chin": ([8], 8),
}
REGIONS = tuple(_MIDDLES)


@cache
def region_middles() -> np.ndarray:
    """Each region's middle (regions, 3) on the average face."""
    template = face_model().template
    return np.array([template[points].mean(0) + np.array([0, lift, 0]) for points, lift in _MIDDLES.values()])


def region_of(places: np.ndarray) -> np.ndarray:
    """The index in `REGIONS` of each place (..., 2 or 3) in the head frame, as seen from the front."""
    return scipy.spatial.KDTree(region_middles()[:, :2]).query(places[..., :2])[1]
