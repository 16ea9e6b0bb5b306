"""Landmark schemes: named points, each one of the 68 or anchored to MediaPipe's dense mesh, which the 68 carry."""

import json
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import FaceGCNError
from ..shipped import shipped_json
from . import ibug
from .face_model import DENSE_COUNT, completed, dense_mesh, face_model, has_shape, head_pose

BUILT_IN = ("ibug68", "bu83", "farkas", "mediapipe468")
ANCHORS_PER_CLICK = 8
MAX_CLICK_MM = 20.0


@dataclass(frozen=True)
class Point:
    name: str
    definition: str
    ibug: int | None = None
    dense: tuple[tuple[int, float], ...] = ()  # vertex numbers, and weights that sum to 1

    @property
    def key(self) -> str:
        """What its corrections are stored under. Schemes that share a point share its corrections."""
        return f"point:{self.name}" if self.ibug is None else f"ibug68:{self.ibug}"

    @property
    def title(self) -> str:
        return self.name.replace("_", " ")

    def locate(self, faces: np.ndarray) -> np.ndarray:
        """(..., 3) on whole faces (..., 68, 3). It is near the surface, and not yet on it."""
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
        return {"name": self.name, "definition": self.definition, **place}

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> "Point":
        name, definition = str(fields["name"]), str(fields.get("definition", ""))
        if "ibug" in fields:
            if fields["ibug"] not in range(ibug.COUNT):
                raise ValueError(f"{name}: 'ibug' must be from 0 to {ibug.COUNT - 1}")
            return cls(name, definition, int(fields["ibug"]))
        dense = tuple((int(vertex), float(weight)) for vertex, weight in fields["dense"].items())
        if not all(0 <= vertex < DENSE_COUNT for vertex, _ in dense) or not abs(sum(dict(dense).values()) - 1) < 0.02:
            raise ValueError(f"{name}: 'dense' needs vertices from 0 to {DENSE_COUNT - 1} and weights that sum to 1")
        return cls(name, definition, None, dense)


@dataclass(frozen=True)
class Scheme:
    name: str
    points: tuple[Point, ...]

    @property
    def needs_surface(self) -> bool:
        return any(point.ibug is None for point in self.points)

    @cached_property
    def index_of(self) -> dict[str, int]:
        return {point.name: index for index, point in enumerate(self.points)}

    @cached_property
    def index_of_key(self) -> dict[str, int]:
        return {point.key: index for index, point in enumerate(self.points)}

    @cached_property
    def _mixtures(self) -> np.ndarray:
        """(points, 68 + 468)."""
        mixtures = np.zeros((len(self.points), ibug.COUNT + DENSE_COUNT))
        for row, point in zip(mixtures, self.points, strict=True):
            for vertex, share in point.dense:
                row[ibug.COUNT + vertex] = share
            if point.ibug is not None:
                row[point.ibug] = 1
        return mixtures / mixtures.sum(1, keepdims=True)

    def locate(self, face: np.ndarray) -> np.ndarray:
        """As `Point.locate`, for every point on one face: (points, 3)."""
        return self._mixtures @ np.concatenate([face, dense_mesh(face)])

    def core_of(self, points: np.ndarray) -> np.ndarray:
        """(68, 3) from this scheme's `points`; NaN for those of the 68 that it lacks."""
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
    """A new point that lies at `place` on the face with these 68 `landmarks`, and at the same spot on any other."""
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
