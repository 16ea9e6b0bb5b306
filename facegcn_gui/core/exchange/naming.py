"""Decide which landmarks a file holds, from their names or else from their number and shape."""

from collections import Counter
from collections.abc import Sequence
from functools import cache

import numpy as np

from ..errors import FaceGCNError
from ..io.landmark_files.specimen import Specimen
from ..landmarks import ibug
from ..landmarks.names import OTHER_SIDE, words_and_side
from ..landmarks.recognition import could_be, match_names, order_by_number, sides_are_swapped
from ..landmarks.schemes import ADDED_TO_FARKAS, BUILT_IN, Point, Scheme, built_in_scheme
from ..project.project import Project
from ..project.records import DETECTED


@cache
def shorter_schemes() -> dict[str, Scheme]:
    """The parts of built-in schemes that files hold. FLAME fitting uses the 68 without the jaw line."""
    return {
        "ibug68": Scheme("ibug68 without the jaw line", built_in_scheme("ibug68").points[len(ibug.JAW) :]),
        "farkas": Scheme(
            "farkas without nasion and tragion", built_in_scheme("farkas").points[: -len(ADDED_TO_FARKAS)]
        ),
    }


class Namer:
    """Names the points of one import. It prefers the `chosen` scheme, and then that of the set which they go to."""

    def __init__(self, project: Project, chosen: Scheme | None, landmark_set: str) -> None:
        self._project, self.chosen, self.guesses = project, chosen, list[str]()
        self._counted = dict[int, tuple[str, ...]]()  # the names that were given to each number of unnamed points
        self.use_set(landmark_set)

    def use_set(self, name: str) -> None:
        exists = name != DETECTED and name in self._project.sets.names()
        self.existing = self._project.sets.scheme(name) if exists else None
        self._preferred = [scheme for scheme in (self.chosen, self.existing) if scheme]
        self._others = [*self._project.settings.schemes().values(), *map(built_in_scheme, BUILT_IN)]
        self._known = dict[tuple[str, ...], tuple[list[int], Scheme]]()  # which of a file's names are known points

    def schemes_for(self, names: Sequence[str]) -> list[Scheme]:
        """Returns every scheme to look in: the preferred ones, and then those that know most of the names."""
        known = sorted(self._others, key=lambda scheme: -sum(scheme.find(name) is not None for name in names))
        return self._preferred + known

    def match(self, names: Sequence[str]) -> dict[str, Point]:
        return match_names(names, self.schemes_for(names))

    def scheme_for_indices(self, names: Sequence[str]) -> Scheme:
        """Returns the scheme that a table's rows without a name are counted in, given the other rows' names."""
        return self.schemes_for(names)[0]

    def names(self, specimen: Specimen, origin: str, *, sides_vary: bool) -> tuple[str, ...]:
        """Returns a different name for each of a specimen's points."""
        count = len(specimen.points)
        order = order_by_number(specimen.names) if any(specimen.names) else list(range(count))
        is_known = any(
            name in scheme.index_of for scheme in (*self._preferred, *self._others) for name in specimen.names
        )
        if order is None and self.chosen and not self.match(specimen.names):
            order = list(range(count))
        if order is None or is_known:
            names = _distinct(specimen.names)
        else:
            if count not in self._counted:
                self._counted[count] = self._names_by_count(specimen, order, origin)
            names = tuple(self._counted[count][place] for place in order)
        return self._on_their_true_sides(names, specimen.points) if sides_vary else names

    def _names_by_count(self, specimen: Specimen, order: list[int], origin: str) -> tuple[str, ...]:
        count, places = len(order), np.argsort(order)
        if self.chosen:
            for name, shorter in shorter_schemes().items():
                if self.chosen == built_in_scheme(name) and count == len(shorter.points):
                    return shorter.names
            if count != len(self.chosen.points):
                raise FaceGCNError(
                    f"{origin}: its {count} points don't match the {len(self.chosen.points)} of {self.chosen.name}"
                )
            return self.chosen.names
        for scheme in (*self._preferred, *self._others, *shorter_schemes().values()):
            if could_be(specimen.points[places], scheme):
                self.guesses.append(f"{count} unnamed points were taken as {scheme.name}, by their number and shape")
                return scheme.names
        if any(specimen.names):
            return tuple(specimen.names[place] for place in places)
        return _distinct([""] * count)

    def _on_their_true_sides(self, names: tuple[str, ...], points: np.ndarray) -> tuple[str, ...]:
        if names not in self._known:
            matched = self.match(names)
            self._known[names] = [names.index(name) for name in matched], Scheme("", tuple(matched.values()))
        known, scheme = self._known[names]
        if not sides_are_swapped(points[known], scheme):
            return names
        self.guesses.append("Left and right were exchanged where a file meant the viewer's")
        sided = {words_and_side(name): name for name in names}
        return tuple(
            sided.get((words, OTHER_SIDE[side]), f"{' '.join(words)} {OTHER_SIDE[side]}") if side else name
            for name, (words, side) in zip(names, map(words_and_side, names), strict=True)
        )


def _distinct(names: Sequence[str]) -> tuple[str, ...]:
    """A blank name becomes point_N, and a repeated one gets its point's number."""
    uses = Counter(names)
    return tuple(
        name if name and uses[name] == 1 else f"{name or 'point'}_{number}" for number, name in enumerate(names, 1)
    )
