"""Landmark schemes: lists of named points. A point is one of the 68, or is anchored to the template."""

import json
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np
import scipy

from ..errors import FaceGCNError
from ..geometry.anchors import mixture_for
from ..shipped import shipped_json
from . import ibug
from .face_model import face_model
from .names import OTHER_SIDE, NameIndex, words_and_side
from .rules import RULES
from .skin import Skin
from .template import template, vertices_from_landmarks

BUILT_IN = ("ibug68", "bu83", "farkas", "mediapipe468")
ADDED_TO_FARKAS = ("nasion", "tragion_right", "tragion_left")  # Files from release 0.2 lack these last three.
MAX_OFF_TEMPLATE_MM = 10.0
MIRROR_TOLERANCE_MM = 3.0

Place = tuple[float, float, float]


@dataclass(frozen=True)
class Point:
    name: str
    definition: str
    ibug: int | None = None
    at: tuple[Place, ...] = ()  # its place on the average face in millimetres, or several that it lies midway between
    aliases: tuple[str, ...] = field(default=(), compare=False)  # other names for it, without its side
    rule: str = field(default="", compare=False)  # finishes it on the surface; with or without, it is the same point

    @property
    def key(self) -> str:
        """The key that its corrections are stored under. Schemes that share a point share its corrections."""
        return f"point:{self.name}" if self.ibug is None else f"ibug68:{self.ibug}"

    @property
    def title(self) -> str:
        return self.name.replace("_", " ")

    def locate(self, faces: np.ndarray) -> np.ndarray:
        """Returns its place (..., 3) on whole faces (..., 68, 3), which is near the surface but not yet on it."""
        if self.ibug is not None:
            return faces[..., self.ibug, :]
        vertices, weights = self.mixture
        return weights @ vertices_from_landmarks(faces, vertices)

    @cached_property
    def mixture(self) -> tuple[np.ndarray, np.ndarray]:
        """The template's vertices that it is made from, and their weights. The 68 are numbered from -68 to -1."""
        if self.ibug is not None:
            return np.array([self.ibug - ibug.COUNT]), np.ones(1)
        vertices, weights = zip(*(mixture_for(template().surface, np.array(place)) for place in self.at), strict=True)
        return np.concatenate(vertices), np.concatenate(weights) / len(self.at)

    @cached_property
    def is_free(self) -> bool:
        """Whether it lies beyond the template, as on the neck or the crown, where only people can place it."""
        if self.ibug is not None:
            return False
        places = np.array(self.at)
        return bool(np.linalg.norm(template().surface.closest(places)[0] - places, axis=1).max() > MAX_OFF_TEMPLATE_MM)

    def mirrored(self, name: str) -> "Point":
        """The same point on the other side of the face."""
        if self.ibug is not None:
            return replace(self, name=name, ibug=int(ibug.MIRROR[self.ibug]))
        return replace(self, name=name, at=_rounded(np.array(self.at) * [-1, 1, 1]))

    @cached_property
    def nearest_ibug(self) -> int:
        if self.ibug is not None:
            return self.ibug
        return int(np.linalg.norm(face_model().template - np.mean(self.at, 0), axis=1).argmin())

    def as_json(self) -> dict[str, Any]:
        place = {"at": self.at[0] if len(self.at) == 1 else self.at} if self.ibug is None else {"ibug": self.ibug}
        aliases = {"aliases": list(self.aliases)} if self.aliases else {}
        rule = {"rule": self.rule} if self.rule else {}
        return {"name": self.name, "definition": self.definition, **place, **rule, **aliases}

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> "Point":
        name, definition = str(fields["name"]), str(fields.get("definition", ""))
        if not isinstance(fields.get("aliases", []), list):
            raise ValueError(f"{name}: 'aliases' must be a list of names")
        aliases, rule = tuple(map(str, fields.get("aliases", ()))), str(fields.get("rule") or "")
        if rule and rule not in RULES:
            raise ValueError(f"{name}: there is no rule '{rule}': choose from {', '.join(RULES)}")
        if "ibug" in fields:
            if fields["ibug"] not in range(ibug.COUNT):
                raise ValueError(f"{name}: 'ibug' must be from 0 to {ibug.COUNT - 1}")
            return cls(name, definition, int(fields["ibug"]), aliases=aliases, rule=rule)
        places = (
            _places_of_mixture(name, fields["dense"]) if "dense" in fields else np.array(fields["at"], float, ndmin=2)
        )
        if places.shape[1:] != (3,) or not (abs(places) < 1000).all():
            raise ValueError(f"{name}: 'at' must be a place on the average face in millimetres, such as [45, -10, 3]")
        return cls(name, definition, None, _rounded(places), aliases, rule)


