"""Find the points that a definition names, in a landmark set, the project's own schemes and the built-in schemes."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from difflib import get_close_matches
from itertools import zip_longest

from ..errors import FaceGCNError
from ..landmarks.names import words_and_side
from ..landmarks.schemes import BUILT_IN, Point, Scheme, built_in_scheme
from ..project.project import Project
from ..project.records import DETECTED
from ..workflows.measuring import Kind, Measurement
from .definitions import POINT_COUNTS, Definition


class Resolver:
    """Turns definitions into measurements on one landmark set."""

    def __init__(self, project: Project, landmark_set: str = DETECTED, first: Scheme | None = None) -> None:
        """Names are looked for in the scheme `first` before any other: the one on screen, or one from a file."""
        self._project, self._landmark_set = project, landmark_set
        imported = None if landmark_set == DETECTED else project.sets.scheme(landmark_set)
        self._preferred = [scheme for scheme in (first, imported) if scheme]
        self._own = list(project.settings.schemes().values())

    def pinned(self, definition: Definition) -> Definition:
        """The definition with its points' present names and their keys. Raises FaceGCNError if one can't be found."""
        if definition.kind not in POINT_COUNTS:
            return definition
        points = self._points(definition)
        return replace(definition, parts=tuple(one.name for one in points), keys=tuple(one.key for one in points))

    def resolve(self, definition: Definition) -> Measurement:
        """Raises FaceGCNError if one of its points can't be found."""
        if definition.kind not in POINT_COUNTS:
            return Measurement(definition.kind, (), definition.parts[0], definition.name, definition.title)
        return Measurement(
            definition.kind, self._points(definition), "", definition.name, self.pinned(definition).title
        )

    def resolve_all(self, definitions: Iterable[Definition]) -> tuple[list[Measurement], dict[str, str]]:
        """Returns those that can be measured and, by name, why the others can't."""
        measurements, problems = [], {}
        for definition in definitions:
            try:
                measurements.append(self.resolve(definition))
            except FaceGCNError as error:
                problems[definition.name] = str(error)
        return measurements, problems

    def _points(self, definition: Definition) -> tuple[Point, ...]:
        found = [self._find(name, key, definition) for name, key in zip_longest(definition.parts, definition.keys)]
        points = [scheme.points[index] for scheme, index in found]
        if definition.kind == Kind.RATIO and len(points) == 1:
            [(scheme, index)] = found
            if scheme.mirror[index] in (-1, index):
                raise FaceGCNError(f"{definition.name}: {points[0].title} has no counterpart on the other side")
            points.append(scheme.points[scheme.mirror[index]])
        if len({point.key for point in points}) < len(points):
            raise FaceGCNError(f"{definition.name}: it names the same point twice")
        return left_first(*points) if definition.kind == Kind.RATIO else tuple(points)

    def _find(self, name: str, key: str | None, definition: Definition) -> tuple[Scheme, int]:
        """A preferred scheme's point comes first however it is spelled. Otherwise an exact name beats an alias.

        A point's key finds it after it has been renamed, and tells it from another scheme's point of the same name.
        """

        def named(scheme: Scheme) -> int | None:
            return scheme.index_of.get(name)

        def keyed(scheme: Scheme) -> int | None:
            return scheme.index_of_key.get(key or "")

        def spelled(scheme: Scheme) -> int | None:
            return scheme.find(name)

        searches = [
            (keyed, self._preferred),
            (spelled, self._preferred),
            (keyed, (scheme for scheme in self._schemes() if named(scheme) == keyed(scheme))),
            (keyed, self._schemes()),
            (named, self._schemes()),
            (spelled, self._schemes()),
        ]
        for find, schemes in searches:
            for scheme in schemes:
                if (index := find(scheme)) is not None:
                    return scheme, index
        raise FaceGCNError(f"{definition.name}: {self._why_absent(name)}")

    def _schemes(self) -> Iterator[Scheme]:
        """Farkas's come before the 68, so that an abbreviation such as 'prn' gets the point with its rule."""
        yield from self._own
        yield from map(built_in_scheme, sorted(BUILT_IN, key=lambda name: name != "farkas"))

    def _why_absent(self, name: str) -> str:
        sets = self._project.sets
        for other in sets.names():
            if sets.scheme(other).find(name) is not None:
                return f"the point '{name}' is in the landmark set '{other}', and not in '{self._landmark_set}'"
        names = [one for scheme in (*self._preferred, *self._schemes()) for one in scheme.names]
        similar = get_close_matches(name, dict.fromkeys(names), 2)
        return f"there is no point '{name}'" + (f"; similar names are {' and '.join(similar)}" if similar else "")


def left_first(first: Point, second: Point) -> tuple[Point, Point]:
    """Orders a pair by the sides in their names, or else by their places on the average face."""
    sides = [words_and_side(point.name)[1] for point in (first, second)]
    if sides[0] != sides[1]:
        is_reversed = sides[0] == "right" or sides[1] == "left"
    else:
        first_x, second_x = Scheme("", (first, second)).average[:, 0]
        is_reversed = bool(first_x < 0 < second_x)
    return (second, first) if is_reversed else (first, second)
