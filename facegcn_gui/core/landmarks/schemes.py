"""Landmark schemes: lists of named points, with their left and right pairs and their curves."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, replace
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
from .scheme_parts import MAX_SEMILANDMARKS, Curve, Point, mediapipe_places, rounded_places
from .skin import Skin
from .template import template, vertices_from_landmarks

BUILT_IN = ("ibug68", "bu83", "farkas", "mediapipe468")
ADDED_TO_FARKAS = ("nasion", "tragion_right", "tragion_left")  # Files from release 0.2 lack these last three.
MIRROR_TOLERANCE_MM = 3.0


@dataclass(frozen=True)
class Scheme:
    name: str
    points: tuple[Point, ...]  # semilandmarks included
    pairs: tuple[tuple[str, str], ...] = ()  # the keys of points that are counterparts, whatever their names and places

    @cached_property
    def landmarks(self) -> tuple[Point, ...]:
        """Its points without the semilandmarks."""
        return tuple(point for point in self.points if point.curve is None)

    @cached_property
    def curves(self) -> tuple[Curve, ...]:
        return tuple(dict.fromkeys(point.curve for point in self.points if point.curve))

    @cached_property
    def outlines(self) -> list[list[int]]:
        """For each curve that it holds whole, the indices of its first landmark, its semilandmarks and its last."""
        lines = ((curve.through[0], *curve.semilandmarks, curve.through[-1]) for curve in self.curves)
        indices = ([self.index_of_key.get(point.key, -1) for point in line] for line in lines)
        return [line for line in indices if -1 not in line]

    @cached_property
    def with_whole_curves(self) -> "Scheme":
        """Its points, followed by any others that its semilandmarks depend on."""
        needed = {point.key: point for curve in self.curves for point in (*curve.through, *curve.semilandmarks)}
        lacking = [point for key, point in needed.items() if key not in self.index_of_key]
        return replace(self, points=(*self.points, *lacking)) if lacking else self

    @property
    def needs_surface(self) -> bool:
        return any(point.ibug is None or point.rule for point in self.points)

    def without_rules(self) -> "Scheme":
        """The same points, each left at its anchor."""
        return replace(self, points=tuple(replace(point, rule="") for point in self.points))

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

        Its `pairs` come first, then names that differ only in their side, and then places on the average face.
        """
        if not self.points:
            return np.empty(0, int)
        gaps = np.linalg.norm(self.average[:, None] - self.average * [-1, 1, 1], axis=2)
        nearest, own = gaps.argmin(1), np.arange(len(self.points))
        mirror = np.where((gaps.min(1) < MIRROR_TOLERANCE_MM) & (nearest[nearest] == own), nearest, -1)
        sided = {words_and_side(name): index for index, name in enumerate(self.names)}
        by_name = [(index, sided.get((words, OTHER_SIDE.get(side, "none")))) for (words, side), index in sided.items()]
        for first, second in (*by_name, *(map(self.index_of_key.get, pair) for pair in self.pairs)):
            if first is not None and second is not None:
                mirror[np.isin(mirror, (first, second))] = -1
                mirror[[first, second]] = second, first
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
        """Returns it as a scheme file holds it. A curve stands in the list of points where its semilandmarks are."""
        parts: Iterable[Point | Curve] = dict.fromkeys(point.curve or point for point in self.points)
        # An imported set may hold only part of a curve, or have it in another order. Its points are then plain ones.
        if self.with_whole_curves is not self or _expanded(parts) != self.points:
            parts = self.points
        entries = [part.as_json() if isinstance(part, Point) else self._curve_as_json(part) for part in parts]
        pairs = [[self.names[self.index_of_key[key]] for key in pair] for pair in self.pairs]
        return (
            json.dumps({"name": self.name, "points": entries, **({"pairs": pairs} if pairs else {})}, indent=2) + "\n"
        )

    def _curve_as_json(self, curve: Curve) -> dict[str, Any]:
        through = [self.names[self.index_of_key[point.key]] for point in curve.through]
        id = {"id": curve.id} if curve.id not in ("", curve.name) else {}
        return {"name": curve.name, "through": through, "semilandmarks": curve.count, **id}


