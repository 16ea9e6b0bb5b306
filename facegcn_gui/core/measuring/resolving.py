"""Find the points that a definition names, in a landmark set, the project's own points and the built-in schemes."""

from collections.abc import Iterable
from difflib import get_close_matches

from ..errors import FaceGCNError
from ..landmarks.names import words_and_side
from ..landmarks.schemes import BUILT_IN, Point, Scheme, built_in_scheme
from ..project.project import Project
from ..project.records import DETECTED
from ..workflows.measuring import Kind, Measurement
from .definitions import POINT_COUNTS, Definition


class Resolver:
    """Turns definitions into measurements on one landmark set."""

    def __init__(self, project: Project, landmark_set: str = DETECTED, new_points: Iterable[Point] = ()) -> None:
        """`new_points` are those that the project is about to be given."""
        self._project, self._landmark_set = project, landmark_set
        self._own = project.sets.scheme(landmark_set)
        self._custom = Scheme("", (*project.settings.custom_points(), *new_points))

    def resolve(self, definition: Definition) -> Measurement:
        """Raises FaceGCNError if one of its points can't be found."""
        kind, names = definition.kind, (definition.name, definition.title)
        if kind not in POINT_COUNTS:
            return Measurement(kind, (), definition.parts[0], *names)
        found = [self._find(name, definition) for name in definition.parts]
        points = [scheme.points[index] for scheme, index in found]
        if kind == Kind.RATIO and len(points) == 1:
            [(scheme, index)] = found
            if scheme.mirror[index] in (-1, index):
                raise FaceGCNError(f"{definition.name}: {points[0].title} has no counterpart on the other side")
            points.append(scheme.points[scheme.mirror[index]])
        if len({point.key for point in points}) < len(points):
            raise FaceGCNError(f"{definition.name}: it names the same point twice")
        return Measurement(kind, left_first(*points) if kind == Kind.RATIO else tuple(points), "", *names)

    def resolve_all(self, definitions: Iterable[Definition]) -> tuple[list[Measurement], dict[str, str]]:
        """Returns those that can be measured and, by name, why the others can't."""
        measurements, problems = [], {}
        for definition in definitions:
            try:
                measurements.append(self.resolve(definition))
            except FaceGCNError as error:
                problems[definition.name] = str(error)
        return measurements, problems

    def _find(self, name: str, definition: Definition) -> tuple[Scheme, int]:
        """An imported set's own point comes first however it is spelled. Otherwise an exact name beats an alias."""
        if self._landmark_set != DETECTED and (index := self._own.find(name)) is not None:
            return self._own, index
        for find in (lambda scheme: scheme.index_of.get(name), lambda scheme: scheme.find(name)):
            for scheme in self._schemes():
                if (index := find(scheme)) is not None:
                    return scheme, index
        raise FaceGCNError(f"{definition.name}: {self._why_absent(name)}")

    def _schemes(self) -> Iterable[Scheme]:
        """Farkas's come before the 68, so that an abbreviation such as 'prn' gets the point with its rule."""
        yield self._custom
        yield from map(built_in_scheme, sorted(BUILT_IN, key=lambda name: name != "farkas"))

    def _why_absent(self, name: str) -> str:
        sets = self._project.sets
        for other in sets.names():
            if sets.scheme(other).find(name) is not None:
                return f"the point '{name}' is in the landmark set '{other}', and not in '{self._landmark_set}'"
        names = [one for scheme in (self._own, *self._schemes()) for one in scheme.names]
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