@dataclass(frozen=True)
class Scheme:
    name: str
    points: tuple[Point, ...]

    @property
    def needs_surface(self) -> bool:
        return any(point.ibug is None or point.rule for point in self.points)

    def without_rules(self) -> "Scheme":
        """The same points, each left at its anchor."""
        return Scheme(self.name, tuple(replace(point, rule="") for point in self.points))

    @cached_property
    def index_of(self) -> dict[str, int]:
        return {point.name: index for index, point in enumerate(self.points)}

    @cached_property
    def index_of_key(self) -> dict[str, int]:
        return {point.key: index for index, point in enumerate(self.points)}

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(point.name for point in self.points)

    def find(self, name: str) -> int | None:
        """Returns the index of the point that a name means, by any usual spelling, abbreviation or side mark."""
        return self._name_index.find(name)

    @cached_property
    def _name_index(self) -> NameIndex:
        return NameIndex((point.name, point.aliases) for point in self.points)

    @cached_property
    def average(self) -> np.ndarray:
        """The points (points, 3) on the average face, in millimetres, with +x to the subject's left."""
        return self.locate(face_model().template)

    @cached_property
    def mirror(self) -> np.ndarray:
        """Each point's counterpart on the other side: itself on the midline, and -1 where the scheme has none.

        Names that differ only in their side are a pair. Other points are paired by their places on the average face.
        """
        gaps = np.linalg.norm(self.average[:, None] - self.average * [-1, 1, 1], axis=2)
        nearest, own = gaps.argmin(1), np.arange(len(self.points))
        mirror = np.where((gaps.min(1) < MIRROR_TOLERANCE_MM) & (nearest[nearest] == own), nearest, -1)
        sided = {words_and_side(name): index for index, name in enumerate(self.names)}
        for (words, side), index in sided.items():
            if side and (words, OTHER_SIDE[side]) in sided:
                mirror[index] = sided[words, OTHER_SIDE[side]]
        return mirror

    @cached_property
    def _mixtures(self) -> "tuple[np.ndarray, scipy.sparse.csr_array]":
        """The template's vertices that it uses, and each point's weights on the 68 and then on those."""
        numbers, weights = zip(*(point.mixture for point in self.points), strict=True)
        used, columns = np.unique(np.concatenate([np.arange(-ibug.COUNT, 0), *numbers]), return_inverse=True)
        rows = np.arange(len(numbers)).repeat([*map(len, numbers)])
        matrix = scipy.sparse.csr_array(
            (np.concatenate(weights), (rows, columns[ibug.COUNT :])), (rows[-1] + 1, len(used))
        )
        return used[ibug.COUNT :], matrix

    def locate(self, face: np.ndarray) -> np.ndarray:
        """Returns every point's place (points, 3) on one whole face (68, 3), as `Point.locate` does."""
        if all(point.ibug is not None for point in self.points):
            return face[[point.ibug for point in self.points]]
        used, matrix = self._mixtures
        return matrix @ np.concatenate([face, vertices_from_landmarks(face, used)])

    def on_skin(self, skin: Skin) -> tuple[np.ndarray, np.ndarray]:
        """Returns every point's place (points, 3) on the skin, and how far each may have slipped."""
        used, matrix = self._mixtures
        errors = np.concatenate([template().landmarks(skin.error_mm), skin.error_mm[used]])
        return matrix @ np.concatenate([skin.landmarks, skin.vertices[used]]), abs(matrix) @ errors / abs(matrix).sum(1)

    def core_of(self, points: np.ndarray) -> np.ndarray:
        """Picks the 68 (68, 3) out of this scheme's `points`, with NaN for those that the scheme lacks."""
        core = np.full((ibug.COUNT, 3), np.nan)
        for point, place in zip(self.points, points, strict=True):
            if point.ibug is not None:
                core[point.ibug] = place
        return core

    def as_text(self) -> str:
        return json.dumps({"name": self.name, "points": [point.as_json() for point in self.points]}, indent=2) + "\n"


