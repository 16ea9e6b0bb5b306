"""Landmark schemes: lists of named points. A point is one of the 68, or is anchored to MediaPipe's dense mesh."""

import json
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import FaceGCNError
from ..shipped import shipped_json
from . import ibug
from .face_model import DENSE_COUNT, completed, dense_mesh, face_model, has_shape, head_pose
from .names import OTHER_SIDE, NameIndex, words_and_side
from .rules import RULES

BUILT_IN = ("ibug68", "bu83", "farkas", "mediapipe468")
ADDED_TO_FARKAS = ("nasion", "tragion_right", "tragion_left")  # Files from release 0.2 lack these last three.
ANCHORS_PER_CLICK = 8
MAX_CLICK_MM = 20.0
MIRROR_TOLERANCE_MM = 3.0


@dataclass(frozen=True)
class Point:
    name: str
    definition: str
    ibug: int | None = None
    dense: tuple[tuple[int, float], ...] = ()  # vertex numbers, and weights that sum to 1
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
        vertices, shares = zip(*self.dense, strict=True)
        return np.array(shares) / sum(shares) @ dense_mesh(faces, list(vertices))

    @cached_property
    def nearest_ibug(self) -> int:
        template = face_model().template
        return int(np.linalg.norm(template - self.locate(template), axis=1).argmin())

    def as_json(self) -> dict[str, Any]:
        place = {"dense": dict(self.dense)} if self.ibug is None else {"ibug": self.ibug}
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
        dense = tuple((int(vertex), float(weight)) for vertex, weight in fields["dense"].items())
        if not all(0 <= vertex < DENSE_COUNT for vertex, _ in dense) or not abs(sum(dict(dense).values()) - 1) < 0.02:
            raise ValueError(f"{name}: 'dense' needs vertices from 0 to {DENSE_COUNT - 1} and weights that sum to 1")
        return cls(name, definition, None, dense, aliases, rule)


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
    def _mixtures(self) -> np.ndarray:
        """Each point's weights (points, 68 + 468) on the 68 and on the dense mesh."""
        mixtures = np.zeros((len(self.points), ibug.COUNT + DENSE_COUNT))
        for row, point in zip(mixtures, self.points, strict=True):
            for vertex, share in point.dense:
                row[ibug.COUNT + vertex] = share
            if point.ibug is not None:
                row[point.ibug] = 1
        return mixtures / mixtures.sum(1, keepdims=True)

    def locate(self, face: np.ndarray) -> np.ndarray:
        """Returns every point's place (points, 3) on one whole face (68, 3), as `Point.locate` does."""
        return self._mixtures @ np.concatenate([face, dense_mesh(face)])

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
    template, named = face_model().template, built_in_scheme("ibug68").points
    points = []
    for vertex, place in enumerate(face_model().dense_template):
        distances = np.linalg.norm(template - place, axis=1)
        where = f"about {distances.min():.0f} mm from the point '{named[distances.argmin()].title}'"
        points.append(
            Point(f"mesh_{vertex}", f"Vertex {vertex} of MediaPipe's face mesh, {where}", None, ((vertex, 1.0),))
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


def anchor_point(
    name: str, definition: str, place: np.ndarray, landmarks: np.ndarray, furthest_mm: float = MAX_CLICK_MM
) -> Point:
    """Makes a point that lies at `place` on the face with these 68 `landmarks`, and at the same spot on any other."""
    if not has_shape(landmarks):
        raise FaceGCNError("a new landmark needs a frame whose face has been found")
    whole = completed(landmarks)
    offsets = (dense_mesh(whole) - place) * head_pose(whole).scale
    distances = np.linalg.norm(offsets, axis=1)
    if distances.min() > furthest_mm:
        raise FaceGCNError("a new landmark must be on the face, between the hairline, the ears and the chin")
    nearest = distances.argsort()[:ANCHORS_PER_CLICK]
    ridge = np.diag(0.5 + distances[nearest] ** 2 / 100)
    weights = np.linalg.solve(offsets[nearest] @ offsets[nearest].T + ridge, np.ones(len(nearest)))
    return Point(name, definition, None, tuple(zip(nearest.tolist(), (weights / weights.sum()).tolist(), strict=True)))
