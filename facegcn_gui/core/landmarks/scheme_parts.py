"""What a scheme is made of: points, which are among the 68 or anchored to the template, and curves through them."""

from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import Any

import numpy as np

from ..geometry.anchors import mixture_for
from ..shipped import shipped_json
from . import ibug
from .face_model import face_model
from .rules import RULES
from .template import template, vertices_from_landmarks

MAX_OFF_TEMPLATE_MM = 10.0
MAX_SEMILANDMARKS = 200

Place = tuple[float, float, float]


@dataclass(frozen=True)
class Point:
    name: str
    definition: str
    ibug: int | None = None
    at: tuple[Place, ...] = ()  # its place on the average face in millimetres, or several that it lies midway between
    aliases: tuple[str, ...] = field(default=(), compare=False)  # other names for it, without its side
    rule: str = field(default="", compare=False)  # finishes it on the surface; with or without, it is the same point
    id: str = ""  # what its key is made from, if that isn't its name, as after a renaming
    curve: "Curve | None" = None  # the one that it lies on, if it is a semilandmark

    @property
    def key(self) -> str:
        """The key that its corrections are stored under. Schemes that share a point share its corrections."""
        return f"point:{self.id or self.name}" if self.ibug is None else f"ibug68:{self.ibug}"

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
        return replace(self, name=name, at=rounded_places(np.array(self.at) * [-1, 1, 1]), id="")

    @cached_property
    def nearest_ibug(self) -> int:
        if self.ibug is not None:
            return self.ibug
        return int(np.linalg.norm(face_model().template - np.mean(self.at, 0), axis=1).argmin())

    def as_json(self) -> dict[str, Any]:
        place = {"at": self.at[0] if len(self.at) == 1 else self.at} if self.ibug is None else {"ibug": self.ibug}
        aliases = {"aliases": list(self.aliases)} if self.aliases else {}
        rule = {"rule": self.rule} if self.rule else {}
        id = {"id": self.id} if self.id else {}
        return {"name": self.name, "definition": self.definition, **place, **rule, **aliases, **id}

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
        return cls(name, definition, None, rounded_places(places), aliases, rule, str(fields.get("id") or ""))


@dataclass(frozen=True)
class Curve:
    """The shortest line along the skin through some landmarks, which carries evenly spaced semilandmarks."""

    name: str
    through: tuple[Point, ...]
    count: int  # of semilandmarks
    id: str = field(default="", compare=False)  # what their keys are made from, if that isn't its name

    @property
    def title(self) -> str:
        return self.name.replace("_", " ")

    @property
    def shares(self) -> np.ndarray:
        """How far along it each semilandmark lies."""
        return np.linspace(0, 1, self.count + 2)[1:-1]

    @cached_property
    def semilandmarks(self) -> tuple[Point, ...]:
        """Their anchors only say roughly where they are. `curves.py` finds their places on a scan."""
        stops = np.array([point.locate(face_model().template) for point in self.through])
        chords = places_along(stops, self.shares * lengths_along(stops)[-1])
        ends = f"from {self.through[0].title} to {self.through[-1].title}"
        return tuple(
            Point(
                f"{self.name}_{step}",
                f"Semilandmark {step} of {self.count} along the skin {ends}",
                at=(place,),
                id=f"{self.id or self.name}/{step} of {self.count}",
                curve=self,
            )
            for step, place in enumerate(rounded_places(template().surface.closest(chords)[0]), 1)
        )


def lengths_along(line: np.ndarray) -> np.ndarray:
    """Returns the distance along a line (points, 3) to each of its points."""
    return np.append(0, np.linalg.norm(np.diff(line, axis=0), axis=1).cumsum())


def places_along(line: np.ndarray, distances: np.ndarray) -> np.ndarray:
    return np.column_stack([np.interp(distances, lengths_along(line), axis) for axis in line.T])


def rounded_places(places: np.ndarray) -> tuple[Place, ...]:
    return tuple((x, y, z) for x, y, z in (places.round(2) + 0.0).tolist())


@cache
def mediapipe_places() -> np.ndarray:
    """Where the 468 vertices of MediaPipe's face mesh are on the average face."""
    return np.array(shipped_json("mediapipe_places.json"))


def _places_of_mixture(name: str, dense: dict[str, float]) -> np.ndarray:
    """Converts an anchor that is given as weights on the vertices of MediaPipe's face mesh."""
    places, vertices, weights = mediapipe_places(), [*map(int, dense)], np.array([*dense.values()], float)
    if not all(0 <= vertex < len(places) for vertex in vertices) or not abs(weights.sum() - 1) < 0.02:
        raise ValueError(f"{name}: 'dense' needs vertices from 0 to {len(places) - 1} and weights that sum to 1")
    return places[vertices] if np.ptp(weights) == 0 else (weights / weights.sum())[None] @ places[vertices]
