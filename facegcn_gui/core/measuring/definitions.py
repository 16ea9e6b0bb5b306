"""Measurements as people type, save and share them. Points are given by name, so a definition suits any scheme."""

import re
from dataclasses import dataclass
from typing import Any

from ..descriptors.lengths import DEFINITIONS
from ..errors import FaceGCNError
from ..landmarks.names import words_and_side
from ..registration.regions import REGIONS
from ..shipped import shipped_json
from ..workflows.measuring import Kind

POINT_COUNTS = {Kind.STRAIGHT: (2,), Kind.SURFACE: (2,), Kind.ANGLE: (3,), Kind.DISPLACEMENT: (1,), Kind.RATIO: (1, 2)}
SPELLINGS = {kind.value: kind for kind in Kind} | {"surface": Kind.SURFACE, "geodesic": Kind.SURFACE}
WORDS = {
    Kind.STRAIGHT: "distance",
    Kind.SURFACE: "surface distance",
    Kind.ANGLE: "angle",
    Kind.DISPLACEMENT: "displacement",
    Kind.RATIO: "left / right",
    Kind.ASYMMETRY: "shape asymmetry",
    Kind.MOVEMENT_ASYMMETRY: "movement asymmetry",
    Kind.DESCRIPTOR: "PLS descriptor",
}
EXAMPLE = "displacement:left_mouth_corner"


@dataclass(frozen=True)
class Definition:
    name: str  # as it was typed or given; no two in a project are the same
    kind: Kind
    parts: tuple[str, ...]  # the names of its points, or of its one region or descriptor
    keys: tuple[str, ...] = ()  # its points' keys, which mean something only within one project

    def __post_init__(self) -> None:
        counts, noun = POINT_COUNTS.get(self.kind, (1,)), "point" if self.kind in POINT_COUNTS else "name"
        if not self.name.strip():
            raise FaceGCNError("a measurement needs a name")
        if len(self.parts) not in counts or not all(self.parts):
            wanted = f"{' or '.join(map(str, counts))} {noun}{'s' if counts[-1] > 1 else ''}"
            raise FaceGCNError(f"{self.name}: '{self.kind}' takes {wanted}, and has {sum(map(bool, self.parts))}")
        if self.kind not in POINT_COUNTS and self.parts[0] not in parts_of(self.kind):
            raise FaceGCNError(f"{self.name}: there is no '{self.parts[0]}': use {', '.join(parts_of(self.kind))}")

    @classmethod
    def of(cls, kind: Kind, *parts: str) -> "Definition":
        """It is named as it would be typed."""
        return cls(f"{kind}:{','.join(parts)}", kind, parts)

    @property
    def title(self) -> str:
        """A name that somebody gave it, or else its kind and parts in plain words."""
        if _kind_spelled(self.name.partition(":")[0]) != self.kind or ":" not in self.name:
            return self.name
        parts = self.parts
        if self.kind == Kind.RATIO:  # A pair is named once, without its sides.
            parts = tuple(dict.fromkeys(" ".join(words_and_side(part)[0]) or part for part in parts))
        text = " - ".join(parts).replace("_", " ")
        return f"{text[0].upper()}{text[1:]}: {WORDS[self.kind]}"

    def as_json(self) -> dict[str, Any]:
        if self.kind in POINT_COUNTS:
            keys = {"keys": list(self.keys)} if self.keys else {}
            return {"name": self.name, "kind": self.kind.value, "points": list(self.parts), **keys}
        return {"name": self.name, "kind": self.kind.value, "part": self.parts[0]}

    @classmethod
    def from_json(cls, fields: Any) -> "Definition":
        if not isinstance(fields, dict) or not isinstance(fields.get("points", []), list):
            raise FaceGCNError("each measurement needs a 'kind' and a list of 'points'")
        kind, parts = _kind(str(fields.get("kind", ""))), [*map(str, fields.get("points") or [fields.get("part", "")])]
        return cls(str(fields["name"]), kind, tuple(parts)) if fields.get("name") else cls.of(kind, *parts)


def parse(text: str) -> Definition:
    """Reads `KIND:POINT[,POINT…]`, which may start with `NAME=`."""
    start, colon, parts = text.partition(":")
    if not colon:
        raise FaceGCNError(
            f"'{text}' isn't a measurement: give a kind and points, as in {EXAMPLE},"
            f" a standard set ({', '.join(STANDARD_SETS)}) or a scheme's .json file"
        )
    name, _, kind = start.rpartition("=")
    return Definition(name.strip() or text, _kind(kind), tuple(part.strip() for part in parts.split(",")))


def parts_of(kind: Kind) -> list[str]:
    """The descriptors or regions that a kind without points can be given."""
    if kind == Kind.DESCRIPTOR:
        return [one["name"] for group in DEFINITIONS.values() for one in group]
    return list(REGIONS)


def farkas_distances() -> list[Definition]:
    return [Definition.from_json(fields) for fields in shipped_json("measurements.json")["farkas"]]


def asymmetry_by_region() -> list[Definition]:
    return [Definition.of(kind, region) for kind in (Kind.ASYMMETRY, Kind.MOVEMENT_ASYMMETRY) for region in REGIONS]


STANDARD_SETS = {"farkas": farkas_distances, "asymmetry": asymmetry_by_region}


def _kind(text: str) -> Kind:
    if kind := _kind_spelled(text):
        return kind
    raise FaceGCNError(f"'{text}' isn't a kind of measurement: use {', '.join(Kind)}")


def _kind_spelled(text: str) -> Kind | None:
    return SPELLINGS.get(re.sub(r"[ _]", "-", text.strip().lower()))