@cache
def built_in_scheme(name: str) -> Scheme:
    if name != "mediapipe468":
        return scheme_from_json(shipped_json(f"schemes/{name}.json"))
    average, named = face_model().template, built_in_scheme("ibug68").points
    points = []
    for vertex, place in enumerate(_mediapipe_places()):
        distances = np.linalg.norm(average - place, axis=1)
        where = f"about {distances.min():.0f} mm from the point '{named[distances.argmin()].title}'"
        points.append(
            Point(f"mesh_{vertex}", f"Vertex {vertex} of MediaPipe's face mesh, {where}", at=_rounded(place[None]))
        )
    return Scheme(name, tuple(points))


def read_scheme(path: Path) -> Scheme:
    try:
        return scheme_from_json(json.loads(path.read_bytes()))
    except OSError as error:
        raise FaceGCNError(f"{path}: {error.strerror}") from error
    except KeyError as error:
        raise FaceGCNError(f"{path}: not a landmark scheme (it lacks {error})") from error
    except (ValueError, TypeError, AttributeError) as error:
        raise FaceGCNError(f"{path}: not a landmark scheme ({error})") from error


def scheme_from_json(fields: dict[str, Any]) -> Scheme:
    points = tuple(Point.from_json(point) for point in fields["points"])
    if not points or len({point.name for point in points}) < len(points):
        raise ValueError("it needs at least one point, and a different name for each")
    return Scheme(str(fields["name"]), points)


def anchor_point(name: str, definition: str, place_mm: np.ndarray, skin: Skin) -> Point:
    """Makes a point that lies at `place_mm` on this skin, and at the same spot on any other."""
    if np.isnan(skin.vertices).any():
        raise FaceGCNError("a new landmark needs a frame whose face has been found")
    vertices, weights = mixture_for(skin.surface, place_mm)
    return Point(name, definition, at=_rounded(weights[None] @ template().vertices[vertices]))


def _rounded(places: np.ndarray) -> tuple[Place, ...]:
    return tuple((x, y, z) for x, y, z in (places.round(2) + 0.0).tolist())


@cache
def _mediapipe_places() -> np.ndarray:
    """Where the 468 vertices of MediaPipe's face mesh are on the average face."""
    return np.array(shipped_json("mediapipe_places.json"))


def _places_of_mixture(name: str, dense: dict[str, float]) -> np.ndarray:
    """Converts an anchor that is given as weights on the vertices of MediaPipe's face mesh."""
    places, vertices, weights = _mediapipe_places(), [*map(int, dense)], np.array([*dense.values()], float)
    if not all(0 <= vertex < len(places) for vertex in vertices) or not abs(weights.sum() - 1) < 0.02:
        raise ValueError(f"{name}: 'dense' needs vertices from 0 to {len(places) - 1} and weights that sum to 1")
    return places[vertices] if np.ptp(weights) == 0 else (weights / weights.sum())[None] @ places[vertices]