@cache
def built_in_scheme(name: str) -> Scheme:
    if name != "mediapipe468":
        return scheme_from_json(shipped_json(f"schemes/{name}.json"))
    average, named = face_model().template, built_in_scheme("ibug68").points
    points = []
    for vertex, place in enumerate(mediapipe_places()):
        distances = np.linalg.norm(average - place, axis=1)
        where = f"about {distances.min():.0f} mm from the point '{named[distances.argmin()].title}'"
        points.append(
            Point(
                f"mesh_{vertex}", f"Vertex {vertex} of MediaPipe's face mesh, {where}", at=rounded_places(place[None])
            )
        )
    return Scheme(name, tuple(points))


def is_scheme_file(path: Path) -> bool:
    """Whether it has a scheme file's suffix, and not that of a landmark file from 3D Slicer."""
    return path.name.lower().endswith(".json") and not path.name.lower().endswith(".mrk.json")


def read_scheme(path: Path) -> Scheme:
    try:
        scheme = scheme_from_json(json.loads(path.read_bytes()))
        if not scheme.points:
            raise ValueError("it needs at least one point")
    except OSError as error:
        raise FaceGCNError(f"{path}: {error.strerror}") from error
    except KeyError as error:
        raise FaceGCNError(f"{path}: not a landmark scheme (it lacks {error})") from error
    except (ValueError, TypeError, AttributeError) as error:
        raise FaceGCNError(f"{path}: not a landmark scheme ({error})") from error
    return scheme


def scheme_from_json(fields: dict[str, Any]) -> Scheme:
    landmarks = {at: Point.from_json(entry) for at, entry in enumerate(fields["points"]) if "through" not in entry}
    by_name = {point.name: point for point in landmarks.values()}

    def named(names: list[str], owner: str) -> tuple[Point, ...]:
        if not isinstance(names, list) or len(names) < 2:
            raise ValueError(f"{owner} needs a list of two or more landmarks' names")
        if unknown := [name for name in names if name not in by_name]:
            raise ValueError(f"{owner} names '{unknown[0]}', which isn't one of its landmarks")
        return tuple(by_name[name] for name in names)

    def curve(entry: dict[str, Any]) -> Curve:
        name, count = str(entry["name"]), entry["semilandmarks"]
        if count not in range(1, MAX_SEMILANDMARKS + 1):
            raise ValueError(f"{name}: 'semilandmarks' must be from 1 to {MAX_SEMILANDMARKS}")
        return Curve(name, named(entry["through"], name), int(count), str(entry.get("id") or ""))

    points = _expanded(landmarks.get(at) or curve(entry) for at, entry in enumerate(fields["points"]))
    if len({point.name for point in points}) < len(points):
        raise ValueError("it needs a different name for each point")
    pairs = [named(pair, "a pair") for pair in fields.get("pairs", ())]
    return Scheme(str(fields["name"]), points, tuple((first.key, second.key) for first, second in pairs))


def _expanded(parts: Iterable[Point | Curve]) -> tuple[Point, ...]:
    return tuple(point for part in parts for point in (part.semilandmarks if isinstance(part, Curve) else [part]))


def anchor_point(name: str, definition: str, place_mm: np.ndarray, skin: Skin) -> Point:
    """Makes a point that lies at `place_mm` on this skin, and at the same spot on any other."""
    if np.isnan(skin.vertices).any():
        raise FaceGCNError("a new landmark needs a frame whose face has been found")
    vertices, weights = mixture_for(skin.surface, place_mm)
    return Point(name, definition, at=rounded_places(weights[None] @ template().vertices[vertices]))
