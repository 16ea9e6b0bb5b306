"""The descriptors that Han, Yap and Palmer leave as future work. None changes with pose or scale."""

import numpy as np

from ..geometry.surface import Surface
from ..landmarks.face_model import face_model, head_pose
from ..registration.relief import relief
from ..shipped import shipped_json
from .lengths import Descriptor, outer_eye_width

_DEFINITIONS = shipped_json("more_descriptors.json")
_AREAS, _PROFILES, _SPOTS = (_DEFINITIONS[kind] for kind in ("areas", "t-profiles", "curvatures"))
_PROFILE_STEPS = [
    (f"{name} {number + 1}", place, (np.array(end) - start) / (count - 1))
    for name, (start, end, count) in _PROFILES.items()
    for number, place in enumerate(np.linspace(start, end, count))
]
_RING = np.column_stack([np.cos(np.arange(8) * np.pi / 4), np.sin(np.arange(8) * np.pi / 4)])


def _nearest_landmark(place: np.ndarray) -> tuple[int, ...]:
    return (int(np.linalg.norm(face_model().template[:, :2] - place, axis=1).argmin()),)


AREAS = tuple(Descriptor(f"area of the {name}", tuple(corners)) for name, corners in _AREAS.items())
T_PROFILES = tuple(Descriptor(f"bend of the {name}", _nearest_landmark(place)) for name, place, _ in _PROFILE_STEPS)
CURVATURES = tuple(Descriptor(f"curvature of the {name}", _nearest_landmark(spot[:2])) for name, spot in _SPOTS.items())


def areas(_: Surface, points_mm: np.ndarray) -> np.ndarray:
    """The areas of polygons between landmarks, divided by the square of the outer eye width."""
    outlines = (points_mm[corners] for corners in _AREAS.values())
    sizes = [np.linalg.norm(np.cross(outline, np.roll(outline, 1, 0)).sum(0)) / 2 for outline in outlines]
    return np.array(sizes) / outer_eye_width(points_mm) ** 2


def t_profiles(surface: Surface, points_mm: np.ndarray) -> np.ndarray:
    """The angle in radians through which each profile turns at each step; NaN over a hole."""
    places = np.array([[place - step, place, place + step] for _, place, step in _PROFILE_STEPS])
    rises = np.diff(_depths(surface, points_mm, places), axis=1)
    return np.diff(np.arctan(rises / np.linalg.norm(np.diff(places, axis=1), axis=2)), axis=1)[:, 0]


def curvatures(surface: Surface, points_mm: np.ndarray) -> np.ndarray:
    """How far each spot stands above a ring round it, over the ring's radius; NaN over a hole."""
    spots = np.array(list(_SPOTS.values()), float)
    depths = _depths(surface, points_mm, spots[:, None, :2] + spots[:, None, 2:] * np.vstack([[0, 0], _RING]))
    return (depths[:, 0] - depths[:, 1:].mean(1)) / spots[:, 2]


def _depths(surface: Surface, points_mm: np.ndarray, places: np.ndarray) -> np.ndarray:
    seen = relief(surface.mesh.without_colour(), head_pose(points_mm))
    return seen.at(places.reshape(-1, 2), slice(1)).reshape(places.shape[:-1])
